package files

import (
	"io/fs"
	"os"
)

// hardLinked cannot tell on Windows, where a file's details hold no link count.
func hardLinked(fs.FileInfo) bool { return false }

func inherit(f *os.File, old fs.FileInfo) error { return f.Chmod(old.Mode()) }

func openPlain(path string, flags int) (*os.File, error) { return os.OpenFile(path, flags, 0) }

func openResolved(path string, flags int) (*os.File, error) { return openPlain(path, flags) }
