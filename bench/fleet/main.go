//go:build linux && integration

// Fleet measures a hostcast-fleet binary under a simulated fleet, through
// Mosquitto on loopback, and prints the table of docs/fleet.md.
package main

import (
	"bytes"
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/signal"
	"slices"
	"syscall"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/dustin/go-humanize"

	"hostcast/internal/fleet/fleettest"
)

func main() {
	hosts := flag.Int("hosts", 10_000, "simulated hosts, each with a connection of its own")
	queue := flag.Int("queue", 300_000, "Mosquitto's max_queued_messages, as in packaging/mosquitto; its own default is 1000")
	spread := flag.Duration("spread", 0, "window over which the hosts publish a round; agents take 1m")
	flag.Parse()
	if flag.NArg() != 1 {
		fmt.Fprintln(os.Stderr, "usage: go run -tags integration ./bench/fleet [flags] bin/hostcast-fleet")
		os.Exit(2)
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	if err := measure(ctx, flag.Arg(0), *hosts, *queue, *spread); err != nil {
		fmt.Fprintln(os.Stderr, "fleet:", err)
		os.Exit(1)
	}
}

func measure(ctx context.Context, binary string, hosts, queue int, spread time.Duration) error {
	l, err := newLab(ctx, binary, queue)
	if err != nil {
		return err
	}
	defer l.close()
	defer context.AfterFunc(ctx, l.interrupt)()
	var agents agents
	defer agents.close()
	if err := agents.connect(l.broker, hosts); err != nil {
		return err
	}
	if err := fleettest.Await(ctx, patience, "the last host", func() bool { return l.knows(hostName(hosts - 1)) }); err != nil {
		return err
	}
	time.Sleep(8 * time.Second) // the subscriber looks a second time at hosts that have just joined
	forecasts := realRound()
	encoded, _ := json.Marshal(forecasts)
	fmt.Printf("%d hosts of %d series; a forecast has %d bytes on average.\n\n", hosts, len(forecasts), len(encoded)/len(forecasts))
	fmt.Println("| Step | Time | Subscriber's CPU | Its peak memory | Mosquitto's CPU | Its peak memory |\n|---|--:|--:|--:|--:|--:|")

	first := time.Now().Truncate(time.Second).Add(-5 * time.Minute)
	second, total := first.Add(5*time.Minute), int64(hosts*len(forecasts))
	round := func(at time.Time) func() error {
		return func() error {
			before := l.intake().Forecasts
			if err := agents.publish(forecasts, at, spread); err != nil {
				return err
			}
			return l.awaitForecasts(ctx, before+total)
		}
	}
	steps := []struct {
		name   string
		do     func() error
		madeAt time.Time
	}{
		{"A round into an empty view", round(first), first},
		{"A round that replaces every series", round(second), second},
		{"A restart, until all retained forecasts are in", func() error { return l.restart(ctx, total) }, second},
	}
	for _, step := range steps {
		if err := l.time(step.name, step.do); err != nil {
			return err
		}
		if err := l.verify(hosts, len(forecasts), step.madeAt); err != nil {
			return err
		}
	}
	var scraped lineCounter
	if err := l.time("A scrape of /metrics", func() error { return scraped.scrape(l.url + "/metrics") }); err != nil {
		return err
	}
	loads, err := firstScreens(ctx, l.url, min(hosts, 50))
	if err != nil {
		return err
	}
	fmt.Printf("\nNothing was lost. The scrape had %s lines, %s before gzip.\nFirst screen in Chromium: %.0f ms in a new browser, and %.0f ms as the median of %d loads.\n",
		humanize.Comma(scraped.lines), humanize.Bytes(scraped.bytes), loads[0], slices.Sorted(slices.Values(loads))[len(loads)/2], len(loads))
	return nil
}

type lineCounter struct {
	lines int64
	bytes uint64
}

func (c *lineCounter) Write(p []byte) (int, error) {
	c.lines += int64(bytes.Count(p, []byte("\n")))
	c.bytes += uint64(len(p))
	return len(p), nil
}

func (c *lineCounter) scrape(url string) error {
	response, err := http.Get(url)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	_, err = io.Copy(c, response.Body)
	return err
}

// firstScreens are the milliseconds from the start of a navigation to the frame
// that has the rows. The server allows no caching, so each load is a full one.
func firstScreens(ctx context.Context, url string, rows int) (loads []float64, err error) {
	tab, stop, err := fleettest.Browser(ctx)
	if err != nil {
		return nil, err
	}
	defer stop()
	for range 5 {
		if err := chromedp.Do(tab, chromedp.Navigate("about:blank"), chromedp.Navigate(url)); err != nil {
			return nil, err
		}
		took, err := chromedp.Run(tab, chromedp.Poll[float64](fmt.Sprintf(`document.querySelector("tbody tr:nth-child(%d)")?.offsetHeight && performance.now()`, rows)))
		if err != nil {
			return nil, err
		}
		loads = append(loads, took)
	}
	return loads, nil
}
