package confine

import (
	"bytes"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"glrs/core/files"
	"glrs/core/shell/confine/keeper"
)

// Suffix is added to the name of what a command left at a protected path.
const Suffix = ".blocked"

// The most that is remembered of the protected paths, where they cannot be mounted read-only.
const (
	maxWatchedFiles = 20_000
	maxWatchedBytes = 256 << 20
)

// A watch covers the protected paths that the system does not: it records them
// before a command, so that they can be put back after it. It remembers the
// latest record, to read only what has changed since.
type watch struct{ latest map[string]entry }

// An entry is a file with its content, or a link with its target.
type entry struct {
	mode    fs.FileMode
	stamp   stamp
	content []byte
}

// A snapshot is the protected paths at one moment.
type snapshot struct {
	tier           Tier
	missing, trees []string
	entries        map[string]entry
}

func (w *watch) record(plan *keeper.Plan, tier Tier) (snapshot, error) {
	s := snapshot{tier: tier, entries: map[string]entry{}}
	for _, path := range slices.Concat(plan.Protect, plan.ReadOnly, plan.Hide) {
		if !plan.Writable(path) || tier == Full && slices.Contains(plan.Reserve, path) {
			continue
		}
		if _, err := os.Lstat(path); err != nil {
			s.missing = append(s.missing, path)
		} else if tier != Full && slices.Contains(plan.Protect, path) {
			s.trees = append(s.trees, path)
		}
	}
	var size int64
	for path, info := range s.walk {
		if size += info.Size(); size > maxWatchedBytes || len(s.entries) == maxWatchedFiles {
			return s, fmt.Errorf("the protected paths hold more than %d files or %d MiB, too much to check: move %s elsewhere",
				maxWatchedFiles, maxWatchedBytes>>20, filepath.Dir(path))
		}
		known, ok := w.latest[path]
		if !ok || !known.stamp.holds(info) {
			known = read(path, info)
		}
		s.entries[path] = known
	}
	w.latest = s.entries
	return s, nil
}

// walk yields all in the snapshot's trees but the folders that it can enter.
func (s snapshot) walk(yield func(string, fs.FileInfo) bool) {
	going := true
	for _, tree := range s.trees {
		_ = filepath.Walk(tree, func(path string, info fs.FileInfo, err error) error {
			if going && info != nil && (!info.IsDir() || err != nil) {
				going = yield(path, info)
			}
			if !going {
				return filepath.SkipAll
			}
			return nil
		})
	}
}

func read(path string, info fs.FileInfo) entry {
	e := entry{mode: info.Mode(), stamp: stampOf(info)}
	if e.mode.IsRegular() {
		e.content, _ = os.ReadFile(path)
	} else if target, err := os.Readlink(path); err == nil {
		e.content = []byte(target)
	}
	return e
}

func (e entry) matches(path string, info fs.FileInfo) bool {
	return e.stamp.holds(info) ||
		e.mode == info.Mode() && e.stamp.size == info.Size() && bytes.Equal(e.content, read(path, info).content)
}

// compare returns the paths at which something new or changed is, and the entries that are no longer as they were.
func (s snapshot) compare() (found []string, lost map[string]entry) {
	for _, path := range s.missing {
		if _, err := os.Lstat(path); err == nil {
			found = append(found, path)
		}
	}
	lost = maps.Clone(s.entries)
	for path, info := range s.walk {
		if was, ok := s.entries[path]; ok && was.matches(path, info) {
			delete(lost, path)
		} else {
			found = append(found, path)
		}
	}
	return found, lost
}

// changed lists the paths that differ from the snapshot.
func (s snapshot) changed() []string {
	found, lost := s.compare()
	found = slices.AppendSeq(found, maps.Keys(lost))
	slices.Sort(found)
	return slices.Compact(found)
}

// restore sets aside what is new or changed, and puts back what was there. It
// deletes nothing, as the change may be that of a user who could not be asked.
func (s snapshot) restore() (undone, stuck []string) {
	changed := map[string]error{}
	found, lost := s.compare()
	for _, path := range found {
		if _, done := changed[path]; !done {
			changed[path] = setAside(path)
		}
	}
	for path, was := range lost {
		changed[path] = errors.Join(changed[path], was.putBack(path))
	}
	for _, path := range slices.Sorted(maps.Keys(changed)) {
		if changed[path] == nil {
			undone = append(undone, path)
		} else {
			stuck = append(stuck, path)
		}
	}
	return undone, stuck
}

// unredirected fails if a link has come to stand above path. glrs is not
// confined, and must not be led to write elsewhere.
func unredirected(path string) error {
	if (resolver{}).place(path) != path {
		return errors.New("a link stands in its way")
	}
	return nil
}

func setAside(path string) error {
	if err := unredirected(path); err != nil {
		return err
	}
	aside := path + Suffix
	if _, err := os.Lstat(aside); err == nil {
		aside = path + "." + rand.Text()[:6] + Suffix
	}
	return os.Rename(path, aside)
}

func (e entry) putBack(path string) error {
	if _, err := os.Lstat(path); err == nil {
		return fs.ErrExist
	}
	if err := unredirected(path); err != nil {
		return err
	}
	if e.mode.IsRegular() {
		return files.Write(path, e.content, e.mode.Perm())
	}
	return errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.Symlink(string(e.content), path))
}

// A stamp tells without reading a file that it has not changed.
type stamp struct {
	size int64
	// changed is a time that no program can set, or 0 if it cannot be relied on.
	changed int64
}

func stampOf(info fs.FileInfo) stamp {
	s := stamp{size: info.Size()}
	// Clocks are coarse: a file that has just changed can change again at the same time.
	if changed := changeTime(info); time.Since(changed) > 2*time.Second {
		s.changed = changed.UnixNano()
	}
	return s
}

func (s stamp) holds(info fs.FileInfo) bool { return s.changed != 0 && s == stampOf(info) }
