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

	// The subscriber and one agent are on the node that stops.
	w := startWatcher(t, from(0))
	var agents []*agent
	for i := range nodes {
		agents = append(agents, startAgent(t, from(i), fmt.Sprintf("host-%d", i)))
	}
	round := func(n int) {
		for _, a := range agents {
			a.Publish(transporttest.Round(a.host, step(n), "cpu", "disk:~"))
			a.raise(t, n)
		}
		for _, a := range agents {
			eventually(t, fmt.Sprintf("forecast %d of %s", n, a.host), w.has(a.host, "cpu", n))
			eventually(t, fmt.Sprintf("event %d of %s", n, a.host), func() bool {
				return slices.ContainsFunc(w.events.all(), func(e transport.Event) bool { return e.Host == a.host && e.ID == strconv.Itoa(n) })
			})
		}
	}
	round(0)

	victim := slices.Index(urls, w.links.all()[len(w.links.all())-1].Broker)
	syncs := len(w.syncs.all())
	check(t, nodes[victim].Close())
	eventually(t, "the subscriber to move", func() bool { return len(w.syncs.all()) > syncs })
	round(1)

	settle(t, urls[(victim+1)%3])
	late := startWatcher(t, from(victim)) // it moves on to the node after
	for _, a := range agents {
		eventually(t, "the retained forecast of "+a.host, late.has(a.host, "cpu", 1))
		eventually(t, a.host+" to be online", func() bool { return slices.Contains(late.statuses.all(), a.host+" true") })
	}
}
