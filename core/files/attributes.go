//go:build linux || darwin

package files

import (
	"bytes"
	"os"
	"slices"
	"strings"

	"golang.org/x/sys/unix"
)

// ofContent are the attributes that vouch for a file's content, and go when that changes.
var ofContent = [...]string{"security.capability", "security.ima", "security.evm"}

// inheritAttributes gives f the extended attributes of the file at path, and no others.
// On Linux, they include its access control list and its SELinux label.
func inheritAttributes(f *os.File, path string) error {
	want, err := attributes(path)
	if err != nil {
		return err
	}
	have, err := attributes(f.Name())
	if err != nil {
		return err
	}
	for name, value := range want {
		if held, ok := have[name]; !ok || !bytes.Equal(held, value) {
			if err := unix.Fsetxattr(int(f.Fd()), name, value, 0); err != nil {
				return err
			}
		}
	}
	for name := range have {
		// Such as the list that a folder hands to each new file.
		if _, wanted := want[name]; !wanted {
			if err := unix.Fremovexattr(int(f.Fd()), name); err != nil {
				return err
			}
		}
	}
	return nil
}

func attributes(path string) (map[string][]byte, error) {
	all := map[string][]byte{}
	names, _ := sized(func(into []byte) (int, error) { return unix.Llistxattr(path, into) }) // a file system may have none
	for name := range strings.SplitSeq(string(names), "\x00") {
		if name == "" || slices.Contains(ofContent[:], name) {
			continue
		}
		var err error
		if all[name], err = sized(func(into []byte) (int, error) { return unix.Lgetxattr(path, name, into) }); err != nil {
			return nil, err
		}
	}
	return all, nil
}

// sized calls get for the size of a value, and then for the value.
func sized(get func(into []byte) (int, error)) ([]byte, error) {
	size, err := get(nil)
	if err != nil || size == 0 {
		return nil, err
	}
	value := make([]byte, size)
	size, err = get(value)
	return value[:max(size, 0)], err
}
