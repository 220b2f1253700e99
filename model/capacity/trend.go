package capacity

import "math"

const (
	// fewestDays is the shortest run of daily peaks that shows a trend.
	fewestDays = 4
	// A date lies at most this many times as far ahead as the growth goes back,
	// or changedReach times if older history tells another story.
	reach        = 20
	changedReach = 6
)

// windows are the lengths of history, in days, that growth is measured over.
var windows = [...]int{fewestDays, 8, 15, 29, 57, 113, 225, 399}

// trend is what the completed days say.
type trend struct {
	Reason reason // hasDate if usage grows
	Growth growth
	Reach  float64 // how far ahead Growth may be followed

	Cycle   uint8   // days after which the peaks repeat
	Regular bool    // the course within a cycle repeats too
	Drift   float64 // how far an hour usually lies above the same hour a cycle before
	Swing   float64 // the usual range within a cycle, less Drift
	Scatter float64 // how far a day's peak usually is from the expected one
}

// growth is a rate per second with its plausible range.
type growth struct {
	Rate, Slow, Fast float64
	Span             float64 // of the history that it was measured on
	Lasting          bool    // most parts of that history grew
}

func (t *Tracker) fitTrend() trend {
	tr := t.fitCycle()
	if t.days.span() < fewestDays {
		tr.Growth = t.earlyGrowth()
		tr.Reach = reach * tr.Growth.Span
	} else {
		tr.Growth, tr.Reach = t.chooseGrowth(int(tr.Cycle))
	}
	switch g := tr.Growth; {
	case g.Span == 0:
		tr.Reason = tooNew
	case g.Lasting && t.stalled(g, int(tr.Cycle)):
		tr.Reason = stalled
	case g.Lasting:
		tr.Reason = hasDate
	case g.Fast < 0 && -g.Rate*g.Span > t.now.Total/200:
		tr.Reason = shrinking
	default:
		tr.Reason = steady
	}
	if tr.Reason != hasDate {
		tr.Growth = growth{}
	}
	return tr
}

// chooseGrowth lengthens the window until it is long beside the time left, or
// until it disagrees with a shorter one, which means that the growth changed.
func (t *Tracker) chooseGrowth(cycle int) (chosen growth, ahead float64) {
	free := t.now.Total - t.days.high(0)
	slow, fast := math.Inf(1), math.Inf(-1)
	for _, window := range windows {
		n := min(window, t.days.span())
		if n < 2*cycle {
			continue
		}
		lag := max(1, n/4/cycle) * cycle
		g := t.growthOver(&t.days, n, lag)
		wait := timeToUse(free, chosen.Rate)
		changed := chosen.Lasting && (!g.Lasting || g.Rate < chosen.Slow*0.8 || g.Rate > chosen.Fast*1.25)
		if changed && wait <= changedReach*chosen.Span {
			ahead = changedReach * chosen.Span
			break
		}
		if g.Span > 0 {
			if chosen.Span > fewestDays*day {
				slow, fast = min(slow, chosen.Rate), max(fast, chosen.Rate)
			}
			chosen, ahead = g, reach*g.Span
		}
		if n == t.days.span() || chosen.Lasting && n > 8 && timeToUse(free, chosen.Rate) < chosen.Span {
			break
		}
	}
	chosen.Slow, chosen.Fast = min(chosen.Slow, slow), max(chosen.Fast, fast)
	return chosen, ahead
}

// earlyGrowth serves until there are enough days. Hours are compared with the
// same hour a day before, and with a few hours before to rule out a
// single step or a cleanup.
func (t *Tracker) earlyGrowth() growth {
	n, lag := t.hours.span(), t.hours.buckets(day)
	if 4*n < 5*lag {
		return growth{}
	}
	g := t.growthOver(&t.hours, n, lag)
	brief := t.growthOver(&t.hours, n, max(1, lag/4))
	g.Lasting = g.Lasting && g.Rate/3 < brief.Rate && brief.Rate < 2*g.Rate
	return g
}

// growthOver measures the peaks of the last n complete buckets. Memory peaks
// follow the load, so there the floor must rise as well.
func (t *Tracker) growthOver(h *tier, n, lag int) growth {
	peaks := measureGrowth(h, h.high, n, lag)
	if t.policy.Memory && peaks.Lasting {
		if floor := measureGrowth(h, h.low, n, lag); !floor.Lasting || floor.Rate < peaks.Rate/2 {
			return floor
		}
	}
	return peaks
}

// measureGrowth takes the median change over a lag. An install or a deletion
// is in a minority of the changes, and so moves it little.
func measureGrowth(h *tier, level func(age int) float64, n, lag int) growth {
	var rates sample
	every := stride(n - lag)
	for age := 1; age+lag <= n; age += every {
		rates.add((level(age) - level(age+lag)) / h.seconds(lag))
	}
	if rates.n < fewestDays-1 {
		return growth{}
	}
	covered := min(n, rates.n*every+lag)
	rate, lower, upper := rates.median(), rates.quantile(0.25), rates.quantile(0.75)
	// One deletion can fill the whole lower quarter, so a tight upper half is proof enough.
	tight := rates.n >= 6 && upper-rates.quantile(0.4) < rate/10
	spread := upper - lower
	if tight && lower <= 0 {
		spread = rate / 4
	}
	doubt := 1.5 * spread / math.Sqrt(float64(covered)/float64(lag))
	return growth{
		Rate: rate, Slow: rate - doubt, Fast: rate + doubt,
		Span:    h.seconds(covered),
		Lasting: rate > doubt && (lower > rate/10 || tight),
	}
}

// stalled reports whether the peaks have stood still for clearly longer than
// at any other time during the growth.
func (t *Tracker) stalled(g growth, cycle int) bool {
	current, longest, pause := -1, 0, 0
	for age := 1; age+cycle <= t.days.buckets(g.Span); age++ {
		switch rise := t.days.high(age) - t.days.high(age+cycle); {
		case !known(rise):
		case math.Abs(rise) < g.Rate*t.days.seconds(cycle)/4:
			pause++
		case current < 0:
			current, pause = pause, 0
		default:
			longest, pause = max(longest, pause), 0
		}
	}
	return current > 2*longest+1
}

// trendEstimate follows the trend from the present level.
func (t *Tracker) trendEstimate() estimate {
	tr := &t.trend
	g, ahead, wait := tr.Growth, tr.Reach, t.waitFor
	if tr.Reason == hasDate && tr.Cycle == 1 {
		for _, h := range [...]*tier{&t.hours, &t.days} {
			if past := pastClimbs(h, g.Rate, 2*day); past.habitual() && past.capped(t.now) {
				return t.followCeiling(&past)
			}
		}
	}
	expected := wait(g.Rate, 0)
	switch {
	case tr.Reason != hasDate && expected == never:
		return estimate{Reason: tr.Reason}
	case expected > year*t.speed():
		return estimate{Reason: beyondYear}
	case tr.Reason == hasDate && expected > ahead:
		return estimate{Reason: beyondHistory}
	}
	// Growth drifts, and the more so the further the date is beyond the history.
	drift := 1.15 + 0.15*math.Sqrt(expected/max(g.Span, day))
	margin := 2 * tr.Scatter
	if !tr.Regular {
		margin += tr.Swing / 2
	}
	return t.after(expected, wait(g.Fast*drift, margin), wait(g.Slow/drift, -1.5*margin), g.Rate)
}
