package fleettest

import (
	"time"

	"hostcast/transport"
	"hostcast/transport/transporttest"
)

// Hostile is a name that would be markup in a page, a command to a terminal,
// and the end of a metric's label.
const Hostile = "<img src=x onerror=alert(1)>\"}\\\n\x1b[2J../&#é"

// Announce tells a subscriber of a host that is online and calm.
func Announce(h transport.Handler, host string, at time.Time) {
	h.Status(host, true)
	for _, f := range transporttest.Round(host, at, "cpu", "mem", "disk:~", "net_rx", "load", "proc_mem:app") {
		h.Forecast(f)
	}
}

// Connect tells a subscriber of a connection, over which retained messages came.
func Connect(h transport.Handler, retained func()) {
	h.Link(transport.Link{Connected: true, Broker: "tcp://127.0.0.1:1883", Since: time.Now()})
	retained()
	h.Synced()
}

// Filling is the forecast of a series that will be full after so long, give or take a half.
func Filling(host, series string, at time.Time, alert transport.Alert, left time.Duration) transport.Forecast {
	f := transporttest.Forecast(host, series, at)
	f.Full = &transport.Full{Alert: alert, At: new(at.Add(left)), Earliest: new(at.Add(left / 2)), Latest: new(at.Add(left * 3 / 2))}
	return f
}
