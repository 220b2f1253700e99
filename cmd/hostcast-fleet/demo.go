package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"log/slog"
	"os/signal"
	"syscall"

	"github.com/spf13/pflag"

	"hostcast/internal/fleet"
	"hostcast/internal/fleet/demo"
	"hostcast/internal/fleet/web"
	"hostcast/internal/metric"
	"hostcast/transport"
)

const freePort = "127.0.0.1:0"

var demoCommand = command{
	name: "demo",
	help: `Show this machine and a few synthetic hosts, with nothing to set up.

Usage: hostcast-fleet demo [flags]

It starts the embedded broker, the dashboard, and an agent that samples this
machine every second. The made-up past of the hosts named "synthetic-*" is
replayed through the same engine and broker. It reads no config file, and
leaves nothing behind after Ctrl-C.`,
	define: func(flags *pflag.FlagSet) action {
		listen := flags.String("listen", "", "`HOST:PORT` of the dashboard, on loopback (default "+web.DefaultListen+", or else a free port)")
		return func(ctx context.Context, out, errOut io.Writer, _ string) error {
			// A closed terminal or pipe must not leave the temporary files behind.
			ctx, stop := signal.NotifyContext(ctx, syscall.SIGHUP)
			defer stop()
			signal.Ignore(syscall.SIGPIPE)
			out = watchedWriter{out, stop}

			server, err := web.Listen(web.Options{Listen: *listen})
			if err != nil && *listen == "" {
				server, err = web.Listen(web.Options{Listen: freePort})
			}
			if err != nil {
				return err
			}
			defer server.Close()
			var source transport.Broker
			embedded, err := embed(&source, freePort)
			if err != nil {
				return err
			}
			defer embedded.Close()
			fmt.Fprintf(out, "\nDashboard: %s\nBroker:    %s\n\nThis machine is sampled every second. Hosts named %s* are made up. Ctrl-C stops it all.\n\n",
				server.URL(), embedded.URL(), demo.Prefix)

			log := slog.New(slog.NewTextHandler(errOut, &slog.HandlerOptions{Level: slog.LevelWarn}))
			followed := make(chan error)
			go func() {
				err := follow(ctx, source, server, fleet.DefaultMemory, fleet.NewJournal(out, log, headlines), log)
				stop()
				followed <- err
			}()
			err = demo.Run(ctx, source, log)
			stop()
			return cmp.Or(err, <-followed)
		}
	},
}

// headlines are few enough to keep the dashboard's address on the screen for a while.
func headlines(f transport.Forecast) bool {
	return f.Series == metric.CPU || f.Series == metric.Mem || f.Full != nil && f.Full.At != nil
}

// watchedWriter says when its reader has gone.
type watchedWriter struct {
	io.Writer
	failed func()
}

func (w watchedWriter) Write(p []byte) (int, error) {
	n, err := w.Writer.Write(p)
	if err != nil {
		w.failed()
	}
	return n, err
}
