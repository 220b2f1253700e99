package trace

import (
	"fmt"
	"iter"
	"math"
	"slices"
	"strings"
	"time"

	"hostcast/internal/display"
	"hostcast/internal/metric"
	"hostcast/model"
)

// Grid is evenly spaced times.
type Grid struct {
	Step time.Duration
	// anchor is one of the times, in Unix seconds.
	anchor int64
	// averaged is set when rows are finer than Step. A step then takes the
	// rows since the one before; otherwise a row goes to the nearest step.
	averaged bool
}

// rhythmRows is how many of the first rows decide the grid. No later row has a
// say, so that adding rows to a file cannot change an earlier forecast.
const rhythmRows = 48

// DefaultStep is what finer data is averaged to, unless there is under
// shortestAveraged of it.
const (
	DefaultStep      = 5 * time.Minute
	shortestAveraged = 2 * time.Hour
)

// Grid returns the column's own grid, or one of finest if its rows are closer
// than that. A step above 0 overrides both.
func (c *Column) Grid(step, finest time.Duration) (Grid, error) {
	return c.grid(step, finest, roundStep, func(row int) bool { return isValue(c.values[row]) })
}

// RowGrid is the exact grid of the file's rows, however few of them the column fills.
func (c *Column) RowGrid(step time.Duration) (Grid, error) {
	return c.grid(step, 0, func(exact int64) int64 { return exact }, func(int) bool { return true })
}

func (c *Column) grid(step, finest time.Duration, round func(int64) int64, counts func(row int) bool) (Grid, error) {
	var times []int64
	for row, t := range c.times {
		if counts(row) && (len(times) == 0 || t > times[len(times)-1]) {
			if times = append(times, t); len(times) > rhythmRows {
				break
			}
		}
	}
	own := ownGrid(times, round)
	if step == 0 {
		if own.Step == 0 {
			return Grid{}, fmt.Errorf("all values of %q have one time; it takes two to find the step, or give --step", c.Name)
		}
		step = max(own.Step, finest)
	}
	switch {
	case step > model.Week:
		return Grid{}, fmt.Errorf("its step is %s, and the limit is a week; export finer data", display.Span(step))
	case step > own.Step && own.Step > 0:
		return Grid{Step: step, averaged: true}, nil
	}
	return Grid{Step: step, anchor: own.anchor}, nil
}

// Finest is DefaultStep, or 0 for a column too short to be averaged to that.
func (c *Column) Finest() time.Duration {
	if c.times[len(c.times)-1]-c.times[0] < int64(shortestAveraged/time.Second) {
		return 0
	}
	return DefaultStep
}

// ownGrid finds the step and phase behind times that may jitter and have gaps.
func ownGrid(times []int64, round func(int64) int64) Grid {
	if len(times) < 2 {
		return Grid{anchor: times[0]}
	}
	intervals := make([]int64, len(times)-1)
	for i := range intervals {
		intervals[i] = times[i+1] - times[i]
	}
	sorted := slices.Sorted(slices.Values(intervals))
	step := round(sorted[(len(sorted)-1)/2])
	// With many rows missing, the median is a multiple of the step.
	if low := round(sorted[len(sorted)/8]); !slices.ContainsFunc(intervals, func(d int64) bool { return d%low != 0 }) {
		step = low
	}
	anchor := times[max(0, slices.IndexFunc(intervals, func(d int64) bool { return round(d) == step }))]
	if step >= 60 && slices.ContainsFunc(times, func(t int64) bool { return (t-anchor)%step != 0 }) {
		anchor = (anchor + 30) / 60 * 60 // schedules are set in whole minutes
	}
	return Grid{Step: time.Duration(min(step, 1<<30)) * time.Second, anchor: anchor}
}

// roundStep returns the usual step within a tenth of seconds, if there is one.
func roundStep(seconds int64) int64 {
	const minute, hour, day = 60, 3600, 86400
	for _, usual := range []int64{10, 15, 20, 30, minute, 2 * minute, 5 * minute, 10 * minute, 15 * minute, 20 * minute, 30 * minute,
		hour, 2 * hour, 3 * hour, 4 * hour, 6 * hour, 12 * hour, day, 7 * day} {
		if 10*max(seconds-usual, usual-seconds) <= usual {
			return usual
		}
	}
	return seconds
}

// index numbers the step that a time belongs to, from the anchor.
func (g Grid) index(unix int64) int64 {
	step := int64(g.Step / time.Second)
	reach := step / 2
	if g.averaged {
		reach = step - 1
	}
	shifted := unix - g.anchor + reach
	if shifted < 0 {
		shifted -= step - 1 // to round down
	}
	return shifted / step
}

// Trace is columns on one grid, from the first step with a value to the last.
type Trace struct {
	Grid
	first, steps int64
	columns      []*Column // sorted by name
}

// Resample puts columns on the grid. It copies no values.
func (g Grid) Resample(columns []*Column) (*Trace, error) {
	first, last := int64(math.MaxInt64), int64(math.MinInt64)
	for _, c := range columns {
		from, to := c.span()
		first, last = min(first, g.index(from)), max(last, g.index(to))
	}
	t := &Trace{Grid: g, first: first, steps: last - first + 1}
	if t.steps > maxSteps {
		return nil, fmt.Errorf("from %s to %s it has %d steps of %s, and the limit is %d; cut it, or give a longer --step",
			t.Start().Format(time.DateOnly), t.End().Format(time.DateOnly), t.steps, display.Span(g.Step), maxSteps)
	}
	t.columns = slices.SortedFunc(slices.Values(columns), func(a, b *Column) int { return strings.Compare(a.Name, b.Name) })
	return t, nil
}

// span returns the times of the first and last value.
func (c *Column) span() (from, to int64) {
	first, last := 0, len(c.values)-1
	for math.IsNaN(c.values[first]) {
		first++
	}
	for math.IsNaN(c.values[last]) {
		last--
	}
	return c.times[first], c.times[last]
}

// Span returns the times of the first and last step at which c has a value.
func (g Grid) Span(c *Column) (from, to time.Time) {
	first, last := c.span()
	return g.time(g.index(first)), g.time(g.index(last))
}

func (g Grid) time(index int64) time.Time {
	return time.Unix(g.anchor+index*int64(g.Step/time.Second), 0).UTC()
}

// Start is the time of the first step.
func (t *Trace) Start() time.Time { return t.time(t.first) }

// End is the time of the last step.
func (t *Trace) End() time.Time { return t.time(t.first + t.steps - 1) }

// Samples yields every step, gaps too, with the time at which all of it was
// known: its own, or that of a row that came a little late. The next step
// reuses the readings.
func (t *Trace) Samples() iter.Seq2[metric.Sample, time.Time] {
	return func(yield func(metric.Sample, time.Time) bool) {
		values, totals := make([]cursor, len(t.columns)), make([]cursor, len(t.columns))
		var readings []metric.Reading
		for index := t.first; index < t.first+t.steps; index++ {
			at := t.time(index)
			known, until := at.Unix(), t.lastSecond(index)
			readings = readings[:0]
			for i, c := range t.columns {
				value, ok := values[i].mean(c, until, &known)
				if !ok {
					continue
				}
				reading := metric.Reading{Name: c.Name, Value: value}
				if c.total != nil {
					reading.Total, _ = totals[i].mean(c.total, until, &known)
				}
				readings = append(readings, reading)
			}
			if !yield(metric.Sample{Time: at, Step: t.Step, Readings: readings}, time.Unix(known, 0).UTC()) {
				return
			}
		}
	}
}

// lastSecond is the latest time that belongs to a step.
func (g Grid) lastSecond(index int64) int64 {
	if g.averaged {
		return g.time(index).Unix()
	}
	return g.time(index+1).Unix() - int64(g.Step/time.Second)/2 - 1
}

// cursor is the next row of a column.
type cursor int

// mean averages the rows up to a time, and moves known on to the last of them.
func (row *cursor) mean(c *Column, until int64, known *int64) (mean float64, ok bool) {
	for n := 1.0; int(*row) < len(c.times) && c.times[*row] <= until; *row++ {
		if v := c.values[*row]; !math.IsNaN(v) {
			mean += (v - mean) / n // exact when rows are repeated
			n++
			*known, ok = max(*known, c.times[*row]), true
		}
	}
	return mean, ok
}

// EmptyAt returns a gap at the last step that is not after t.
func (g Grid) EmptyAt(t time.Time) metric.Sample {
	at := g.time(g.index(t.Unix()))
	if at.After(t) {
		at = at.Add(-g.Step)
	}
	return metric.Sample{Time: at, Step: g.Step}
}

// KnownAt is the time that Samples yields with a step.
func (t *Trace) KnownAt(step time.Time) time.Time {
	known, until := step.Unix(), t.lastSecond(t.index(step.Unix()))
	for _, c := range t.columns {
		if after, _ := slices.BinarySearch(c.times, until+1); after > 0 {
			known = max(known, c.times[after-1])
		}
	}
	return time.Unix(known, 0).UTC()
}
