package collector

import (
	"context"
	"errors"
	"fmt"
)

var errNoAnswer = errors.New("it doesn't answer")

// A call runs a function that may panic or never return, with at most one run
// outstanding: a system call can't be cancelled, and each one holds a thread.
type call[T any] struct {
	done chan outcome[T]
	late bool // the outstanding run has been given up on
}

type outcome[T any] struct {
	value T
	err   error
}

// hung reports whether a run that was given up on has still not returned.
func (c *call[T]) hung() bool {
	if c.late {
		select {
		case <-c.done: // stale, but receiving it orders that run before the next
			c.late = false
		default:
		}
	}
	return c.late
}

func (c *call[T]) start(f func() (T, error)) {
	if c.hung() {
		return
	}
	done := make(chan outcome[T], 1)
	c.done = done
	go func() {
		var o outcome[T]
		defer func() {
			if cause := recover(); cause != nil {
				o.err = fmt.Errorf("unexpected contents (%v)", cause)
			}
			done <- o
		}()
		o.value, o.err = f()
	}()
}

// wait follows each start. It doesn't wait for the same run twice.
func (c *call[T]) wait(ctx context.Context) (value T, err error) {
	if c.late {
		return value, errNoAnswer
	}
	select {
	case o := <-c.done:
		return o.value, o.err
	case <-ctx.Done():
	}
	if len(c.done) > 0 { // it answered while another used up the time
		o := <-c.done
		return o.value, o.err
	}
	c.late = true
	return value, errNoAnswer
}
