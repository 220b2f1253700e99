// Hostcast forecasts a server's CPU, memory and disk on the server itself. It
// is both the daemon and the commands that talk to it; each has a file here.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"github.com/spf13/pflag"

	"hostcast/internal/display"
)

// commands lists every command, in the order that help shows them.
func commands() []command {
	return []command{
		runCommand(),
		checkCommand(),
		statusCommand(),
		forecastCommand(),
		backtestCommand(),
		importCommand(),
		exportCommand(),
		resetCommand(),
		versionCommand(),
	}
}

// command is one word after "hostcast".
type command struct {
	name     string
	operand  string // "FILE", "[FILE]" if it may be left out, or empty
	summary  string
	about    string
	examples []string
	// define declares the flags, and returns what to do once they are parsed.
	define func(flags *pflag.FlagSet) action
}

// action carries out a command. The operand is empty if there is none.
type action func(ctx context.Context, con console, operand string) error

// console is the standard streams.
type console struct {
	in       io.Reader
	out, err io.Writer
}

// usageError is a mistake in the command line itself.
type usageError struct{ error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal kills
	os.Exit(run(ctx, os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}

// run returns the exit status.
func run(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	err := dispatch(ctx, console{stdin, stdout, stderr}, args)
	switch {
	case err == nil:
		return 0
	case errors.Is(err, context.Canceled):
		fmt.Fprintln(stderr, "hostcast: interrupted")
		return 130
	}
	fmt.Fprintln(stderr, "hostcast:", display.Text(err.Error()))
	if errors.As(err, &usageError{}) {
		return 2
	}
	return 1
}

func dispatch(ctx context.Context, con console, args []string) error {
	switch {
	case len(args) == 0, len(args) == 1 && slices.Contains([]string{"help", "-h", "--help"}, args[0]):
		return printOverview(con.out)
	case args[0] == "help":
		args = []string{args[1], "--help"}
	case args[0] == "--version":
		args = []string{"version"}
	}
	for _, c := range commands() {
		if c.name == args[0] {
			return c.execute(ctx, con, args[1:])
		}
	}
	return usagef("%q is not a command; \"hostcast help\" lists them", args[0])
}

func (c command) execute(ctx context.Context, con console, args []string) error {
	flags := pflag.NewFlagSet(c.name, pflag.ContinueOnError)
	flags.SortFlags = false
	flags.Usage = func() {}
	act := c.define(flags)
	err := flags.Parse(args)
	if errors.Is(err, pflag.ErrHelp) {
		return c.printHelp(con.out, flags)
	}
	if bad, ok := errors.AsType[*strconv.NumError](err); ok {
		err = errors.New(strings.Replace(err.Error(), bad.Error(), "expected a plain number, without a unit", 1))
	} else if err == nil {
		err = c.checkOperands(flags.Args())
	}
	if err != nil {
		return usagef("%w; see \"hostcast help %s\"", err, c.name)
	}
	return act(ctx, con, flags.Arg(0))
}

func (c command) checkOperands(operands []string) error {
	switch {
	case len(operands) > 1, len(operands) == 1 && c.operand == "":
		return fmt.Errorf("unexpected argument %q", operands[len(operands)-1])
	case len(operands) == 1 && operands[0] == "":
		return fmt.Errorf("the argument for %s is empty", c.operand)
	case len(operands) == 0 && c.operand != "" && c.operand[0] != '[':
		return fmt.Errorf("%s needs a %s", c.name, c.operand)
	}
	return nil
}
