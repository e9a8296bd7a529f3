package session

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"glrs/core/model"
)

// Erase takes the conversation out of the log and out of its file, at once or
// not at all. What stays is the usage, the model, entries of unknown types, and
// the custom entries whose type is not in drop.
func (l *Log) Erase(drop []string) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if len(l.slots) == 0 {
		return nil
	}
	sum := l.state.Summary
	var kept []*Entry
	for i, s := range l.slots {
		if k := s.kind.Value(); !slices.Contains(types, k.of) || k.of == Custom && !slices.Contains(drop, k.custom) {
			e, err := l.entries().At(i)
			if err != nil {
				return err
			}
			kept = append(kept, e)
		}
	}
	if sum.Model != "" {
		kept = append(kept, &Entry{Type: Model, At: now(), Message: model.Message{Model: sum.Model}, Variant: sum.Variant})
	}
	kept = append(kept, &Entry{Type: Cleared, At: now(), Usage: &sum.Total, Steps: sum.Steps})

	if l.file != nil && l.file.empty() {
		// Nothing has reached the disk, which may be full or read-only.
		l.file.opening, l.file.unsaved = nil, content(l.Header, kept)
		l.file.size = int64(len(l.file.unsaved))
	} else if l.file != nil {
		if err := l.file.replace(content(l.Header, kept)); err != nil {
			return fmt.Errorf("cannot rewrite %s: %w", l.file.path, err)
		}
	}
	l.slots, l.state = nil, state{}
	for _, e := range kept {
		l.add(e, extent{})
	}
	return nil
}

func (f *file) empty() bool {
	if f.out == nil {
		return !f.closed
	}
	info, err := f.out.Stat()
	return err == nil && info.Size() == 0
}

// spare is the path of a file on its way to replacing this one.
func (f *file) spare() string {
	return filepath.Join(filepath.Dir(f.path), "."+filepath.Base(f.path)+".new")
}

// replace puts a new file under the path. It is locked before it gets there, so
// there is no moment at which another process could take the session.
func (f *file) replace(content []byte) error {
	if f.closed {
		return os.ErrClosed
	}
	fresh := &file{path: f.spare(), unsaved: content}
	_ = os.Remove(fresh.path) // left by a crash, if there is one
	err := fresh.sync()
	if err == nil {
		err = os.Rename(fresh.path, f.path)
	}
	if err != nil {
		fresh.unsaved = nil
		_ = os.Remove(fresh.path)
		return errors.Join(err, fresh.close())
	}
	f.unsaved = nil
	_ = f.close() // nothing is lost with the old file
	_ = f.in.Close()
	*f = file{path: f.path, lock: fresh.lock, out: fresh.out, size: int64(len(content))}
	return nil
}
