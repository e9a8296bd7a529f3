//go:build unix

package files

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"pgregory.net/rapid"

	_ "glrs/core/seeded"
)

// project makes a folder of files, enters it, and keeps git from the user's settings.
func project(t *testing.T, files map[string]string) Root {
	t.Helper()
	dir, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	t.Chdir(dir)
	t.Setenv("HOME", t.TempDir())
	t.Setenv("XDG_CONFIG_HOME", "")
	for path, content := range files {
		put(t, path, content)
	}
	return Root(dir)
}

func put(t testing.TB, path, content string) {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(path), 0o755))
	must(t, os.WriteFile(path, []byte(content), 0o644))
}

func TestEditChangesOnlyWhatIsAsked(t *testing.T) {
	for _, c := range []struct {
		name, before string
		edit         Edit
		after, err   string
	}{
		{"mark and CRLF", "\uFEFFone\r\ntwo\r\nthree", Edit{Old: "one\ntwo", New: "1\n2\n2b"}, "\uFEFF1\r\n2\r\n2b\r\nthree", ""},
		{"new line in the last", "one\r\ntwo", Edit{Old: "two", New: "two\nthree"}, "one\r\ntwo\r\nthree", ""},
		{"leading newline", "a\r\nb\r\n", Edit{Old: "\nb", New: ""}, "a\r\n", ""},
		{"mixed endings", "a\r\nb\nc\r\nd\n", Edit{Old: "a\nb\nc\nd", New: "a\nB\nB2\nc\nd"}, "a\r\nB\nB2\nc\r\nd\n", ""},
		{"local endings", "x\r\nx\n", Edit{Old: "x", New: "y\nz", All: true}, "y\r\nz\r\ny\nz\n", ""},
		{"ambiguous across endings", "a\r\nb\na\nb\n", Edit{Old: "a\nb", New: "c"}, "", "2 times (lines 1, 3)"},
		{"Latin-1 elsewhere", "n = 1\n# caf\xe9\n", Edit{Old: "n = 1", New: "n = 2"}, "n = 2\n# caf\xe9\n", ""},
		{"Latin-1 within", "n = 1\n# caf\xe9\n", Edit{Old: "1\n# caf\uFFFD", New: "2\n# caf\uFFFD"}, "n = 2\n# caf\xe9\n", ""},
		{"Latin-1 overwritten", "# caf\xe9\n", Edit{Old: "# caf\uFFFD", New: "// caf\uFFFD"}, "", "not UTF-8"},
		{"UTF-16", "\xff\xfea\x00\r\x00\n\x00", Edit{Old: "a\n", New: "é\n"}, "\xff\xfe\xe9\x00\r\x00\n\x00", ""},
		{"no template", "x", Edit{Old: "x", New: "echo $$ $& $1 ${x}"}, "echo $$ $& $1 ${x}", ""},
		{"look-alike", "a – b  \nit’s\nc — d \n", Edit{Old: "it's", New: "it is"}, "a – b  \nit is\nc — d \n", ""},
		{"look-alike kept", "it’s  \nold\n", Edit{Old: "it's\nold", New: "it's\nnew"}, "it’s  \nnew\n", ""},
		{"exact first", "it’s it's", Edit{Old: "it's", New: "x"}, "it’s x", ""},
		{"empty", "a", Edit{New: "b"}, "", "old_string is empty"},
		{"overlapping", "aaa", Edit{Old: "aa", New: "b"}, "", "2 times"},
		{"overlapping, all", "aaaaa", Edit{Old: "aa", New: "b", All: true}, "bba", ""},
		{"wrong indent", "a\n\tcall()\n", Edit{Old: "    call()", New: "b"}, "", `part of it is on line 2, which reads "\tcall()"`},
		{"binary", "a\x00", Edit{Old: "a", New: "b"}, "", "binary"},
	} {
		t.Run(c.name, func(t *testing.T) {
			root := project(t, map[string]string{"f": c.before})
			_, err := root.Edit(t.Context(), []FileEdits{{"f", []Edit{c.edit}}})
			if c.err != "" {
				wantError(t, err, c.err)
				c.after = c.before
			} else {
				must(t, err)
			}
			wantContent(t, "f", c.after)
		})
	}
}

func TestEditInCRLFEqualsEditInLF(t *testing.T) {
	text := rapid.StringOf(rapid.RuneFrom([]rune("ab\n語")))
	rapid.Check(t, func(t *rapid.T) {
		edit := Edit{Old: "a" + text.Draw(t, "old"), New: text.Draw(t, "new"), All: true}
		before := text.Draw(t, "head") + edit.Old + text.Draw(t, "tail") + "\n"
		want := strings.ReplaceAll(before, edit.Old, edit.New)
		for _, ending := range []string{"\n", "\r\n"} {
			got := revision{text: []byte(strings.ReplaceAll(before, "\n", ending))}
			if err := got.apply(edit); err != nil || string(got.text) != strings.ReplaceAll(want, "\n", ending) {
				t.Fatalf("got %q, %v", got.text, err)
			}
		}
	})
}

func TestEditIsAllOrNothing(t *testing.T) {
	root := project(t, map[string]string{"a": "1", "b": "2"})
	_, err := root.Edit(t.Context(), []FileEdits{{"a", []Edit{{Old: "1", New: "x"}}}, {"b", []Edit{{Old: "2", New: "y"}, {Old: "2"}}}})
	wantError(t, err, "b, edit 2: old_string was not found")
	wantContent(t, "a", "1")
	wantContent(t, "b", "2")
}

func TestEditsToOneFileAllLand(t *testing.T) {
	root := project(t, map[string]string{"f": "a b c d e f"})
	must(t, os.Symlink("f", "link"))
	_, err := root.Edit(t.Context(), []FileEdits{{"f", []Edit{{Old: "a", New: "A"}}}, {"link", []Edit{{Old: "b", New: "B"}}}})
	must(t, err)
	var calls sync.WaitGroup
	for _, letter := range []string{"c", "d", "e", "f"} {
		calls.Go(func() {
			if _, err := root.Edit(t.Context(), []FileEdits{{"f", []Edit{{Old: letter, New: strings.ToUpper(letter)}}}}); err != nil {
				t.Error(err)
			}
		})
	}
	calls.Wait()
	wantContent(t, "f", "A B C D E F")
}

func TestSaveKeepsTheStyleOfTheFile(t *testing.T) {
	for _, c := range []struct{ before, text, after string }{
		{"\uFEFFa\r\nb\r\n", "c\nd\ne\n", "\uFEFFc\r\nd\r\ne\r\n"},
		{"\uFEFFa\n", "\uFEFFb\n", "\uFEFFb\n"},
		{"a\r\nb\nc\r\n", "a\nb\nC\n", "a\r\nb\nC\r\n"},
		{"a\n", "b\r\n", "b\r\n"},
		{"caf\xe9\na\n", "caf\uFFFD\nb\n", "caf\xe9\nb\n"},
		{"a\r\n", "", ""},
	} {
		_, err := project(t, map[string]string{"f": c.before}).Save(t.Context(), "f", c.text)
		must(t, err)
		wantContent(t, "f", c.after)
	}
}

func TestDiffNumbersLinesOfTheWholeText(t *testing.T) {
	var before strings.Builder
	for i := range 5000 {
		fmt.Fprintf(&before, "line %d\n", i+1)
	}
	got := Diff([]byte(before.String()), []byte(strings.Replace(before.String(), "line 3000\n", "x\ny\n", 1)), 0)
	want := "@@ -2997,7 +2997,8 @@\n line 2997\n line 2998\n line 2999\n-line 3000\n+x\n+y\n line 3001\n line 3002\n line 3003\n"
	if got != (Difference{Hunks: want, Added: 2, Removed: 1}) {
		t.Errorf("got %+v", got)
	}
	got = Diff([]byte(before.String()), []byte(strings.ReplaceAll(before.String(), "0\n", "x\n")), 200)
	if got.Added != 500 || got.Removed != 500 || !got.Cut || len(got.Hunks) > 200 {
		t.Errorf("got %+v", got)
	}
}

func TestEachOfManyEditsSeesTheLast(t *testing.T) {
	path := filepath.Join(t.TempDir(), "f")
	if err := os.WriteFile(path, []byte("start 0 end\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	edits := []Edit{{Old: "0", New: "1 one"}, {Old: "start ", New: ""}, {Old: "1", New: "22"}, {Old: " one", New: "3"}, {Old: "223", New: "last"}}
	changes, err := Root(filepath.Dir(path)).Edit(t.Context(), []FileEdits{{"f", edits}})
	if err != nil {
		t.Fatal(err)
	}
	if got, _ := os.ReadFile(path); string(got) != "last end\n" || !strings.Contains(changes[0].Diff.Hunks, "-start 0 end\n+last end") {
		t.Errorf("the file has %q, and the diff %q", got, changes[0].Diff.Hunks)
	}
}
