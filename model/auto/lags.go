package auto

import (
	"slices"
	"sync"
	"time"

	"gonum.org/v1/gonum/floats"

	"hostcast/model/state"
)

const bestLags = 9

// lagSearch finds the lags at which a series repeats itself best. That covers
// jobs of any period, and those that drift against the sampling grid: one that
// runs every 60.2 minutes repeats after 289 steps, not after 12 or 288.
type lagSearch struct {
	cal    *calendar
	errors []float32 // by lag-1: the decayed mean of |x(t) - x(t-lag)|
	tiers  []tier
}

// tier holds the best of the lags that can see so many steps ahead.
type tier struct {
	Reach int32
	Lags  [bestLags]int32 // the best first; 0 where there are too few
}

func newLagSearch(cal *calendar) lagSearch {
	l := lagSearch{cal: cal, errors: make([]float32, max(cal.Clock.Steps(time.Duration(T[12])*time.Hour), 180))}
	far := max(cal.day, 24)
	for _, reach := range slices.Compact([]int{1, 3, 12, max(12, far/6), far / 2, far}) {
		l.tiers = append(l.tiers, tier{Reach: int32(reach)})
	}
	return l
}

var histories = sync.Pool{New: func() any { return new([]float64) }}

// observe scores every lag on a batch of steps at once, which is much cheaper
// than step by step. A gap takes the value that follows it.
func (l *lagSearch) observe() {
	const n = 24
	if l.cal.Count()%n != 0 {
		return
	}
	buffer := histories.Get().(*[]float64)
	defer histories.Put(buffer)
	x := slices.Grow((*buffer)[:0], n+len(l.errors))[:min(n+len(l.errors), l.cal.Len())]
	*buffer = x
	held, measured := l.cal.Last(), 0
	for age := range x {
		if v, ok := l.cal.At(age); ok {
			held = v
			if age < n {
				measured++
			}
		}
		x[age] = held
	}
	if measured == 0 {
		return
	}
	memory := T[0] * float64(len(l.errors))
	for lag := 1; lag+n <= len(x); lag++ {
		gain := float64(n) / min(memory, float64((l.cal.Count()-lag)/n*n))
		e := &l.errors[lag-1]
		*e += float32(gain * (floats.Distance(x[:n], x[lag:lag+n], 1)/float64(n) + tiny - float64(*e)))
	}
	l.rank(min(len(l.errors), l.cal.Count()*3/4-n))
}

// rank chooses among the lags up to longest; longer ones have too short a record.
func (l *lagSearch) rank(longest int) {
	var best [bestLags]int32
	lag := int32(longest)
	for t := len(l.tiers) - 1; t >= 0; t-- {
		for ; lag >= l.tiers[t].Reach; lag-- {
			for i := bestLags - 1; i >= 0 && (best[i] == 0 || l.errors[lag-1] <= l.errors[best[i]-1]); i-- {
				if i+1 < bestLags {
					best[i+1] = best[i]
				}
				best[i] = lag
			}
		}
		l.tiers[t].Lags = best
	}
}

// look fills in what lay at the best lags before the step so far ahead. The lags
// vote in threes, so that one odd value in each three is ignored.
func (l *lagSearch) look(lead int, v *view) {
	var values [bestLags]float64
	n := 0
	for t := range l.tiers {
		if tier := &l.tiers[t]; lead <= int(tier.Reach) {
			for _, lag := range &tier.Lags {
				if value, ok := l.cal.At(l.cal.before(-lead, int(lag))); ok {
					values[n] = value
					n++
				}
			}
			break
		}
	}
	if n < bestLags || lead <= 12 {
		v.shapes[lags3] = median(values[:min(n, 3)])
		v.shapes[lags9] = midmean(values[:n])
		v.lagged = [2]float64{values[0], values[max(0, n-1)]}
		if n == 0 {
			v.lagged = [2]float64{unknown, unknown}
		}
		return
	}
	low1, mid1, high1 := order(values[0], values[1], values[2])
	low2, mid2, high2 := order(values[3], values[4], values[5])
	low3, mid3, high3 := order(values[6], values[7], values[8])
	v.shapes[lags3], v.shapes[lags9] = mid1, (mid1+mid2+mid3)/3
	v.lagged = [2]float64{min(low1, low2, low3), max(high1, high2, high3)}
}

func (l *lagSearch) Keep(c *state.Codec) {
	state.Slice(c, l.errors)
	state.Slice(c, l.tiers)
}
