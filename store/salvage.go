package store

import (
	"bytes"
	"cmp"
	"io"
	"slices"
)

// maxSalvage is how much of a damaged file is searched: several times the history
// of 64 series at one minute.
const maxSalvage = 384 << 20

// A salvage is the records of a damaged file, sorted by key in each bucket.
type salvage map[bucket][]record

// carve finds records by their frames alone, wherever they lie. Free pages also
// hold old versions, so the newest wins. Rows that had been retired come back
// and are retired again, which leaves their day's summary as it is.
func carve(file io.ReaderAt, size int64) salvage {
	data := make([]byte, min(size, maxSalvage))
	for at := 0; at < len(data); at += pageSize {
		_, _ = file.ReadAt(data[at:min(at+pageSize, len(data))], int64(at)) // a bad sector costs only itself
	}
	s := salvage{}
	for at := bytes.Index(data, magic); at >= 0; at = bytes.Index(data, magic) {
		r, size := decodeRecord(data[at:])
		if size > 0 && r.wellKeyed() {
			s[r.bucket] = append(s[r.bucket], r)
		}
		data = data[at+max(size, 1):]
	}
	for b := range s {
		s.keepNewest(b)
	}
	s.matchLayouts()
	acknowledged := s.census().firstEvent
	s[events] = slices.DeleteFunc(s[events], func(r record) bool { return keyNumber(r.key) < acknowledged })
	return s
}

func (s salvage) keepNewest(in bucket) {
	slices.SortFunc(s[in], func(a, b record) int {
		if order := bytes.Compare(a.key, b.key); order != 0 {
			return order
		}
		return cmp.Compare(b.stamp, a.stamp)
	})
	s[in] = slices.CompactFunc(s[in], func(a, b record) bool { return bytes.Equal(a.key, b.key) })
}

// matchLayouts gives each day its own layouts again, from any day's copy, and
// drops the rows that no layout is left for.
func (s salvage) matchLayouts() {
	var needed []record
	s[rows] = slices.DeleteFunc(s[rows], func(row record) bool {
		hash := row.payload[:hashSize]
		layout, ok, _ := find(s, layouts, hash)
		for spare := byte(0); ok && spare < layoutCopies; spare++ {
			layout.key = layoutKey(hash, dayOf(keyNumber(row.key)), spare)
			needed = append(needed, layout)
		}
		return !ok
	})
	s[layouts] = needed
	s.keepNewest(layouts)
}

func (s salvage) census() *census {
	c := newCensus()
	for _, b := range buckets {
		for _, r := range s[b] {
			c.add(r)
		}
	}
	return c
}

func (s salvage) scan(in bucket, from []byte, visit func(record) (bool, error)) error {
	start, _ := slices.BinarySearchFunc(s[in], from, func(r record, key []byte) int { return bytes.Compare(r.key, key) })
	for _, r := range s[in][start:] {
		if more, err := visit(r); err != nil || !more {
			return err
		}
	}
	return nil
}
