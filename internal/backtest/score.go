package backtest

import (
	"math"
	"slices"
	"time"

	"hostcast/model"
)

// Score is how one model's forecasts compare with what was measured.
type Score struct {
	Bands            []Band
	Samples          int     // how many forecast steps had a measurement
	Cover80, Cover90 float64 // the shares of those within each interval
}

// Band covers the first Steps of every forecast. Its errors are mean absolute
// ones, and mean nothing without Samples.
type Band struct {
	Steps, Samples   int
	Error, LastValue float64 // of the median, and of repeating the last value
}

// Scorer holds a series' measurements.
type Scorer struct {
	start  time.Time
	step   time.Duration
	actual []measurement
	bands  []int
}

type measurement struct {
	value    float64 // at a gap, the one before
	measured bool
}

// Scorer scores the first step, hour and four hours of a horizon, and all of it.
func (s Subject) Scorer(horizon int) Scorer {
	scorer := Scorer{start: s.Trace.Start(), step: s.Trace.Step}
	var m measurement
	for sample := range s.Trace.Samples() {
		reading, ok := sample.Find(s.Series)
		if m.measured = ok; ok {
			m.value = reading.Value
		}
		scorer.actual = append(scorer.actual, m)
	}
	for _, lead := range []time.Duration{0, time.Hour, 4 * time.Hour, model.Day} {
		scorer.bands = append(scorer.bands, min(horizon, s.Options.Clock.Steps(lead)))
	}
	scorer.bands = slices.Compact(append(scorer.bands, horizon))
	return scorer
}

// Score judges the forecasts of one replay.
func (s Scorer) Score(forecasts []Forecast) Score {
	score := Score{Bands: make([]Band, len(s.bands))}
	for i, steps := range s.bands {
		score.Bands[i].Steps = steps
	}
	for _, f := range forecasts {
		first := min(int64(f.First.Sub(s.start)/s.step), int64(len(s.actual)))
		last := s.actual[min(int64(f.Seen.Sub(s.start)/s.step), first-1)].value
		for lead, m := range s.actual[first:min(int(first)+len(f.Steps), len(s.actual))] {
			if m.measured {
				score.add(lead, f.Steps[lead], m.value, last)
			}
		}
	}
	return score
}

func (s *Score) add(lead int, q model.Quantiles, actual, last float64) {
	actual = float64(float32(actual)) // as the models hold it, or a constant would miss its interval
	within := func(low, high int) float64 {
		if float32(q[low]) <= float32(actual) && float32(actual) <= float32(q[high]) {
			return 1
		}
		return 0
	}
	average := func(mean *float64, v float64, n int) { *mean += (v - *mean) / float64(n) }
	s.Samples++
	average(&s.Cover80, within(model.P10, model.P90), s.Samples)
	average(&s.Cover90, within(model.P05, model.P95), s.Samples)
	for i := range s.Bands {
		if b := &s.Bands[i]; lead < b.Steps {
			b.Samples++
			average(&b.Error, math.Abs(actual-q[model.P50]), b.Samples)
			average(&b.LastValue, math.Abs(actual-float64(float32(last))), b.Samples)
		}
	}
}
