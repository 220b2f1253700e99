package store

import (
	"bytes"
	"slices"
)

// The outbox drops its oldest events past either bound.
const (
	maxEvents     = 1000
	maxEventBytes = 1 << 20
)

type event struct {
	id      uint64 // for callers; it outlasts a repair of the file, unlike key
	key     int64
	saved   bool
	payload []byte
}

// The outbox lives in memory, and the file mirrors it.
type outbox struct {
	queue    []event // the saved ones come first
	lastID   uint64
	adopted  bool
	dropping bool
}

// Oldest returns the event that has waited longest. It stays in the outbox until
// Ack. An id is good only for the Store that gave it.
func (s *Store) Oldest() (id uint64, payload []byte, ok bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.outbox.queue) == 0 {
		return 0, nil, false
	}
	oldest := s.outbox.queue[0]
	return oldest.id, bytes.Clone(oldest.payload), true
}

// Ack removes the event that Oldest returned, unless it is gone already.
func (s *Store) Ack(id uint64) error {
	return s.change(func() {
		s.outbox.queue = slices.DeleteFunc(s.outbox.queue, func(e event) bool { return e.id == id })
		s.outbox.dropping = false
	})
}

// push reports whether the outbox has just begun to overflow.
func (o *outbox) push(payloads [][]byte) (overflowed bool) {
	for _, payload := range payloads {
		o.lastID++
		o.queue = append(o.queue, event{id: o.lastID, payload: bytes.Clone(payload)})
	}
	size := 0
	for i, e := range slices.Backward(o.queue) {
		if size += len(e.payload); size > maxEventBytes || len(o.queue)-i > maxEvents {
			o.queue = slices.Delete(o.queue, 0, i+1)
			overflowed, o.dropping = !o.dropping, true
			break
		}
	}
	return overflowed
}

// adopt takes in the file's events the first time. After that memory knows
// best, and a file that differs gets the whole queue anew.
func (o *outbox) adopt(stored []event) {
	if !o.adopted {
		for i := range stored {
			o.lastID++
			stored[i].id = o.lastID
		}
		o.queue, o.adopted = slices.Concat(stored, o.queue), true
	}
	if !slices.EqualFunc(o.queue, stored, func(a, b event) bool { return a.key == b.key && bytes.Equal(a.payload, b.payload) }) {
		for i := range o.queue {
			o.queue[i].saved = false
		}
	}
}

// write brings the file up to date. Call written once that is committed.
func (o *outbox) write(w *writer) error {
	var kept []int64
	for _, e := range o.queue {
		if e.saved {
			kept = append(kept, e.key)
		}
	}
	err := w.removeIf(events, func(key []byte) bool {
		_, found := slices.BinarySearch(kept, keyNumber(key))
		return !found
	})
	if err != nil {
		return err
	}
	if w.firstEvent = w.nextEvent; len(kept) > 0 {
		w.firstEvent = kept[0]
	}
	for _, e := range o.queue[len(kept):] {
		if err := w.put(events, numberKey(w.nextEvent), e.payload); err != nil {
			return err
		}
		w.nextEvent++
	}
	return nil
}

func (o *outbox) written(nextKey int64) {
	for i := len(o.queue) - 1; i >= 0 && !o.queue[i].saved; i-- {
		nextKey--
		o.queue[i].key, o.queue[i].saved = nextKey, true
	}
}
