package store

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"maps"
)

// The ledger is what must be known about the file without reading it again.
type ledger struct {
	// stamp is a clock that can't jump: it gains each sample's step in seconds,
	// and 1 for each transaction.
	stamp   uint64
	days    map[int64]tally
	records int64 // outside the meta bucket
	// The outbox's keys run from firstEvent to just before nextEvent.
	firstEvent, nextEvent int64
}

// tally describes one day's rows.
type tally struct {
	sampled int64  // the sum of their steps
	fine    int64  // how many have a step under a minute
	stamp   uint64 // of the latest write
}

func (l ledger) clone() ledger {
	l.days = maps.Clone(l.days)
	return l
}

// countRow notes that a row came (+1) or went (-1).
func (l *ledger) countRow(key []byte, stamp uint64, change int64) {
	start, step := dayOf(keyNumber(key)), keyStep(key)
	t := l.days[start]
	t.sampled += change * step
	t.stamp = max(t.stamp, stamp)
	if step < fineBelow {
		t.fine += change
	}
	if l.days[start] = t; t.sampled == 0 {
		delete(l.days, start)
	}
}

// head is the part of the ledger that is stored. The count of records shows up
// damage that leaves a well-formed tree with some of them missing.
func (l *ledger) head() []byte {
	var b []byte
	for _, n := range []int64{l.records, l.firstEvent, l.nextEvent} {
		b = binary.AppendUvarint(b, uint64(n))
	}
	return b
}

// A census works out the ledger and the outbox from a file's records.
type census struct {
	ledger
	format   uint64
	promised int64 // records, according to the head
	events   []event
}

func newCensus() *census { return &census{ledger: ledger{days: map[int64]tally{}}, promised: -1} }

func (c *census) add(r record) {
	c.stamp = max(c.stamp, r.stamp)
	f := fields{rest: r.payload}
	switch {
	case r.bucket == meta && bytes.Equal(r.key, formatKey):
		c.format = f.number()
	case r.bucket == meta && bytes.Equal(r.key, headKey):
		c.promised, c.firstEvent = int64(f.number()), int64(f.number())
		c.nextEvent = max(c.nextEvent, int64(f.number()))
	case r.bucket == rows:
		c.countRow(r.key, r.stamp, +1)
	case r.bucket == events:
		key := keyNumber(r.key)
		c.events = append(c.events, event{key: key, saved: true, payload: bytes.Clone(r.payload)})
		c.nextEvent = max(c.nextEvent, key+1)
	}
	if r.bucket != meta {
		c.records++
	}
}

func (c *census) checkFormat() error {
	if c.format > format {
		return fmt.Errorf("the database has format %d, not %d: %w", c.format, format, ErrNewerFormat)
	}
	return nil
}
