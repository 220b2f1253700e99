package transport

import (
	"cmp"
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
	// rhythm's hours, if any, are 24 digits. One may come twice.
	Forecast func(Forecast)
	// Event gets those that are sent while the connection is up.
	Event func(Event)
	// Cleared says that a series, or with an empty series the host, was removed.
	Cleared func(host, series string)
	Skipped func(Skip)
}

const (
	// replayHosts keeps what is on its way under Mosquitto's default queue of
	// 1,000 messages, even if each host has 64 series.
	replayHosts = 15
	// Overlapping batches keep the line busy. One alone would end in a wait for
	// TCP's delayed acknowledgement each time.
	replayLanes = 3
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
	s := &subscriber{route: r, handler: h.complete(), inbox: newInbox(), arrived: newSignal()}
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
	route
	handler Handler
	inbox   *inbox
	arrived signal // a new host is waiting

	mu      sync.Mutex
	known   map[string]bool // the hosts seen on this connection; nil while one filter covers them all
	waiting []string        // the filters of those not yet subscribed to
}

func (s *subscriber) receive(m message) {
	s.inbox.waitBelow(maxBacklog)
	if strings.HasSuffix(m.topic, statusTopic) && len(m.body) > 0 && !s.admit(m) {
		s.inbox.add(len(m.topic), func() { s.handler.Skipped(Skip{m.topic, TooManyHosts, "split the fleet by prefix"}) })
		return
	}
	s.inbox.add(len(m.topic)+len(m.body), func() { s.topics.deliver(s.handler, m.topic, m.body) })
}

// admit notes the host of a status, and reports false if there is no room for it.
func (s *subscriber) admit(status message) bool {
	host, leaf, ok := s.topics.split(status.topic)
	s.mu.Lock()
	defer s.mu.Unlock()
	if !ok || leaf != statusTopic || s.known == nil || s.known[host] {
		return true
	}
	if len(s.known) >= MaxHosts {
		return false
	}
	s.known[host] = true
	s.enqueue(host)
	if !status.replayed {
		// The host is publishing right now. NATS retains a message some time
		// after passing it on, and a subscription in between gets neither.
		time.AfterFunc(s.timing.lag, func() {
			s.mu.Lock()
			defer s.mu.Unlock()
			if s.known[host] {
				s.enqueue(host)
			}
		})
	}
	return true
}

func (s *subscriber) enqueue(host string) {
	s.waiting = append(s.waiting, s.topics.of(host, forecastTopic+"+"))
	s.arrived.raise()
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
	if err := s.catchUp(ctx, c); err != nil {
		return err
	}

	// Paho may still be handing over the last messages of a replay, and some
	// brokers send them late, so the end is taken to be a little after it.
	synced := time.After(c.timing.quiet)
	for {
		select {
		case <-s.arrived:
			if err := s.catchUp(ctx, c); err != nil {
				return err
			}
		case <-synced:
			s.inbox.add(0, s.handler.Synced)
		case <-c.alive.Done():
			return context.Cause(c.alive)
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// catchUp subscribes to the hosts that are waiting.
func (s *subscriber) catchUp(ctx context.Context, c *conn) error {
	var lanes sync.WaitGroup
	var errs [replayLanes]error
	for lane := range errs {
		lanes.Go(func() {
			for errs[lane] == nil {
				s.inbox.waitBelow(replayBacklog)
				batch := s.nextBatch()
				if len(batch) == 0 {
					return
				}
				errs[lane] = c.replay(ctx, batch...)
			}
		})
	}
	lanes.Wait()
	return cmp.Or(errs[:]...)
}

// widenIfSmall uses one filter for a fleet whose replay fits in the queue. Hosts
// that join later need no replay, so it serves however large the fleet grows.
func (s *subscriber) widenIfSmall() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.known) <= replayHosts {
		s.known, s.waiting = nil, []string{s.topics.all(forecastTopic + "+")}
	}
}

func (s *subscriber) nextBatch() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	n := min(len(s.waiting), replayHosts/replayLanes)
	batch := s.waiting[:n:n]
	s.waiting = s.waiting[n:]
	return batch
}
