package auto

// A span is how far back an expert looks to see how high the series runs above its shape.
type span uint8

const (
	asIs span = iota
	last1
	last12
	last72
	last288
	eased
	numSpans
)

// levels follows a series' residuals from one shape. The longer medians are
// medians of the medians of 12, which needs a tenth of the memory.
type levels struct {
	Recent [12]float32 // the newest first
	Blocks [24]float32
	Count  int64
	By     [numSpans]float64
}

func (l *levels) add(residual float64) {
	l.Count++
	push(l.Recent[:], residual)
	recent := l.Recent[:min(l.Count, 12)]
	l.By[last1], l.By[last12] = residual, medianOfFirst(recent, 12)
	l.By[eased] += (residual - l.By[eased]) * max(T[11], 1/float64(l.Count))
	switch {
	case l.Count < 12:
		l.By[last72], l.By[last288] = l.By[last12], l.By[last12]
	case l.Count%12 == 0:
		push(l.Blocks[:], l.By[last12])
		blocks := l.Blocks[:min(l.Count/12, 24)]
		l.By[last72], l.By[last288] = medianOfFirst(blocks, 6), medianOfFirst(blocks, 24)
	}
}

// over returns the level over a span, or unknown before the first residual.
func (l *levels) over(s span) float64 {
	if l.Count == 0 {
		return unknown
	}
	return l.By[s]
}

// slope is the rise per step over the last 36 residuals, unless they changed direction.
func (l *levels) slope() float64 {
	newer, older := float64(l.Blocks[0]-l.Blocks[1]), float64(l.Blocks[1]-l.Blocks[2])
	if l.Count < 36 {
		return 0
	}
	return median([]float64{newer, older, 0}) / 12
}

func push(newestFirst []float32, v float64) {
	copy(newestFirst[1:], newestFirst)
	newestFirst[0] = float32(v)
}

func medianOfFirst(x []float32, n int) float64 {
	values := make([]float64, 0, 24)
	for _, v := range x[:min(n, len(x))] {
		values = append(values, float64(v))
	}
	return median(values)
}
