package transport

import (
	"context"
	"log/slog"
	"strings"
	"sync"
	"time"
)

// Handler receives a fleet's messages. Any function may be nil. All are called
// from the goroutine of Subscribe, in order. Host names are unescaped.
type Handler struct {
	// Link is called when the connection comes or goes, or its problem changes.
	Link func(Link)
	// Synced is called once per connection, after the retained messages. What
	// has not come since Link is no longer at the broker.
	Synced func()
	// Status may repeat itself.
	Status func(host string, online bool)
	// Forecast gets only valid ones: the curve's slices have one length (which
	// may be 0), as do the past's; leads rise; quantiles are ordered; and the
	// rhythm's hours, if any, are 24 digits.
	Forecast func(Forecast)
	// Event gets those that are sent while the connection is up.
	Event func(Event)
	// Cleared says that a series, or with an empty series the host, was removed.
	Cleared func(host, series string)
	Skipped func(Skip)
}

const (
	// batchHosts keeps one replay under Mosquitto's default queue of 1,000
	// messages, even if each host has 64 series.
	batchHosts = 15
	// MaxHosts bounds the hosts that a subscriber follows one by one.
	MaxHosts = 250_000
	// The replay pauses at the first backlog, and reading at the second.
	replayBacklog = 4 << 20
	maxBacklog    = 256 << 20
)

// Subscribe follows every host under the prefix until ctx ends, and then returns
// nil. It reconnects for ever, so the only error is an invalid Broker.
//
// A broker answers a subscription with all its retained messages at once, and
// drops those that overflow the client's queue. So hosts are found by their
// small status messages, and a large fleet is subscribed to in batches.
func Subscribe(ctx context.Context, b Broker, h Handler, log *slog.Logger) error {
	r, err := newRoute(b)
	if err != nil {
		return err
	}
	r.subscribe(ctx, h, orDiscard(log))
	return nil
}

func (r route) subscribe(ctx context.Context, h Handler, log *slog.Logger) {
	s := &subscriber{topics: r.topics, handler: h.complete(), inbox: newInbox(), arrived: newSignal()}
	l := linker{
		route:   r,
		client:  client{id: visitorID(), receive: s.receive},
		log:     log,
		serve:   s.serve,
		changed: func(link Link) { s.inbox.add(0, func() { s.handler.Link(link) }) },
		dropped: "see its log, and its limits on slow subscribers",
	}
	var running sync.WaitGroup
	running.Go(func() { l.run(ctx) })
	context.AfterFunc(ctx, s.inbox.close)
	s.inbox.drain()
	running.Wait()
}

// complete fills in the functions that are nil.
func (h Handler) complete() Handler {
	h.Link, h.Forecast, h.Event, h.Skipped = orIgnore(h.Link), orIgnore(h.Forecast), orIgnore(h.Event), orIgnore(h.Skipped)
	if h.Synced == nil {
		h.Synced = func() {}
	}
	if h.Status == nil {
		h.Status = func(string, bool) {}
	}
	if h.Cleared == nil {
		h.Cleared = func(string, string) {}
	}
	return h
}

func orIgnore[T Link | Forecast | Event | Skip](f func(T)) func(T) {
	if f == nil {
		return func(T) {}
	}
	return f
}

type subscriber struct {
	topics  topics
	handler Handler
	inbox   *inbox
	arrived signal // a new host is waiting

	mu      sync.Mutex
	known   map[string]bool // the hosts seen on this connection; nil while one filter covers them all
	waiting []string        // the filters of those not yet subscribed to
}

func (s *subscriber) receive(topic string, body []byte) {
	s.inbox.waitBelow(maxBacklog)
	if strings.HasSuffix(topic, statusTopic) && len(body) > 0 && !s.admit(topic) {
		s.inbox.add(len(topic), func() { s.handler.Skipped(Skip{topic, TooManyHosts, "split the fleet by prefix"}) })
		return
	}
	s.inbox.add(len(topic)+len(body), func() { s.topics.deliver(s.handler, topic, body) })
}

// admit notes the host of a status topic, and reports false if there is no room for it.
func (s *subscriber) admit(topic string) bool {
	host, leaf, ok := s.topics.split(topic)
	s.mu.Lock()
	defer s.mu.Unlock()
	if !ok || leaf != statusTopic || s.known == nil || s.known[host] {
		return true
	}
	if len(s.known) >= MaxHosts {
		return false
	}
	s.known[host] = true
	s.waiting = append(s.waiting, s.topics.of(host, forecastTopic+"+"))
	s.arrived.raise()
	return true
}

func (s *subscriber) serve(ctx context.Context, c *conn) error {
	defer c.close()
	s.mu.Lock()
	s.known, s.waiting = map[string]bool{}, nil
	s.mu.Unlock()
	if err := c.subscribe(ctx, 1, s.topics.all(eventTopic)); err != nil {
		return err
	}
	if err := c.replay(ctx, s.topics.all(statusTopic)); err != nil {
		return err
	}
	s.widenIfSmall()

	// Paho may still be handing over the last messages of a replay, and some
	// brokers send them late, so the end is taken to be a little after it.
	var synced <-chan time.Time
	for first := true; ; first = false {
		for batch := s.nextBatch(); len(batch) > 0; batch = s.nextBatch() {
			s.inbox.waitBelow(replayBacklog)
			if err := c.replay(ctx, batch...); err != nil {
				return err
			}
		}
		if first {
			synced = time.After(c.timing.quiet)
		}
		select {
		case <-s.arrived:
		case <-synced:
			s.inbox.add(0, s.handler.Synced)
		case <-c.alive.Done():
			return context.Cause(c.alive)
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// widenIfSmall uses one filter for a fleet whose replay fits in one batch. Hosts
// that join later need no replay, so it serves however large the fleet grows.
func (s *subscriber) widenIfSmall() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.known) <= batchHosts {
		s.known, s.waiting = nil, []string{s.topics.all(forecastTopic + "+")}
	}
}

func (s *subscriber) nextBatch() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	n := min(len(s.waiting), batchHosts)
	batch := s.waiting[:n:n]
	s.waiting = s.waiting[n:]
	return batch
}
