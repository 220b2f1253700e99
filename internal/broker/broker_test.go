package broker

import (
	"fmt"
	"net"
	"os"
	"strings"
	"testing"
)

// The transport package's tests cover what the broker does once it runs.

func TestItLeavesNothingBehind(t *testing.T) {
	temp := t.TempDir()
	t.Setenv("TMPDIR", temp)
	b, err := Start(Options{Listen: "127.0.0.1:0"})
	if err != nil {
		t.Fatal(err)
	}
	address := strings.TrimPrefix(b.URL(), "tcp://")
	if _, err := Start(Options{Listen: address}); !strings.Contains(fmt.Sprint(err), "choose another port") {
		t.Errorf("a second broker on %s: %v", address, err)
	}
	if err := b.Close(); err != nil {
		t.Error(err)
	}
	if c, err := net.Dial("tcp", address); err == nil {
		c.Close()
		t.Error("it still listens")
	}
	if left, err := os.ReadDir(temp); err != nil || len(left) > 0 {
		t.Errorf("left %v (%v)", left, err)
	}
}

// This test opens no socket.
func TestOnlyLoopbackGoesWithoutCredentials(t *testing.T) {
	for _, c := range []struct {
		options Options
		want    string
	}{
		{Options{}, "<nil>"},
		{Options{Listen: "[::1]:0"}, "<nil>"},
		{Options{Listen: ":0", Username: "u", Password: "p"}, "<nil>"},
		{Options{Listen: ":0"}, "set a user name and a password"},
		{Options{Listen: "0.0.0.0:0"}, "set a user name and a password"},
		{Options{Listen: "[::]:0"}, "set a user name and a password"},
		{Options{Username: "u"}, "set both"},
		{Options{Listen: "1883"}, "HOST:PORT"},
		{Options{Cluster: ":0"}, "not on loopback"},
	} {
		if _, err := c.options.forServer(); !strings.Contains(fmt.Sprint(err), c.want) {
			t.Errorf("%+v: got %v, want %q", c.options, err, c.want)
		}
	}
}
