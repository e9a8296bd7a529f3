package files

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"golang.org/x/sys/unix"
)

func TestWriteKeepsExtendedAttributesAndAccessLists(t *testing.T) {
	// The owner may read and write, and user 4242 may read.
	const list = "\x02\x00\x00\x00" + "\x01\x00\x06\x00\xff\xff\xff\xff" + "\x02\x00\x04\x00\x92\x10\x00\x00" +
		"\x04\x00\x00\x00\xff\xff\xff\xff" + "\x10\x00\x04\x00\xff\xff\xff\xff" + "\x20\x00\x00\x00\xff\xff\xff\xff"
	for _, c := range []struct{ on, name, value string }{
		{"file", "user.tag", "red"}, {"file", "user.empty", ""}, {"file", "system.posix_acl_access", list},
		{".", "system.posix_acl_default", list},
	} {
		t.Run(c.name, func(t *testing.T) {
			dir := t.TempDir()
			path := filepath.Join(dir, "file")
			if err := os.WriteFile(path, []byte("old"), 0o640); err != nil {
				t.Fatal(err)
			}
			if err := unix.Setxattr(filepath.Join(dir, c.on), c.name, []byte(c.value), 0); err != nil {
				t.Skip("this file system does not take it:", err)
			}
			before, _ := attributes(path)
			if _, has := before[c.name]; has != (c.on == "file") {
				t.Fatalf("it starts with %q", before)
			}
			old, _ := os.Stat(path)
			if err := Write(path, []byte("new"), 0o644); err != nil {
				t.Fatal(err)
			}
			now, _ := os.Stat(path)
			if after, _ := attributes(path); !maps.EqualFunc(before, after, slices.Equal) || now.Mode() != old.Mode() || os.SameFile(old, now) {
				t.Errorf("%q and %v became %q and %v, or it was written in place", before, old.Mode(), after, now.Mode())
			}
		})
	}
}
