// Package version tells which build is running.
package version

import "runtime/debug"

// stamp is set by the Makefile.
var stamp string

// String is the release's version or, after a plain go install, the module's.
func String() string {
	if info, ok := debug.ReadBuildInfo(); ok && stamp == "" {
		return info.Main.Version
	}
	return stamp
}
