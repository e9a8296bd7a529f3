//go:build unix

package snapshot

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	_ "glrs/core/seeded"
)

func newStore(t *testing.T) Store {
	root, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	return Store{Dir: t.TempDir(), Root: root, Owner: "owner"}
}

// tree describes all that is under a folder.
func tree(root string) map[string]string {
	all := map[string]string{}
	_ = filepath.Walk(root, func(path string, info fs.FileInfo, _ error) error {
		target, _ := os.Readlink(path)
		var content []byte
		if info.Mode().IsRegular() {
			content, _ = os.ReadFile(path)
		}
		all[path[len(root):]] = fmt.Sprintf("%s %s%s", info.Mode(), target, content)
		return nil
	})
	return all
}

// meddle does a few random things to a tree. Those that the system refuses do not matter.
func meddle(t *rapid.T, root string) {
	name := rapid.Map(rapid.SliceOfN(rapid.SampledFrom([]string{"a", "b", "a.b"}), 1, 3), func(parts []string) string {
		return filepath.Join(root, filepath.Join(parts...))
	})
	for range rapid.IntRange(0, 8).Draw(t, "changes") {
		path := name.Draw(t, "path")
		switch rapid.IntRange(0, 6).Draw(t, "change") {
		case 0, 1:
			_ = os.MkdirAll(filepath.Dir(path), 0o755)
			_ = os.WriteFile(path, []byte(rapid.SampledFrom([]string{"", "x", "y", "\x00\r\n"}).Draw(t, "content")), 0o644)
		case 2:
			_ = os.RemoveAll(path)
		case 3:
			_ = os.MkdirAll(path, 0o750)
		case 4:
			_ = os.Symlink(name.Draw(t, "target"), path)
		case 5:
			_ = os.Chmod(path, rapid.SampledFrom([]fs.FileMode{0o700, 0o755}).Draw(t, "mode"))
		case 6:
			_ = os.Rename(path, name.Draw(t, "to"))
		}
	}
}

func record(t *testing.T, s Store, change func()) string {
	t.Helper()
	r := s.Begin()
	if err := r.KeepAll(t.Context()); err != nil {
		t.Fatal(err)
	}
	change()
	if err := r.Finish(t.Context()); err != nil {
		t.Fatal(err)
	}
	return r.ID
}

func TestRevertAndItsReverseAreExact(outer *testing.T) {
	rapid.Check(outer, func(t *rapid.T) {
		s := newStore(outer)
		meddle(t, s.Root)
		var ids []string
		var trees []map[string]string
		for range rapid.IntRange(1, 3).Draw(t, "turns") {
			trees = append(trees, tree(s.Root))
			ids = append(ids, record(outer, s, func() { meddle(t, s.Root) }))
		}
		last, back := tree(s.Root), rapid.IntRange(0, len(ids)-1).Draw(t, "back to")
		out, err := s.Revert(ids[back:], RevertOptions{})
		if got := tree(s.Root); err != nil || !maps.Equal(got, trees[back]) || len(out.Failed)+len(out.Conflicts) > 0 {
			t.Fatalf("%v, %+v\n got %q\nwant %q", err, out, got, trees[back])
		}
		out, err = s.Revert(strings.Fields(out.ID), RevertOptions{})
		if got := tree(s.Root); err != nil || !maps.Equal(got, last) {
			t.Fatalf("the reverse: %v, %+v\n got %q\nwant %q", err, out, got, last)
		}
	})
}

func (s Store) write(name, content string) {
	_ = os.MkdirAll(filepath.Dir(filepath.Join(s.Root, name)), 0o755)
	_ = os.WriteFile(filepath.Join(s.Root, name), []byte(content), 0o644)
}

func TestAChangeOfIgnoreRulesLosesNothing(t *testing.T) {
	s := newStore(t)
	for name, content := range map[string]string{".gitignore": ".env\nbuild/\n", ".env": "mine", "build/out": "built", "notes": "kept"} {
		s.write(name, content)
	}
	want := tree(s.Root)
	id := record(t, s, func() { s.write(".gitignore", "notes\n"); s.write("notes", "changed") })
	if out, err := s.Revert([]string{id}, RevertOptions{}); err != nil || len(out.Failed) > 0 || !maps.Equal(tree(s.Root), want) {
		t.Errorf("%v, %+v, %q", err, out, tree(s.Root))
	}
}

func TestAChangeInAPauseIsAConflict(t *testing.T) {
	s := newStore(t)
	r := s.Begin()
	_ = r.KeepAll(t.Context())
	s.write("ours", "1")
	r.Pause()
	for paused := time.Now(); look(s.Root+"/theirs").Stamp.Changed <= paused.UnixNano(); {
		s.write("theirs", "1")
	}
	_ = r.Finish(t.Context())
	if out, _ := s.Revert([]string{r.ID}, RevertOptions{}); fmt.Sprint(out.Removed, out.Conflicts) != fmt.Sprintf("[%s/ours] [%[1]s/theirs]", s.Root) {
		t.Errorf("%+v", out)
	}
}

func TestWhatMovesAfterAKillIsAConflict(t *testing.T) {
	s, elsewhere := newStore(t), newStore(t)
	elsewhere.write("photos/old/one", "the only copy")
	s.write("src/a", "1")
	s.write("unwanted", "1")
	const tick = 30 * time.Millisecond
	time.Sleep(tick)
	r := s.Begin()
	_ = r.KeepAll(t.Context())
	Abandon(r.ID)
	time.Sleep(tick)
	if err := errors.Join(os.Rename(elsewhere.Root+"/photos", s.Root+"/photos"), os.Rename(s.Root+"/src", s.Root+"/lib"), os.Remove(s.Root+"/unwanted")); err != nil {
		t.Fatal(err)
	}
	want := tree(s.Root)
	if out, err := s.Revert([]string{r.ID}, RevertOptions{}); err != nil || len(out.Conflicts) == 0 || !maps.Equal(tree(s.Root), want) {
		t.Errorf("%v, %+v, %q", err, out, tree(s.Root))
	}
}

func TestNothingIsRestoredThroughALink(t *testing.T) {
	s, elsewhere := newStore(t), t.TempDir()
	s.write("dir/file", "old")
	id := record(t, s, func() { _ = os.Remove(s.Root + "/dir/file") })
	_ = os.Remove(s.Root + "/dir")
	_ = os.Symlink(elsewhere, s.Root+"/dir")
	if out, _ := s.Revert([]string{id}, RevertOptions{}); len(out.Failed) != 1 || len(tree(elsewhere)) != 1 {
		t.Errorf("%+v, %q", out, tree(elsewhere))
	}
}

func TestPruningAndWhatItLeaves(t *testing.T) {
	for name, limits := range map[string]struct {
		later time.Duration
		room  int64
	}{"age": {maxAge + time.Hour, maxStoreBytes}, "size": {25 * time.Hour, 0}} {
		s := newStore(t)
		s.write("file", "1")
		id := record(t, s, func() { s.write("file", "2") })
		s.prune(time.Now().Add(limits.later), limits.room)
		if out, _ := s.Revert([]string{id}, RevertOptions{}); out.Missing != 1 {
			t.Errorf("%s: %+v", name, out)
		}
		id = record(t, s, func() { s.write("file", "3") })
		if all := s.Diff([]string{id}, 100); len(all.Files) != 1 || !strings.Contains(all.Files[0].Diff.Hunks, "-2") {
			t.Errorf("%s, afterwards: %+v", name, all)
		}
	}
}

func TestTooLarge(t *testing.T) {
	s := newStore(t)
	sparse := func(name string, size int64) { s.write(name, ""); _ = os.Truncate(filepath.Join(s.Root, name), size) }
	sparse("video", maxFileBytes+1)
	id := record(t, s, func() { _ = os.Remove(s.Root + "/video") })
	if out, _ := s.Revert([]string{id}, RevertOptions{}); len(out.Failed) != 1 || out.Failed[0].Reason != tooLarge {
		t.Errorf("%+v", out)
	}
	for i := range maxBytes/maxFileBytes + 1 {
		sparse(fmt.Sprint(i), maxFileBytes)
	}
	if err := s.Begin().KeepAll(t.Context()); err == nil || !strings.Contains(err.Error(), "more than 2 GiB") {
		t.Error(err)
	}
}

func TestPrepareMakesOnlyTheFirstCopy(t *testing.T) {
	s := newStore(t)
	for _, content := range []string{"first", "second"} {
		if err := errors.Join(os.WriteFile(filepath.Join(s.Root, content), []byte(content), 0o600), s.Prepare(t.Context())); err != nil {
			t.Fatal(err)
		}
	}
	kept := lastMirror(s.mirrorDir()).byPath
	if root := filepath.ToSlash(s.Root); kept[root+"/first"] == nil || kept[root+"/second"] != nil {
		t.Errorf("the copy holds %v", kept)
	}
}
