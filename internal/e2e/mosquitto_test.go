//go:build integration

package e2e

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func TestForecastsArriveInMosquittoSub(t *testing.T) {
	s := newSite(t, "")
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	address := listener.Addr().String()
	_, port, _ := net.SplitHostPort(address)
	listener.Close()

	// The agent starts first: a missing broker holds nothing up.
	s.start("--broker", "tcp://"+address)
	s.awaitSamples()
	config := filepath.Join(t.TempDir(), "mosquitto.conf")
	if err := os.WriteFile(config, fmt.Appendf(nil, "listener %s 127.0.0.1\nallow_anonymous true\n", port), 0o600); err != nil {
		t.Fatal(err)
	}
	mosquitto := exec.Command("mosquitto", "-c", config)
	if err := mosquitto.Start(); err != nil {
		t.Fatal(err)
	}
	defer func() { _, _ = mosquitto.Process.Kill(), mosquitto.Wait() }()

	for topic, want := range map[string]string{"status": "online", "forecast/cpu": `"p50":[`, "forecast/mem": `"full":{`, "summary": `"cpu":`} {
		var payload []byte
		eventually(t, topic, func() bool {
			payload, err = exec.Command("mosquitto_sub", "-h", "127.0.0.1", "-p", port, "-t", "hostcast/v1/web-1/"+topic, "-C", "1", "-W", "5").Output()
			return err == nil
		})
		if !strings.Contains(string(payload), want) {
			t.Errorf("%s: %s", topic, payload)
		}
	}
}
