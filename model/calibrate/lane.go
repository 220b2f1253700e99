package calibrate

import "math"

// tiny keeps averages of zeros out of the slow subnormal range, and off divisors.
const tiny = 1e-20

// How fast outcomes are learnt from.
const (
	weightRate  = 0.04
	stretchRate = 0.009
	homing      = 0.0005 // back to the start, so that no weight dies
)

// The clues to how far an outcome may fall on one side of the point.
const (
	usualClue     = iota // the lead's error that one outcome in ten exceeds
	latestClue           // the mean of the last few errors
	timeOfDayClue        // the mean error at that time of day
	firstDoubt
	numClues = firstDoubt + len(Guess{}.Doubts[0])
)

type clues [numClues]float32

// Each series moves on from these weights. The doubting ones were fitted across hosts.
var (
	plainStart    = [2]clues{Below: {0.5, 0.2, 0.6}, Above: {0.5, 0.2, 0.6}}
	doubtingStart = [2]clues{Below: {0.42, 0.06, 0.02, 1.1, 0.25}, Above: {0.37, 0.2, 0.25, 2, 0.05}}
)

func (c *clues) set(usual, latest, timeOfDay float64, doubts *[2]float64) {
	c[usualClue], c[latestClue], c[timeOfDayClue] = float32(usual), float32(latest), float32(timeOfDay)
	c[firstDoubt], c[firstDoubt+1] = float32(doubts[0]), float32(doubts[1])
}

func (c *clues) dot(weights *clues) float64 {
	var sum float32
	for i, v := range c {
		sum += v * weights[i]
	}
	return float64(sum)
}

// tails are the shares of outcomes beyond the inner and the outer quantile.
var tails = [2]float64{0.1, 0.05}

// kept is a forecast that waits for its outcome.
type kept struct {
	Made  bool
	Point float32
	Clues [2]clues
}

// lane is the forecasts of one lead.
type lane struct {
	Lead
	waiting []kept
	place   float64 // on the scale that Locate uses
	haste   float64 // makes up for seeing fewer outcomes
	record
}

// record is what a lead's outcomes have taught.
type record struct {
	Scored  float64
	Root    float64       // the mean square root of the errors, which spikes hardly move
	Usual   [2]float64    // by side: usualClue
	Stretch [2][2]float64 // by side: the inner quantile over the weighted clues, and the outer over the inner
}

func newLane(lead Lead) lane {
	return lane{Lead: lead, place: place(lead.Steps), haste: math.Sqrt(float64(lead.stride)), waiting: make([]kept, lead.Slots), record: record{Stretch: [2][2]float64{{1, 1.38}, {1, 1.48}}}}
}

func (r *record) typical() float64 { return r.Root * r.Root }

// add counts an error into the lead's own clues.
func (l *lane) add(miss float64) {
	l.Scored++
	gain := l.Gain(l.Scored, usualMemory)
	l.Root += gain * (math.Sqrt(math.Abs(miss)+tiny) - l.Root)
	for side := range l.Usual {
		usual := &l.Usual[side]
		if l.Scored <= 12 {
			*usual = 2 * l.typical()
			continue
		}
		push := surprise(outwards(side, miss) > *usual, tails[0])
		*usual = max(0, *usual+push*(l.typical()+*usual)*max(6*gain, 0.03))
	}
}

// learn takes one step down the pinball loss of a side's two quantiles. Steps
// are multiplicative, so weights stay positive and units don't matter.
func (l *lane) learn(side int, miss float64, c, weights, start *clues) {
	stretch, sum := &l.Stretch[side], c.dot(weights)
	if miss == 0 || sum < 1e3*tiny {
		return // an exact forecast says nothing of how wrong the others are
	}
	inner := surprise(miss > sum*stretch[0], tails[0])
	outer := surprise(miss > sum*stretch[0]*stretch[1], tails[1])
	rate := stretchRate * l.haste
	stretch[0] = within(0.4, stretch[0]*(1+rate*inner), 3)
	stretch[1] = within(1.1, stretch[1]*(1+rate*(outer-inner/2)), 4)
	// The divisor makes the step free of units, and bounds it where the band is wide.
	step := float32(weightRate * (inner + outer) / (sum/3 + max(sum/6, l.typical()*4/3)))
	for i, w := range weights {
		weights[i] = min(4, w*(1+step*w*c[i])+homing*(start[i]-w))
	}
}

// surprise averages to 0 if an event comes as often as expected.
func surprise(happened bool, expected float64) float64 {
	if happened {
		return 1 - expected
	}
	return -expected
}

func within(low, v, high float64) float64 { return max(low, min(v, high)) }
