package trace

import (
	"bytes"
	"cmp"
	"io"
	"slices"
	"strings"
)

// readDelimited reads rows of cells; head is the start of text, not yet consumed.
func (b *builder) readDelimited(text io.Reader, head []byte) error {
	lineEnds := func(r io.Reader) io.Reader { return r }
	if !bytes.Contains(bytes.TrimSpace(head), []byte("\n")) {
		lineEnds = func(r io.Reader) io.Reader { return carriageReturns{r} }
	}
	start, err := sniff(func() io.Reader { return lineEnds(bytes.NewReader(head)) }, &b.times)
	if err != nil {
		return err
	}
	if start.separator == ',' || start.separator == ' ' {
		b.usualMark = '.'
	}
	body := body{builder: b, separator: start.separator, header: start.header(), schemas: map[string]*schema{}}
	if err := body.begin(start.body); err != nil {
		return err
	}
	for rows := newRowReader(lineEnds(text), start.separator); ; {
		r, err := rows.next()
		if err == io.EOF {
			return nil
		}
		if err == nil && r.line >= start.body[0].line {
			err = body.add(r)
		}
		if err != nil {
			return err
		}
	}
}

// body takes the rows from the first of data on.
type body struct {
	*builder
	separator rune
	header    row
	schema    *schema            // nil between a new header and its first row
	schemas   map[string]*schema // by header, since sadf repeats its sections
	stray     error              // about a row without a time, which only a footer may be
}

func (b *body) begin(sample []row) (err error) {
	id := strings.Join(b.header.cells, "\n")
	if b.schemas[id] == nil {
		if next := slices.IndexFunc(sample, isSadfHeader); next > 0 {
			sample = sample[:next]
		}
		b.schemas[id], err = b.newSchema(b.header, sample, b.separator)
	}
	b.schema = b.schemas[id]
	return err
}

func (b *body) add(r row) error {
	switch {
	case isSadfHeader(r):
		b.header, b.schema = r, nil
		return nil
	case isSadfHeader(b.header) && r.at(1) == "-1": // a restart or a comment
		return nil
	case strings.HasPrefix(r.cells[0], "#") && !isMissing(r.cells[0]):
		return nil
	case b.schema == nil:
		if err := b.begin([]row{r}); err != nil {
			return err
		}
	}
	s := b.schema
	when := cell{r.line, s.timeText(r)}
	at, err := b.times.parse(when.text)
	if err != nil {
		return b.addUntimed(r, when.errorf("%v", err))
	}
	if err := cmp.Or(b.stray, b.checkShape(r)); err != nil {
		return err
	}
	t, err := b.tableFor(r)
	if err != nil {
		return err
	}
	return b.addRow(t, at, when, func(i int) string { return r.at(s.values[i]) })
}

func (b *body) addUntimed(r row, problem error) error {
	text := b.schema.timeText(r)
	switch {
	case slices.Equal(r.cells, b.header.cells): // files joined end to end
		b.stray = nil
	case r.width() > 1 && len(r.cells) >= len(b.schema.names) && text != "" && text[0] >= '0' && text[0] <= '9':
		return problem
	default:
		b.stray = cmp.Or(b.stray, problem)
	}
	return nil
}

func (b *body) checkShape(r row) error {
	columns := len(b.schema.names)
	whole := func() cell { return cell{r.line, strings.Join(r.cells, string(b.separator))} }
	switch {
	case r.width() > columns:
		return whole().errorf("has %d cells where the table has %d; put quotes around a value that contains the separator", r.width(), columns)
	case b.separator == ' ' && r.width() < columns && r.width() > 1+len(b.schema.clock):
		return whole().errorf("has %d cells where the table has %d; write - for a missing value", r.width(), columns)
	case slices.ContainsFunc(r.cells, func(c string) bool { return strings.IndexByte(c, '\n') >= 0 }):
		return whole().errorf("has a quote that is not closed on its line; close or remove it")
	}
	return nil
}

// tableFor returns the table of the series that a row belongs to.
func (b *body) tableFor(r row) (*table, error) {
	s := b.schema
	var id string
	for _, i := range s.keys {
		id += r.at(i) + "\n"
	}
	if t := s.tables[id]; t != nil {
		return t, nil
	}
	t := &table{sadf: s.sadf}
	for _, i := range s.keys {
		t.labels = append(t.labels, label{s.names[i], r.at(i)})
	}
	for _, i := range s.values {
		t.headers = append(t.headers, s.names[i])
	}
	for _, i := range s.ignored {
		t.ignored = append(t.ignored, s.names[i])
	}
	s.tables[id] = t
	return t, b.addTable(t)
}
