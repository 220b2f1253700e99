package transport

import "time"

// Tests wait for real brokers, so the pauses between attempts are cut short.
func init() {
	defaultTiming.retry, defaultTiming.maxRetry = 20*time.Millisecond, 100*time.Millisecond
	defaultTiming.quiet = 100 * time.Millisecond
}

// Impatient makes a Publisher give up on a silent broker soon.
func (p *Publisher) Impatient() {
	p.route.timing.answer, p.route.timing.keepAlive = time.Second, 2*time.Second
}

// Deliver decodes a message under the default prefix.
func Deliver(h Handler, topic string, body []byte) {
	topics{DefaultPrefix}.deliver(h.complete(), topic, body)
}

var (
	Due    = due
	Offset = offset
)
