package fleet

import (
	"math"
	"slices"
	"strconv"
	"time"

	"hostcast/internal/metric"
	"hostcast/transport"
)

// saturated is the percentage from which a CPU counts as such.
const saturated = 90

// series is a forecast in about a third of the memory that it was decoded into.
// It doesn't change once a host has it.
type series struct {
	transport.Forecast // without the lists of Curve and Past
	leads              []int32
	// numbers holds the curve's columns, then the past's, where NaN is a gap.
	// Agents send five digits, which a float32 keeps.
	numbers []float32

	arrived    time.Time
	live       bool // it was new when it arrived
	connection int
}

// The curve's columns in series.numbers.
const (
	p05 = iota
	p10
	p50
	p90
	p95
	p50Max
	columns
)

func columnsOf(c *transport.Curve) [columns]*[]float64 {
	return [...]*[]float64{p05: &c.P05, p10: &c.P10, p50: &c.P50, p90: &c.P90, p95: &c.P95, p50Max: &c.P50Max}
}

func pack(f transport.Forecast) *series {
	points := len(f.Curve.LeadS)
	s := &series{Forecast: f, leads: make([]int32, points), numbers: make([]float32, 0, columns*points+2*len(f.Past.Mean))}
	for i, lead := range f.Curve.LeadS {
		s.leads[i] = int32(lead)
	}
	for _, column := range columnsOf(&f.Curve) {
		for _, v := range *column {
			s.numbers = append(s.numbers, float32(v))
		}
	}
	for _, column := range [][]*float64{f.Past.Mean, f.Past.Max} {
		for _, v := range column {
			number := math.NaN()
			if v != nil {
				number = *v
			}
			s.numbers = append(s.numbers, float32(number))
		}
	}
	s.Curve, s.Past = transport.Curve{}, transport.Past{StepS: f.Past.StepS}
	return s
}

func (s *series) unpack() transport.Forecast {
	f := s.Forecast
	f.Curve.LeadS = make([]int64, len(s.leads))
	for i, lead := range s.leads {
		f.Curve.LeadS[i] = int64(lead)
	}
	for c, column := range columnsOf(&f.Curve) {
		*column = make([]float64, len(s.leads))
		for i, v := range s.column(c) {
			(*column)[i] = widen(v)
		}
	}
	past := make([]*float64, len(s.numbers)-columns*len(s.leads))
	for i, v := range s.numbers[columns*len(s.leads):] {
		if !math.IsNaN(float64(v)) {
			past[i] = new(widen(v))
		}
	}
	f.Past.Mean, f.Past.Max = past[:len(past)/2], past[len(past)/2:]
	return f
}

// widen gives back the decimal that was sent: 0.1, not 0.10000000149.
func widen(v float32) float64 {
	var digits [32]byte
	wide, _ := strconv.ParseFloat(string(strconv.AppendFloat(digits[:0], float64(v), 'g', -1, 32)), 64)
	return wide
}

func (s *series) column(c int) []float32 { return s.numbers[c*len(s.leads):][:len(s.leads)] }

func (s *series) step() time.Duration { return time.Duration(s.StepS) * time.Second }

// size is about the memory that it holds.
func (s *series) size() int64 {
	const fixed = 1000 // the struct, and what its pointers lead to
	n := fixed + 4*(len(s.leads)+len(s.numbers)) +
		len(s.Series) + len(s.Subject) + len(s.Unit) + len(s.Reason) + len(s.Class) + len(s.Model) + len(s.Rhythm.Reason) + len(s.Accuracy.Reason)
	if s.Full != nil {
		n += len(s.Full.Reason) + len(s.Full.Growing)
	}
	return int64(n)
}

// saturatesAt is the start of the first span in which a CPU's median is
// saturated, by the host's clock.
func (s *series) saturatesAt() *time.Time {
	if s.Series != metric.CPU {
		return nil
	}
	switch i := slices.IndexFunc(s.column(p50Max), func(v float32) bool { return v >= saturated }); i {
	case -1:
		return nil
	case 0:
		return new(s.MadeAt)
	default:
		return new(s.MadeAt.Add(time.Duration(s.leads[i-1]) * time.Second))
	}
}
