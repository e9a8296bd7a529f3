package session

import (
	"bytes"
	"cmp"
	"encoding/gob"
	"encoding/json"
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
	// Updated is when the conversation last changed, in Unix nanoseconds.
	Updated int64
	// Spoken is false for a log with only what extensions stored at a start.
	Spoken bool
	// Written and Size tell whether the file has changed since.
	Written, Size int64

	path string
}

// List returns the stored conversations, newest first. It reads only the files
// that have changed since the last List.
func (s Store) List() ([]Listing, error) {
	index := make(chan map[string]Listing, 1)
	go func() { index <- s.readIndex() }()
	all, err := s.survey()
	if err != nil {
		return nil, fmt.Errorf("cannot list the sessions: %w", err)
	}
	known, stale := <-index, false
	for i, found := range all {
		if old := known[found.ID]; old.Written == found.Written && old.Size == found.Size {
			old.path = found.path
			all[i] = old
		} else {
			all[i], stale = describe(found), true
		}
	}
	if stale || len(known) != len(all) {
		_ = s.writeIndex(all) // without it the next List is slower, and as right
	}
	all = slices.DeleteFunc(all, func(l Listing) bool { return !l.Spoken })
	slices.SortFunc(all, func(a, b Listing) int { return cmp.Or(cmp.Compare(b.Updated, a.Updated), cmp.Compare(a.ID, b.ID)) })
	return all, nil
}

// Latest returns the id of the newest conversation in root.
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

// Holds reports whether the session's file has all of the words, in any letter case.
func (l Listing) Holds(words []string) bool {
	data, _ := os.ReadFile(l.path) // what cannot be read holds nothing
	data = bytes.ToLower(data)
	return !slices.ContainsFunc(words, func(word string) bool {
		quoted := encode(strings.ToLower(word))
		return !bytes.Contains(data, quoted[1:len(quoted)-len("\"\n")])
	})
}

// survey finds the file of each session, and opens none.
func (s Store) survey() ([]Listing, error) {
	var all []Listing
	seen := map[string]bool{}
	take := func(dir string, items []fs.FileInfo, suffix string) {
		for _, item := range items {
			if id, ok := strings.CutSuffix(item.Name(), suffix); ok && item.Size() > 0 && !seen[id] {
				path := dir + string(filepath.Separator) + item.Name()
				all, seen[id] = append(all, Listing{ID: id, Written: item.ModTime().UnixNano(), Size: item.Size(), path: path}), true
			}
		}
	}
	for _, dir := range s.folders() {
		items, err := filesIn(dir)
		if dir == s.Dir {
			if err != nil && !errors.Is(err, fs.ErrNotExist) {
				return nil, err
			}
			all, seen = make([]Listing, 0, len(items)), make(map[string]bool, len(items))
			take(dir, items, suffix)
		}
		take(dir, items, originalSuffix)
	}
	return all, nil
}

// filesIn spares the sorting of os.ReadDir, and a walk of the whole path for each file.
func filesIn(dir string) ([]fs.FileInfo, error) {
	folder, err := os.Open(dir)
	if err != nil {
		return nil, err
	}
	defer folder.Close()
	return folder.Readdir(0)
}

// describe fills in what only the file can tell. One that cannot be read stays unspoken.
func describe(found Listing) Listing {
	l := &Log{}
	found.Updated = found.Written
	if strings.HasSuffix(found.path, suffix) {
		data, _ := os.ReadFile(found.path)
		l.skim(data)
	} else if original, err := readOriginal(found.ID, found.path); err == nil && len(original.slots) > 0 {
		l = original
		found.Updated = max(l.slots[0].entry.At.UnixNano(), 0)
	}
	found.Root, found.Title, found.Turns = l.Root, l.state.Name(), l.state.Turns
	found.Spoken = slices.ContainsFunc(l.slots, func(s slot) bool { return s.entry.Type == User || s.entry.Type == Cleared })
	return found
}

// skim reads a file without its replies and results, which are most of it.
func (l *Log) skim(data []byte) {
	header, _, _ := bytes.Cut(data, []byte("\n"))
	_ = json.Unmarshal(header, &l.Header) // a damaged one costs only the root
	for line := range bytes.Lines(data) {
		if bytes.HasPrefix(line, []byte(`{"type":"assistant"`)) || bytes.HasPrefix(line, []byte(`{"type":"tool"`)) {
			continue
		}
		if e := decode(line); e != nil {
			l.add(e, extent{})
		}
	}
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

// Unlist takes what List remembers of a session, such as its title, off the disk.
func (s Store) Unlist(id string) error {
	var others []Listing
	for _, l := range s.readIndex() {
		if l.ID != id {
			others = append(others, l)
		}
	}
	if len(others) > 0 && s.writeIndex(others) == nil {
		return nil
	}
	if err := os.Remove(s.indexPath()); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}
