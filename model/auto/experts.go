package auto

// An expert forecasts a shape, moved by how far the series has run above that
// shape over a span.
type expert struct {
	name  string
	shape shape
	span  span
	twist twist
	prior prior
}

// A twist is what an expert does besides.
type twist uint8

const (
	plain twist = iota
	weekMedian
	steadyTrend
	dampedTrend
	regressed
	scaled // multiplies its shape instead of moving it
)

// A prior is the log of an expert's weight in each lane, among equal records.
// It was fitted across hosts, and mostly says that an expert which hangs on the
// last few samples was only lucky if it did well far ahead.
type prior [numLanes]float64

var experts = [...]expert{
	{"last value", flat, last1, plain, prior{0, -0.5, -1, -1}},
	{"median of 12 samples", flat, last12, plain, prior{-0.5, 0.5, 0, -0.5}},
	{"median of 72 samples", flat, last72, plain, prior{-0.5, 0, 0, 0.5}},
	{"median of 288 samples", flat, last288, plain, prior{-0.5, 1, 1, 1}},
	{"median of the week", flat, asIs, weekMedian, prior{0, 0.5, 0.5, 1}},
	{"steady trend", flat, last12, steadyTrend, prior{-0.5, 0, -0.5, -0.5}},
	{"damped trend", flat, last1, dampedTrend, prior{-0.5, -1, -1, -0.5}},
	{"wavelet regression", flat, asIs, regressed, prior{0.5, -0.5, 0, -0.5}},

	{"hourly pattern from the recent level", hourDetail, eased, plain, prior{0, -0.5, -0.5, -0.5}},
	{"last 3 hours", hours3, asIs, plain, prior{0.5, 0, 1, 0}},
	{"usual hour", hours24, asIs, plain, prior{0, 1, 1, 1}},
	{"usual hour from the recent level", hours24, last12, plain, prior{-0.5, 0, -0.5, -0.5}},

	{"smoothed day", smoothDay, asIs, plain, prior{0, 0, 0.5, 0}},
	{"smoothed day from the last value", smoothDay, last1, plain, prior{0, -1, -1, -1}},
	{"smoothed day from the recent level", smoothDay, eased, plain, prior{-0.5, -0.5, -0.5, -1}},
	{"smoothed day from the last hours' level", smoothDay, last72, plain, prior{-0.5, 1, 1, 1}},
	{"last 7 days", days7, asIs, plain, prior{0, 1, 0, 0}},
	{"last 5 weekdays or weekend days", daysAlike, asIs, plain, prior{0, 0, 0.5, 2.5}},
	{"usual day from the last value", days14, last1, plain, prior{0.5, -1, -1, -1}},
	{"usual day from the last day's level", days14, last288, plain, prior{0, 0.5, 0, 0}},
	{"usual day scaled to the recent level", days14, last12, scaled, prior{-0.5, 0, 1, -0.5}},

	{"usual week", weeks3, asIs, plain, prior{-1, 0, 0.5, 0}},
	{"usual week from the last value", weeks3, last1, plain, prior{1, -1, -0.5, 0}},

	{"best 3 lags", lags3, asIs, plain, prior{0.5, 0.5, 0.5, 0.5}},
	{"best 9 lags", lags9, asIs, plain, prior{0.5, 0.5, 0.5, 0}},
	{"best 9 lags from the recent level", lags9, last12, plain, prior{0, 0, -0.5, -0.5}},
}

const numExperts = len(experts)

// nimble reports whether the expert is at a new level within 12 steps.
func (e *expert) nimble() bool {
	return e.span == last1 || e.span == eased || e.span == last12 && e.shape != lags9 || e.twist == regressed
}

// line is an expert's forecast from the newest step on:
// gain × shape + offset + slope × lead + fading × fade(lead).
type line struct {
	shape                       shape
	gain, offset, slope, fading float64
}

// fade is the lead of a trend that dies away: it never passes 72 steps.
func fade(lead float64) float64 { return lead / (1 + lead/72) }
