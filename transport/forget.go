package transport

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"
)

// Forgotten is what Forget found.
type Forgotten struct {
	Topics []string // those that were cleared; none if the broker didn't know the host
	Online bool     // the host's agent is connected, and will publish them again
}

// Forget clears a host's retained topics and its Home Assistant config, at the
// first address that answers. It then looks again, because a broker also
// acknowledges a message that its ACL drops.
func Forget(ctx context.Context, b Broker, host string) (Forgotten, error) {
	r, err := newRoute(b)
	if err = cmp.Or(err, validateHost(host)); err != nil {
		return Forgotten{}, err
	}
	for _, to := range r.addresses {
		var found Forgotten
		if found, err = r.forget(ctx, to, host); err == nil {
			return found, nil
		}
		err = fmt.Errorf("%s: %w", to, err)
	}
	return Forgotten{}, err
}

func (r route) forget(ctx context.Context, to address, host string) (Forgotten, error) {
	var (
		mu   sync.Mutex
		held = map[string]bool{} // by topic: whether it says "online"
	)
	c, err := r.dial(ctx, to, client{id: visitorID(), receive: func(topic string, body []byte) {
		mu.Lock()
		defer mu.Unlock()
		if len(body) > 0 && topic != r.topics.of(host, eventTopic) {
			held[topic] = string(body) == online
		}
	}})
	if err != nil {
		return Forgotten{}, err
	}
	defer c.close()

	status := r.topics.of(host, statusTopic)
	look := func() (Forgotten, error) {
		err := c.replay(ctx, r.topics.of(host, "#"))
		if err == nil {
			// Where Home Assistant is not in use, its topics may well be closed to us.
			if err = c.replay(ctx, r.topics.hassConfig(host)); errors.Is(err, errDenied) {
				err = nil
			}
		}
		time.Sleep(r.timing.quiet)
		mu.Lock()
		defer mu.Unlock()
		defer clear(held)
		return Forgotten{Topics: slices.Sorted(maps.Keys(held)), Online: held[status]}, err
	}

	found, err := look()
	if err != nil || len(found.Topics) == 0 {
		return found, err
	}
	// The status goes last: subscribers take it as the end of the host.
	order := slices.DeleteFunc(slices.Clone(found.Topics), func(topic string) bool { return topic == status })
	for _, topic := range append(order, status) {
		if err := c.retain(ctx, topic, nil); err != nil {
			return found, fmt.Errorf("%w: check that this user may write it", err)
		}
	}
	left, err := look()
	// A running agent may have published again already, but hardly its status.
	if err == nil && len(left.Topics) > 0 && (left.Online || !found.Online) {
		err = fmt.Errorf("%w (%q is still there): let this user write it", ErrACL, left.Topics[0])
	}
	return found, err
}
