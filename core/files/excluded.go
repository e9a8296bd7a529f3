package files

import (
	"context"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// Excluded returns the absolute paths that globs stand for now, read as in
// [Scope.Exclude]. One that applies anywhere is looked for below the root only.
func (r Root) Excluded(ctx context.Context, globs []string) ([]string, error) {
	var paths []string
	for _, glob := range globs {
		// To name the folder spares listing all that is in it.
		glob = strings.TrimSuffix(glob, "/")
		if folder, whole := strings.CutSuffix(glob, "/**"); whole && strings.Contains(folder, "/") {
			glob = folder
		} else if whole && folder != "" {
			glob = "./" + folder
		}
		exclude, err := r.exclusions([]string{glob})
		if err != nil {
			return nil, err
		}
		start, depth := string(r), -1
		if !anywhere(glob) {
			fixed, rest := doublestar.SplitPattern(glob + "/")
			if start, err = r.expand(fixed); err != nil {
				return nil, err
			}
			if !strings.Contains(rest, "**") {
				depth = strings.Count(rest, "/")
			}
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
	slices.Sort(paths)
	return slices.Compact(paths), nil
}
