package transport

import "sync"

// inbox lets the network reader run ahead of the handler. A broker drops what a
// subscriber doesn't read fast enough, and decoding is slower than reading.
type inbox struct {
	mu      sync.Mutex
	changed sync.Cond
	jobs    []job
	bytes   int
	closed  bool
}

type job struct {
	bytes int
	do    func()
}

// jobOverhead is roughly what a waiting message costs beside its own bytes.
const jobOverhead = 128

func newInbox() *inbox {
	in := &inbox{}
	in.changed.L = &in.mu
	return in
}

func (in *inbox) add(bytes int, do func()) {
	in.mu.Lock()
	defer in.mu.Unlock()
	in.jobs = append(in.jobs, job{bytes + jobOverhead, do})
	in.bytes += bytes + jobOverhead
	in.changed.Broadcast()
}

// waitBelow blocks while more than limit bytes are waiting.
func (in *inbox) waitBelow(limit int) {
	in.mu.Lock()
	defer in.mu.Unlock()
	for in.bytes > limit && !in.closed {
		in.changed.Wait()
	}
}

// drain does the jobs in order until the inbox is closed.
func (in *inbox) drain() {
	for do := in.next(); do != nil; do = in.next() {
		do()
	}
}

func (in *inbox) next() func() {
	in.mu.Lock()
	defer in.mu.Unlock()
	for len(in.jobs) == 0 && !in.closed {
		in.changed.Wait()
	}
	if in.closed {
		return nil
	}
	first := in.jobs[0]
	in.jobs[0] = job{} // frees the payload
	in.jobs, in.bytes = in.jobs[1:], in.bytes-first.bytes
	in.changed.Broadcast()
	return first.do
}

func (in *inbox) close() {
	in.mu.Lock()
	defer in.mu.Unlock()
	in.closed = true
	in.changed.Broadcast()
}
