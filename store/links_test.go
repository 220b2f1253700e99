package store

import (
	"cmp"
	"os"
	"path/filepath"
	"testing"
)

// Root runs commands in a directory that the service's user can write to.
func TestNoLinkInTheDirectoryIsFollowed(t *testing.T) {
	for _, name := range []string{FileName, FileName + ".new"} {
		dir, outside := t.TempDir(), filepath.Join(t.TempDir(), "outside")
		if err := cmp.Or(os.WriteFile(outside, []byte("whole"), 0o600), os.Symlink(outside, filepath.Join(dir, name))); err != nil {
			t.Fatal(err)
		}
		s, err := Open(dir, Options{})
		if err == nil {
			err = s.Close()
		}
		if refused := err != nil; refused != (name == FileName) {
			t.Errorf("a link at %s gave %v", name, err)
		}
		if content, _ := os.ReadFile(outside); string(content) != "whole" {
			t.Errorf("a link at %s left %d bytes in its target", name, len(content))
		}
	}
}
