// Package snapshot records how files change, and takes changes back. It neither needs nor touches git.
//
// [Store.Begin] opens a [Recording]. Before anything changes, Keep copies some
// files, or KeepAll the project. Finish compares them with the disk, and stores
// the differences as a change set. [Store.Revert] takes change sets back, and
// records that as a change set too, so nothing that it overwrites is lost.
//
// A store holds a folder for each project, with the mirror that makes KeepAll
// cheap, and one for each owner of change sets. All of it is private to the user.
package snapshot

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

const (
	maxFiles     = 200_000
	maxFileBytes = 16 << 20
	// maxBytes bounds the copy of a project, and a change set.
	maxBytes = 2 << 30

	// Pruning removes what has not been used for maxAge, and then the oldest down to maxStoreBytes.
	maxAge        = 30 * 24 * time.Hour
	maxStoreBytes = 5 << 30
)

// A Store keeps the snapshots of the project at Root in Dir.
type Store struct {
	Dir, Root string
	// Owner, such as a session, is whose change sets the ids name.
	Owner string
	// Exclude holds the absolute paths of files and folders that are no part of the project.
	Exclude []string
}

// path is where a change set is stored.
func (s Store) path(id string) string { return filepath.Join(s.Dir, s.Owner, id) }

// Share gives another owner the same change sets, under the same ids. They take
// no more room, and last until both have forgotten them.
func (s Store) Share(other string) error {
	sets, _ := os.ReadDir(s.path("")) // an owner without any has no folder
	theirs := filepath.Join(s.Dir, other)
	for _, set := range sets {
		if err := os.MkdirAll(theirs, 0o700); err != nil {
			return err
		}
		if err := os.Link(s.path(set.Name()), filepath.Join(theirs, set.Name())); err != nil {
			return err
		}
	}
	return nil
}

// Forget deletes the change sets of an owner.
func (s Store) Forget(owner string) error {
	if !filepath.IsLocal(owner) || filepath.Base(owner) != owner || owner == "." {
		return fmt.Errorf("%q is not an id", owner)
	}
	return os.RemoveAll(filepath.Join(s.Dir, owner))
}

// prune bounds the age and the size of the store, once a day.
func (s Store) prune(now time.Time, room int64) {
	stamp := filepath.Join(s.Dir, ".pruned")
	if info, err := os.Stat(stamp); err == nil && now.Sub(info.ModTime()) < 24*time.Hour || os.WriteFile(stamp, nil, 0o600) != nil {
		return
	}
	type item struct {
		path string
		fs.FileInfo
	}
	var items []item
	folders, _ := os.ReadDir(s.Dir)
	for _, folder := range folders {
		dir := filepath.Join(s.Dir, folder.Name())
		inside, _ := os.ReadDir(dir)
		for _, file := range inside {
			if info, err := file.Info(); err == nil {
				items = append(items, item{filepath.Join(dir, file.Name()), info})
			}
		}
	}
	slices.SortFunc(items, func(a, b item) int { return b.ModTime().Compare(a.ModTime()) })
	for _, it := range items {
		if room -= it.Size(); room < 0 || now.Sub(it.ModTime()) > maxAge {
			_ = os.Remove(it.path)
			_ = os.Remove(filepath.Dir(it.path)) // if that was its last file
		}
	}
}

// each calls work with 0 to n-1 on every processor, until one call fails.
func each(ctx context.Context, n int, work func(i int) error) error {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	var next atomic.Int64
	var workers sync.WaitGroup
	for range min(n, runtime.GOMAXPROCS(0)) {
		workers.Go(func() {
			for i := int(next.Add(1) - 1); i < n && ctx.Err() == nil; i = int(next.Add(1) - 1) {
				if err := work(i); err != nil {
					stop(err)
				}
			}
		})
	}
	workers.Wait()
	return context.Cause(ctx)
}

// reason gives an error of package os without its operation and path.
func reason(err error) string {
	if inner := errors.Unwrap(err); inner != nil {
		return inner.Error()
	}
	return err.Error()
}
