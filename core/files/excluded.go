package files

import (
	"context"
	"errors"
	"io/fs"
	"math"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// Excluded returns the absolute paths that globs stand for now, read as in
// [Scope.Exclude]. One that applies anywhere is looked for below the root only.
func (r Root) Excluded(ctx context.Context, globs []string) ([]string, error) {
	var paths, loose []string
	for _, glob := range globs {
		// To name the folder spares listing all that is in it.
		glob = strings.TrimSuffix(glob, "/")
		if folder, whole := strings.CutSuffix(glob, "/**"); whole && strings.Contains(folder, "/") {
			glob = folder
		} else if whole && folder != "" {
			glob = "./" + folder
		}
		if anywhere(glob) {
			loose = append(loose, glob)
			continue
		}
		exclude, err := r.exclusions([]string{glob})
		if err != nil {
			return nil, err
		}
		fixed, rest := doublestar.SplitPattern(glob + "/")
		start, err := r.expand(fixed)
		if err != nil {
			return nil, err
		}
		depth := -1
		if !strings.Contains(rest, "**") {
			depth = strings.Count(rest, "/")
		}
		if start, err = Resolve(start); err != nil {
			continue
		}
		if exclude.cover(start) {
			paths = append(paths, start)
			continue
		}
		err = filepath.WalkDir(start, func(path string, entry fs.DirEntry, err error) error {
			if err != nil || path == start {
				return nil //nolint:nilerr // What cannot be listed holds nothing to hide.
			}
			slashed := filepath.ToSlash(path)
			matched := exclude.match(slashed, entry.Name())
			if matched {
				paths = append(paths, path)
			}
			if entry.IsDir() && (matched || entry.Name() == ".git" || strings.Count(slashed[len(asFolder(start))-1:], "/") == depth) {
				return filepath.SkipDir
			}
			return ctx.Err()
		})
		if err != nil {
			return nil, err
		}
	}
	below, err := r.excludedBelow(ctx, loose)
	paths = append(paths, below...)
	slices.Sort(paths)
	return slices.Compact(paths), err
}

// excludedBelow looks for all the globs in one walk of the root. A folder that
// cannot be listed may hold a match, and so counts as one.
func (r Root) excludedBelow(ctx context.Context, globs []string) ([]string, error) {
	if len(globs) == 0 {
		return nil, nil
	}
	w, err := r.newWalk(ctx, Scope{Dotfiles: true, Ignored: true, Exclude: globs})
	if errors.Is(err, errExcluded) {
		return []string{string(r)}, nil
	} else if err != nil {
		return nil, err
	}
	w.survey = &survey{room: math.MaxInt}
	w.visit(ctx, w.place, nil, new([]node))
	w.running.Wait()
	return w.survey.passed, ctx.Err()
}
