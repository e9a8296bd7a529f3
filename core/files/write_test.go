//go:build unix

package files

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantContent(t *testing.T, path, want string) {
	t.Helper()
	got, err := os.ReadFile(path)
	must(t, err)
	if string(got) != want {
		t.Errorf("%s holds %q, want %q", path, got, want)
	}
}

func wantError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got error %v, want one with %q", err, want)
	}
}

func wantMode(t *testing.T, path string, want os.FileMode) {
	t.Helper()
	info, err := os.Lstat(path)
	must(t, err)
	if info.Mode() != want {
		t.Errorf("%s has mode %v, want %v", path, info.Mode(), want)
	}
}

func TestWriteMakesPrivateFoldersForAPrivateFile(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, Write("a/b/c", []byte("x"), 0o600))
	wantContent(t, "a/b/c", "x")
	wantMode(t, "a/b/c", 0o600)
	wantMode(t, "a/b", os.ModeDir|0o700)
}

func TestWriteKeepsIdentity(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, os.WriteFile("script", []byte("old"), 0o600))
	must(t, os.Chmod("script", 0o755))
	must(t, os.Symlink("script", "link"))
	must(t, Write("link", []byte("through the link"), 0o600))
	wantContent(t, "script", "through the link")
	wantMode(t, "script", 0o755)

	must(t, os.Link("script", "twin"))
	for _, content := range []string{"short", "a good deal longer", ""} {
		must(t, Write("twin", []byte(content), 0o600))
		wantContent(t, "script", content)
	}

	must(t, os.Symlink("not/yet", "dangling"))
	must(t, Write("dangling", []byte("made"), 0o600))
	wantContent(t, "not/yet", "made")

	if left, _ := filepath.Glob(".glrs-*"); len(left) > 0 {
		t.Errorf("left behind %v", left)
	}
}

func TestWriteKeepsTheOwner(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, os.WriteFile("f", nil, 0o600))
	if os.Chown("f", 1234, 5678) != nil {
		t.Skip("only root can give a file away")
	}
	must(t, Write("f", []byte("x"), 0o600))
	var stat syscall.Stat_t
	must(t, syscall.Stat("f", &stat))
	if stat.Uid != 1234 || stat.Gid != 5678 {
		t.Errorf("the owner is now %d:%d", stat.Uid, stat.Gid)
	}
}

func TestWriteRefusesWhatIsNoFile(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, syscall.Mkfifo("pipe", 0o600))
	must(t, os.Symlink("loop", "loop"))
	wantError(t, Write(".", nil, 0o600), "it is a directory")
	wantError(t, Write("pipe", nil, 0o600), "not a regular file")
	wantError(t, Write("pipe/x", nil, 0o600), "not a directory")
	wantError(t, Write("loop", nil, 0o600), "links")
}

func TestWriteRespectsPermissions(t *testing.T) {
	if os.Getuid() == 0 {
		t.Skip("nothing is read-only to root")
	}
	t.Chdir(t.TempDir())
	must(t, os.WriteFile("locked", []byte("old"), 0o400))
	must(t, os.WriteFile("open", []byte("old"), 0o600))
	wantError(t, Write("locked", nil, 0o600), "permission denied")
	wantContent(t, "locked", "old")

	must(t, os.Chmod(".", 0o500))
	defer func() { must(t, os.Chmod(".", 0o700)) }()
	must(t, Write("open", []byte("new"), 0o600))
	wantContent(t, "open", "new")
}

func TestAFailedWritePutsBackTheFilesBeforeIt(t *testing.T) {
	root := Root(t.TempDir())
	var drafts []*draft
	for _, name := range []string{"first", "second"} {
		must(t, Write(root.Abs(name), []byte("\uFEFFold\r\n"), 0o700))
		d, err := root.openDraft(t.Context(), name)
		must(t, err)
		must(t, d.apply(Edit{Old: "old", New: "newer"}))
		drafts = append(drafts, d)
	}
	must(t, os.Remove(root.Abs("second")))
	must(t, os.Mkdir(root.Abs("second"), 0o700))

	_, err := commit(drafts)
	wantError(t, err, "second: it is a directory")
	wantContent(t, root.Abs("first"), "\uFEFFold\r\n")
	wantMode(t, root.Abs("first"), 0o700)
}
