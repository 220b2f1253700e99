package selection

import "math"

// cutsPerColumn limits the search to this many places to cut for each column
// of a grid. It is the parameter c of Reshef et al.; time grows with its square.
const cutsPerColumn = 5

// MIC is the maximal information coefficient of T points: the highest mutual
// information that a grid of at most T^0.6 cells finds in them, over the most
// that such a grid can hold. It is 1 for a noiseless function, monotonic or not,
// and 0 if either variable is constant or there are under 11 points.
//
// As in the method of Reshef et al. (2011), one axis is cut into equal parts
// and the other by dynamic programming, both ways round.
func MIC(x, y []float64) float64 {
	p := pairs.Get().(*pair)
	defer pairs.Put(p)
	return p.score(x, y)[2]
}

func (p *pair) mic() float64 {
	points := len(p.x.order)
	for n := len(p.grid.nLogN); n <= points; n++ {
		p.grid.nLogN = append(p.grid.nLogN, xLogX(float64(n)))
	}
	cells := int(math.Pow(float64(points), 0.6) + 1e-9)
	var best float64
	for rows := 2; rows <= cells/2; rows++ {
		best = max(best, p.grid.best(&p.x, &p.y, cells/rows, rows), p.grid.best(&p.y, &p.x, cells/rows, rows))
	}
	return min(best, 1)
}

// grid searches for the columns that say most about the rows.
type grid struct {
	nLogN  []float64
	row    []int     // by point
	cuts   []int     // positions along an axis
	before []int     // for each cut, the points to its left in each row
	cost   []float64 // for each cut and number of columns, the least n·H(row | column) to its left
}

// best is the highest normalised information with at most so many columns.
func (g *grid) best(across, up *axis, columns, rows int) float64 {
	rows = g.cutRows(up, rows)
	if rows < 2 {
		return 0
	}
	g.findCuts(across, columns*cutsPerColumn)
	g.count(across, rows)
	cost := g.leastCosts(columns, rows)
	var best float64
	for c := 2; c <= columns; c++ {
		best = max(best, (cost[0]-cost[c-1])/math.Log(float64(min(c, rows))))
	}
	return best / float64(len(across.order))
}

// cutRows returns how many rows there are, which ties can make fewer than asked for.
func (g *grid) cutRows(up *axis, rows int) int {
	g.cuts = equalParts(g.cuts[:0], up.ends, rows)
	g.row = resize(g.row, len(up.order))
	start := 0
	for row, end := range g.cuts {
		for _, point := range up.order[start:end] {
			g.row[point] = row
		}
		start = end
	}
	return len(g.cuts)
}

// findCuts lists where a column may end: never among equal values, and never
// between neighbours of one row, where a cut cannot be the best.
func (g *grid) findCuts(across *axis, limit int) {
	const mixed = -1
	g.cuts = g.cuts[:0]
	start, previous := 0, mixed
	for _, end := range across.ends {
		row := g.row[across.order[start]]
		for _, point := range across.order[start+1 : end] {
			if g.row[point] != row {
				row = mixed
				break
			}
		}
		if row == previous && row != mixed {
			g.cuts[len(g.cuts)-1] = end
		} else {
			g.cuts = append(g.cuts, end)
		}
		start, previous = end, row
	}
	if len(g.cuts) > limit {
		g.cuts = equalParts(g.cuts[:0], g.cuts, limit)
	}
}

func (g *grid) count(across *axis, rows int) {
	g.before = resize(g.before, len(g.cuts)*rows)
	counts := g.before[:rows]
	clear(counts)
	start := 0
	for i, end := range g.cuts {
		next := g.before[i*rows:][:rows]
		copy(next, counts)
		for _, point := range across.order[start:end] {
			next[g.row[point]]++
		}
		start, counts = end, next
	}
}

// leastCosts returns the least n·H(row | column) for at most 1, 2, ... columns.
// That cost is a sum over columns, so a best split extends a best shorter one.
func (g *grid) leastCosts(columns, rows int) []float64 {
	g.cost = resize(g.cost, len(g.cuts)*columns)
	nLogN := g.nLogN
	var cost []float64
	for t, end := range g.cuts {
		counts := g.before[t*rows:][:rows]
		whole := nLogN[end]
		for _, n := range counts {
			whole -= nLogN[n]
		}
		cost = g.cost[t*columns:][:columns]
		for c := range cost {
			cost[c] = whole
		}
		split := cost[1:]
		for s, start := range g.cuts[:t] {
			last := nLogN[end-start]
			for r, n := range g.before[s*rows:][:len(counts)] {
				last -= nLogN[counts[r]-n]
			}
			for c, left := range g.cost[s*columns:][:len(split)] {
				if left+last < split[c] {
					split[c] = left + last
				}
			}
		}
	}
	return cost
}

// equalParts appends to cuts, which may share their array, those of the ends
// that divide the points into at most so many parts of the most equal size.
func equalParts(cuts, ends []int, parts int) []int {
	total := ends[len(ends)-1]
	start := 0
	for i, end := range ends[:len(ends)-1] {
		// Cut here if the next run would overshoot by more than this one falls short.
		if parts > 1 && (end+ends[i+1]-2*start)*parts >= 2*(total-start) {
			cuts, start, parts = append(cuts, end), end, parts-1
		}
	}
	return append(cuts, total)
}
