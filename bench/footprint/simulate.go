//go:build linux

package main

import (
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"strings"
)

// simulation is what one of agent's BenchmarkFootprint reports, by unit.
type simulation map[string]float64

func simulate(fine bool) (days, year simulation, err error) {
	if days, err = benchmark("ThreeDays"); err != nil {
		return nil, nil, err
	}
	name := "HourlyYear"
	if fine {
		name = "Year"
	}
	year, err = benchmark(name)
	return days, year, err
}

func benchmark(name string) (simulation, error) {
	cmd := exec.Command("go", "test", "-run=^$", "-bench=^BenchmarkFootprint$/^"+name+"$", "-benchtime=1x", "-timeout=0", "hostcast/agent")
	cmd.Stderr = os.Stderr
	out, err := cmd.Output()
	_, line, found := strings.Cut(string(out), "ns/op")
	if err != nil || !found {
		return nil, fmt.Errorf("%s failed:\n%s", cmd, out)
	}
	line, _, _ = strings.Cut(line, "\n")
	s := simulation{}
	for fields := strings.Fields(line); len(fields) > 1 && err == nil; fields = fields[2:] {
		s[fields[1]], err = strconv.ParseFloat(fields[0], 64)
	}
	return s, err
}
