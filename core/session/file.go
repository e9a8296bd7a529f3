package session

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"github.com/gofrs/flock"
)

// ErrInUse means that another process has the session open.
var ErrInUse = errors.New("another glrs has it open")

// file is the locked file under a log.
type file struct {
	path string
	lock *flock.Flock
	out  *os.File // nil until opened
	// opening goes before the first entry: the header of a new file, or the
	// newline that a torn last line lacks.
	opening []byte
	// unsaved is what a failed write left over.
	unsaved []byte
	closed  bool
	// failed is set for good by a sync that fails, since the next may succeed with the data gone.
	failed bool
	// size is what the file holds, with unsaved.
	size int64
	// in reads entries back. They outlive the log, so it is left to the collector to close.
	in *os.File
}

// open locks the file, and makes it if need be. The lock dies with the process.
func (f *file) open() error {
	if err := os.MkdirAll(filepath.Dir(f.path), 0o700); err != nil {
		return err
	}
	lock := flock.New(f.path, flock.SetPermissions(0o600))
	if locked, err := lock.TryLock(); err != nil {
		return err
	} else if !locked {
		return ErrInUse
	}
	// Its holder may have replaced the file between our opening it and locking it.
	locked, _ := lock.Stat()
	if named, _ := os.Stat(f.path); !os.SameFile(locked, named) {
		return errors.Join(ErrInUse, lock.Unlock())
	}
	out, err := os.OpenFile(f.path, os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return errors.Join(err, lock.Unlock())
	}
	f.lock, f.out = lock, out
	return nil
}

func (f *file) append(line []byte) (extent, error) {
	at := f.size + int64(len(f.opening))
	f.unsaved = append(append(f.unsaved, f.opening...), line...)
	f.opening, f.size = nil, at+int64(len(line))
	return extentOf(line, at), f.flush()
}

// readable reports whether all that was appended is in its place, and opens the file for reading.
func (f *file) readable() bool {
	if f.failed || f.out == nil {
		return false
	}
	if f.in == nil {
		f.in, _ = os.Open(f.path)
	}
	written, _ := f.out.Stat()
	read, _ := f.in.Stat()
	return os.SameFile(written, read) && read.Size() == f.size
}

func (f *file) flush() error {
	if len(f.unsaved) == 0 {
		return nil
	}
	if f.closed {
		return notSaved(os.ErrClosed)
	}
	if f.out == nil {
		if err := f.open(); err != nil {
			return notSaved(err)
		}
	}
	n, err := f.out.Write(f.unsaved)
	f.unsaved = f.unsaved[n:]
	return notSaved(err)
}

func (f *file) sync() error {
	if err := f.flush(); err != nil || f.out == nil {
		return err
	}
	err := f.out.Sync()
	f.failed = f.failed || err != nil
	return notSaved(err)
}

func (f *file) close() error {
	err := f.flush()
	if f.out != nil {
		if info, _ := f.out.Stat(); err != nil && info != nil && info.Size() == 0 {
			_ = os.Remove(f.path) // the disk never had room for it
		}
		err = errors.Join(err, f.out.Close(), f.lock.Unlock())
	}
	f.out, f.closed = nil, true
	return err
}

func notSaved(err error) error {
	if err == nil {
		return nil
	}
	advice := ""
	if errors.Is(err, fs.ErrPermission) || errors.Is(err, syscall.EROFS) {
		advice = "; set XDG_DATA_HOME to a folder that you can write, or pass --no-session"
	}
	return fmt.Errorf("the session could not be saved: %w%s", err, advice)
}
