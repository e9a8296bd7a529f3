package files

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
	"sync"

	"golang.org/x/text/encoding"
)

const (
	// maxEditBytes is the size of the largest file that can be changed.
	maxEditBytes = 256 << 20
	// maxChangeDiff bounds the hunks of a [Change].
	maxChangeDiff = 16 << 10
)

// changing makes each read, change and write one step, so that none is lost.
var changing sync.Mutex

// An Edit replaces Old, which must occur once unless All is set, with New.
type Edit struct {
	Old string `json:"old_string"`
	New string `json:"new_string"`
	All bool   `json:"replace_all"`
}

// FileEdits are the edits to one file. Each sees the result of those before it.
type FileEdits struct {
	Path  string `json:"path"`
	Edits []Edit `json:"edits"`
}

// A Change is what happened to one file.
type Change struct {
	Path    string     `json:"path"`
	Created bool       `json:"created"`
	Diff    Difference `json:"diff"`
}

// Edit applies all the edits or none. It returns one change for each distinct file.
func (r Root) Edit(ctx context.Context, files []FileEdits) ([]Change, error) {
	changing.Lock()
	defer changing.Unlock()
	var drafts []*draft
	for _, file := range files {
		d, err := r.openDraft(ctx, file.Path)
		if err == nil && isBinary(d.before) {
			err = errors.New("it is a binary file")
		}
		if err != nil {
			return nil, fmt.Errorf("cannot edit %s: %w", file.Path, cause(err))
		}
		if i := slices.IndexFunc(drafts, func(other *draft) bool { return os.SameFile(other.info, d.info) }); i >= 0 {
			d = drafts[i]
		} else {
			drafts = append(drafts, d)
		}
		// Two buffers take turns, so that many edits need no more memory than two.
		var spare []byte
		for i, edit := range file.Edits {
			edited, err := apply(spare, d.after, edit)
			if err != nil {
				return nil, fmt.Errorf("%s, edit %d: %w", file.Path, i+1, err)
			}
			if i > 0 {
				spare = d.after
			}
			d.after = edited
			if err := ctx.Err(); err != nil {
				return nil, err
			}
		}
	}
	return commit(drafts)
}

// Save makes text the content of the file at path. An existing file keeps its
// byte order mark and, unless text has carriage returns of its own, its line endings.
func (r Root) Save(ctx context.Context, path, text string) (Change, error) {
	changing.Lock()
	defer changing.Unlock()
	d, err := r.openDraft(ctx, path)
	if errors.Is(err, fs.ErrNotExist) {
		err = nil
		if strings.HasPrefix(path, "~/") {
			// That would make a folder named "~", which is dangerous to remove.
			err = errors.New(`"~" is not expanded: give the absolute path`)
		} else if strings.HasSuffix(path, "/") {
			err = errors.New("that names a folder: add the file's name")
		}
	}
	if err == nil {
		if d.mark != "" {
			text = strings.TrimPrefix(text, "\uFEFF")
		}
		d.after, err = rewrite(d.before, text)
	}
	if err != nil {
		return Change{}, fmt.Errorf("cannot write %s: %w", path, cause(err))
	}
	changes, err := commit([]*draft{d})
	if err != nil {
		return Change{}, err
	}
	return changes[0], nil
}

// A draft is a file's text, less its byte order mark, before and after a change.
type draft struct {
	name, path    string
	info          fs.FileInfo // nil for a new file
	original      []byte
	mark          string
	utf16         encoding.Encoding
	before, after []byte
}

// openDraft returns an empty draft along with [fs.ErrNotExist].
func (r Root) openDraft(ctx context.Context, name string) (*draft, error) {
	path, err := r.locate(ctx, name)
	d := &draft{name: name, path: path}
	if err != nil {
		return d, err
	}
	switch d.info, err = writable(d.path); {
	case err != nil:
		return d, err
	case d.info == nil:
		return d, fs.ErrNotExist
	case d.info.Size() > maxEditBytes:
		return nil, fmt.Errorf("it is over %d MiB: change it with a shell command", maxEditBytes>>20)
	}
	f, err := openResolved(d.path, os.O_RDONLY)
	if err != nil {
		return d, err
	}
	defer f.Close()
	content := bytes.NewBuffer(make([]byte, 0, d.info.Size()+bytes.MinRead))
	if _, err := content.ReadFrom(f); err != nil {
		return nil, err
	}
	d.original = content.Bytes()
	d.mark, d.utf16 = marked(d.original)
	d.before = d.original[len(d.mark):]
	if d.utf16 != nil {
		d.before, _ = d.utf16.NewDecoder().Bytes(d.before)
		if !bytes.Equal(d.encode(d.before), d.original) {
			return nil, errors.New("it is marked as UTF-16 but holds other bytes too, which would be lost")
		}
	}
	d.after = d.before
	return d, nil
}

func (d *draft) encode(text []byte) []byte {
	if d.mark == "" {
		return text
	}
	if d.utf16 != nil {
		text, _ = d.utf16.NewEncoder().Bytes(text) // UTF-16 can hold any character.
	}
	return append([]byte(d.mark), text...)
}

func (d *draft) write(data []byte) error {
	if err := write(d.path, data, 0o666); err != nil {
		return fmt.Errorf("cannot write %s: %w", d.name, cause(err))
	}
	return nil
}

// commit writes the drafts. If one fails, it puts the earlier files back.
func commit(drafts []*draft) ([]Change, error) {
	changes := []Change{}
	for i, d := range drafts {
		if d.info == nil || !bytes.Equal(d.before, d.after) {
			if err := d.write(d.encode(d.after)); err != nil {
				for _, written := range drafts[:i] {
					err = errors.Join(err, written.write(written.original))
				}
				return nil, err
			}
		}
		changes = append(changes, Change{Path: d.name, Created: d.info == nil, Diff: Diff(d.before, d.after, maxChangeDiff)})
	}
	return changes, nil
}
