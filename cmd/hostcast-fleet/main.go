// Hostcast-fleet follows the forecasts of many hosts, and shows them in a
// browser, in the terminal and to Prometheus.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/pflag"

	"hostcast/internal/display"
	"hostcast/internal/version"
)

// command is one word after "hostcast-fleet", or none.
type command struct {
	name    string
	operand string // "HOST", "[HOST]" if it may be left out, or empty
	help    string // all of it but the flags
	// define declares the flags, and returns what to do once they are parsed.
	define func(flags *pflag.FlagSet) action
}

type action func(ctx context.Context, out, errOut io.Writer, host string) error

// usageError is a mistake in the command line itself.
type usageError struct{ error }

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal kills
	os.Exit(run(ctx, os.Args[1:], os.Stdout, os.Stderr))
}

// run returns the exit status.
func run(ctx context.Context, args []string, out, errOut io.Writer) int {
	err, status := dispatch(ctx, args, out, errOut), 1
	switch {
	case err == nil:
		return 0
	case errors.Is(err, context.Canceled):
		err, status = errors.New("interrupted"), 130
	case errors.As(err, &usageError{}):
		status = 2
	}
	fmt.Fprintln(errOut, "hostcast-fleet:", display.Text(err.Error()))
	return status
}

func dispatch(ctx context.Context, args []string, out, errOut io.Writer) error {
	if len(args) > 0 && args[0] == "help" {
		args = slices.Concat(args[1:], []string{"--help"})
	}
	switch {
	case slices.Equal(args, []string{"version"}), slices.Equal(args, []string{"--version"}):
		_, err := fmt.Fprintln(out, "hostcast-fleet", version.String())
		return err
	case len(args) == 0 || strings.HasPrefix(args[0], "-"):
		return serveCommand.execute(ctx, args, out, errOut)
	}
	for _, c := range []command{statusCommand, forgetCommand, demoCommand} {
		if c.name == args[0] {
			return c.execute(ctx, args[1:], out, errOut)
		}
	}
	return usageError{fmt.Errorf(`%q is not a command; "hostcast-fleet help" lists them`, args[0])}
}

func (c command) execute(ctx context.Context, args []string, out, errOut io.Writer) error {
	flags := pflag.NewFlagSet(c.name, pflag.ContinueOnError)
	flags.SortFlags, flags.Usage = false, func() {}
	act := c.define(flags)
	switch err := flags.Parse(args); {
	case errors.Is(err, pflag.ErrHelp):
		_, err = fmt.Fprintf(out, "%s\n\nFlags:\n%s", c.help, flags.FlagUsagesWrapped(100))
		return err
	case err != nil:
		return c.misused(err)
	case flags.NArg() > min(1, len(c.operand)):
		return c.misused(fmt.Errorf("unexpected argument %q", flags.Arg(flags.NArg()-1)))
	case c.operand == "HOST" && flags.Arg(0) == "":
		return c.misused(fmt.Errorf("%s needs a HOST", c.name))
	}
	return act(ctx, out, errOut, flags.Arg(0))
}

func (c command) misused(err error) error {
	return usageError{fmt.Errorf("%w; see %q", err, strings.TrimSpace("hostcast-fleet help "+c.name))}
}
