// Command answers measures peaks, quiet windows, surprises and the track
// record on real traces, and prints the tables of docs/answers.md.
//
//	go run ./bench/answers FOLDER...
//
// It reads every CSV file under the folders: one host each, a column a metric.
package main

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

func main() {
	if err := run(os.Args[1:], os.Stdout); err != nil {
		fmt.Fprintln(os.Stderr, "answers:", err)
		os.Exit(1)
	}
}

func run(folders []string, out io.Writer) error {
	var all []*tally
	for _, folder := range folders {
		err := filepath.WalkDir(folder, func(path string, _ fs.DirEntry, err error) error {
			if err != nil || filepath.Ext(path) != ".csv" {
				return err
			}
			h, err := readHost(path)
			if err != nil {
				return fmt.Errorf("%s: %w", path, err)
			}
			tallies, err := h.replay()
			all = append(all, tallies...)
			return err
		})
		if err != nil {
			return err
		}
	}
	// A series whose peaks never change would flatter every figure.
	all = slices.DeleteFunc(all, func(t *tally) bool { return min(t.peaks[0][reference].error, t.peaks[1][reference].error) == 0 })
	if len(all) == 0 {
		return errors.New("no series that moves and lasts four days; name folders of CSV files")
	}
	printTables(out, all)
	return nil
}
