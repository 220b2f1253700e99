//go:build integration

package store

import (
	"errors"
	"os"
	"path/filepath"
	"syscall"
	"testing"
)

// smallDisk mounts a tmpfs in a child with its own user and mount namespaces,
// which needs no root. It returns "" in the parent, once the child has passed.
func smallDisk(t *testing.T) string {
	if os.Getenv(childVariable) == "" {
		cmd := child(t, "yes")
		cmd.SysProcAttr = &syscall.SysProcAttr{
			Cloneflags:  syscall.CLONE_NEWUSER | syscall.CLONE_NEWNS,
			UidMappings: []syscall.SysProcIDMap{{HostID: os.Geteuid(), Size: 1}},
			GidMappings: []syscall.SysProcIDMap{{HostID: os.Getegid(), Size: 1}},
		}
		if output, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("%v (this test needs user namespaces)\n%s", err, output)
		}
		return ""
	}
	dir := t.TempDir()
	must(t, syscall.Mount("tmpfs", dir, "tmpfs", 0, "size=8m"))
	t.Cleanup(func() { must(t, syscall.Unmount(dir, syscall.MNT_DETACH)) })
	return dir
}

func TestAFullDisk(t *testing.T) {
	disk := smallDisk(t)
	if disk == "" {
		return
	}
	rideOut(t, filepath.Join(disk, "data"), func() func() {
		filler := filepath.Join(disk, "filler")
		if err := os.WriteFile(filler, make([]byte, 9<<20), 0o600); !errors.Is(err, syscall.ENOSPC) {
			t.Fatalf("filling the disk: %v", err)
		}
		return func() { must(t, os.Remove(filler)) }
	})
}

func TestAReadOnlyDisk(t *testing.T) {
	disk := smallDisk(t)
	if disk == "" {
		return
	}
	rideOut(t, filepath.Join(disk, "data"), func() func() {
		must(t, syscall.Mount("", disk, "", syscall.MS_REMOUNT|syscall.MS_RDONLY, ""))
		return func() { must(t, syscall.Mount("", disk, "", syscall.MS_REMOUNT, "")) }
	})
}
