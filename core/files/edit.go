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
	// maxEditBytes is the size of the largest file that can be changed, before and after.
	maxEditBytes = 512 << 20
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
		if err == nil && isBinary(d.text) {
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
		for i, edit := range file.Edits {
			if err := d.apply(edit); err != nil {
				return nil, fmt.Errorf("%s, edit %d: %w", file.Path, i+1, err)
			}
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
		d.cr = d.cr && !strings.Contains(text, "\r")
		d.was, d.opened = d.text, true
		d.text, err = rewrite(d.was, text)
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

// A draft is a file on its way to being changed. Its text lacks the byte order mark.
type draft struct {
	name, path string
	info       fs.FileInfo // nil for a new file
	mark       string
	utf16      encoding.Encoding
	// cr says that the lines end in CR alone. In the text, they end in LF.
	cr bool
	revision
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
	// With room to spare, an edit that adds a little moves nothing.
	content := bytes.NewBuffer(make([]byte, 0, d.info.Size()+d.info.Size()/64+bytes.MinRead))
	if _, err := content.ReadFrom(f); err != nil {
		return nil, err
	}
	d.mark, d.utf16 = marked(content.Bytes())
	d.text = content.Bytes()[len(d.mark):]
	if d.utf16 != nil {
		d.text, _ = d.utf16.NewDecoder().Bytes(d.text)
		if !bytes.Equal(d.encode(d.text), content.Bytes()) {
			return nil, errors.New("it is marked as UTF-16 but holds other bytes too, which would be lost")
		}
	}
	if d.cr = endsInCR(d.text) && !isBinary(d.text) && !bytes.Contains(d.text, newline); d.cr {
		d.text = bytes.ReplaceAll(d.text, cr, newline)
	}
	return d, nil
}

func (d *draft) encode(text []byte) []byte {
	if d.cr {
		text = bytes.ReplaceAll(text, newline, cr)
	}
	if d.mark == "" {
		return text
	}
	if d.utf16 != nil {
		text, _ = d.utf16.NewEncoder().Bytes(text) // UTF-16 can hold any character.
	}
	return append([]byte(d.mark), text...)
}

func (d *draft) write(text []byte) error {
	if err := write(d.path, d.encode(text), 0o666); err != nil {
		return fmt.Errorf("cannot write %s: %w", d.name, cause(err))
	}
	return nil
}

// commit writes the drafts. If one fails, it puts the earlier files back.
func commit(drafts []*draft) ([]Change, error) {
	changes := []Change{}
	for i, d := range drafts {
		if d.info == nil || d.differs() {
			if err := d.write(d.text); err != nil {
				for _, written := range drafts[:i] {
					err = errors.Join(err, written.write(written.original()))
				}
				return nil, err
			}
		}
		changes = append(changes, Change{Path: d.name, Created: d.info == nil, Diff: d.diff(maxChangeDiff)})
	}
	return changes, nil
}
