package main

import (
	"context"
	"fmt"
	"runtime"

	"github.com/spf13/pflag"

	"hostcast/internal/version"
)

func versionCommand() command {
	return command{
		name:    "version",
		summary: "Print the version",
		define: func(*pflag.FlagSet) action {
			return func(_ context.Context, con console, _ string) error {
				_, err := fmt.Fprintf(con.out, "hostcast %s (%s, %s/%s)\n", version.String(), runtime.Version(), runtime.GOOS, runtime.GOARCH)
				return err
			}
		},
	}
}
