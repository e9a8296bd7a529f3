package files

import (
	"cmp"
	"context"
	"os"
	"slices"
	"sync/atomic"
)

// Found is the answer of [Root.Glob].
type Found struct {
	// Paths start from the searched folder. Total counts those past the limit too.
	Paths []string `json:"paths"`
	Total int      `json:"total"`
	Gaps  Gaps     `json:"gaps"`
}

// Glob is like [Root.List], but returns the most recently changed files first,
// and at most limit of them if that is positive.
func (r Root) Glob(ctx context.Context, scope Scope, limit int) (Found, error) {
	w, err := r.newWalk(ctx, scope)
	if err != nil {
		return Found{}, err
	}
	paths, err := w.list(ctx)
	if err != nil {
		return Found{}, err
	}
	type dated struct {
		index   int
		changed int64
	}
	files := make([]dated, len(paths))
	var next atomic.Int64
	inParallel(func() {
		for i := int(next.Add(1) - 1); i < len(paths) && ctx.Err() == nil; i = int(next.Add(1) - 1) {
			files[i].index = i
			if info, err := os.Lstat(w.place + paths[i]); err == nil {
				files[i].changed = info.ModTime().UnixNano()
			}
		}
	})
	slices.SortFunc(files, func(a, b dated) int {
		return cmp.Or(cmp.Compare(b.changed, a.changed), a.index-b.index)
	})
	if limit > 0 {
		files = files[:min(limit, len(files))]
	}
	found := Found{Paths: []string{}, Total: len(paths), Gaps: w.gaps()}
	for _, file := range files {
		found.Paths = append(found.Paths, paths[file.index])
	}
	return found, ctx.Err()
}
