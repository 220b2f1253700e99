package display

import (
	"strings"
	"unicode/utf8"
)

// Style is how a piece of text is shown on a terminal that has colour.
type Style string

// The styles, as ANSI parameters.
const (
	Plain  Style = ""
	Bold   Style = "1"
	Faint  Style = "2"
	Red    Style = "1;31"
	Yellow Style = "33"
	Cyan   Style = "36"
)

// Paint applies the style if colour is on.
func (s Style) Paint(text string, colour bool) string {
	if !colour || s == Plain || text == "" {
		return text
	}
	return "\x1b[" + string(s) + "m" + text + "\x1b[0m"
}

// Table is text in aligned columns.
type Table struct {
	Align  string // a letter for each column, 'l' or 'r'
	Colour bool
	rows   []tableRow
}

type tableRow struct {
	style Style
	cells []string
}

// Add appends a row.
func (t *Table) Add(style Style, cells ...string) { t.rows = append(t.rows, tableRow{style, cells}) }

// String puts two spaces between columns.
func (t *Table) String() string {
	widths := make([]int, len(t.Align))
	for _, row := range t.rows {
		for i, cell := range row.cells {
			widths[i] = max(widths[i], utf8.RuneCountInString(cell))
		}
	}
	var b strings.Builder
	for _, row := range t.rows {
		var line string
		for i, cell := range row.cells {
			pad := strings.Repeat(" ", widths[i]-utf8.RuneCountInString(cell))
			if t.Align[i] == 'r' {
				line += pad + cell + "  "
			} else {
				line += cell + pad + "  "
			}
		}
		b.WriteString(row.style.Paint(strings.TrimRight(line, " "), t.Colour) + "\n")
	}
	return b.String()
}

// Wrap breaks text at spaces into lines of at most width, where it can.
func Wrap(text string, width int) (lines []string) {
	var line string
	for word := range strings.FieldsSeq(text) {
		if line != "" && utf8.RuneCountInString(line+word) >= width {
			lines, line = append(lines, line), ""
		}
		line = strings.TrimPrefix(line+" "+word, " ")
	}
	return append(lines, line)
}
