package selection

import (
	"math"
	"math/rand/v2"
	"testing"
)

func near(t *testing.T, name string, got, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tolerance) {
		t.Errorf("%s = %v, want %v", name, got, want)
	}
}

func generate(n int, f func(i int) float64) []float64 {
	x := make([]float64, n)
	for i := range x {
		x[i] = f(i)
	}
	return x
}

func TestCorrelationsMatchSciPy(t *testing.T) {
	x, y := []float64{.8, .7, .6, .8, .9, 1}, []float64{.85, .6, .65, .85, .8, 1}
	near(t, "Pearson", Pearson(x, y), 0.869724, 1e-6)
	near(t, "Spearman", Spearman(x, y), 0.764706, 1e-6)
}

func TestNothingCorrelatesWithAConstant(t *testing.T) {
	for _, n := range []int{0, 1, 50} {
		flat, ramp := generate(n, func(int) float64 { return 0.1 }), generate(n, func(i int) float64 { return float64(i) })
		for _, measure := range []func(x, y []float64) float64{Pearson, Spearman, MIC} {
			near(t, "constant x", measure(flat, ramp), 0, 0)
			near(t, "constant y", measure(ramp, flat), 0, 0)
		}
	}
}

func TestMICFindsWhatCorrelationMisses(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	x := generate(400, func(i int) float64 { return (float64(i) - 199.5) / 200 })
	for name, f := range map[string]func(int) float64{
		"parabola": func(i int) float64 { return x[i] * x[i] },
		"cosine":   func(i int) float64 { return math.Cos(4 * math.Pi * x[i]) },
	} {
		y := generate(len(x), f)
		near(t, "MIC of a "+name, MIC(x, y), 1, 1e-9)
		near(t, "Pearson of a "+name, Pearson(x, y), 0, 1e-9)
	}
	near(t, "MIC of noise", MIC(x, generate(len(x), func(int) float64 { return random.Float64() })), 0.15, 0.1)
}

// Sixteen points allow only grids of two by two, which can all be tried.
func TestMICEqualsAnExhaustiveSearch(t *testing.T) {
	const n = 16
	halved := func(across, up []float64) (best float64) {
		for cut := 1.; cut < n; cut++ {
			var cells [2][2]float64
			for i := range n {
				cells[int(min(1, across[i]/cut))][int(up[i])/(n/2)] += 1. / n
			}
			information := math.Ln2
			for _, column := range cells {
				information += xLogX(column[0]) + xLogX(column[1]) - xLogX(column[0]+column[1])
			}
			best = max(best, information/math.Ln2)
		}
		return best
	}
	random := rand.New(rand.NewPCG(3, 4))
	x := generate(n, func(i int) float64 { return float64(i) })
	for range 100 {
		// Shuffling half leaves few enough places to cut that the search is exact.
		y := generate(n, func(i int) float64 { return float64(i) })
		random.Shuffle(8, func(i, j int) { y[4+i], y[4+j] = y[4+j], y[4+i] })
		near(t, "MIC", MIC(x, y), max(halved(x, y), halved(y, x)), 1e-12)
	}
}

func TestMICIsSymmetricAndDependsOnlyOnOrder(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	for range 100 {
		n, levels := 11+random.IntN(150), 2+random.IntN(100) // few levels make ties
		x := generate(n, func(int) float64 { return float64(random.IntN(levels)) })
		y := generate(n, func(i int) float64 { return math.Floor(x[i] * random.Float64()) })
		mic := MIC(x, y)
		near(t, "MIC", mic, 0.5, 0.5)
		random.Shuffle(n, func(i, j int) { x[i], x[j], y[i], y[j] = x[j], x[i], y[j], y[i] })
		near(t, "swapped, shuffled and cubed", MIC(y, generate(n, func(i int) float64 { return x[i] * x[i] * x[i] })), mic, 1e-12)
	}
}

func TestEntropyWeights(t *testing.T) {
	// The measures' entropies are 1, 0 and that of a quarter: 0.811278 bits.
	weights := entropyWeights([]candidate{{scores: scores{.5, .9, .2}}, {scores: scores{.5, 0, .6}}})
	for u, want := range (scores{0, 1 / 1.188722, 0.188722 / 1.188722}) {
		near(t, "weight", weights[u], want, 1e-6)
	}
	for _, alike := range [][]candidate{nil, {{scores: scores{.1, .2, .3}}}, {{}, {}}} {
		near(t, "weight among equals", entropyWeights(alike)[0], 1./3, 0)
	}
}
