package main

import (
	"fmt"
	"strings"
	"testing"
	"testing/fstest"
	"time"
)

func hourly(column string, hours int, level func(hour float64) float64) *fstest.MapFile {
	data := []byte("timestamp," + column + "\n")
	for h := range hours {
		data = fmt.Appendf(data, "%s,%g\n", time.Date(2026, 1, 5, h, 0, 0, 0, time.UTC).Format(time.RFC3339), level(float64(h)))
	}
	return &fstest.MapFile{Data: data}
}

func TestReport(t *testing.T) {
	var out strings.Builder
	err := report(&out, fstest.MapFS{
		"disk/line.csv":                 hourly("disk_used", 40*24, func(h float64) float64 { return 10 + h/16 }),
		"extra/software_aging/leak.csv": hourly("mem", 4*24, func(h float64) float64 { return 10 + h/4 }),
		"score/cloud/flat.csv":          hourly("mem", 10*24, func(float64) float64 { return 50 }),
		"score/cloud/over.csv":          hourly("mem", 5*24, func(float64) float64 { return 101 }),
	})
	if err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{"| 7 to 30 days | 100% | 0% | 100% | 0% |", "| Leaks | 1 | 4 | 0 | 0 |", "| Hosts | 2 | 15 | 0 | 1 | 33% | 1 |"} {
		if !strings.Contains(out.String(), want) {
			t.Errorf("no %q in\n%s", want, &out)
		}
	}
}

func TestWrongFolderIsRefused(t *testing.T) {
	if err := report(new(strings.Builder), fstest.MapFS{}); err == nil || !strings.Contains(err.Error(), "disk/*.csv") {
		t.Errorf("got %v", err)
	}
}
