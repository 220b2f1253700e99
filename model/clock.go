package model

import "time"

// Calendar lengths, as Clock.Steps takes them.
const (
	Day  = 24 * time.Hour
	Week = 7 * Day
)

// Clock is the grid that a host's samples lie on.
type Clock struct {
	Step time.Duration  // whole seconds: 1s to 1h on a host, up to a week in a file
	Zone *time.Location // where days and weeks begin
}

// Pace is how much time one step counts for. A step under a minute is for
// trying things out, and counts as five minutes, so that a "day" passes quickly.
func (c Clock) Pace() time.Duration {
	if c.Step < time.Minute {
		return 5 * time.Minute
	}
	return c.Step
}

// Steps is the nearest number of steps to d at the clock's Pace, and at least 1.
func (c Clock) Steps(d time.Duration) int {
	pace := c.Pace()
	return max(1, int((d+pace/2)/pace))
}

// Held is how many steps a Series holds: the Lookback, but enough to learn from
// when the data is daily.
func (c Clock) Held() int { return max(c.Steps(Lookback), 400) }

// zoneSpan caches a zone's offsets around one time, because models ask for
// local times far more often than a zone can afford to be searched.
type zoneSpan struct {
	start, end            int64 // Unix seconds
	before, during, after int64 // seconds east of UTC
}

func spanAround(t time.Time) zoneSpan {
	const far = 1 << 60
	offset := func(t time.Time) int64 {
		_, seconds := t.Zone()
		return int64(seconds)
	}
	span := zoneSpan{start: -far, end: far, during: offset(t)}
	start, end := t.ZoneBounds()
	if !start.IsZero() {
		span.start, span.before = start.Unix(), offset(start.Add(-time.Second))
	}
	if !end.IsZero() {
		span.end, span.after = end.Unix(), offset(end)
	}
	return span
}

func (z *zoneSpan) offset(unix int64) int64 {
	switch {
	case unix < z.start:
		return z.before
	case unix >= z.end:
		return z.after
	}
	return z.during
}
