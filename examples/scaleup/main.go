// Scaleup decides how many hosts a pool needs for the next hour, from the CPU
// forecasts of the hosts that it has. It prints a line whenever that changes.
//
//	go run ./examples/scaleup --broker tcp://127.0.0.1:1883 --pool web-
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"log/slog"
	"math"
	"os"
	"os/signal"
	"strings"
	"time"

	"hostcast/transport"
)

func main() {
	broker := flag.String("broker", "tcp://127.0.0.1:1883", "the MQTT broker")
	prefix := flag.String("pool", "", "how the names of the pool's hosts begin")
	target := flag.Float64("target", 70, "the CPU percentage that a host should stay under")
	flag.Parse()
	if !(*target > 0 && *target <= 100) {
		log.Fatal("--target must be over 0 and at most 100")
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()

	p := pool{online: map[string]bool{}, cpu: map[string]transport.Forecast{}}
	var synced bool // before that, we know only a part of the pool
	var last string
	decide := func() {
		if decision := p.decide(*target, time.Now()); synced && decision != last {
			last = decision
			fmt.Println(decision) // call your cloud's API here
		}
	}
	err := transport.Subscribe(ctx, transport.Broker{Addresses: []string{*broker}}, transport.Handler{
		Link:   func(transport.Link) { synced = false; clear(p.online) },
		Synced: func() { synced = true; decide() },
		Status: func(host string, online bool) { p.online[host] = online; decide() },
		Forecast: func(f transport.Forecast) {
			if f.Series == "cpu" && strings.HasPrefix(f.Host, *prefix) {
				p.cpu[f.Host] = f
				decide()
			}
		},
	}, slog.Default())
	if err != nil {
		log.Fatal(err)
	}
}

// pool is a set of like hosts that share one load.
type pool struct {
	online map[string]bool
	cpu    map[string]transport.Forecast
}

func (p pool) decide(target float64, now time.Time) string {
	var hosts int
	var demand float64
	for host, f := range p.cpu {
		// A retained forecast outlives its host, so check both status and age.
		if p.online[host] && now.Sub(f.MadeAt).Seconds() < float64(3*f.StepS) {
			hosts++
			demand += f.Peak.Hour.Upper // holds 95% of the time
		}
	}
	switch needed := int(math.Ceil(demand / target)); {
	case hosts == 0:
		return "no current forecasts"
	case needed > hosts:
		return fmt.Sprintf("scale up from %d to %d", hosts, needed)
	}
	return fmt.Sprintf("hold at %d", hosts)
}
