package store

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"syscall"

	bolt "go.etcd.io/bbolt"
)

// keptAside is how many damaged files are kept.
const keptAside = 3

var errNotAFile = errors.New(FileName + " is not a regular file")

// A file lets bbolt see the database only once it has been checked, and
// replaces it when it is missing or damaged.
type file struct {
	path     string
	readOnly bool
	log      *slog.Logger
	loaded   func([]event) // told what the outbox on disk holds, after each check

	lock      *os.File
	known     bool        // ledger, seen and sound have been set
	seen      fs.FileInfo // as we last left it; nil if there is no file
	sound     bool
	salvaged  salvage // stands in for a file that is not sound
	ledger    ledger
	checkedAt uint64 // the ledger's stamp at the last check
}

// claim creates and locks the directory. Unlike a lock file, this needs no room
// on the disk and works on a read-only one.
func (f *file) claim() error {
	dir := filepath.Dir(f.path)
	if f.lock != nil {
		held, _ := f.lock.Stat()
		if current, _ := os.Stat(dir); os.SameFile(held, current) {
			return nil
		}
		f.release()
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	lock, err := os.Open(dir)
	if err != nil {
		return err
	}
	if err := syscall.Flock(int(lock.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); err != nil {
		lock.Close()
		if errors.Is(err, syscall.EWOULDBLOCK) {
			return ErrLocked
		}
		return err
	}
	f.lock = lock
	return nil
}

func (f *file) release() {
	if f.lock != nil {
		// A child between fork and exec shares the lock, so closing is not enough.
		_ = syscall.Flock(int(f.lock.Fd()), syscall.LOCK_UN)
		f.lock.Close()
		f.lock = nil
	}
}

// refresh checks the whole file at first, whenever something else has touched
// it, and daily, for media that rot.
func (f *file) refresh() error {
	info, err := os.Lstat(f.path)
	switch {
	case errors.Is(err, fs.ErrNotExist) && f.readOnly:
		return ErrNoDatabase
	case errors.Is(err, fs.ErrNotExist):
		f.adopt(newCensus(), nil, false, nil)
		return nil
	case err != nil:
		return err
	case !info.Mode().IsRegular():
		return errNotAFile
	case f.known && f.ledger.stamp-f.checkedAt < day && os.SameFile(info, f.seen) &&
		info.Size() == f.seen.Size() && info.ModTime().Equal(f.seen.ModTime()):
		return nil
	}
	return f.check()
}

func (f *file) check() error {
	handle, err := os.OpenFile(f.path, os.O_RDONLY|syscall.O_NOFOLLOW, 0)
	if err != nil {
		return err
	}
	defer handle.Close()
	// bbolt's writers hold this lock, so no transaction is seen half done.
	if err := syscall.Flock(int(handle.Fd()), syscall.LOCK_SH); err != nil {
		return err
	}
	defer syscall.Flock(int(handle.Fd()), syscall.LOCK_UN) //nolint:errcheck // closing unlocks too, if later
	info, err := handle.Stat()
	if err != nil {
		return err
	}
	c := newCensus()
	sound := walkPages(handle, info.Size(), c.add) && c.format == format && c.records == c.promised
	var salvaged salvage
	if !sound {
		salvaged = carve(handle, info.Size())
		c = salvaged.census()
	}
	if err := c.checkFormat(); err != nil {
		return err
	}
	f.adopt(c, info, sound, salvaged)
	return nil
}

func (f *file) adopt(c *census, info fs.FileInfo, sound bool, salvaged salvage) {
	f.known, f.seen, f.sound, f.salvaged = true, info, sound, salvaged
	f.ledger, f.checkedAt = c.ledger, c.stamp
	f.loaded(c.events)
}

// attempt runs do on a checked file, and once more if it met damage.
func (f *file) attempt(do func() error) (err error) {
	for range 2 {
		if err = f.refresh(); err == nil {
			err = do()
		}
		if !errors.Is(err, errDamaged) {
			break
		}
		f.known = false
	}
	return err
}

// view may run read twice.
func (f *file) view(read func(source) error) error {
	return f.attempt(func() error {
		if !f.sound {
			return read(f.salvaged)
		}
		return transact(f.path, false, func(tx *bolt.Tx) error { return read(reader{tx}) })
	})
}

// update may run change twice, of which at most one run is committed.
func (f *file) update(change func(*writer) error) error {
	if err := f.claim(); err != nil {
		return err
	}
	return f.attempt(func() error {
		if !f.sound {
			if err := f.rebuild(); err != nil {
				return err
			}
		}
		return f.commit(f.path, change)
	})
}

func (f *file) commit(path string, change func(*writer) error) error {
	w := &writer{ledger: f.ledger.clone()}
	w.stamp++
	err := transact(path, true, func(tx *bolt.Tx) error {
		w.tx = tx
		if err := change(w); err != nil {
			return err
		}
		return w.put(meta, headKey, w.head())
	})
	if err == nil {
		f.ledger = w.ledger
		f.seen, _ = os.Stat(f.path) // if it fails, so does the next refresh
	}
	return err
}

// rebuild writes what was salvaged, if anything, to a new file, which takes the
// database's name only when it is whole.
func (f *file) rebuild() error {
	damaged, fresh := f.seen != nil, f.path+".new"
	defer os.Remove(fresh)
	if err := f.create(fresh); err != nil {
		return err
	}
	if err := f.commit(fresh, f.salvaged.write); err != nil {
		return err
	}
	if damaged {
		if err := f.setAside(); err != nil {
			return err
		}
		f.log.Error("the database was damaged: saved what was readable and kept the old file",
			"samples", len(f.salvaged[rows]), "events", len(f.salvaged[events]), "kept", f.aside(1))
	}
	if err := os.Rename(fresh, f.path); err != nil {
		return err
	}
	f.sound, f.salvaged = true, nil
	f.seen, _ = os.Stat(f.path)
	return f.lock.Sync()
}

// create makes an empty file. A command run with sudo must not shut the service
// out of it, nor follow a link that the service's user has put in its place.
func (f *file) create(path string) error {
	_ = os.Remove(path) // left by a kill
	handle, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	if dir, err := f.lock.Stat(); err == nil && os.Geteuid() == 0 {
		owner := dir.Sys().(*syscall.Stat_t)
		_ = handle.Chown(int(owner.Uid), int(owner.Gid)) // FAT has no owners
	}
	return handle.Close()
}

func (f *file) aside(n int) string { return fmt.Sprintf("%s.damaged.%d", f.path, n) }

func (f *file) setAside() error {
	for n := keptAside; n > 1; n-- {
		_ = os.Rename(f.aside(n-1), f.aside(n)) // most don't exist
	}
	// With a link there is no moment without a database, but FAT has none.
	if os.Link(f.path, f.aside(1)) == nil {
		return nil
	}
	return os.Rename(f.path, f.aside(1))
}

// write fills a new database.
func (s salvage) write(w *writer) error {
	for _, b := range buckets {
		if _, err := w.tx.CreateBucket([]byte{byte(b)}); err != nil {
			return err
		}
		for _, r := range s[b] {
			if err := w.putRecord(r); err != nil {
				return err
			}
		}
	}
	return w.put(meta, formatKey, binary.AppendUvarint(nil, format))
}
