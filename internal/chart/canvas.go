package chart

import (
	"math"
	"strings"

	"hostcast/internal/display"
)

// A Braille character is a grid of dots.
const (
	dotsAcross = 2
	dotsDown   = 4
	blank      = '⠀'
)

// canvas is the plot's characters. A line hides the shading behind it.
type canvas struct {
	columns, rows int
	scale         scale
	divider       int // the column between past and future
	cells         []cell
}

type cell struct {
	dots   rune
	style  display.Style
	shaded bool
}

func newCanvas(columns, rows int, s scale) *canvas {
	return &canvas{columns: columns, rows: rows, scale: s, cells: make([]cell, columns*rows)}
}

// y is the row of dots for a value. The scale's ends lie within the first and
// last row of characters, beside their labels.
func (c *canvas) y(v float64) int {
	return 1 + int(math.Round((c.scale.high-v)/(c.scale.high-c.scale.low)*float64(dotsDown*(c.rows-1)+1)))
}

func (c *canvas) at(x, y int) *cell { return &c.cells[y/dotsDown*c.columns+x/dotsAcross] }

func (c *canvas) line(x0 int, v0 float64, x1 int, v1 float64, style display.Style) {
	bits := [dotsAcross][dotsDown]rune{{0x01, 0x02, 0x04, 0x40}, {0x08, 0x10, 0x20, 0x80}}
	y0, y1 := c.y(v0), c.y(v1)
	length := max(x1-x0, y1-y0, y0-y1, 1)
	for i := range length + 1 {
		between := func(a, b int) int { return a + int(math.Round(float64((b-a)*i)/float64(length))) }
		x, y := between(x0, x1), between(y0, y1)
		cell := c.at(x, y)
		cell.dots, cell.style = cell.dots|bits[x%dotsAcross][y%dotsDown], style
	}
}

func (c *canvas) shade(x0, x1 int, low, high float64) {
	for x := max(0, x0); x <= x1; x++ {
		for y := c.y(high); y <= c.y(low); y++ {
			c.at(x, y).shaded = true
		}
	}
}

func (c *canvas) row(row int, colour bool) string {
	var b strings.Builder
	for column, cell := range c.cells[row*c.columns:][:c.columns] {
		switch {
		case cell.dots != 0:
			b.WriteString(cell.style.Paint(string(blank+cell.dots), colour))
		case cell.shaded:
			b.WriteString(display.Faint.Paint("░", colour))
		case column == c.divider:
			b.WriteString(display.Faint.Paint("┊", colour))
		default:
			b.WriteByte(' ')
		}
	}
	return strings.TrimRight(b.String(), " ")
}
