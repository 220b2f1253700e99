package baseline

import (
	"math"
	"testing"
	"time"

	"hostcast/model"
	"hostcast/model/modeltest"
)

func TestKnownAnswers(t *testing.T) {
	const steps = 10 * 288
	ramp := func(step int) float64 { return 10 + float64(step)/64 }
	cycle := func(step int) float64 { return 50 + 20*math.Sin(2*math.Pi*float64(step)/288) }
	shifted := func(step int) float64 { return cycle(step) + 10*float64(min(1, step/(4*288))) }
	for name, c := range map[string]struct {
		build      func(*model.Series) model.Model
		past, want func(step int) float64
		within     float64
	}{
		"last value":   {LastValue, ramp, func(int) float64 { return ramp(steps - 1) }, 0},
		"yesterday":    {Yesterday, cycle, cycle, 1e-5},
		"linear":       {Linear, ramp, ramp, 1e-9},
		"Holt-Winters": {HoltWinters, shifted, shifted, 0.5},
	} {
		host := modeltest.NewHost(5*time.Minute, c.build)
		for step := range steps {
			host.Feed(c.past(step))
		}
		for i, q := range host.Forecast(400) {
			if want := c.want(steps + i); math.Abs(q[model.P50]-want) > c.within {
				t.Errorf("%s, %d steps ahead: %v, want %v", name, i+1, q[model.P50], want)
				break
			}
		}
	}
}
