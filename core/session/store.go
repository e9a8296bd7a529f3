package session

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"sync"
	"time"
)

// ErrNotFound means that no stored session fits.
var ErrNotFound = errors.New("there is no such session")

// A Store is the folder that holds the sessions.
type Store struct{ Dir string }

// The endings of a log, and of a session of the TypeScript glrs. That is only
// ever read: it is carried on in a log with the same id.
const suffix, originalSuffix = ".jsonl", ".json"

// folders returns where sessions of the TypeScript glrs may be, under either of its names.
func (s Store) folders() []string {
	return []string{s.Dir, filepath.Join(s.Dir, "..", "..", "glorious", "sessions")}
}

// find returns the files that a session has: its log, and its original.
func (s Store) find(id string) (log, original string, err error) {
	filled := func(dir, name string) string {
		path := filepath.Join(dir, name)
		if info, err := os.Stat(path); err != nil || info.Size() == 0 || filepath.Base(id) != id {
			return ""
		}
		return path
	}
	for _, dir := range s.folders() {
		original = cmp.Or(original, filled(dir, id+originalSuffix))
	}
	if log = filled(s.Dir, id+suffix); log == "" && original == "" {
		err = ErrNotFound
	}
	return log, original, err
}

// Create returns a new, empty log for the project at root.
func (s Store) Create(root string) *Log { return s.keep(New(root)) }

// OpenOrCreate returns the session with an id, which is empty if none was stored.
func (s Store) OpenOrCreate(id, root string) (*Log, error) {
	l, err := s.Open(id)
	if !errors.Is(err, ErrNotFound) || filepath.Base(id) != id {
		return l, err
	}
	l = New(root)
	l.ID = id
	return s.keep(l), nil
}

func (s Store) keep(l *Log) *Log {
	l.file = &file{path: filepath.Join(s.Dir, l.ID+suffix), opening: encode(l.Header)}
	return l
}

// Fork stores entries as a new session of the project at root, and returns it closed.
func (s Store) Fork(root string, entries []*Entry) (*Log, error) {
	l := s.Create(root)
	data, written := l.file.opening, l.At
	for _, e := range entries {
		line := e.line()
		l.add(decode(line), extent{})
		data, written = append(data, line...), e.At
	}
	l.file.opening, l.file.unsaved = nil, data
	if err := cmp.Or(l.Sync(), l.Close()); err != nil {
		return nil, errors.Join(err, os.Remove(l.Path()))
	}
	// A fork that nobody has spoken in must not pass for the latest session.
	return l, os.Chtimes(l.Path(), time.Time{}, written.Add(-time.Second))
}

// Open locks and reads a stored session. A damaged line is skipped, and listed
// in the log's Damaged.
func (s Store) Open(id string) (*Log, error) {
	l, err := s.open(id)
	if err != nil {
		return nil, fmt.Errorf("cannot resume %q: %w", id, err)
	}
	return l, nil
}

func (s Store) open(id string) (*Log, error) {
	log, original, err := s.find(id)
	if err != nil {
		return nil, err
	}
	var converted *Log
	if log == "" {
		if converted, err = readOriginal(id, original); err != nil {
			return nil, err
		}
	}
	f := &file{path: filepath.Join(s.Dir, id+suffix)}
	if err := f.open(); err != nil {
		return nil, err
	}
	l := &Log{file: f}
	info, err := f.out.Stat()
	if err == nil && info.Size() == 0 && converted != nil {
		entries, _ := converted.Entries().All() // they are in memory
		err = f.replace(content(converted.Header, entries))
	}
	var whole bool
	if err == nil {
		f.size, whole, err = l.read(f.path)
	}
	if err != nil {
		return nil, errors.Join(err, f.close())
	}
	l.ID = id
	if !whole {
		f.opening = []byte("\n")
	}
	return l, nil
}

// Read returns a stored session as it is now, without locking it. Nothing appended to it is saved.
func (s Store) Read(id string) (l *Log, err error) {
	log, original, err := s.find(id)
	if log != "" {
		l = &Log{}
		_, _, err = l.read(log)
	} else if err == nil {
		l, err = readOriginal(id, original)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot read %q: %w", id, err)
	}
	return l, nil
}

// Delete removes a session that nobody has open. first removes what else belongs
// to it, and is given its project; if that fails, the session stays.
func (s Store) Delete(id string, first func(root string) error) error {
	if err := s.delete(id, first); err != nil {
		return fmt.Errorf("cannot delete %q: %w", id, err)
	}
	return nil
}

func (s Store) delete(id string, first func(root string) error) error {
	log, original, err := s.find(id)
	if err != nil {
		return err
	}
	if original != "" {
		return fmt.Errorf("it comes from the TypeScript glrs, whose files are left alone; remove %s first", original)
	}
	f := &file{path: log}
	if err := f.open(); err != nil {
		return err
	}
	err = errors.Join(first(describe(Listing{path: log}).Root), s.Unlist(id))
	if err == nil {
		_ = os.Remove(f.spare()) // left by a crash, if there is one
		err = os.Remove(log)
	}
	return errors.Join(err, f.close())
}

// read takes a file some lines at a time, so that it is never in memory beside its entries.
// It returns the size of the file, and whether the last line is whole.
func (l *Log) read(path string) (size int64, whole bool, err error) {
	f, err := os.Open(path)
	if err != nil {
		return 0, false, err
	}
	defer f.Close()
	in, number := bufio.NewScanner(f), 1
	in.Buffer(make([]byte, 1<<20), math.MaxInt)
	in.Split(func(data []byte, atEnd bool) (int, []byte, error) {
		end := bytes.LastIndexByte(data, '\n') + 1
		if atEnd {
			end = len(data)
		}
		if end == 0 {
			return 0, nil, nil
		}
		return end, data[:end], nil
	})
	for in.Scan() {
		lines := slices.Collect(bytes.Lines(in.Bytes()))
		whole = bytes.HasSuffix(in.Bytes(), []byte("\n"))
		at := size
		size += int64(len(in.Bytes()))
		if number == 1 {
			first := len(lines[0])
			if lines[0] = bytes.TrimPrefix(lines[0], []byte("\ufeff")); json.Unmarshal(lines[0], &l.Header) == nil && l.Type == "session" {
				lines[0] = nil
			}
			at += int64(first - len(lines[0]))
			if l.Version > Version {
				return 0, false, fmt.Errorf("it has format %d, which takes a newer glrs", l.Version)
			}
		}
		for i, e := range decodeAll(lines) {
			if e != nil {
				l.add(e, extentOf(lines[i], at))
			} else if len(bytes.TrimSpace(lines[i])) > 0 {
				l.Damaged = append(l.Damaged, number+i)
			}
			at += int64(len(lines[i]))
		}
		number += len(lines)
	}
	return size, whole, in.Err()
}

// decodeAll works on every core, since decoding is most of the time that a resume takes.
func decodeAll(lines [][]byte) []*Entry {
	entries, share := make([]*Entry, len(lines)), len(lines)/runtime.GOMAXPROCS(0)+1
	var decoding sync.WaitGroup
	for from := 0; from < len(lines); from += share {
		decoding.Go(func() {
			for i := from; i < min(from+share, len(lines)); i++ {
				entries[i] = decode(lines[i])
			}
		})
	}
	decoding.Wait()
	return entries
}
