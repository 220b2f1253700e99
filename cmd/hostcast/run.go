package main

import (
	"context"
	"io"
	"log/slog"
	"os"
	"runtime"
	"runtime/debug"

	"github.com/spf13/pflag"

	"hostcast/agent"
)

func runCommand() command {
	return command{
		name:    "run",
		summary: "Sample this host, forecast, and publish over MQTT",
		about: "This is the daemon. It runs until SIGTERM or Ctrl-C, and goes on where it left off.\n" +
			"Without a broker it still samples and forecasts, for \"hostcast status\" to show.\n" +
			"Flags override the config file.",
		examples: []string{
			"hostcast run --broker tcp://127.0.0.1:1883",
			"hostcast run --config hostcast.toml",
			"hostcast run --interval 1s --data-dir /tmp/trial    # a quick look",
		},
		define: func(flags *pflag.FlagSet) action {
			var where daemonFlags
			where.define(flags)
			interval := agent.Defaults().Interval
			flags.Var(&interval, "interval", "time between samples, from 1s to 1h")
			return func(ctx context.Context, con console, _ string) error {
				config, err := where.load()
				if err != nil {
					return err
				}
				if flags.Changed("interval") {
					config.Interval = interval
				}
				stayLight()
				return agent.Run(ctx, config, newLogger(con.err, config.Log))
			}
		},
	}
}

// stayLight suits the runtime to a daemon that works for milliseconds at a
// time: each further processor and each idle megabyte of heap stays resident.
func stayLight() {
	runtime.GOMAXPROCS(1)
	debug.SetGCPercent(25)
}

func newLogger(w io.Writer, config agent.Log) *slog.Logger {
	options := &slog.HandlerOptions{Level: config.Level}
	if config.Format == "json" {
		return slog.New(slog.NewJSONHandler(w, options))
	}
	if os.Getenv("JOURNAL_STREAM") != "" { // the journal adds its own time
		options.ReplaceAttr = func(_ []string, a slog.Attr) slog.Attr {
			if a.Key == slog.TimeKey {
				return slog.Attr{}
			}
			return a
		}
	}
	return slog.New(slog.NewTextHandler(w, options))
}
