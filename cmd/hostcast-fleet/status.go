package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/spf13/pflag"
	"golang.org/x/term"

	"hostcast/internal/fleet"
	"hostcast/transport"
)

var statusCommand = command{
	name:    "status",
	operand: "[HOST]",
	help: `Show the fleet, or one host, as a table.

Usage: hostcast-fleet status [HOST] [flags]

It reads the broker's retained messages, and lists the most pressing hosts first.

Examples:
  hostcast-fleet status
  hostcast-fleet status --show attention --broker tcp://mqtt.example.org
  hostcast-fleet status web-3
  hostcast-fleet status --json | jq -r '.hosts[] | select(.state == "offline") | .host'`,
	define: func(flags *pflag.FlagSet) action {
		var query fleet.Query
		asJSON := flags.Bool("json", false, "print JSON, as the API does")
		flags.StringVar(&query.Search, "search", "", "list only hosts whose names contain these `words`")
		flags.Func("show", "list only the hosts of a `filter`, such as attention, alerts, offline or stale", func(text string) error {
			query.Show = fleet.Filter(text)
			return query.Show.Validate()
		})
		source := brokerFlags(flags, localBroker)
		memory := memoryFlag(flags)
		return func(ctx context.Context, out, _ io.Writer, host string) error {
			view := fleet.NewView(*memory, fleet.Silent())
			if err := readRetained(ctx, *source, view); err != nil {
				return err
			}
			if host == "" {
				return show(out, view.Overview(query), *asJSON, overviewText)
			}
			detail, ok := view.Detail(host)
			if !ok {
				return unknownHost(host)
			}
			return show(out, detail, *asJSON, detailText)
		}
	},
}

// readRetained fills the view, or fails after as many failures as there are addresses.
func readRetained(ctx context.Context, source transport.Broker, view *fleet.View) error {
	errRead := errors.New("all is read")
	ctx, end := context.WithCancelCause(ctx)
	defer end(nil)
	handler, failures := view.Handler(), 0
	link, synced := handler.Link, handler.Synced
	handler.Link = func(l transport.Link) {
		if ctx.Err() != nil {
			return // our own leaving is no news
		}
		link(l)
		if l.Problem != "" {
			if failures++; failures == len(source.Addresses) {
				end(fmt.Errorf("%s: %s", l.Broker, l.Problem))
			}
		}
	}
	handler.Synced = func() {
		synced()
		end(errRead)
	}
	if err := transport.Subscribe(ctx, source, handler, nil); err != nil {
		return err
	}
	if err := context.Cause(ctx); !errors.Is(err, errRead) {
		return err
	}
	return nil
}

func show[T fleet.Overview | fleet.Detail](out io.Writer, content T, asJSON bool, text func(content T, colour bool) string) error {
	if asJSON {
		encoder := json.NewEncoder(out)
		encoder.SetIndent("", "  ")
		return encoder.Encode(content)
	}
	file, isFile := out.(*os.File)
	colour := isFile && term.IsTerminal(int(file.Fd())) && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"
	_, err := io.WriteString(out, text(content, colour))
	return err
}
