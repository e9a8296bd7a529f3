package snapshot

import (
	"archive/zip"
	"bytes"
	"cmp"
	"encoding/gob"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"glrs/core/files"
)

// A change is what became of one path. A change set is a zip file that holds a
// list of them, and each content under its hash.
type change struct {
	Path          string
	Before, After state
	// Meddled says that somebody else had a hand in it.
	Meddled bool
}

const listName = "changes"

// A draft is a change set that is being written.
type draft struct {
	file    *os.File
	zip     *zip.Writer
	changes []change
	stored  map[string]bool
	size    int
	err     error
}

func (s Store) create(id string) (*draft, error) {
	path := s.path(id)
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, err
	}
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return nil, err
	}
	return &draft{file: f, zip: zip.NewWriter(f), stored: map[string]bool{}}, nil
}

// add notes a change, and reports whether there was room for its contents.
func (d *draft) add(path string, before, after version, meddled bool) (fits bool) {
	size := len(before.content) + len(after.content)
	if fits = d.size+size <= maxBytes; fits {
		d.size += size
		d.put(before.Hash, before.content)
		d.put(after.Hash, after.content)
	} else {
		after.Lost = tooLarge
	}
	d.changes = append(d.changes, change{path, before.state, after.state, meddled})
	return fits
}

func (d *draft) put(name string, content []byte) {
	if name == "" || d.stored[name] || d.err != nil {
		return
	}
	d.stored[name] = true
	w, err := d.zip.CreateHeader(&zip.FileHeader{Name: name})
	if d.err = err; err == nil {
		_, d.err = w.Write(content)
	}
}

func (d *draft) close() error {
	var list bytes.Buffer
	err := gob.NewEncoder(&list).Encode(d.changes)
	d.put(listName, list.Bytes())
	if err = cmp.Or(err, d.err, d.zip.Close()); err == nil && len(d.changes) > 0 {
		err = d.file.Sync()
	}
	if err = cmp.Or(err, d.file.Close()); err != nil {
		_ = os.Remove(d.file.Name())
	}
	return err
}

// A history is some change sets, read together.
type history struct {
	// runs holds the changes of each path, oldest first. Those that follow on
	// from one another are joined, so two mean that something else came between.
	runs map[string][]change
	// missing counts the sets that were pruned, or never finished.
	missing int
	// holders gives the file of a set that has a content.
	holders map[string]string
	open    *zip.ReadCloser
	opened  string
}

func (s Store) history(ids []string) *history {
	s.recover()
	h := &history{runs: map[string][]change{}, holders: map[string]string{}}
	for _, id := range ids {
		var changes []change
		set := s.path(id)
		if list, err := h.read(set, listName); err != nil || gob.NewDecoder(bytes.NewReader(list)).Decode(&changes) != nil {
			h.missing++
		}
		for _, c := range changes {
			h.holders[c.Before.Hash], h.holders[c.After.Hash] = set, set
			runs := h.runs[c.Path]
			if last := len(runs) - 1; last >= 0 && runs[last].After.same(c.Before) {
				runs[last].After, runs[last].Meddled = c.After, runs[last].Meddled || c.Meddled
			} else {
				h.runs[c.Path] = append(runs, c)
			}
		}
	}
	return h
}

// paths come in an order that has each folder before what it holds.
func (h *history) paths() []string { return slices.Sorted(maps.Keys(h.runs)) }

func (h *history) read(set, name string) (_ []byte, err error) {
	if h.opened != set {
		h.close()
		if h.open, err = zip.OpenReader(set); err != nil {
			return nil, err
		}
		h.opened = set
	}
	return fs.ReadFile(h.open, name)
}

func (h *history) close() {
	if h.opened != "" {
		_ = h.open.Close()
	}
	h.opened = ""
}

func (h *history) content(s state) ([]byte, error) {
	if !s.hasContent() {
		return nil, nil
	}
	content, err := h.read(h.holders[s.Hash], s.Hash)
	if err != nil || hash(content) != s.Hash {
		return nil, errors.New("its copy is damaged")
	}
	return content, nil
}

// A Difference is how one file changed.
type Difference struct {
	Path    string `json:"path"`
	Created bool   `json:"created"`
	Deleted bool   `json:"deleted"`
	// Note tells what the lines do not, such as a new mode.
	Note string           `json:"note,omitempty"`
	Diff files.Difference `json:"diff"`
}

// Differences are what some change sets add up to.
type Differences struct {
	Files []Difference `json:"files"`
	// Missing counts the sets that are not in the store.
	Missing int `json:"missing"`
}

// Diff adds up change sets, given oldest first. The hunks stop within maxBytes in all.
func (s Store) Diff(ids []string, maxBytes int) Differences {
	h := s.history(ids)
	defer h.close()
	all := Differences{Files: []Difference{}, Missing: h.missing}
	for _, path := range h.paths() {
		for _, c := range h.runs[path] {
			onlyFolders := (c.Before.Kind == absent || c.Before.Kind == folder) && (c.After.Kind == absent || c.After.Kind == folder)
			if !onlyFolders && !c.Before.same(c.After) && c.lost() != ignored {
				d := h.describe(c, max(maxBytes, 1))
				all.Files, maxBytes = append(all.Files, d), maxBytes-len(d.Diff.Hunks)
			}
		}
	}
	return all
}

func (c change) lost() string { return cmp.Or(c.Before.Lost, c.After.Lost) }

func (h *history) describe(c change, maxBytes int) Difference {
	d := Difference{Path: c.Path, Created: c.Before.Kind == absent, Deleted: c.After.Kind == absent, Note: c.lost()}
	if d.Note != "" {
		return d
	}
	before, errBefore := h.content(c.Before)
	after, errAfter := h.content(c.After)
	if c.Before.Kind == link || c.After.Kind == link {
		d.Note = "link"
	} else if c.Before.Kind == c.After.Kind && c.Before.Mode != c.After.Mode {
		d.Note = fmt.Sprintf("mode %o → %o", c.Before.Mode.Perm(), c.After.Mode.Perm())
	}
	if err := cmp.Or(errBefore, errAfter); err != nil {
		d.Note = err.Error()
	} else if bytes.IndexByte(before, 0) >= 0 || bytes.IndexByte(after, 0) >= 0 {
		d.Note = "binary"
	} else {
		d.Diff = files.Diff(before, after, maxBytes)
	}
	return d
}
