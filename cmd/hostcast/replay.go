package main

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/term"

	"hostcast/internal/backtest"
	"hostcast/internal/display"
	"hostcast/model/catalog"
)

// replayAll runs the job for each model, side by side.
func replayAll(ctx context.Context, con console, subject backtest.Subject, choices []catalog.Choice, job backtest.Job) ([]backtest.Result, error) {
	progress := showProgress(con, len(choices))
	defer progress.stop()
	results, errs := make([]backtest.Result, len(choices)), make([]error, len(choices))
	var replays sync.WaitGroup
	for i, choice := range choices {
		job := job
		job.Model, job.Progress = choice, progress.of(i)
		replays.Go(func() { results[i], errs[i] = subject.Replay(ctx, job) })
	}
	replays.Wait()
	return results, cmp.Or(errs...)
}

// progress tells of replays that take long enough for the user to wonder.
type progress struct {
	shares []atomic.Uint64 // float64 bits, one for each replay
	done   chan struct{}
	shown  sync.WaitGroup
}

// showProgress rewrites one line on a terminal, and adds a line now and then to a log.
func showProgress(con console, replays int) *progress {
	p := &progress{shares: make([]atomic.Uint64, replays), done: make(chan struct{})}
	period, format, erase := 10*time.Second, "%s\n", ""
	if f, ok := con.err.(*os.File); ok && term.IsTerminal(int(f.Fd())) {
		period, format, erase = time.Second/2, "\r%s\x1b[K", "\r\x1b[K"
	}
	p.shown.Go(func() {
		defer fmt.Fprint(con.err, erase)
		for start, ticks := time.Now(), time.Tick(period); ; {
			select {
			case <-p.done:
				return
			case <-ticks:
				fmt.Fprintf(con.err, format, p.line(time.Since(start)))
			}
		}
	})
	return p
}

// line follows the slowest replay, since they run side by side.
func (p *progress) line(taken time.Duration) string {
	share := 1.0
	for i := range p.shares {
		share = min(share, math.Float64frombits(p.shares[i].Load()))
	}
	line := "Replaying the history: " + display.Share(share)
	if share >= 0.05 {
		line += ", about " + display.Span(time.Duration(float64(taken)*(1-share)/share)) + " left"
	}
	return line
}

func (p *progress) of(replay int) func(share float64) {
	return func(share float64) { p.shares[replay].Store(math.Float64bits(share)) }
}

func (p *progress) stop() {
	close(p.done)
	p.shown.Wait()
}
