// Hostcast-fleet subscribes to a fleet's forecasts and prints them.
package main

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/pflag"

	"hostcast/internal/broker"
	"hostcast/internal/display"
	"hostcast/internal/metric"
	"hostcast/transport"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	if err := run(ctx); err != nil {
		fmt.Fprintln(os.Stderr, "hostcast-fleet:", display.Text(err.Error()))
		os.Exit(1)
	}
}

func run(ctx context.Context) error {
	addresses := pflag.StringSlice("broker", nil, "MQTT `address`, such as tcp://HOST:1883")
	pflag.Parse()
	if len(*addresses) == 0 {
		b, err := broker.Start(broker.Options{})
		if err != nil {
			return err
		}
		defer b.Close()
		*addresses = []string{b.URL()}
		fmt.Println("Broker:", b.URL())
	}
	return transport.Subscribe(ctx, transport.Broker{Addresses: *addresses}, transport.Handler{
		Forecast: func(f transport.Forecast) {
			fmt.Println(display.Text(f.Host), display.Series(f.Series), "peak in 24 h:", display.Value(f.Peak.Day.Expected, metric.Unit(f.Unit)))
		},
		Event: func(e transport.Event) { fmt.Println(display.Text(e.Host), display.Text(e.Message)) },
	}, slog.Default())
}
