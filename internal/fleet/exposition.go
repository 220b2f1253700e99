package fleet

import (
	"bufio"
	"io"
	"strconv"
	"strings"
)

// exposition streams Prometheus' text format. Its client library would first
// build every sample in memory, and a large fleet has over half a million.
type exposition struct {
	*bufio.Writer // keeps the first error for Flush
	name          string
	header        string // written before the family's first sample
}

func newExposition(w io.Writer) *exposition {
	return &exposition{Writer: bufio.NewWriterSize(w, 64<<10)}
}

func (e *exposition) gauge(name, help string)   { e.family(name, "gauge", help) }
func (e *exposition) counter(name, help string) { e.family(name, "counter", help) }

func (e *exposition) family(name, kind, help string) {
	e.name, e.header = name, "# HELP "+name+" "+help+"\n# TYPE "+name+" "+kind+"\n"
}

// sample adds to the current family. Empty labels are left out.
func (e *exposition) sample(v float64, labels ...string) { e.write(v, 'f', -1, labels) }

// measurement is sample without the digits that a float32 and a division add.
func (e *exposition) measurement(v float64, labels ...string) { e.write(v, 'g', 6, labels) }

func (e *exposition) write(v float64, format byte, digits int, labels []string) {
	line := append(append(e.AvailableBuffer(), e.header...), e.name...)
	e.header = ""
	opener := byte('{')
	for _, l := range labels {
		if l != "" {
			line, opener = append(append(line, opener), l...), ','
		}
	}
	if opener == ',' {
		line = append(line, '}')
	}
	_, _ = e.Write(append(strconv.AppendFloat(append(line, ' '), v, format, digits, 64), '\n'))
}

var labelEscapes = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`)

func label(name, value string) string {
	return name + `="` + labelEscapes.Replace(strings.ToValidUTF8(value, "\uFFFD")) + `"`
}

func truth(b bool) float64 {
	if b {
		return 1
	}
	return 0
}
