package transport

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"strconv"
	"sync"
	"time"
)

// Outbox holds the events that no broker has acknowledged yet. Its methods are
// called from the goroutine of Publisher.Run.
type Outbox interface {
	Oldest() (id uint64, payload []byte, ok bool)
	Ack(id uint64) error
}

// PublisherOptions configure a Publisher. Broker and Host are required.
type PublisherOptions struct {
	Broker        Broker
	Host          string
	Outbox        Outbox
	HomeAssistant bool
	// Spread is the window within which a fleet's rounds arrive. Each host
	// delays its own by a stable share of it. Keep it under the interval.
	Spread time.Duration
	// Retained names the series that an earlier run may have left at the
	// broker. Those that are no longer published get cleared.
	Retained []string
	Log      *slog.Logger
}

// Publisher sends one host's status, forecasts, summary and events. Its methods
// may be called from any goroutine, and only Run waits for the network.
type Publisher struct {
	route  route
	host   string
	outbox Outbox
	hass   bool
	delay  time.Duration
	log    *slog.Logger

	news, events, hassStarted signal

	mu       sync.Mutex
	newest   []Forecast
	retained map[string]bool
	link     Link
}

// signal wakes a goroutine without blocking. Signals that pile up count as one.
type signal chan struct{}

func newSignal() signal { return make(signal, 1) }

func (s signal) raise() {
	select {
	case s <- struct{}{}:
	default:
	}
}

// NewPublisher checks the options. It does not connect.
func NewPublisher(o PublisherOptions) (*Publisher, error) {
	r, err := newRoute(o.Broker)
	if err = cmp.Or(err, validateHost(o.Host)); err != nil {
		return nil, err
	}
	p := &Publisher{
		route: r, host: o.Host, outbox: o.Outbox, hass: o.HomeAssistant,
		delay: offset(o.Host, o.Spread), log: orDiscard(o.Log),
		news: newSignal(), events: newSignal(), hassStarted: newSignal(),
		retained: map[string]bool{},
		link:     Link{Broker: r.addresses[0].String(), Since: time.Now()},
	}
	for _, series := range o.Retained {
		if validSeries(series) {
			p.retained[series] = true
		}
	}
	return p, nil
}

// offset is even over [0, spread), also for names that differ in one digit.
func offset(host string, spread time.Duration) time.Duration {
	share, _ := strconv.ParseUint(digest(host)[:8], 16, 32)
	return time.Duration(float64(max(spread, 0)) * float64(share) / (1 << 32))
}

func orDiscard(log *slog.Logger) *slog.Logger {
	return cmp.Or(log, slog.New(slog.DiscardHandler))
}

// Run connects, and reconnects, until ctx ends. It then publishes offline.
func (p *Publisher) Run(ctx context.Context) {
	l := linker{
		route: p.route,
		client: client{
			id:   p.route.topics.agentID(p.host),
			will: p.route.topics.of(p.host, statusTopic),
			receive: func(m message) {
				if m.topic == hassStatusTopic && string(m.body) == online && !m.replayed {
					p.hassStarted.raise()
				}
			},
		},
		log:     p.log,
		serve:   func(ctx context.Context, c *conn) error { return newSession(p, c).run(ctx) },
		dropped: fmt.Sprintf("another host is probably using the same name %q (a cloned image?); give each its own with --host", p.host),
		changed: func(link Link) {
			p.mu.Lock()
			defer p.mu.Unlock()
			p.link = link
		},
	}
	l.run(ctx)
}

// Publish takes the forecasts of every current series, once per sample, in
// place of any that have not gone out yet. A series that is left out is cleared
// from the broker. The caller must not change the forecasts afterwards.
func (p *Publisher) Publish(forecasts []Forecast) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.newest = append([]Forecast{}, forecasts...) // nil is kept for "none yet"
	p.news.raise()
}

// Wake says that the outbox has new events.
func (p *Publisher) Wake() { p.events.raise() }

// State reports on the connection.
func (p *Publisher) State() Link {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.link
}

// Retained returns the series that may have a topic at the broker, sorted. Pass
// them to the next run in PublisherOptions, so that it can finish clearing them.
func (p *Publisher) Retained() []string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Sorted(maps.Keys(p.retained))
}

// round returns the newest forecasts, or nil before the first, and the series
// that are gone from them.
func (p *Publisher) round() (forecasts []Forecast, gone []string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.newest == nil {
		return nil, nil
	}
	left := maps.Clone(p.retained)
	for _, f := range p.newest {
		delete(left, f.Series)
		if validSeries(f.Series) {
			p.retained[f.Series] = true
		}
	}
	return p.newest, slices.Sorted(maps.Keys(left))
}

func (p *Publisher) cleared(series string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	delete(p.retained, series)
}
