package auto

import (
	"math"

	"hostcast/model/rls"
	"hostcast/model/selection"
	"hostcast/model/state"
	"hostcast/model/wavelet"
)

const (
	numOpinions = 4
	ownInputs   = 8
	numInputs   = ownInputs + selection.Most
)

type regression struct {
	cal      *calendar
	selector *selection.Selector
	fit      *rls.Regression
	regressionState
}

type regressionState struct {
	Peers             [selection.Most]uint64
	Inputs            [numInputs]float64
	Base, Next, Error float64
}

func newRegression(cal *calendar) regression {
	return regression{cal: cal, selector: selection.New(cal.Series), fit: rls.New(numInputs, T[4]), regressionState: regressionState{Next: unknown}}
}

func (r *regression) observe(base float64, others [4]float64) {
	if int(T[27])>>r.cal.Class&1 == 1 {
		r.Next = unknown
		return
	}
	if T[5] > 0 {
		r.selector.Observe()
	}
	actual, measured := r.cal.At(0)
	if measured && known(r.Next) {
		miss := math.Abs(actual - r.Next)
		r.Error += (miss + tiny - r.Error) / min(288, float64(r.cal.Count()))
		r.fit.Learn(r.Inputs[:], actual-r.Base, 1/(miss+T[6]*r.Error))
	}
	parts, ok := wavelet.At(r.cal.Series, 0)
	if !ok {
		r.Next = unknown
		return
	}
	r.Base, r.Inputs = base, [numInputs]float64{parts[0], parts[1], parts[2], parts[3] - base}
	for i, v := range others {
		if known(v) {
			r.Inputs[4+i] = v - base
		}
	}
	for i, id := range r.selector.Chosen() {
		if r.Peers[i] != id {
			r.Peers[i] = id
			r.fit.Forget(ownInputs + i)
		}
		if peer := r.cal.Peer(id); peer != nil {
			parts, _ := wavelet.At(peer, 0)
			r.Inputs[ownInputs+i] = parts[0] + parts[1] + parts[2]
		}
	}
	r.Next = base + r.fit.Predict(r.Inputs[:])
}

func (r *regression) Keep(c *state.Codec) {
	r.selector.Keep(c)
	r.fit.Keep(c)
	state.Value(c, &r.regressionState)
}

// metrics names the other series that the regression learns from.
func (r *regression) metrics() (names []string) {
	for _, id := range r.selector.Chosen() {
		if peer := r.cal.Peer(id); peer != nil {
			names = append(names, peer.Name)
		}
	}
	return names
}
