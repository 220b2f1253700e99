// Package cli gives the binaries one way to parse a command, report an error
// and stop.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strconv"
	"strings"
	"syscall"

	"github.com/spf13/pflag"

	"hostcast/internal/display"
)

// Main exits with run's status. The context ends on Ctrl-C or SIGTERM.
func Main(run func(ctx context.Context, args []string) int) {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal kills
	os.Exit(run(ctx, os.Args[1:]))
}

type usageError struct{ error }

// Usagef is an error in the command line itself.
func Usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// Status prints an error in one line, and returns the exit status for it.
func Status(stderr io.Writer, program string, err error) int {
	status := 1
	switch {
	case err == nil:
		return 0
	case errors.Is(err, context.Canceled):
		err, status = errors.New("interrupted"), 130
	case errors.As(err, &usageError{}):
		status = 2
	}
	fmt.Fprintf(stderr, "%s: %s\n", program, display.Text(err.Error()))
	return status
}

// Flags are one command's.
type Flags struct {
	*pflag.FlagSet
	program, operand string
}

// NewFlags takes the operand as help shows it: "FILE", "[FILE]" if it may be
// left out, or empty.
func NewFlags(program, command, operand string) Flags {
	flags := pflag.NewFlagSet(command, pflag.ContinueOnError)
	flags.SortFlags, flags.Usage = false, func() {}
	return Flags{flags, program, operand}
}

// Parse returns pflag.ErrHelp if help was asked for. The operand is Arg(0).
func (f Flags) Parse(args []string) error {
	err := f.FlagSet.Parse(args)
	if bad, ok := errors.AsType[*strconv.NumError](err); ok {
		err = errors.New(strings.Replace(err.Error(), bad.Error(), "expected a plain number, without a unit", 1))
	} else if err == nil {
		err = f.checkOperand()
	}
	if err == nil || errors.Is(err, pflag.ErrHelp) {
		return err
	}
	return Usagef("%w; see %q", err, strings.TrimSpace(f.program+" help "+f.Name()))
}

func (f Flags) checkOperand() error {
	switch n := f.NArg(); {
	case n > 1, n == 1 && f.operand == "":
		return fmt.Errorf("unexpected argument %q", f.Arg(n-1))
	case n == 1 && f.Arg(0) == "":
		return fmt.Errorf("the argument for %s is empty", f.operand)
	case n == 0 && f.operand != "" && f.operand[0] != '[':
		return fmt.Errorf("%s needs a %s", f.Name(), f.operand)
	}
	return nil
}
