package calibrate

import (
	"math"

	"hostcast/model"
)

// Spread sets the other quantiles around each out[i][model.P50], the point
// forecast for i+1 steps ahead, and confines all five to the series' bounds.
func (c *Calibrator) Spread(out []model.Quantiles) {
	bands := c.Bands()
	for i := range out {
		bands.Around(i+1, &Guess{Point: out[i][model.P50]}, &out[i])
	}
}

// Bands turns guesses into quantiles, until the next Observe.
type Bands struct {
	c       *Calibrator
	records [MostLeads]record
}

// Bands prepares what all the steps of one forecast share.
func (c *Calibrator) Bands() Bands {
	b := Bands{c: c}
	for i := range c.lanes {
		b.records[i] = c.record(i)
	}
	return b
}

// record returns a lane's record. While that is short, it leans on a widened
// copy of the lane before, and the first lane on the size of the series.
func (c *Calibrator) record(i int) record {
	l := &c.lanes[i]
	r := l.record
	doubt := 1 - r.Scored/max(3, 3*float64(l.Slots))
	if doubt <= 0 {
		return r
	}
	size := 0.05 * math.Abs(c.series.Last())
	guess, growth := record{Root: math.Sqrt(size), Usual: [2]float64{4 * size, 4 * size}}, 1.0
	if i > 0 {
		guess, growth = c.record(i-1), math.Pow(float64(l.Steps)/float64(c.lanes[i-1].Steps), T[8])
	}
	r.Root += doubt * (guess.Root*math.Sqrt(growth) - r.Root)
	for side := range r.Usual {
		r.Usual[side] += doubt * (guess.Usual[side]*growth - r.Usual[side])
	}
	return r
}

// Between places a lead among Leads: share of the way from the one at position
// near to the next, on a roughly logarithmic scale. Steps since the last sample
// add to the lead. Past the last lead, share is over 1.
func (c *Calibrator) Between(lead int) (near int, share float64) {
	lead += int(c.Stale)
	for near+2 < len(c.lanes) && c.lanes[near+1].Steps < lead {
		near++
	}
	from, to := c.lanes[near].Steps, c.lanes[min(near+1, len(c.lanes)-1)].Steps
	root := func(steps int) float64 { return math.Sqrt(math.Sqrt(float64(steps))) }
	if from == to {
		return near, root(lead)
	}
	return near, (root(lead) - root(from)) / (root(to) - root(from))
}

// Around sets q to the quantiles of a guess for so many steps ahead.
func (b *Bands) Around(lead int, g *Guess, q *model.Quantiles) {
	c := b.c
	i, share := c.Between(lead)
	near, far := &b.records[i], &b.records[min(i+1, len(c.lanes)-1)]
	widen := 1 + T[15]*max(0, share-1)
	share = min(share, 1)
	mix := func(a, b float64) float64 { return a + share*(b-a) }
	r := record{Root: mix(near.Root, far.Root), Usual: [2]float64{mix(near.Usual[Below], far.Usual[Below]), mix(near.Usual[Above], far.Usual[Above])}}
	if slot, _ := c.timeOfDay(-lead); *slot < 0 && c.series.Count() > 2*c.series.Clock.Steps(model.Day) {
		widen *= 3 // the host has always been off at this time
	}
	point, clues := c.series.Bounds.Clamp(g.Point), c.clues(&r, lead, g)
	rounding := math.Abs(point) / (1 << 23) // of the history, which has single precision
	var inner, outer [2]float64
	for side := range clues {
		inner[side] = clues[side].dot(&c.Weights[side])*widen*mix(near.Stretch[side][0], far.Stretch[side][0]) + rounding
		outer[side] = inner[side] * mix(near.Stretch[side][1], far.Stretch[side][1])
	}
	clamp := c.series.Bounds.Clamp
	*q = model.Quantiles{clamp(point - outer[Below]), clamp(point - inner[Below]), point, clamp(point + inner[Above]), clamp(point + outer[Above])}
}

func (c *Calibrator) clues(r *record, lead int, g *Guess) (both [2]clues) {
	slot, hour := c.timeOfDay(-lead)
	timeOfDay := *slot
	if timeOfDay < 0 {
		timeOfDay = float32(r.typical())
	}
	for side := range both {
		both[side] = clues{float32(r.Usual[side]), float32(r.typical()), float32(c.Latest), timeOfDay, *hour, float32(g.Doubts[side][0]), float32(g.Doubts[side][1])}
	}
	return both
}
