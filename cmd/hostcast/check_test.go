package main

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"hostcast/internal/broker"
)

func TestCheckReportsEachAddress(t *testing.T) {
	var urls [3]string
	for i, o := range []broker.Options{{}, {Username: "web", Password: "secret"}, {}} {
		o.Listen = "127.0.0.1:0"
		b, err := broker.Start(o)
		if err != nil {
			t.Fatal(err)
		}
		if urls[i] = b.URL(); i == 2 {
			b.Close()
		}
		defer b.Close()
	}
	open, locked, gone := urls[0], urls[1], urls[2]
	config := filepath.Join(t.TempDir(), "hostcast.toml")
	for _, c := range []struct {
		toml, brokers string
		out           string
		errors        []string
	}{
		{"", "", "no broker is set", nil},
		{`host = "web"`, open, "hostcast/v1/web/check came back", nil},
		{`mqtt.addresses = ["` + open + `"]`, "", open, nil},
		{"", gone + "," + open + "," + locked, open, []string{"connection was refused", "login was refused"}},
		{`interval = "2h"`, open, "", []string{"interval"}},
		{"", "127.0.0.1", "", []string{"no scheme"}},
	} {
		if err := os.WriteFile(config, []byte(c.toml), 0o600); err != nil {
			t.Fatal(err)
		}
		args := []string{"check", "--config", config}
		if c.brokers != "" {
			args = append(args, "--broker", c.brokers)
		}
		var stdout, stderr bytes.Buffer
		status := run(t.Context(), args, nil, &stdout, &stderr)
		good := status == min(len(c.errors), 1) && strings.Contains(stdout.String(), c.out) && strings.Count(stderr.String(), "\n") == len(c.errors)
		for _, want := range c.errors {
			good = good && strings.Contains(stderr.String(), want)
		}
		if !good {
			t.Errorf("%+v: status %d\n%s%s", c, status, &stdout, &stderr)
		}
	}
}
