package transport

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"
)

// Probe is the result of checking one address.
type Probe struct {
	Address   string
	Topic     string
	RoundTrip time.Duration // from the publish to its echo
	// Err is nil on success. Otherwise it names the cause and the remedy, and
	// wraps ErrName, ErrRefused or one of their kin.
	Err error
}

// Check proves the way to each address with a publish and its echo. The error is
// for invalid settings. A running agent is not disturbed: the check has its own
// client ID and topic, and leaves no will and nothing retained.
func Check(ctx context.Context, b Broker, host string) ([]Probe, error) {
	r, err := newRoute(b)
	if err = cmp.Or(err, validateHost(host)); err != nil {
		return nil, err
	}
	return r.check(ctx, host), nil
}

func (r route) check(ctx context.Context, host string) []Probe {
	probes := make([]Probe, len(r.addresses))
	var running sync.WaitGroup
	for i, to := range r.addresses {
		p := &probes[i]
		p.Address, p.Topic = to.String(), r.topics.of(host, checkTopic)
		running.Go(func() { p.RoundTrip, p.Err = r.echo(ctx, to, p.Topic) })
	}
	running.Wait()
	return probes
}

func (r route) echo(ctx context.Context, to address, topic string) (time.Duration, error) {
	id, echoed := visitorID(), newSignal()
	c, err := r.dial(ctx, to, client{id: id, receive: func(m message) {
		if string(m.body) == id {
			echoed.raise()
		}
	}})
	if err != nil {
		return 0, err
	}
	defer c.close()
	denied := func(symptom string) error {
		return cmp.Or(ctx.Err(), fmt.Errorf("%w (%s): let this user write %s, and read its check topic",
			ErrACL, symptom, strings.TrimSuffix(topic, checkTopic)+"#"))
	}

	switch err := c.subscribe(ctx, 0, topic); {
	case errors.Is(err, errDenied):
		return 0, denied("it refused the subscription")
	case err != nil:
		return 0, diagnose(to, err)
	}
	began := time.Now()
	if err := c.publish(ctx, topic, []byte(id)); err != nil {
		return 0, denied("it took the subscription, but not the test message")
	}
	select {
	case <-echoed:
		return time.Since(began), nil
	case <-ctx.Done():
		return 0, ctx.Err()
	case <-time.After(r.timing.lag):
		return 0, denied("a test message was acknowledged, but never came back")
	}
}
