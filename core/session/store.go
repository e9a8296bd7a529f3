package session

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"
)

// ErrNotFound means that no stored session fits.
var ErrNotFound = errors.New("there is no such session")

// A Store is the folder that holds the sessions.
type Store struct{ Dir string }

const suffix = ".jsonl"

// Create returns a new, empty log for the project at root.
func (s Store) Create(root string) *Log {
	l := New(root)
	l.file = &file{path: filepath.Join(s.Dir, l.ID+suffix), opening: encode(l.Header)}
	return l
}

// Fork stores entries as a new session of the project at root, and returns it closed.
func (s Store) Fork(root string, entries []*Entry) (*Log, error) {
	l := s.Create(root)
	data, written := l.file.opening, l.At
	for _, e := range entries {
		line := e.line()
		l.add(decode(line))
		data, written = append(data, line...), e.At
	}
	l.file.opening, l.file.unsaved = nil, data
	if err := errors.Join(l.Sync(), l.Close()); err != nil {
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
	f := &file{path: filepath.Join(s.Dir, id+suffix)}
	if _, err := os.Stat(f.path); filepath.Base(id) != id || errors.Is(err, fs.ErrNotExist) {
		return nil, ErrNotFound
	}
	if err := f.open(); err != nil {
		return nil, err
	}
	l := &Log{file: f}
	data, err := os.ReadFile(f.path)
	if err == nil {
		err = l.read(data)
	}
	if err != nil {
		return nil, errors.Join(err, f.close())
	}
	l.ID = id
	if !bytes.HasSuffix(data, []byte("\n")) {
		f.opening = []byte("\n")
	}
	return l, nil
}

func (l *Log) read(data []byte) error {
	number := 0
	for line := range bytes.Lines(data) {
		number++
		if number == 1 && json.Unmarshal(line, &l.Header) == nil && l.Header.Type == "session" {
			if l.Version > Version {
				return fmt.Errorf("it has format %d, which takes a newer glrs", l.Version)
			}
		} else if e := decode(line); e != nil {
			l.add(e)
		} else if len(bytes.TrimSpace(line)) > 0 {
			l.Damaged = append(l.Damaged, number)
		}
	}
	return nil
}
