package main

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strings"

	"golang.org/x/term"

	"hostcast/internal/display"
)

// page gathers a command's output for people.
type page struct {
	strings.Builder
	out           io.Writer
	colour        bool
	width, height int
}

// newPage fits the page to the terminal, if there is one.
func (con console) newPage() *page {
	p := &page{out: con.out, width: 80, height: 30}
	if f, ok := con.out.(*os.File); ok {
		if width, height, err := term.GetSize(int(f.Fd())); err == nil && width > 0 {
			p.width, p.height = width, height
			p.colour = os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"
		}
	}
	return p
}

func (p *page) line(style display.Style, format string, args ...any) {
	p.WriteString(style.Paint(fmt.Sprintf(format, args...), p.colour) + "\n")
}

func (p *page) newTable(align string, header ...string) *display.Table {
	t := &display.Table{Align: align, Colour: p.colour}
	t.Add(display.Bold, header...)
	return t
}

func (p *page) table(t *display.Table) { p.WriteString(t.String()) }

func (p *page) print() error {
	_, err := io.WriteString(p.out, p.String())
	return err
}

func printJSON[T any](con console, value T) error {
	encoder := json.NewEncoder(con.out)
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}

// origin says where a series comes from.
func origin(path string) string {
	if path == "" {
		return "on this host"
	}
	return "in " + fileName(path)
}

// count is a number with its noun.
func count(n int, noun string) string {
	if n != 1 && !strings.HasSuffix(noun, "s") {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}
