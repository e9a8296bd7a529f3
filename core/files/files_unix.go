//go:build unix

package files

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"syscall"
)

func hardLinked(info fs.FileInfo) bool {
	return info.Sys().(*syscall.Stat_t).Nlink > 1
}

// inherit gives f the owner and mode of old, in that order, since a change of
// owner clears the setuid bit.
func inherit(f *os.File, old fs.FileInfo) error {
	stat := old.Sys().(*syscall.Stat_t)
	if err := f.Chown(int(stat.Uid), int(stat.Gid)); err != nil {
		return err
	}
	return f.Chmod(old.Mode())
}

// A plainFile is a bare descriptor. An [os.File] costs several more system
// calls, which is much of the time that a small file takes to search.
type plainFile int

func openPlain(path string, flags int) (plainFile, error) {
	for {
		fd, err := openWithoutLinks(path, flags|syscall.O_CLOEXEC|syscall.O_NONBLOCK)
		if errors.Is(err, syscall.ELOOP) {
			return 0, errMoved
		} else if !errors.Is(err, syscall.EINTR) {
			return plainFile(fd), err
		}
	}
}

// openResolved opens a path that [Resolve] gave, and fails if it now holds a link.
func openResolved(path string, flags int) (*os.File, error) {
	fd, err := openPlain(path, flags)
	if err != nil {
		return nil, err
	}
	return os.NewFile(uintptr(fd), path), nil
}

func (f plainFile) Read(p []byte) (int, error) {
	switch n, err := syscall.Read(int(f), p); {
	case errors.Is(err, syscall.EINTR):
		return 0, nil
	case n == 0 && len(p) > 0:
		return 0, io.EOF
	default:
		return max(n, 0), err
	}
}

func (f plainFile) Close() error { return syscall.Close(int(f)) }
