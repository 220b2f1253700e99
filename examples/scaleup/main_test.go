package main

import (
	"testing"
	"time"

	"hostcast/transport"
)

func TestDecisions(t *testing.T) {
	now := time.Date(2026, 3, 2, 12, 0, 0, 0, time.UTC)
	p := pool{online: map[string]bool{}, cpu: map[string]transport.Forecast{}}
	for _, c := range []struct {
		host   string
		online bool
		age    time.Duration
		peak   float64
		want   string
	}{
		{"offline", false, 0, 100, "no current forecasts"},
		{"stale", true, time.Hour, 100, "no current forecasts"},
		{"calm", true, time.Minute, 60, "hold at 1"},
		{"busy", true, time.Minute, 95, "scale up from 2 to 3"},
	} {
		p.online[c.host] = c.online
		p.cpu[c.host] = transport.Forecast{MadeAt: now.Add(-c.age), StepS: 300, Peak: transport.Peaks{Hour: transport.Peak{Upper: c.peak}}}
		if got := p.decide(70, now); got != c.want {
			t.Errorf("with the %s host: got %q, want %q", c.host, got, c.want)
		}
	}
}
