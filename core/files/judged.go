package files

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

// A path is resolved once and from then on opened with no link followed, so a
// program that swaps in a link meanwhile cannot lead a read or a write elsewhere.

var errMoved = errors.New("a link in its path has changed since it was checked")

type judgedKey struct{}

// WithJudged holds the methods of [Root] to the places that a guard has looked
// at: the path that one is given must still resolve to one of paths.
func WithJudged(ctx context.Context, paths []string) context.Context {
	return context.WithValue(ctx, judgedKey{}, paths)
}

// locate returns the place that path leads to.
func (r Root) locate(ctx context.Context, path string) (string, error) {
	place, err := Resolve(r.Abs(path))
	judged, held := ctx.Value(judgedKey{}).([]string)
	if err == nil && held && !slices.ContainsFunc(judged, func(it string) bool { return filepath.Clean(it) == place }) {
		return "", errMoved
	}
	return place, err
}

// openFolder opens a resolved folder. If it is missing, it is made with perm.
func openFolder(path string, perm fs.FileMode) (*os.Root, error) {
	exact, err := openResolved(path, os.O_RDONLY)
	if errors.Is(err, fs.ErrNotExist) && filepath.Dir(path) != path {
		if err = makeFolder(path, perm); err == nil {
			exact, err = openResolved(path, os.O_RDONLY)
		}
	}
	if err != nil {
		return nil, err
	}
	defer exact.Close()
	folder, err := os.OpenRoot(path)
	if err != nil {
		return nil, err
	}
	wanted, _ := exact.Stat()
	if opened, _ := folder.Stat("."); !os.SameFile(wanted, opened) {
		return nil, errors.Join(errMoved, folder.Close())
	}
	return folder, nil
}

func makeFolder(path string, perm fs.FileMode) error {
	parent, err := openFolder(filepath.Dir(path), perm)
	if err != nil {
		return err
	}
	defer parent.Close()
	if err := parent.Mkdir(filepath.Base(path), perm); !errors.Is(err, fs.ErrExist) {
		return err
	}
	return nil
}
