package files

import (
	"io/fs"
	"os"
)

// hardLinked cannot tell on Windows, where a file's details hold no link count.
func hardLinked(fs.FileInfo) bool { return false }

func inherit(f *os.File, old fs.FileInfo) error { return f.Chmod(old.Mode()) }

func openPlain(path string) (*os.File, error) { return os.Open(path) }
