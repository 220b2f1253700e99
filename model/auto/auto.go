// Package auto is the default model: many cheap experts, blended by their recent errors.
package auto

import (
	"math"
	"time"

	"hostcast/model"
	"hostcast/model/calibrate"
	"hostcast/model/robust"
	"hostcast/model/state"
)

// Guest is a trained model that joins the blend as one more expert.
type Guest struct {
	Name   string
	Expert model.Expert
}

var names = [...]string{"last value", "median of the last hour", "same time of day"}

// Auto forecasts one series.
type Auto struct {
	series *model.Series
	guests []Guest
	spread *calibrate.Calibrator
	errors [len(names)]float64
	next   [len(names)]float64
}

// New returns a model that forecasts from the first sample on.
func New(s *model.Series, guests ...Guest) *Auto {
	return &Auto{series: s, guests: guests, spread: calibrate.New(s, s.Clock.Steps(model.Day))}
}

// Observe implements model.Model.
func (a *Auto) Observe() {
	for _, g := range a.guests {
		g.Expert.Observe()
	}
	if v, ok := a.series.At(0); ok && a.series.Count() > 1 {
		for i := range a.errors {
			a.errors[i] += (math.Abs(v-a.next[i]) - a.errors[i]) / 100
		}
	}
	var buf [60]float64
	a.next[0], a.next[1] = a.series.Last(), a.series.Last()
	if hour := a.series.Measured(buf[:0], 0, a.series.Clock.Steps(time.Hour)); len(hour) > 0 {
		a.next[1] = robust.Median(hour)
	}
	a.next[2] = a.daily(1)
	a.spread.Observe(func(lead int) (float64, bool) { return a.point(lead), true })
}

func (a *Auto) daily(lead int) float64 {
	day := a.series.Clock.Steps(model.Day)
	values := make([]float64, 0, 7)
	for i := 1; i <= 7; i++ {
		if v, ok := a.series.At(i*day - lead); ok {
			values = append(values, v)
		}
	}
	if len(values) == 0 {
		return a.next[1]
	}
	return robust.Median(values)
}

func (a *Auto) weights() (w [len(names)]float64) {
	var sum float64
	for i, e := range a.errors {
		w[i] = math.Pow((min(a.errors[0], a.errors[1], a.errors[2])+1e-12)/(e+1e-12), 4)
		sum += w[i]
	}
	for i := range w {
		w[i] /= sum
	}
	return w
}

func (a *Auto) point(lead int) float64 {
	w := a.weights()
	return w[0]*a.next[0] + w[1]*a.next[1] + w[2]*a.daily(lead)
}

// Forecast implements model.Model.
func (a *Auto) Forecast(out []model.Quantiles) {
	for i := range out {
		out[i][model.P50] = a.point(i + 1)
	}
	a.spread.Spread(out)
}

// Train passes the budget on to the guests.
func (a *Auto) Train(steps int) {
	for _, g := range a.guests {
		g.Expert.Train(steps)
	}
}

// Explain implements model.Explainer.
func (a *Auto) Explain() model.Explanation {
	var shares []model.Share
	for i, w := range a.weights() {
		shares = append(shares, model.Share{Expert: names[i], Weight: w})
	}
	return model.Explanation{NextHour: shares, NextDay: shares}
}

// Keep implements state.Keeper.
func (a *Auto) Keep(c *state.Codec) {
	state.Value(c, &a.errors)
	state.Value(c, &a.next)
	a.spread.Keep(c)
	for _, g := range a.guests {
		g.Expert.Keep(c)
	}
}
