package main

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"hostcast/internal/backtest"
	"hostcast/internal/metric"
	"hostcast/internal/trace"
	"hostcast/model"
	"hostcast/model/capacity"
	"hostcast/model/catalog"
	"hostcast/model/engine"
)

// maxColumns is how many of a file's columns reach the engine: as many as a host has.
const maxColumns = 64

type sourceFlags struct {
	file     fileFlags
	column   string
	step     time.Duration
	capacity float64
	policy   capacity.Policy
	choice   catalog.Choice
}

func (s *sourceFlags) define(flags *pflag.FlagSet) {
	s.policy = capacity.Policy{WarnWithin: 24 * time.Hour, CriticalWithin: 4 * time.Hour}
	flags.StringVar(&s.column, "column", "", "`name` of the series (default cpu, or the only one)")
	flags.StringVar((*string)(&s.choice.Size), "size", "", "size of a research model: edge or paper")
	flags.BoolVar(&s.choice.Blend, "blend", false, "add a research model to auto's experts instead of running it alone")
	flags.Uint64Var(&s.choice.Seed, "seed", 0, "seed of a research model")
	flags.Float64Var(&s.capacity, "capacity", 0, "the value at which the series is full")
	flags.Var(duration{&s.policy.WarnWithin}, "warn-within", "warn if it will be full this soon")
	flags.Var(duration{&s.policy.CriticalWithin}, "critical-within", "be critical if it will be full this soon")
	flags.Var(duration{&s.step}, "step", "time between samples (default: the file's, but at least 5m)")
	s.file.define(flags)
}

func (s *sourceFlags) open(ctx context.Context, con console, path string) (backtest.Subject, error) {
	if path == "" {
		return backtest.Subject{}, errors.New("give a FILE")
	}
	if s.capacity < 0 || math.IsNaN(s.capacity) {
		return backtest.Subject{}, usagef("--capacity must be above 0")
	}
	file, err := s.file.read(ctx, con, path)
	if err != nil {
		return backtest.Subject{}, err
	}
	name, err := trace.Choose(file.Names(), s.column)
	if err != nil {
		return backtest.Subject{}, fileError(path, err)
	}
	column := file.Column(name)
	grid, err := column.Grid(s.step, column.Finest())
	if err != nil {
		return backtest.Subject{}, fileError(path, err)
	}
	columns := slices.DeleteFunc(slices.Clone(file.Columns), func(c *trace.Column) bool { return c == column })
	t, err := grid.Resample(append(columns[:min(len(columns), maxColumns-1)], column))
	if err != nil {
		return backtest.Subject{}, fileError(path, err)
	}
	kind, _ := metric.KindOf(name)
	s.policy.Memory = strings.Contains(name, "mem")
	spec := engine.Spec{Unit: kind.Unit, InferBounds: true, Fills: kind.Fills || s.capacity > 0, Capacity: s.capacity, Policy: s.policy}
	subject := backtest.Subject{Series: name, Trace: t, Options: engine.Options{
		Clock: model.Clock{Step: grid.Step, Zone: cmp.Or(s.file.options.Zone, time.UTC)}, Budget: catalog.DefaultBudget,
		Spec: func(string) engine.Spec { return spec },
	}}
	subject.First, subject.Last = grid.Span(column)
	return subject, nil
}
