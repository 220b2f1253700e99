package main

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"time"
)

func TestRemovingLaterRowsChangesNoEarlierAnswer(t *testing.T) {
	const start, rows = 1790002800, 120 // on the hour
	wave := func(i int) float64 { return 40 + 10*math.Sin(float64(i)/9) + float64(i*i%7) }
	regular := func(i int) int { return 300 * i }
	value := func(i int) string { return fmt.Sprint(wave(i)) }
	wide := "time,cpu"
	for column := range 80 {
		wide += fmt.Sprintf(",d%02d", column)
	}
	for name, test := range map[string]struct {
		header string
		origin int // in seconds from the start, as is second
		second func(row int) int
		cells  func(row int) string
	}{
		"late rows":       {"time,cpu", 30000, func(i int) int { return 300*i + 1 + i%3 }, value},
		"finer rows":      {"time,cpu", 30000, func(i int) int { return 60*i + 240*min(i, 100) }, value},
		"under two hours": {"time,cpu", 5400, func(i int) int { return 120 * i }, value},
		"a late input": {"time,metric,value", 15000, func(i int) int { return i/2*300 + i%2*20 },
			func(i int) string { return []string{"cpu,", "mem,"}[i%2] + value(i) }},
		"a late total": {"time,cpu,mem,mem@total", 30000, regular,
			func(i int) string { return fmt.Sprint(3*wave(i), ",5,", strings.Repeat("8e9", i/101)) }},
		"late columns": {wide, 30000, regular, func(i int) string {
			return value(i) + strings.Repeat(","+strings.Repeat("1", i/101), 70) + strings.Repeat(","+value(i+1), 10)
		}},
	} {
		origin := time.Unix(int64(start+test.origin), 0).UTC().Format(time.RFC3339)
		answer := func(until int, flags ...string) []string {
			var file, out, problems strings.Builder
			fmt.Fprintln(&file, test.header)
			for i := 0; i < rows && test.second(i) <= until; i++ {
				fmt.Fprintf(&file, "%d,%s\n", start+test.second(i), test.cells(i))
			}
			if run(t.Context(), append([]string{"backtest", "-"}, flags...), strings.NewReader(file.String()), &out, &problems) != 0 {
				t.Fatalf("%s: %s", name, &problems)
			}
			return slices.DeleteFunc(strings.Fields(out.String())[1:], func(row string) bool { return row[:len(origin)] > origin })
		}
		for _, flags := range [][]string{
			{"--forecasts", "-", "--from", origin, "--origins", "1", "--horizon", "10m"},
			{"--alerts", "-", "--capacity", "45"},
		} {
			if whole, cut := answer(math.MaxInt, flags...), answer(test.origin, flags...); len(whole) == 0 || !slices.Equal(whole, cut) {
				t.Errorf("%s, %s:\nwhole %s\ncut   %s", name, flags[0], whole, cut)
			}
		}
	}
}

func TestAStepThatGetsFinerIsPointedOut(t *testing.T) {
	file := "time,cpu\n"
	for i := range 120 {
		file += fmt.Sprintf("%d,%d\n", 1710410400+300*i+3300*min(i, 60), i%50)
	}
	for _, args := range [][]string{{"forecast", "-"}, {"import", "-", "--dry-run", "--data-dir", t.TempDir()}} {
		var out strings.Builder
		status := run(t.Context(), args, strings.NewReader(file), &out, &out)
		if text := strings.Join(strings.Fields(out.String()), " "); status != 0 || !strings.Contains(text, "averaged to 1 h, the step that it begins with; --step 5m") {
			t.Errorf("%s: %s", args[0], &out)
		}
	}
}
