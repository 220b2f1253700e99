package auto

import (
	"math"

	"hostcast/model/calibrate"
)

// chorus is the experts that take part in the blend for one step.
type chorus struct {
	voices         [room]struct{ forecast, root float64 }
	n              int
	mean, variance float64 // weighted
}

// blend returns a point between the weighted mean and the weighted median of the
// known forecasts: after the mean, each weight is divided by its forecast's
// distance from it, so that a minority far away does not drag the rest along.
//
// Its doubts are how far the experts dissent to each side, where the roots of
// the weights let that minority be heard, and how far the best lags reach.
func (c *chorus) blend(forecasts, roots []float64, v *view) (g calibrate.Guess) {
	const faint = 0.08 // a weight of 0.6% of the leader's is not worth the time
	origin := v.shapes[weekMedian]
	if c.listen(forecasts, roots, origin, faint); c.n < 3 {
		c.listen(forecasts, roots, origin, 0)
	}
	near := 0.3*math.Sqrt(positive(c.variance)) + tiny
	var pulls, pull, heard, lean, dissent float64
	for _, voice := range c.voices[:c.n] {
		x := voice.forecast - c.mean
		distance := math.Abs(x)
		weight := voice.root * voice.root / (distance + near)
		pulls, pull = pulls+weight, pull+weight*x
		heard, lean, dissent = heard+voice.root, lean+voice.root*x, dissent+voice.root*distance
	}
	g.Point = c.mean + pull/pulls
	below, above := &g.Doubts[calibrate.Below], &g.Doubts[calibrate.Above]
	below[0], below[1] = positive(dissent-lean)/(2*heard), positive(g.Point-v.lagged[0])
	above[0], above[1] = positive(dissent+lean)/(2*heard), positive(v.lagged[1]-g.Point)
	return g
}

// listen gathers the known forecasts whose roots reach least. It measures them
// from an origin nearby, so that their squares keep their digits.
func (c *chorus) listen(forecasts, roots []float64, origin, least float64) {
	var weights, sum, squares float64
	n := 0
	for e, root := range roots {
		if forecast := forecasts[e]; root >= least && known(forecast) {
			c.voices[n].forecast, c.voices[n].root = forecast, root
			n++
			weight, x := root*root, forecast-origin
			weights, sum, squares = weights+weight, sum+weight*x, squares+weight*x*x
		}
	}
	mean := sum / weights
	c.n, c.mean, c.variance = n, origin+mean, squares/weights-mean*mean
}

// positive is v, or 0 if v is negative or unknown.
func positive(v float64) float64 {
	if v > 0 {
		return v
	}
	return 0
}
