package main

import (
	"cmp"
	"context"
	"io"
	"time"

	"github.com/spf13/pflag"

	"hostcast/internal/trace"
)

func exportCommand() command {
	return command{
		name: "export", operand: "[FILE]",
		summary: "Write this host's history as CSV",
		about: `Writes a row for each sample and a column for each series, to FILE or to standard
output. A column named SERIES@total holds the bytes or inodes that 100% stands
for. import, forecast and backtest read it back. It works while the daemon runs.`,
		examples: []string{
			"hostcast export history.csv",
			"ssh old-host hostcast export | hostcast import -",
		},
		define: func(flags *pflag.FlagSet) action {
			var host hostFlags
			host.define(flags)
			return func(_ context.Context, con console, path string) error {
				local, err := host.local()
				if err != nil {
					return err
				}
				config, samples, err := local.Replay()
				if err == nil && config.Step() < time.Minute { // a trial run's engine doesn't see the older history
					samples, err = local.History()
				}
				if err != nil {
					return err
				}
				if len(samples) == 0 {
					return errNoSamples
				}
				return writeOutput(con, cmp.Or(path, "-"), func(w io.Writer) error { return trace.Export(w, samples) })
			}
		},
	}
}
