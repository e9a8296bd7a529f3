package session

import (
	"bytes"
	"cmp"
	"encoding/gob"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"glrs/core/files"
)

// A Listing is what a stored session can be picked by.
type Listing struct {
	ID, Root, Title string
	// Turns counts the user's messages.
	Turns int
	// Written, in Unix nanoseconds, and Size are those of the file.
	Written, Size int64
	// Spoken is false for a log with only what extensions stored at a start.
	Spoken bool
}

// List returns the stored conversations, the one written to last first. It
// reads only the files that have changed since the last List.
func (s Store) List() ([]Listing, error) {
	all, err := s.survey()
	if err != nil {
		return nil, fmt.Errorf("cannot list the sessions: %w", err)
	}
	known, stale := s.readIndex(), false
	for i, found := range all {
		if old := known[found.ID]; old.Written == found.Written && old.Size == found.Size {
			all[i] = old
		} else {
			all[i], stale = s.describe(found), true
		}
	}
	if stale || len(known) != len(all) {
		_ = s.writeIndex(all) // without it the next List is slower, and as right
	}
	return slices.DeleteFunc(all, func(l Listing) bool { return !l.Spoken }), nil
}

// Latest returns the id of the conversation in root that was written to last.
func (s Store) Latest(root string) (string, error) {
	all, err := s.List()
	if err != nil {
		return "", err
	}
	if i := slices.IndexFunc(all, func(l Listing) bool { return l.Root == root }); i >= 0 {
		return all[i].ID, nil
	}
	return "", fmt.Errorf("cannot continue in %s: %w", root, ErrNotFound)
}

// survey finds the files of sessions, newest first, and opens none.
func (s Store) survey() ([]Listing, error) {
	items, err := os.ReadDir(s.Dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	all := make([]Listing, 0, len(items))
	for _, item := range items {
		if id, ok := strings.CutSuffix(item.Name(), suffix); ok {
			if info, err := item.Info(); err == nil {
				all = append(all, Listing{ID: id, Written: info.ModTime().UnixNano(), Size: info.Size()})
			}
		}
	}
	slices.SortFunc(all, func(a, b Listing) int { return cmp.Compare(b.Written, a.Written) })
	return all, nil
}

// describe fills in what only the file can tell. One that cannot be read stays unspoken.
func (s Store) describe(found Listing) Listing {
	var l Log
	if data, err := os.ReadFile(filepath.Join(s.Dir, found.ID+suffix)); err == nil && l.read(data) == nil {
		found.Root, found.Title, found.Turns = l.Root, l.state.Name(), l.state.Turns
		found.Spoken = slices.ContainsFunc(l.entries, func(e *Entry) bool { return e.Type == User || e.Type == Cleared })
	}
	return found
}

func (s Store) indexPath() string { return filepath.Join(s.Dir, ".index") }

// readIndex returns the listings of the last List, or none if they are missing or damaged.
func (s Store) readIndex() map[string]Listing {
	var all []Listing
	data, err := os.ReadFile(s.indexPath())
	if err != nil || gob.NewDecoder(bytes.NewReader(data)).Decode(&all) != nil {
		return nil
	}
	known := make(map[string]Listing, len(all))
	for _, l := range all {
		known[l.ID] = l
	}
	return known
}

func (s Store) writeIndex(all []Listing) error {
	var data bytes.Buffer
	if err := gob.NewEncoder(&data).Encode(all); err != nil {
		return err
	}
	return files.Write(s.indexPath(), data.Bytes(), 0o600)
}
