// Package files reads, changes and searches the files of a project.
//
// [Write] saves bytes atomically and keeps the file's identity. The rest are
// methods of [Root], the folder that relative paths start from:
//
//   - [Root.Read] returns a range of lines, or an image, in bounded memory.
//   - [Root.Edit] and [Root.Save] change text and keep every other byte,
//     including the byte order mark and line endings. [Diff] shows a change.
//   - [Root.List], [Root.Glob] and [Root.Grep] walk a tree in parallel, skip
//     what git ignores, and answer in the same order every time.
//
// Nothing here confines a path to the root, but [WithJudged] holds one to where
// a guard saw it lead. Everything is safe for concurrent use.
package files

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
)

// A Root is the absolute path of a project's folder.
type Root string

// Abs makes path absolute. It expands nothing, not even "~".
func (r Root) Abs(path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(string(r), path)
}

// Inside returns the way from the root to an absolute path, if that lies below it. It follows no link.
func (r Root) Inside(path string) (relative string, ok bool) {
	relative, err := filepath.Rel(string(r), path)
	return relative, err == nil && filepath.IsLocal(relative)
}

// statRegular describes the file at path, and refuses anything but an ordinary
// one: opening the rest can block.
func statRegular(path string) (fs.FileInfo, error) {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return nil, err
	case info.IsDir():
		return nil, errors.New("it is a directory")
	case !info.Mode().IsRegular():
		return nil, errors.New("it is a device, pipe or socket, not a regular file")
	}
	return info, nil
}

// cause drops the operation and path from an error of package os, for a
// message that names the path as the caller gave it.
func cause(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	return err
}

// marked returns the byte order mark that data starts with, if any, and the
// encoding that it announces, unless that is UTF-8.
func marked(data []byte) (mark string, utf16 encoding.Encoding) {
	switch start := string(data[:min(len(data), 3)]); {
	case start == "\uFEFF":
		return "\uFEFF", nil
	case strings.HasPrefix(start, "\xff\xfe"):
		return "\xff\xfe", unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
	case strings.HasPrefix(start, "\xfe\xff"):
		return "\xfe\xff", unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)
	}
	return "", nil
}

// sniffLen is how much of a file decides whether it is binary, as in git.
const sniffLen = 8000

func isBinary(data []byte) bool {
	return bytes.IndexByte(data[:min(len(data), sniffLen)], 0) >= 0
}

// endsInCR reports whether the lines of the text that opens with data end in CR
// alone, as on old Macs. The last byte that it looks at may be half of a CRLF.
func endsInCR(data []byte) bool {
	data = data[:min(len(data), sniffLen)]
	return bytes.IndexByte(data, '\n') < 0 && bytes.IndexByte(data[:max(len(data)-1, 0)], '\r') >= 0
}

// A crAsLF reads such a text as if its lines ended in LF.
type crAsLF struct{ io.Reader }

func (r crAsLF) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	copy(p, bytes.ReplaceAll(p[:n], cr, newline))
	return n, err
}

var cr, newline = []byte("\r"), []byte("\n")
