//go:build linux && integration

package main

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"sync"
	"time"

	"hostcast/agent"
	"hostcast/internal/fleet/fleettest"
	"hostcast/internal/report"
	"hostcast/internal/synthetic"
	"hostcast/model"
	"hostcast/model/engine"
	"hostcast/transport"
)

// agents are the agent's own publishers. All send the forecasts that the engine
// made for one synthetic host, under their own names.
type agents struct {
	round      []transport.Forecast
	names      []string
	publishers []*transport.Publisher
	close      func()
}

func connect(ctx context.Context, l *lab, hosts int, spread time.Duration) (*agents, error) {
	var running sync.WaitGroup
	ctx, stop := context.WithCancel(ctx)
	a := &agents{round: realRound(), close: func() { stop(); running.Wait() }}
	for i := range hosts {
		name := hostName(i)
		p, err := transport.NewPublisher(transport.PublisherOptions{Broker: transport.Broker{Addresses: []string{l.broker}}, Host: name, Spread: spread})
		if err != nil {
			return a, err
		}
		a.names, a.publishers = append(a.names, name), append(a.publishers, p)
		// An agent spreads every round but its first, so an empty one comes first.
		p.Publish(nil)
		running.Go(func() { p.Run(ctx) })
		if i%50 == 49 || i == hosts-1 { // Mosquitto's listen backlog is 100
			if err := fleettest.Await(ctx, patience, name+` to connect (is "ulimit -Hn" high enough?)`, func() bool { return l.knows(name) }); err != nil {
				return a, err
			}
		}
	}
	time.Sleep(8 * time.Second) // the subscriber looks a second time at hosts that have just joined
	return a, nil
}

func hostName(i int) string { return fmt.Sprintf("host-%05d.example.org", i) }

func realRound() (round []transport.Forecast) {
	now := time.Now()
	host, e := synthetic.Host{Seed: 1, Workers: 3, DiskFullAt: now.Add(10 * model.Day)}, engine.New(agent.Defaults().EngineOptions())
	for sample := range host.Samples(now.Add(-5*model.Day), now) {
		e.Observe(sample)
	}
	for _, name := range e.Names() {
		r, _ := e.Report(name)
		round = append(round, report.Forecast(hostName(0), r))
	}
	return round
}

func (a *agents) meanBytes() int {
	all, _ := json.Marshal(a.round)
	return len(all) / len(a.round)
}

func (a *agents) publish(at time.Time) {
	round := slices.Clone(a.round)
	for i, p := range a.publishers {
		for j := range round {
			round[j].Host, round[j].MadeAt = a.names[i], at.UTC()
		}
		p.Publish(round)
	}
}
