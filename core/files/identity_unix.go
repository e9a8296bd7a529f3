//go:build unix

package files

import (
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
