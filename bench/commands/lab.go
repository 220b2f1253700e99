//go:build linux

package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"time"
)

// cost is what one run of a command took, from start to exit.
type cost struct {
	wall, cpu time.Duration
	peakKiB   int64
}

// lab is the binary, and the history and data directory that it works on.
type lab struct{ binary, file, dataDir string }

// timeCommands runs each command on the file, and on a new host that has imported it.
func (l lab) timeCommands() (costs map[string]cost, err error) {
	defer os.RemoveAll(l.dataDir)
	costs = map[string]cost{}
	for _, m := range []struct {
		name string
		time func(args ...string) (cost, error)
		args []string
	}{
		{forecast, l.typical, []string{"forecast", l.file}},
		{backtest, l.typical, []string{"backtest", l.file}},
		{importing, l.once, []string{"import", l.file}}, // a second would add nothing
		{export, l.typical, []string{"export"}},
		{statusStopped, l.typical, []string{"status"}},
		{reset, l.once, []string{"reset", "cpu"}},
		{statusRunning, l.besideDaemon, []string{"status"}},
	} {
		if costs[m.name], err = m.time(m.args...); err != nil {
			return nil, err
		}
	}
	return costs, nil
}

// command reads an empty config, so that it knows no broker whatever this machine's says.
func (l lab) command(args ...string) *exec.Cmd {
	return exec.Command(l.binary, slices.Concat(args, []string{"--config", os.DevNull, "--data-dir", l.dataDir})...)
}

func (l lab) once(args ...string) (cost, error) {
	var problem strings.Builder
	cmd, start := l.command(args...), time.Now()
	cmd.Stderr = &problem
	if err := cmd.Run(); err != nil {
		return cost{}, fmt.Errorf("%s: %w: %s", cmd, err, &problem)
	}
	state := cmd.ProcessState
	return cost{time.Since(start), state.UserTime() + state.SystemTime(), int64(state.SysUsage().(*syscall.Rusage).Maxrss)}, nil //nolint:unconvert // 32 bits on ARM
}

// typical is the median of five runs, or of those that start within half a CPU-second.
func (l lab) typical(args ...string) (cost, error) {
	var runs []cost
	for spent := time.Duration(0); len(runs) < 5 && spent < time.Second/2; {
		c, err := l.once(args...)
		if err != nil {
			return cost{}, err
		}
		runs, spent = append(runs, c), spent+c.cpu
	}
	slices.SortFunc(runs, func(a, b cost) int { return cmp.Compare(a.wall, b.wall) })
	return runs[len(runs)/2], nil
}

func (l lab) besideDaemon(args ...string) (c cost, err error) {
	daemon := l.command("run")
	daemon.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGTERM}
	if err := daemon.Start(); err != nil {
		return cost{}, err
	}
	defer func() { err = cmp.Or(err, daemon.Process.Signal(syscall.SIGTERM), daemon.Wait()) }()
	for deadline := time.Now().Add(2 * time.Minute); time.Now().Before(deadline); {
		time.Sleep(time.Second / 2)
		var status struct{ Running bool }
		if text, err := l.command("status", "--json").Output(); err == nil && json.Unmarshal(text, &status) == nil && status.Running {
			return l.typical(args...)
		}
	}
	return cost{}, errors.New("the daemon did not start")
}
