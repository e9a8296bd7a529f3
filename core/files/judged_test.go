//go:build linux || darwin

package files

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
)

// What has become a link since it was resolved is neither read, listed nor written.
func TestResolvedPathsFollowNoLink(t *testing.T) {
	dir, _ := Resolve(t.TempDir())
	link := filepath.Join(dir, "link")
	if err := errors.Join(Write(filepath.Join(dir, "far/in/old"), nil, 0o644), os.Symlink("far", link)); err != nil {
		t.Fatal(err)
	}
	_, read := openResolved(link+"/in/old", os.O_RDONLY)
	_, listed := readFolder(link + "/in/")
	for name, err := range map[string]error{
		"read": read, "list": listed, "change": write(link+"/in/old", nil, 0o644),
		"create": write(link+"/in/new", nil, 0o644), "create with a folder": write(link+"/in/sub/new", nil, 0o644),
	} {
		if !errors.Is(err, errMoved) {
			t.Errorf("%s: %v", name, err)
		}
	}
}
