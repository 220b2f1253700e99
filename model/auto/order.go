package auto

// sortFew orders a handful of values without branching on them, which on noisy
// data is several times faster than slices.Sort.
func sortFew(x []float64) {
	for i, v := range x {
		for j, w := range x[:i] {
			x[j], v = min(v, w), max(v, w)
		}
		x[i] = v
	}
}

// median sorts x, and is unknown if x is empty.
func median(x []float64) float64 {
	if len(x) == 0 {
		return unknown
	}
	sortFew(x)
	return (x[len(x)/2] + x[(len(x)-1)/2]) / 2
}

// midmean sorts x and returns the mean of its middle half, or unknown if x is empty.
func midmean(x []float64) float64 {
	sortFew(x)
	trim := (len(x) + 1) / 4
	var sum float64
	for _, v := range x[trim : len(x)-trim] {
		sum += v
	}
	return sum / float64(len(x)-2*trim)
}

// inner returns the range of sorted values without one in every so many at each end.
func inner(sorted []float64, every int) (low, high float32) {
	n := len(sorted)
	if n == 0 {
		return float32(unknown), float32(unknown)
	}
	return float32(sorted[n/every]), float32(sorted[n-1-n/every])
}
