package auto

import (
	"slices"
	"time"

	"hostcast/model"
)

// cycles holds what is typical of each phase of the local hour and day. It is
// derived from the history alone, so it is rebuilt instead of saved.
type cycles struct {
	cal    *calendar
	hourly []hourSlot
	daily  []daySlot
}

type hourSlot struct {
	of3, of24 float32 // medians over so many hours
}

type daySlot struct {
	of1, of7 float32    // the latest value, and the median over 7 days
	of14     float32    // the midmean over 14 days
	least    float32    // what three in four of the last 7 days reached
	smooth   float32    // the weighted mean of of14 within an hour either side
	around   float32    // and its median, which a job of under an hour doesn't move
	alike    [2]float32 // the medians of the last 5 weekdays and weekend days
}

func newCycles(cal *calendar) cycles {
	none := float32(unknown)
	return cycles{
		cal:    cal,
		hourly: slices.Repeat([]hourSlot{{none, none}}, cal.hour),
		daily:  slices.Repeat([]daySlot{{none, none, none, none, none, none, [2]float32{none, none}}}, cal.day),
	}
}

// rebuild goes back far enough to meet every phase on both kinds of day. Only
// alike remembers more than the last day, unless the clocks skipped some phases.
func (c *cycles) rebuild() {
	oldest := min(c.cal.Len()-1, max(8*c.cal.day, 30))
	recent := min(oldest, c.cal.day+3*c.cal.hour)
	if c.cal.clocksChanged {
		recent = oldest
	}
	for age := recent; age >= 0; age-- {
		c.refresh(age)
	}
	met := make([][2]bool, len(c.daily))
	for age := 0; age <= oldest; age++ {
		then := c.cal.phase(age)
		if age > recent && !met[then.day][then.kind] {
			c.refreshAlike(age, then)
		}
		met[then.day][then.kind] = true
	}
}

// refresh brings the phase of the step of that age up to that step.
func (c *cycles) refresh(age int) {
	buffer := make([]float64, 0, 24)
	now := c.cal.phase(age)

	hour, period := &c.hourly[now.hour], c.cal.period(time.Hour)
	hour.of3 = float32(median(c.cal.samePhase(buffer, age, period, 3)))
	values := c.cal.samePhase(buffer, age, period, 24)
	hour.of24 = float32(median(values))

	day, period := &c.daily[now.day], c.cal.period(model.Day)
	day.of1 = float32(median(c.cal.samePhase(buffer, age, period, 1)))
	values = c.cal.samePhase(buffer, age, period, 7)
	day.of7, day.least = float32(median(values)), float32(unknown)
	if len(values) >= 3 {
		day.least = float32(values[len(values)/4])
	}
	values = c.cal.samePhase(buffer, age, period, 14)
	day.of14 = float32(midmean(values))
	c.refreshAlike(age, now)
	c.smooth(now.day)
}

// refreshAlike takes the values at this time on the last five days of this kind.
func (c *cycles) refreshAlike(age int, now phase) {
	values, day := make([]float64, 0, 5), c.cal.period(model.Day)
	for k := 0; k < 20 && len(values) < 5; k++ {
		lag := int(float64(k)*day + 0.5)
		if c.cal.phase(age+lag).kind != now.kind {
			continue
		}
		if v, ok := c.cal.At(c.cal.before(age, lag)); ok {
			values = append(values, v)
		}
	}
	c.daily[now.day].alike[now.kind] = float32(median(values))
}

// smooth updates the latest slot whose neighbours on both sides are fresh.
func (c *cycles) smooth(newest int) {
	width, n := c.cal.hour-1, len(c.daily)
	stride := 1 + 2*width/mostValues
	values := make([]float64, 0, mostValues)
	var sum, total float64
	for i := 0; i <= 2*width; i++ {
		if v := float64(c.daily[(newest-i+n)%n].of14); known(v) {
			weight := float64(1 + min(i, 2*width-i))
			sum, total = sum+weight*v, total+weight
			if i%stride == 0 {
				values = append(values, v)
			}
		}
	}
	middle := &c.daily[(newest-width+n)%n]
	middle.smooth, middle.around = float32(sum/total), float32(median(values))
}
