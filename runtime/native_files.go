package runtime

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"
)

// maxRead bounds what is read into memory in one piece: a file, or a process's output.
const maxRead = 512 << 20

func (r *Runtime) filesGroup() group {
	at := r.absolute
	return group{
		"read": func(path string) ([]byte, error) { return readFile(at(path)) },
		"write": func(path string, data []byte, flag string, mode uint32) error {
			return writeFile(at(path), data, flag, mode)
		},
		"list":     func(path string) ([]entry, error) { return list(at(path)) },
		"stat":     func(path string) (map[string]any, error) { return stats(os.Stat(at(path))) },
		"lstat":    func(path string) (map[string]any, error) { return stats(os.Lstat(at(path))) },
		"access":   func(path string, mode uint32) error { return access(at(path), mode) },
		"chmod":    func(path string, mode uint32) error { return os.Chmod(at(path), fs.FileMode(mode)) },
		"rename":   func(from, to string) error { return os.Rename(at(from), at(to)) },
		"symlink":  func(target, path string) error { return os.Symlink(target, at(path)) },
		"readlink": func(path string) (string, error) { return os.Readlink(at(path)) },
		"realpath": func(path string) (string, error) { return filepath.EvalSymlinks(at(path)) },
		"unlink":   func(path string) error { return pathError("unlink", at(path), syscall.Unlink(at(path))) },
		"rmdir":    func(path string) error { return pathError("rmdir", at(path), syscall.Rmdir(at(path))) },
		"rm":       func(path string, recursive, force bool) error { return remove(at(path), recursive, force) },
		"mkdtemp":  func(prefix string) (string, error) { return os.MkdirTemp(filepath.Split(at(prefix) + "*")) },
		"mkdir": func(path string, recursive bool, mode uint32) error {
			if recursive {
				return os.MkdirAll(at(path), fs.FileMode(mode))
			}
			return os.Mkdir(at(path), fs.FileMode(mode))
		},
		"utimes": func(path string, accessed, modified int64) error {
			return os.Chtimes(at(path), time.UnixMilli(accessed), time.UnixMilli(modified))
		},
	}
}

// absolute leaves the path uncleaned, since "link/.." is for the system to resolve, and an empty
// one empty, since it names no file.
func (r *Runtime) absolute(path string) string {
	if path == "" || filepath.IsAbs(path) {
		return path
	}
	return r.options.Dir + string(filepath.Separator) + path
}

func pathError(operation, path string, err error) error {
	if err == nil {
		return nil
	}
	return &fs.PathError{Op: operation, Path: path, Err: err}
}

func readFile(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	tooLarge := fmt.Errorf("%s is larger than %d MiB, the most that can be read at once", path, maxRead>>20)
	var data bytes.Buffer
	if info, err := file.Stat(); err == nil && info.Size() > maxRead {
		return nil, tooLarge
	} else if err == nil {
		data.Grow(int(info.Size()) + bytes.MinRead) // Growing as it reads would take over twice the memory.
	}
	if _, err = data.ReadFrom(io.LimitReader(file, maxRead+1)); data.Len() > maxRead {
		return nil, tooLarge
	}
	return data.Bytes(), err
}

func writeFile(path string, data []byte, flag string, mode uint32) error {
	flags, ok := map[string]int{
		"w": os.O_CREATE | os.O_TRUNC, "wx": os.O_CREATE | os.O_EXCL,
		"a": os.O_CREATE | os.O_APPEND, "ax": os.O_CREATE | os.O_EXCL, "r": 0,
	}[strings.TrimSuffix(flag, "+")]
	if !ok || flag == "r" {
		return fmt.Errorf("cannot write with the flag %q", flag)
	}
	file, err := os.OpenFile(path, os.O_WRONLY|flags, fs.FileMode(mode))
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	return errors.Join(err, file.Close())
}

func remove(path string, recursive, force bool) error {
	info, err := os.Lstat(path)
	switch {
	case force && errors.Is(err, fs.ErrNotExist):
		return nil
	case err != nil:
		return err
	case info.IsDir() && !recursive:
		return pathError("rm", path, syscall.EISDIR)
	}
	return os.RemoveAll(path)
}

type entry struct {
	Name string `json:"name"`
	Mode uint32 `json:"mode"`
}

func list(path string) ([]entry, error) {
	found, err := os.ReadDir(path)
	entries := make([]entry, len(found))
	for i, file := range found {
		entries[i] = entry{file.Name(), posixMode(file.Type())}
	}
	return entries, err
}

func stats(info fs.FileInfo, err error) (map[string]any, error) {
	if err != nil {
		return nil, err
	}
	return map[string]any{
		"size":    info.Size(),
		"mode":    posixMode(info.Mode()),
		"mtimeMs": float64(info.ModTime().UnixMicro()) / 1000,
	}, nil
}

func posixMode(mode fs.FileMode) uint32 {
	kind := uint32(0o060000)
	switch mode.Type() {
	case 0:
		kind = 0o100000
	case fs.ModeDir:
		kind = 0o040000
	case fs.ModeSymlink:
		kind = 0o120000
	case fs.ModeNamedPipe:
		kind = 0o010000
	case fs.ModeSocket:
		kind = 0o140000
	case fs.ModeDevice | fs.ModeCharDevice:
		kind = 0o020000
	}
	return kind | uint32(mode.Perm())
}

// errorCode gives the `code` that Node puts on a system error, or "".
func errorCode(err error) string {
	var errno syscall.Errno
	switch {
	case !errors.As(err, &errno):
		return ""
	case errors.Is(errno, fs.ErrNotExist):
		return "ENOENT"
	}
	return errnoName(errno)
}
