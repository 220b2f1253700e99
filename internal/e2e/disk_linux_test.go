//go:build integration

package e2e

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"hostcast/agent"
)

// withOwnMounts reports whether the test may mount. If not, it has run the
// test again in user and mount namespaces, which needs no root.
func withOwnMounts(t *testing.T) bool {
	const marker = "HOSTCAST_OWN_MOUNTS"
	if os.Getenv(marker) != "" {
		return true
	}
	t.Parallel()
	self := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
	self.Env = append(os.Environ(), marker+"=1")
	self.SysProcAttr = &syscall.SysProcAttr{Cloneflags: syscall.CLONE_NEWUSER, Unshareflags: syscall.CLONE_NEWNS}
	self.SysProcAttr.UidMappings = []syscall.SysProcIDMap{{HostID: os.Geteuid(), Size: 1}}
	self.SysProcAttr.GidMappings = []syscall.SysProcIDMap{{HostID: os.Getegid(), Size: 1}}
	if out, err := self.CombinedOutput(); err != nil {
		t.Fatalf("%v (this test needs user namespaces)\n%s", err, out)
	}
	return false
}

func TestTheDaemonRidesOutItsOwnDiskFailing(t *testing.T) {
	if !withOwnMounts(t) {
		return
	}
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	s, b := newSite(t, ""), startBroker(t, loopback)
	check(syscall.Mount("tmpfs", s.dir, "tmpfs", 0, "size=8m"))
	t.Cleanup(func() { check(syscall.Unmount(s.dir, syscall.MNT_DETACH)) })
	remount := func(flags uintptr) {
		eventually(t, "a moment with no file open", func() bool { return syscall.Mount("", s.dir, "", syscall.MS_REMOUNT|flags, "") == nil })
	}
	in := subscribe(t, b.URL())
	complains := func() bool {
		status := s.status()
		if !status.Running {
			t.Fatal("the daemon doesn't answer")
		}
		return strings.Contains(strings.Join(status.Problems, "\n"), "can't be written to disk")
	}
	rideOut := func(mend func()) {
		eventually(t, "status to name the problem", complains)
		from, during := time.Now(), time.Time{}
		in.await(t, "forecasts despite the disk", func() bool {
			during = in.forecasts["mem"].MadeAt
			return during.Sub(from) > time.Second
		})
		mend()
		eventually(t, "the problem to end", func() bool { return !complains() })
		stored, err := agent.Local{Config: agent.Config{DataDir: s.dir}}.History()
		check(err)
		for _, sample := range stored {
			if sample.Time.Equal(during) {
				return
			}
		}
		t.Fatalf("the sample of %s was published, but never stored", during)
	}

	// A new file needs room at once, while an old one may have free pages for hours.
	filler := filepath.Join(s.dir, "filler")
	if err := os.WriteFile(filler, make([]byte, 9<<20), 0o600); !errors.Is(err, syscall.ENOSPC) {
		t.Fatalf("filling the disk: %v", err)
	}
	s.start("--broker", b.URL())
	s.awaitSamples()
	rideOut(func() { check(os.Remove(filler)) })

	remount(syscall.MS_RDONLY)
	rideOut(func() { remount(0) })
}
