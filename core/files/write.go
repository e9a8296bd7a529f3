package files

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"syscall"
)

// maxLinks is the longest chain of symbolic links that is followed.
const maxLinks = 40

// Write makes data the content of the file at path, creating its parent
// folders. A reader sees the old content or the new, never a part of it.
//
// A new file gets perm, less the umask. An existing one keeps its mode, owner
// and extended attributes, and a symbolic link stays one. Where replacing the file
// would lose that, or cut it off from its other hard links, it is overwritten in place.
func Write(path string, data []byte, perm fs.FileMode) error {
	target, err := filepath.Abs(path)
	if err == nil {
		target, err = Resolve(target)
	}
	if err == nil {
		err = write(target, data, perm)
	}
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", path, cause(err))
	}
	return nil
}

// write takes a resolved path.
func write(target string, data []byte, perm fs.FileMode) error {
	old, err := writable(target)
	switch {
	case err != nil:
		return err
	case old == nil:
		return replace(target, data, perm, nil)
	case !hardLinked(old):
		if err := replace(target, data, 0o600, old); !unreplaceable(err) {
			return err
		}
	}
	return overwrite(target, data, old.Size())
}

// Resolve returns path with every symbolic link followed, also where the file
// or some of its folders do not exist yet.
func Resolve(path string) (string, error) {
	return resolve(path, maxLinks)
}

func resolve(path string, links int) (string, error) {
	resolved, err := filepath.EvalSymlinks(path)
	if !errors.Is(err, fs.ErrNotExist) || filepath.Dir(path) == path {
		return resolved, err
	}
	dir, err := resolve(filepath.Dir(path), links)
	if err != nil {
		return "", err
	}
	path = filepath.Join(dir, filepath.Base(path))
	link, _ := os.Readlink(path)
	switch {
	case link == "":
		return path, nil
	case links == 0:
		return "", syscall.ELOOP
	case !filepath.IsAbs(link):
		link = filepath.Join(dir, link)
	}
	return resolve(link, links-1)
}

// writable describes the file at path if it may be changed, and returns nil
// if there is none.
func writable(path string) (fs.FileInfo, error) {
	info, err := statRegular(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	// A rename would succeed even over a read-only file.
	f, err := openResolved(path, os.O_WRONLY)
	if err != nil {
		return nil, err
	}
	return info, f.Close()
}

// replace renames a finished temporary file over path. It takes the mode and
// owner of old, if there is one.
func replace(path string, data []byte, perm fs.FileMode, old fs.FileInfo) error {
	// Whoever may read the file may also enter the folders made for it.
	folder, err := openFolder(filepath.Dir(path), 0o700|perm|perm&0o044>>2)
	if err != nil {
		return err
	}
	defer folder.Close()
	temp := ".glrs-" + rand.Text() + ".tmp"
	f, err := folder.OpenFile(temp, os.O_WRONLY|os.O_CREATE|os.O_EXCL, perm)
	if err != nil {
		return err
	}
	_, err = f.Write(data)
	if err == nil && old != nil {
		err = errors.Join(inherit(f, old), inheritAttributes(f, path))
	}
	if err == nil {
		err = f.Sync()
	}
	if err = errors.Join(err, f.Close()); err == nil {
		err = folder.Rename(temp, filepath.Base(path))
	}
	if err != nil {
		_ = folder.Remove(temp)
	}
	return err
}

// unreplaceable reports whether err concerns only the swap: a read-only
// folder, another user's file or attributes, or a file that is a mount point.
func unreplaceable(err error) bool {
	// EINVAL is for an owner whom a container has no id for.
	causes := []error{fs.ErrPermission, errors.ErrUnsupported, syscall.EBUSY, syscall.EROFS, syscall.EINVAL}
	return slices.ContainsFunc(causes, func(cause error) bool { return errors.Is(err, cause) })
}

// overwrite writes into the file itself, whose length is size. It grows the
// file first, so that a full disk is met before any old byte is lost.
func overwrite(path string, data []byte, size int64) (err error) {
	f, err := openResolved(path, os.O_WRONLY)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, f.Close()) }()
	shared := min(size, int64(len(data)))
	if _, err := f.WriteAt(data[shared:], shared); err != nil {
		return errors.Join(err, f.Truncate(size))
	}
	if _, err := f.WriteAt(data[:shared], 0); err != nil {
		return err
	}
	return errors.Join(f.Truncate(int64(len(data))), f.Sync())
}
