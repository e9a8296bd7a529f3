package watch

import (
	"os"
	"path/filepath"
	"testing"
	"time"
)

func TestWatchesShareAFolderAndFollowItsReplacement(t *testing.T) {
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	folder := filepath.Join(t.TempDir(), "a", "b")
	file := filepath.Join(folder, "file")
	other, err := New()
	check(err)
	w, err := New()
	check(err)
	defer w.Close()
	_, err = other.Set([]string{file})
	check(err)

	// expect sets the watch as its users do, and waits for it to notice a change.
	expect := func(what string, change func() error) {
		t.Helper()
		for again := true; again; check(err) {
			again, err = w.Set([]string{file})
		}
		check(change())
		select {
		case <-w.Changed:
		case <-time.After(30 * time.Second):
			t.Fatalf("it missed %s", what)
		}
	}
	save := func() error { return os.WriteFile(file, []byte("x"), 0o600) }
	create := func() error { return os.MkdirAll(folder, 0o700) }
	expect("a new folder", create)
	expect("a new file", save)
	other.Close()
	expect("a save after the other watch closed", save)
	expect("a deleted folder", func() error { return os.RemoveAll(folder) })
	expect("the folder's return", create)
	expect("a save in it", save)
}
