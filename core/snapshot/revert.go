package snapshot

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"

	"glrs/core/files"
)

// An Outcome is what a revert did, or would do. Paths are absolute.
type Outcome struct {
	// ID names the change set that takes the revert back, if it changed anything.
	ID string `json:"id,omitempty"`
	// Restored files got an earlier content or mode. Removed ones were new.
	Restored []string `json:"restored"`
	Removed  []string `json:"removed"`
	// Conflicts were changed by somebody else too, and are left as they are.
	Conflicts []string  `json:"conflicts"`
	Failed    []Failure `json:"failed"`
	// Missing counts the change sets that are not in the store.
	Missing int `json:"missing"`
}

// A Failure is a path that cannot be put back.
type Failure struct {
	Path   string `json:"path"`
	Reason string `json:"reason"`
}

// RevertOptions say how far a revert goes.
type RevertOptions struct {
	// DryRun changes nothing.
	DryRun bool `json:"dryRun"`
	// Overwrite lists the conflicts to revert all the same.
	Overwrite []string `json:"overwrite"`
}

// Revert takes back change sets, given oldest first. It first stores what it
// will replace as a change set, and changes nothing if it cannot.
func (s Store) Revert(ids []string, options RevertOptions) (Outcome, error) {
	h := s.history(ids)
	defer h.close()
	out := Outcome{Restored: []string{}, Removed: []string{}, Conflicts: []string{}, Failed: []Failure{}, Missing: h.missing}
	steps := h.plan(options.Overwrite, &out)
	if len(steps) > 0 && !options.DryRun {
		out.ID = s.Begin().ID
		var err error
		if steps, err = s.secure(h, steps, &out); err != nil {
			return Outcome{}, fmt.Errorf("cannot save the files as they are, so none was changed: %w", err)
		}
		steps = h.apply(steps, &out)
	}
	for _, step := range steps {
		if step.After.Kind == absent && step.Before.Kind != folder {
			out.Removed = append(out.Removed, step.Path)
		} else if step.After.Kind != absent && step.After.Kind != folder {
			out.Restored = append(out.Restored, step.Path)
		}
	}
	return out, nil
}

// plan returns the changes that lead from the disk back to the first states.
func (h *history) plan(overwrite []string, out *Outcome) (steps []change) {
	real, overwrite := realFolders{}, slices.Sorted(slices.Values(overwrite))
	for _, path := range h.paths() {
		runs := h.runs[path]
		first, last, now := runs[0], runs[len(runs)-1], real.look(path)
		if len(runs) == 1 && first.Before.same(first.After) {
			continue
		}
		now.read(path)
		_, allowed := slices.BinarySearch(overwrite, path)
		step := change{Path: path, Before: now, After: first.Before}
		switch {
		case now.same(first.Before):
		case first.lost() != "":
			out.Failed = append(out.Failed, Failure{path, first.lost()})
		case now.Lost != "":
			out.Failed = append(out.Failed, Failure{path, now.Lost})
		case !allowed && (len(runs) > 1 || last.Meddled || !now.same(last.After)):
			out.Conflicts = append(out.Conflicts, path)
		default:
			steps = append(steps, step)
		}
	}
	return steps
}

// secure stores the steps as a change set, and returns those that it holds in full.
func (s Store) secure(h *history, steps []change, out *Outcome) ([]change, error) {
	set, err := s.create(out.ID)
	if err != nil {
		return nil, err
	}
	steps = slices.DeleteFunc(steps, func(step change) bool {
		now := version{state: step.Before}
		now.content = now.read(step.Path)
		content, err := h.content(step.After)
		switch {
		case err != nil:
			out.Failed = append(out.Failed, Failure{step.Path, err.Error()})
		case !now.same(step.Before):
			out.Conflicts = append(out.Conflicts, step.Path)
		case !set.add(step.Path, now, version{step.After, content}, false):
			out.Failed = append(out.Failed, Failure{step.Path, tooLarge})
		default:
			return false
		}
		return true
	})
	return steps, set.close()
}

// apply removes from the leaves up, and then makes from the root down. It returns the steps that worked.
func (h *history) apply(steps []change, out *Outcome) []change {
	failed := map[string]bool{}
	try := func(step change, work func() error) {
		if failed[step.Path] {
			return
		}
		if err := work(); err != nil {
			failed[step.Path], out.Failed = true, append(out.Failed, Failure{step.Path, reason(err)})
		}
	}
	for _, step := range steps {
		if step.Before.Kind == folder {
			_ = os.Chmod(step.Path, step.Before.Mode|0o700) // so that it can be emptied or filled
		}
	}
	for _, step := range slices.Backward(steps) {
		if step.Before.Kind != absent && (step.Before.Kind != step.After.Kind || step.Before.Kind == link) {
			try(step, func() error { return os.Remove(step.Path) })
		}
	}
	for _, step := range steps {
		if step.After.Kind != absent {
			try(step, func() error { return h.make(step.Path, step.After) })
		}
	}
	for _, step := range slices.Backward(steps) {
		if step.After.Kind == folder {
			try(step, func() error { return os.Chmod(step.Path, step.After.Mode) })
		}
	}
	return slices.DeleteFunc(steps, func(step change) bool { return failed[step.Path] })
}

// make puts a file, a link or a folder at path.
func (h *history) make(path string, want state) error {
	if resolved, err := files.Resolve(parent(path)); err != nil || parent(resolved+"/") != parent(path) {
		return errors.New("its folder is no longer one")
	}
	content, err := h.content(want)
	if err == nil {
		err = os.MkdirAll(parent(path), 0o777)
	}
	switch {
	case err != nil:
		return err
	case want.Kind == folder:
		return os.MkdirAll(path, 0o700)
	case want.Kind == link:
		return os.Symlink(string(content), path)
	}
	if err := os.Chmod(path, want.Mode|0o200); errors.Is(err, fs.ErrNotExist) {
		// There is nothing to lose, and thousands of atomic writes would wait for the disk one by one.
		err = os.WriteFile(path, content, 0o600)
		return errors.Join(err, os.Chmod(path, want.Mode))
	}
	if err := files.Write(path, content, want.Mode); err != nil {
		return err
	}
	return os.Chmod(path, want.Mode)
}
