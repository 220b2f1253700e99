package auto

import (
	"hostcast/model"
	"hostcast/model/state"
)

// panel keeps everything that the experts forecast from.
type panel struct {
	cal        *calendar
	shapes     shapes
	regression regression
	survey     survey
	panelState
}

type panelState struct {
	Next     [numLevelled]float64 // each shape's value for the coming step
	Levels   [numLevelled]levels
	DayLevel float64 // the recent mean of days14
	Stale    int64   // steps since the last measured one
}

func newPanel(cal *calendar) panel {
	p := panel{cal: cal, shapes: newShapes(cal), regression: newRegression(cal)}
	for s := hourDetail + 1; s < numLevelled; s++ {
		p.Next[s] = unknown
	}
	return p
}

// observe learns from the newest step, and returns the view of the next.
func (p *panel) observe() (next view) {
	p.Stale++
	if v, ok := p.cal.At(0); ok {
		p.Stale = 0
		for s, expected := range p.Next {
			if known(expected) {
				p.Levels[s].add(v - expected)
			}
		}
		if usual := p.Next[days14]; known(usual) {
			p.DayLevel += (usual - p.DayLevel) / float64(min(6, p.Levels[days14].Count))
		}
	}
	p.survey.observe(p.cal)
	p.shapes.observe(p.Levels[flat].over(last12))
	p.shapes.look(1, &next)
	copy(p.Next[:], next.shapes[:])
	p.regression.observe(p.Levels[flat].over(last72), [numOpinions]float64{
		next.shapes[smoothDay] + p.Levels[smoothDay].over(last12),
		next.shapes[days14] + p.Levels[days14].over(last1),
		next.shapes[lags9],
		next.shapes[lags3],
	})
	return next
}

// lines sets out each expert's forecast. One that has none has an unknown offset.
func (p *panel) lines(lines *[numExperts]line) {
	for i := range experts {
		e, l := &experts[i], &lines[i]
		*l = line{shape: e.shape, gain: 1}
		if e.span != asIs {
			l.offset = p.Levels[e.shape].over(e.span)
		}
		switch e.twist {
		case weekMedian:
			l.offset = p.survey.Median
		case steadyTrend:
			l.slope = p.survey.Slope
			l.offset += l.slope * float64(min(p.Levels[flat].Count, 12)-1) / 2 // the median's age
		case dampedTrend:
			l.fading = p.Levels[flat].slope()
			if T[13] > 0 && (p.cal.Class == model.Periodic || p.cal.Class == model.Irregular) {
				l.offset = unknown
			}
		case regressed:
			l.offset = p.regression.Next
		case scaled:
			l.gain, l.offset = max(0.2, min(1+l.offset/(p.DayLevel+tiny), 5)), 0
		}
	}
}

func (p *panel) Keep(c *state.Codec) {
	p.shapes.Keep(c)
	p.regression.Keep(c)
	state.Value(c, &p.survey)
	state.Value(c, &p.panelState)
}
