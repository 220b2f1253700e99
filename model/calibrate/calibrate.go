// Package calibrate turns a point forecaster's errors into five quantiles.
//
// At a few leads it remembers some forecasts until their outcome arrives. Each
// error updates the lead's mean absolute error, and nudges each quantile's
// distance from the point, counted in those errors, towards the place where the
// right share of outcomes falls beyond it.
package calibrate

import (
	"math"
	"time"

	"hostcast/model"
	"hostcast/model/state"
)

const (
	maxPending = 16   // forecasts that a lead waits on at once
	rate       = 0.04 // how far one outcome moves a quantile, in log distance
	memory     = 12 * time.Hour
)

// Calibrator tracks the errors of one forecaster.
type Calibrator struct {
	series *model.Series
	leads  []lead
}

type lead struct {
	steps, stride int
	decay         float64
	learnt
}

type learnt struct {
	Pending  [maxPending]float32 // NaN where no forecast was made
	Error    float64
	Scored   float64         // the decayed count behind Error
	Distance model.Quantiles // from the point, in Errors
}

// New returns a calibrator for forecasts of up to reach steps. Further ones
// get the spread of the last lead, growing slowly.
func New(s *model.Series, reach int) *Calibrator {
	c := &Calibrator{series: s}
	for steps := 1; ; steps = min(4*steps, reach) {
		l := lead{steps: steps, stride: (steps + maxPending - 1) / maxPending}
		for l.stride > 1 && (l.stride%2 == 0 || l.stride%3 == 0) {
			l.stride++ // or it would keep meeting the same minute of the hour
		}
		l.decay = 1 - float64(l.stride)/float64(max(s.Clock.Steps(memory), 24)+8*steps)
		l.Distance = model.Quantiles{-2, -1.5, 0, 1.5, 2}
		for i := range l.Pending {
			l.Pending[i] = float32(math.NaN())
		}
		c.leads = append(c.leads, l)
		if steps >= reach {
			return c
		}
	}
}

// Observe scores the forecasts that the newest step settles, and asks point
// for new ones. Call it once for every step, after the forecaster has learnt
// from it. point returns the forecast for lead steps ahead, from 1 to reach, or
// false if there is none.
func (c *Calibrator) Observe(point func(lead int) (float64, bool)) {
	now := c.series.Count()
	actual, measured := c.series.At(0)
	for i := range c.leads {
		l := &c.leads[i]
		if made := now - l.steps; measured && made >= 0 && made%l.stride == 0 {
			if forecast := float64(*l.slot(made)); !math.IsNaN(forecast) {
				l.score(actual - forecast)
			}
		}
		if now%l.stride == 0 {
			forecast, ok := point(l.steps)
			if !ok {
				forecast = math.NaN()
			}
			*l.slot(now) = float32(c.series.Bounds.Clamp(forecast))
		}
	}
}

func (l *lead) slot(made int) *float32 { return &l.Pending[made/l.stride%maxPending] }

func (l *lead) score(miss float64) {
	for i, level := range model.Levels {
		if i == model.P50 || l.Error == 0 {
			continue
		}
		push := -min(level, 1-level)
		if miss/(l.Distance[i]*l.Error) > 1 {
			push++
		}
		distance := math.Abs(l.Distance[i]) * (1 + rate*push)
		l.Distance[i] = math.Copysign(min(max(distance, 0.02), 10), l.Distance[i])
	}
	l.Scored = l.Scored*l.decay + 1
	l.Error += (math.Abs(miss) - l.Error) / l.Scored
}

// Spread sets the other quantiles around each out[i][model.P50], the point
// forecast for i+1 steps ahead, and confines all five to the series' bounds.
func (c *Calibrator) Spread(out []model.Quantiles) {
	var near, far model.Quantiles
	from, to, next := 0, 0, 0
	for i := range out {
		if i >= to {
			near, from = far, to
			far, to = c.knot(next, near, from)
			next++
		}
		share := float64(i+1-from) / float64(to-from)
		point := c.series.Bounds.Clamp(out[i][model.P50])
		for k := range out[i] {
			out[i][k] = point + near[k] + share*(far[k]-near[k])
		}
		c.series.Bounds.Confine(&out[i])
	}
}

// knot returns the nth lead and the quantiles' offsets there. One that lacks a
// record of its own widens the offsets before it.
func (c *Calibrator) knot(n int, before model.Quantiles, beforeSteps int) (offsets model.Quantiles, steps int) {
	if n >= len(c.leads) {
		return scaled(before, 1.2), 2 * beforeSteps
	}
	l := &c.leads[n]
	switch {
	case l.Scored > 3:
		return scaled(l.Distance, l.Error), l.steps
	case n == 0:
		return scaled(l.Distance, max(l.Error, 0.1*math.Abs(c.series.Last()))), l.steps
	}
	return scaled(before, math.Cbrt(float64(l.steps)/float64(beforeSteps))), l.steps
}

func scaled(q model.Quantiles, by float64) model.Quantiles {
	for i := range q {
		q[i] *= by
	}
	return q
}

// Keep implements state.Keeper.
func (c *Calibrator) Keep(codec *state.Codec) {
	for i := range c.leads {
		state.Value(codec, &c.leads[i].learnt)
	}
}
