//go:build integration

package transport_test

import (
	"fmt"
	"slices"
	"strconv"
	"testing"

	"hostcast/internal/broker"
	"hostcast/transport"
	"hostcast/transport/transporttest"
)

func TestAClusterSurvivesTheLossOfANode(t *testing.T) {
	routes := []string{freeAddress(t), freeAddress(t), freeAddress(t)}
	var nodes []*broker.Broker
	var urls []string
	for i, route := range routes {
		node := startBroker(t, broker.Options{Cluster: route, Peers: slices.Delete(slices.Clone(routes), i, i+1)})
		nodes, urls = append(nodes, node), append(urls, node.URL())
	}
	from := func(first int) transport.Broker { return at(slices.Concat(urls[first:], urls[:first])...) }

	// Each node has an agent and a subscriber.
	var agents []*agent
	var watchers []*watcher
	for i := range nodes {
		watchers = append(watchers, startWatcher(t, from(i)))
		agents = append(agents, startAgent(t, from(i), fmt.Sprintf("host-%d", i)))
	}
	round := func(n int) {
		for _, a := range agents {
			a.Publish(transporttest.Round(a.host, step(n), "cpu", "disk:~"))
			a.raise(t, n)
			for i, w := range watchers {
				what := fmt.Sprintf("%d from %s to subscriber %d", n, a.host, i)
				eventually(t, "forecast "+what, w.has(a.host, "cpu", n))
				eventually(t, "event "+what, func() bool {
					return slices.ContainsFunc(w.events.all(), func(e transport.Event) bool { return e.Host == a.host && e.ID == strconv.Itoa(n) })
				})
			}
		}
	}
	round(0)

	// While the cluster formed, clients may have gone on to another node.
	victim := slices.Index(urls, agents[0].State().Broker)
	check(t, nodes[victim].Close())
	for _, w := range watchers {
		eventually(t, "the subscribers to move", func() bool { return w.inSync.Load() && w.link().Broker != urls[victim] })
	}
	round(1)
	round(2)
}

func (w *watcher) link() transport.Link {
	links := w.links.all()
	return links[len(links)-1]
}
