package capacity

import (
	"math"
	"slices"
	"testing"
	"time"

	"hostcast/model"
	"hostcast/model/state"
)

func seeds() uint64 {
	if testing.Short() {
		return 1
	}
	return 3
}

func TestHarmlessKindsRaiseNothing(t *testing.T) {
	for _, k := range harmless {
		for seed := range seeds() {
			if v := (trial{fiveMinutes, 0.05, 30}).run(k, seed, defaults); v.falseDays > 0 || v.filled {
				t.Errorf("%s, seed %d: %+v", k.name, seed, v)
			}
		}
	}
}

func TestFillingKindsAreWarnedOf(t *testing.T) {
	for _, k := range filling {
		for seed := range seeds() {
			if v := (trial{fiveMinutes, 0.05, 35}).run(k, seed, defaults); v.falseDays > 0 || v.lead < 4*time.Hour {
				t.Errorf("%s, seed %d: %+v", k.name, seed, v)
			}
		}
	}
}

func TestLeadTimes(t *testing.T) {
	h := newHost(fiveMinutes, Policy{WarnWithin: 2 * model.Week, CriticalWithin: 3 * model.Day})
	for _, c := range []struct {
		end  float64
		want State
	}{{35, OK}, {37, Warning}, {46.5, Warning}, {47.5, Critical}} {
		if got := h.until(c.end, line(50, 1)).State; got != c.want {
			t.Errorf("day %g: %v, want %v", c.end, got, c.want)
		}
	}
	h.wantChanges(t, OK, Warning, Critical)

	h = newHost(fiveMinutes, Policy{CriticalWithin: 4 * time.Hour})
	h.until(11, line(50, 5))
	h.wantChanges(t, OK, Critical, Full)
}

func TestAlertsOffStillGivesDates(t *testing.T) {
	h := newHost(fiveMinutes, Policy{})
	wantDate(t, h.until(9.9, line(50, 5)), 10, 0.05)
	h.until(11, line(50, 5))
	h.wantChanges(t, OK)
}

func TestSwitchingAlertsOffClearsASavedOne(t *testing.T) {
	h := newHost(fiveMinutes, defaults)
	h.until(9.9, line(50, 5))
	off := New(h.clock, Policy{})
	if err := state.Load(off, save(t, h.Tracker)); err != nil || !h.Outlook().State.Raised() || off.Outlook().State != OK {
		t.Errorf("%v became %v (%v)", h.Outlook().State, off.Outlook().State, err)
	}
}

func TestFullFromTheFirstSample(t *testing.T) {
	tracker := New(clockOf(fiveMinutes), defaults)
	tracker.Observe(epoch, 130, 100)
	if o := tracker.Outlook(); o.State != Full || !o.At.Equal(epoch) {
		t.Errorf("got %+v", o)
	}
}

func TestHoveringAtTheLimitDoesNotFlap(t *testing.T) {
	h := newHost(fiveMinutes, defaults)
	h.until(10, func(d float64) float64 { return 99.4 + 0.7*math.Cos(20*math.Pi*d) })
	h.wantChanges(t, Full)
}

func TestUnevenGrowthDoesNotFlap(t *testing.T) {
	tr := trial{fiveMinutes, 0.05, 40}
	for seed := range 3 * seeds() {
		if v := tr.run(wander("uneven", 40, 0.8, 0, 2), seed, Policy{WarnWithin: model.Week}); v.raises > 1 {
			t.Errorf("seed %d: raised %d times", seed, v.raises)
		}
	}
}

func TestFreeingSpaceClearsWithinHalfAnHour(t *testing.T) {
	for _, at := range []float64{9.51, 9.93, 10.3} {
		h := newHost(fiveMinutes, defaults)
		h.until(at, func(d float64) float64 { return min(100, 50+5*d) })
		raised := slices.Clone(h.changes)
		wantDate(t, h.until(at+0.5/24, line(60-5*at, 5)), at+8, 0.5)
		h.wantChanges(t, append(raised, OK)...)
	}
}

func TestRunawayThatStopsIsCleared(t *testing.T) {
	h := newHost(fiveMinutes, defaults)
	h.until(11, func(d float64) float64 { return 50 + 45*ramp(d, 10, 0.5) })
	h.wantChanges(t, OK, Warning, Critical, Warning, OK)
}
