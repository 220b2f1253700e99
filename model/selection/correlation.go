package selection

import (
	"cmp"
	"math"
	"slices"
	"sync"

	"gonum.org/v1/gonum/stat"
)

// Pearson is the linear correlation of two slices of one length, or 0 if
// either is constant.
func Pearson(x, y []float64) float64 {
	if constant(x) || constant(y) {
		return 0
	}
	return max(-1, min(1, stat.Correlation(x, y, nil)))
}

// Spearman is Pearson's correlation of the ranks. Ties get their average rank.
func Spearman(x, y []float64) float64 {
	p := pairs.Get().(*pair)
	defer pairs.Put(p)
	p.x.rank(x)
	p.y.rank(y)
	return p.spearman()
}

func constant(x []float64) bool {
	return !slices.ContainsFunc(x, func(v float64) bool { return v != x[0] })
}

// pair is the scratch space for comparing two variables, which all the series
// of a host share.
type pair struct {
	x, y axis
	grid grid
}

var pairs = sync.Pool{New: func() any { return new(pair) }}

func (p *pair) spearman() float64 { return Pearson(p.x.ranks, p.y.ranks) }

// axis is one variable in sorted order.
type axis struct {
	order []int     // the points from the lowest to the highest
	ends  []int     // where in order each run of equal values ends
	ranks []float64 // by point
}

func (a *axis) rank(values []float64) {
	a.order, a.ranks, a.ends = resize(a.order, len(values)), resize(a.ranks, len(values)), a.ends[:0]
	for i := range a.order {
		a.order[i] = i
	}
	slices.SortFunc(a.order, func(i, j int) int { return cmp.Compare(values[i], values[j]) })
	start := 0
	for end := 1; end <= len(values); end++ {
		if end < len(values) && values[a.order[end]] == values[a.order[start]] {
			continue
		}
		for _, point := range a.order[start:end] {
			a.ranks[point] = float64(start+end+1) / 2
		}
		a.ends, start = append(a.ends, end), end
	}
}

// scores are |Pearson|, |Spearman| and MIC.
type scores [3]float64

func (p *pair) score(x, y []float64) scores {
	if constant(x) || constant(y) {
		return scores{}
	}
	p.x.rank(x)
	p.y.rank(y)
	return scores{math.Abs(Pearson(x, y)), math.Abs(p.spearman()), p.mic()}
}

// entropyWeights trusts a measure by how unevenly it scores the candidates:
// with p = score / Σ score and E = -Σ p ln p / ln n, the weight is 1-E, scaled
// to a sum of 1. Measures that tell no candidates apart weigh the same.
func entropyWeights(candidates []candidate) scores {
	var weights scores
	var total float64
	for u := range weights {
		var sum, entropy float64
		for _, c := range candidates {
			sum += c.scores[u]
		}
		if sum == 0 || len(candidates) < 2 {
			continue
		}
		for _, c := range candidates {
			entropy -= xLogX(c.scores[u] / sum)
		}
		weights[u] = max(0, 1-entropy/math.Log(float64(len(candidates))))
		total += weights[u]
	}
	if total < 1e-12 {
		return scores{1. / 3, 1. / 3, 1. / 3}
	}
	return scores{weights[0] / total, weights[1] / total, weights[2] / total}
}

func xLogX(x float64) float64 {
	if x == 0 {
		return 0
	}
	return x * math.Log(x)
}

// resize returns n elements of any content, in s's array if they fit.
func resize[T any](s []T, n int) []T { return slices.Grow(s[:0], n)[:n] }
