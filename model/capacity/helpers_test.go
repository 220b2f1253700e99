package capacity

import (
	"hash/fnv"
	"math"
	"math/rand/v2"
	"time"

	"hostcast/model"
)

var (
	epoch    = time.Date(2026, 1, 5, 0, 0, 0, 0, time.UTC)
	defaults = Policy{WarnWithin: model.Day, CriticalWithin: 4 * time.Hour}
	memory   = Policy{WarnWithin: model.Day, CriticalWithin: 4 * time.Hour, Memory: true}
)

const fiveMinutes = 5 * time.Minute

func clockOf(step time.Duration) model.Clock { return model.Clock{Step: step, Zone: time.UTC} }

func onDay(d float64) time.Time { return epoch.Add(time.Duration(d * float64(model.Day))) }

func dayOf(t time.Time) float64 { return t.Sub(epoch).Hours() / 24 }

// trial is how a kind is sampled.
type trial struct {
	step  time.Duration
	noise float64
	days  float64
}

// levels samples a kind in percent, up to the first full sample.
func (tr trial) levels(k kind, seed uint64) []float64 {
	name := fnv.New64a()
	name.Write([]byte(k.name))
	r := rand.New(rand.NewPCG(seed, name.Sum64()))
	level := k.make(r, between(r, 0.85, 1.15), between(r, 20, 23))
	var levels []float64
	for at := epoch; dayOf(at) < tr.days; at = at.Add(tr.step) {
		v := min(100, level(dayOf(at))+tr.noise*r.NormFloat64())
		if levels = append(levels, v); v == 100 {
			break
		}
	}
	return levels
}

// outlooks gives the outlook after each level.
func (tr trial) outlooks(levels []float64, policy Policy) []Outlook {
	tracker := New(clockOf(tr.step), policy)
	outlooks := make([]Outlook, len(levels))
	for i, v := range levels {
		if !math.IsNaN(v) {
			tracker.Observe(epoch.Add(time.Duration(i)*tr.step), v, 100)
		}
		outlooks[i] = tracker.Outlook()
	}
	return outlooks
}

// verdict scores the alerts of one run.
type verdict struct {
	falseDays int // from day 15, with an alert although no fill came within 3 days
	filled    bool
	lead      time.Duration // of unbroken warning before the fill
	raises    int           // from day 15
}

func (tr trial) judge(levels []float64, raised func(i int) bool) verdict {
	last, perDay := len(levels)-1, int(model.Day/tr.step)
	v := verdict{filled: levels[last] == 100}
	counted := -1
	for i := 15 * perDay; i <= last; i++ {
		if raised(i) && !raised(i-1) {
			v.raises++
		}
		if raised(i) && i/perDay != counted && (!v.filled || i <= last-3*perDay) {
			v.falseDays, counted = v.falseDays+1, i/perDay
		}
	}
	for i := last - 1; v.filled && i >= 0 && raised(i); i-- {
		v.lead += tr.step
	}
	return v
}

func (tr trial) run(k kind, seed uint64, policy Policy) verdict {
	levels := tr.levels(k, seed)
	outlooks := tr.outlooks(levels, policy)
	return tr.judge(levels, func(i int) bool { return outlooks[i].State.Raised() })
}
