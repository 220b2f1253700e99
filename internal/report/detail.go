package report

import (
	"strconv"
	"time"

	"hostcast/model"
	"hostcast/model/engine"
	"hostcast/transport"
)

// Detail is a forecast with all that its message leaves out to stay small.
type Detail struct {
	transport.Forecast
	Steps   []Step     `json:"steps"`
	History []*float64 `json:"history"` // by step, oldest first, ending at MadeAt; a gap is null
	Why     Why        `json:"why"`
}

// Step is the forecast for one time.
type Step struct {
	Time time.Time `json:"time"`
	P05  float64   `json:"p05"`
	P10  float64   `json:"p10"`
	P50  float64   `json:"p50"`
	P90  float64   `json:"p90"`
	P95  float64   `json:"p95"`
}

// Why says what a forecast rests on. DTW and CV are null while the class is unknown.
type Why struct {
	DTW      *float64 `json:"dtw"`
	CV       *float64 `json:"cv"`
	NextHour []Share  `json:"next_hour,omitempty"`
	NextDay  []Share  `json:"next_day,omitempty"`
	Metrics  []string `json:"metrics,omitempty"`
}

// Share is one expert's part of the blend, from 0 to 1.
type Share struct {
	Expert string  `json:"expert"`
	Weight float64 `json:"weight"`
}

// Detailed is a series' forecast in full.
func Detailed(host string, r engine.Report) Detail {
	const fewestShown = 60 // two days of daily data would be two points
	s := r.Series
	d := Detail{Forecast: Forecast(host, r), Steps: make([]Step, len(r.Steps))}
	for i, q := range r.Steps {
		d.Steps[i] = Step{s.Time(-1 - i).UTC(), exact(q[0]), exact(q[1]), exact(q[2]), exact(q[3]), exact(q[4])}
	}
	d.History = make([]*float64, min(s.Len(), max(s.Clock.Steps(2*model.Day), fewestShown)))
	for i := range d.History {
		if v, ok := s.At(len(d.History) - 1 - i); ok {
			d.History[i] = new(exact(v))
		}
	}
	if r.Class.Class != model.Unknown {
		d.Why.DTW, d.Why.CV = new(round(r.Class.DTW)), new(round(r.Class.CV))
	}
	if r.Explainer != nil {
		why := r.Explainer.Explain()
		d.Why.NextHour, d.Why.NextDay, d.Why.Metrics = shares(why.NextHour), shares(why.NextDay), why.Metrics
	}
	return d
}

func shares(from []model.Share) (to []Share) {
	for _, share := range from {
		to = append(to, Share{share.Expert, round(share.Weight)})
	}
	return to
}

// exact keeps the digits that the history holds, so that 88.667 stays 88.667.
func exact(v float64) float64 {
	short, _ := strconv.ParseFloat(strconv.FormatFloat(v, 'g', -1, 32), 64)
	return short
}
