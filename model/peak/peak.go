// Package peak forecasts the highest sample of the next hour and the next day.
package peak

import (
	"math"
	"time"

	"hostcast/model"
	"hostcast/model/held"
	"hostcast/model/robust"
	"hostcast/model/state"
)

// Peak is a highest sample: Expected is its median, and Upper holds 95% of the time.
type Peak struct{ Expected, Upper float64 }

// Outlook is the peaks ahead.
type Outlook struct{ Hour, Day Peak }

// Tracker learns how far a series' peaks exceed its forecasts.
type Tracker struct {
	series    *model.Series
	model     model.Model
	hour, day horizon
}

type horizon struct {
	steps, stride int
	learnt
}

type learnt struct {
	Pending     [8]float32
	Excess      [64]float32
	Made, Known uint32
	Mid, High   float64
}

// New returns a tracker for s, which m forecasts.
func New(s *model.Series, m model.Model) *Tracker {
	hour, day := s.Clock.Steps(time.Hour), s.Clock.Steps(model.Day)
	return &Tracker{series: s, model: m, hour: horizon{steps: hour, stride: hour + 1}, day: horizon{steps: day, stride: day/5 + 1}}
}

// Observe scores the peaks whose time is over. Call it after the model's Observe.
func (t *Tracker) Observe() {
	for _, h := range []*horizon{&t.hour, &t.day} {
		now := t.series.Count()
		if made := now - h.steps; made > 0 && made%h.stride == 0 {
			high := math.Inf(-1)
			for age := range h.steps {
				if v, ok := t.series.At(age); ok {
					high = max(high, v)
				}
			}
			if !math.IsInf(high, 0) {
				h.Excess[h.Known%64] = float32(high) - h.Pending[made/h.stride%8]
				h.Known++
				x := make([]float64, 0, 64)
				for _, e := range h.Excess[:min(h.Known, 64)] {
					x = append(x, float64(e))
				}
				h.Mid, h.High = max(0, robust.Median(x)), max(0, robust.Quantile(x, 0.95))
			}
		}
		if now%h.stride == 0 {
			held.Ask(t.model, h.steps, func(f []model.Quantiles) { h.Pending[now/h.stride%8] = float32(highest(f, model.P50)) })
		}
	}
}

func highest(forecast []model.Quantiles, level int) float64 {
	high := forecast[0][level]
	for i := range forecast {
		high = max(high, forecast[i][level])
	}
	return high
}

// Outlook returns the peaks, given the model's current forecast of a day.
func (t *Tracker) Outlook(forecast []model.Quantiles) Outlook {
	peak := func(h *horizon) Peak {
		f := forecast[:min(h.steps, len(forecast))]
		base := highest(f, model.P50)
		return Peak{t.series.Bounds.Clamp(base + h.Mid), t.series.Bounds.Clamp(highest(f, model.P95) + h.High)}
	}
	hour, day := peak(&t.hour), peak(&t.day)
	return Outlook{hour, Peak{max(hour.Expected, day.Expected), max(hour.Upper, day.Upper)}}
}

// Keep implements state.Keeper.
func (t *Tracker) Keep(c *state.Codec) {
	state.Value(c, &t.hour.learnt)
	state.Value(c, &t.day.learnt)
}
