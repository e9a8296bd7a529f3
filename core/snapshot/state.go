package snapshot

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"glrs/core/files"
)

type kind uint8

const (
	absent kind = iota
	file
	link
	folder
)

// Why there is no copy of something.
const (
	ignored    = "ignored"
	tooLarge   = "too large"
	unreadable = "unreadable"
)

// A state is what is at a path.
type state struct {
	Kind kind
	// Mode has the permission bits.
	Mode fs.FileMode
	// Hash names the content of a file, or the target of a link.
	Hash string
	// Lost says why there is no copy, if there is none.
	Lost  string
	Stamp stamp
}

// A stamp changes whenever its file does. Times are in Unix nanoseconds.
type stamp struct{ Size, Modified, Changed int64 }

// same reports whether two states are alike in all that can be restored.
func (s state) same(other state) bool {
	if s.Lost != "" || other.Lost != "" {
		return s.Kind == other.Kind && s.Stamp == other.Stamp
	}
	return s.Kind == other.Kind && s.Mode == other.Mode && s.Hash == other.Hash
}

// before reports whether the file was last changed clearly earlier than t. File
// systems round times down, by a tick of the kernel or by up to two seconds.
func (s stamp) before(t time.Time) bool {
	grain := 20 * time.Millisecond
	if s.Changed%int64(time.Second) == 0 {
		grain = 2 * time.Second
	}
	return s.Changed < t.Add(-grain).UnixNano()
}

// look gives the state of a path, short of its content.
func look(path string) state {
	info, err := os.Lstat(path)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		return state{}
	} else if err != nil {
		return state{Kind: file, Lost: unreadable}
	}
	s := state{Kind: file, Stamp: stamp{info.Size(), info.ModTime().UnixNano(), changeTime(info)}}
	s.Mode = info.Mode() &^ fs.ModeType
	switch {
	case info.IsDir():
		s.Kind = folder
	case info.Mode().Type() == fs.ModeSymlink:
		s.Kind, s.Mode = link, 0
	case !info.Mode().IsRegular():
		s.Lost = unreadable
	case info.Size() > maxFileBytes:
		s.Lost = tooLarge
	}
	return s
}

func (s state) hasContent() bool { return s.Lost == "" && (s.Kind == file || s.Kind == link) }

// read completes a state that look gave, and returns the content.
func (s *state) read(path string) []byte { return s.readInto(new(bytes.Buffer), path) }

// readInto is read with a buffer, which holds the content until its next use.
func (s *state) readInto(buffer *bytes.Buffer, path string) []byte {
	if !s.hasContent() {
		return nil
	}
	buffer.Reset()
	var err error
	if s.Kind == link {
		var target string
		target, err = os.Readlink(path)
		buffer.WriteString(target)
	} else {
		buffer.Grow(int(s.Stamp.Size) + bytes.MinRead)
		err = files.ReadResolved(buffer, path)
	}
	if err != nil {
		s.Lost = unreadable
		return nil
	}
	s.Hash = hash(buffer.Bytes())
	return buffer.Bytes()
}

func hash(content []byte) string {
	sum := sha256.Sum256(content)
	return hex.EncodeToString(sum[:16])
}

// realFolders remembers which paths are folders with no link on the way to them.
// What seems to lie in any other is somewhere else, and must be left alone.
type realFolders map[string]bool

func (known realFolders) hold(path string) bool {
	dir := parent(path)
	real, ok := known[dir]
	if !ok {
		real = dir == path || known.hold(dir) && look(dir).Kind == folder
		known[dir] = real
	}
	return real
}

// look is the function of that name, for a path that may lead through a link.
func (known realFolders) look(path string) state {
	if !known.hold(path) {
		return state{}
	}
	return look(path)
}

// parent keeps to slashes, as every path in this package does.
func parent(path string) string { return filepath.ToSlash(filepath.Dir(path)) }
