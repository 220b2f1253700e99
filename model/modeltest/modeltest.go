// Package modeltest is the conformance suite that every model must pass.
//
// A model reads its past from a Series, which holds no later sample, so it is
// causal unless something carries over between two of them. The suite therefore
// runs models side by side, with futures that differ.
package modeltest

import (
	"bytes"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"hostcast/model"
	"hostcast/model/state"
)

// Conform checks the models that build returns. They must all be alike, seed included.
func Conform(t *testing.T, build func(*model.Series) model.Model) {
	t.Run("causal and repeatable", func(t *testing.T) { repeats(t, build) })
	t.Run("restarts", func(t *testing.T) { restarts(t, build) })
	t.Run("odd series", func(t *testing.T) { survivesOddSeries(t, build) })
	t.Run("other steps", func(t *testing.T) { survivesOtherSteps(t, build) })
}

// Load returns n noisy values with a cycle of so many steps.
func Load(seed uint64, n, period int) []float64 {
	random := rand.New(rand.NewPCG(seed, 0))
	values := make([]float64, n)
	for i := range values {
		values[i] = 50 + 30*math.Sin(2*math.Pi*float64(i)/float64(period)) + 2*random.NormFloat64()
	}
	return values
}

// Most checks use hourly steps: a few hundred are then enough for weekly
// patterns, and for every trained model to be serving.
const hours = 400

func repeats(t *testing.T, build func(*model.Series) model.Model) {
	past := Load(1, hours, 24)
	asked := NewHost(time.Hour, build)
	for _, v := range past {
		asked.Feed(v)
		asked.Forecast(3)
	}
	want, learnt := asked.Forecast(288), save(t, asked)
	if !slices.Equal(asked.Forecast(289)[:288], want) || !slices.Equal(asked.Forecast(1), want[:1]) {
		t.Error("a forecast depends on the horizon")
	}
	if !bytes.Equal(save(t, asked), learnt) {
		t.Error("Forecast changed the state")
	}
	asked.Feed(Load(2, 24, 5)...)

	unasked := NewHost(time.Hour, build)
	unasked.Feed(past...)
	if !slices.Equal(unasked.Forecast(288), want) || !bytes.Equal(save(t, unasked), learnt) {
		t.Error("two models with the same past differ")
	}
}

func restarts(t *testing.T, build func(*model.Series) model.Model) {
	values := Load(3, hours, 24)
	copy(values[hours/2:], slices.Repeat([]float64{Gap}, 5))
	steady, restarted := NewHost(time.Hour, build), NewHost(time.Hour, build)
	for i, v := range values {
		class := model.Class(i / 50 % 4)
		steady.Series.Class, restarted.Series.Class = class, class
		steady.Feed(v)
		restarted.Feed(v)
		if i%67 == 0 {
			var err error
			if restarted, err = restarted.Restart(); err != nil {
				t.Fatalf("step %d: %v", i, err)
			}
		}
		if !slices.Equal(restarted.Forecast(30), steady.Forecast(30)) {
			t.Fatalf("step %d: the forecast differs after a restart", i)
		}
	}
	saved := save(t, steady)
	if state.Load(NewHost(time.Hour, build).Model, saved[:len(saved)/2]) == nil {
		t.Error("half of the state loads without an error")
	}
}

func survivesOddSeries(t *testing.T, build func(*model.Series) model.Model) {
	const n = hours / 2
	usual := Load(4, n, 24)
	for name, values := range map[string][]float64{
		"zeros":         make([]float64, n),
		"constant":      slices.Repeat([]float64{37.5}, n),
		"at both ends":  slices.Repeat([]float64{1, 99, 0, 100}, n/4),
		"one value":     append([]float64{20}, slices.Repeat([]float64{Gap}, n)...),
		"half missing":  slices.Repeat([]float64{10, 30, 20, Gap, Gap, Gap}, n/6),
		"long outage":   slices.Concat(usual, slices.Repeat([]float64{Gap}, 31*24), usual[:30]),
		"flat then not": slices.Concat(make([]float64, n), usual[:30]),
	} {
		host := NewHost(time.Hour, build)
		feedChecked(t, name, host, values)
		if q := host.Forecast(1)[0]; name == "constant" && math.Abs(q[model.P50]-37.5) > 0.5 {
			t.Errorf("a constant 37.5 is forecast as %v", q)
		}
	}

	host := NewHost(time.Hour, build)
	host.Feed(usual...)
	host.Series.Host = host.Series.Host[:1]
	feedChecked(t, "peers gone", host, usual[:30])
}

func survivesOtherSteps(t *testing.T, build func(*model.Series) model.Model) {
	for step, n := range map[time.Duration]int{time.Second: 100, time.Minute: 100, 5 * time.Minute: 700, 7 * time.Minute: 220, model.Day: 100, model.Week: 100} {
		feedChecked(t, step.String(), NewHost(step, build), Load(5, n, 12))
	}
}

// feedChecked requires finite, ordered and bounded forecasts all along.
func feedChecked(t *testing.T, name string, host *Host, values []float64) {
	t.Helper()
	for i, v := range values {
		if host.Feed(v); i > 3 && i%13 != 0 {
			continue
		}
		for lead, q := range host.Forecast(300) {
			if !(slices.IsSorted(q[:]) && q[model.P05] >= 0 && q[model.P95] <= 100) {
				t.Fatalf("%s, step %d, %d ahead: %v is not finite, ordered and within 0 to 100", name, i, lead+1, q)
			}
		}
	}
}

func save(t *testing.T, host *Host) []byte {
	t.Helper()
	saved, err := state.Save(host.Model)
	if err != nil {
		t.Fatal(err)
	}
	return saved
}
