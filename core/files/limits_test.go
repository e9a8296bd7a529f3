package files

import (
	"fmt"
	"os"
	"strings"
	"testing"
)

func TestGlobLimits(t *testing.T) {
	for glob, fits := range map[string]bool{
		strings.Repeat("{a,b}", 9): true, strings.Repeat("{a,b}", 10): false, strings.Repeat(`\{a,b\}`, 99): true,
		strings.Repeat("a", maxGlobBytes): true, strings.Repeat("a", maxGlobBytes+1): false,
	} {
		_, err := Root(t.TempDir()).Glob(t.Context(), Scope{Glob: glob}, 0)
		if fits != (err == nil) || !fits && !strings.Contains(err.Error(), "1000 combinations") {
			t.Errorf("%.60q: %v", glob, err)
		}
	}
}

func TestAnIgnoreFileThatIsTooLargeFailsTheSearch(t *testing.T) {
	for _, file := range []string{".gitignore", ".git/info/exclude", "a/.gitignore", "a/b/.gitignore"} {
		root := Root(t.TempDir())
		for _, name := range []string{".git/HEAD", "a/b/secret", file} {
			must(t, Write(root.Abs(name), []byte("secret\n#"), 0o600))
		}
		must(t, os.Truncate(root.Abs(file), maxIgnoreBytes))
		if got, err := root.List(t.Context(), Scope{Path: "a"}); len(got) > 0 || err != nil {
			t.Errorf("%s at the limit: %q, %v", file, got, err)
		}
		must(t, os.Truncate(root.Abs(file), maxIgnoreBytes+1))
		if got, err := root.List(t.Context(), Scope{Path: "a"}); len(got) > 0 || !strings.Contains(fmt.Sprint(err), file+" is over 16 MiB") {
			t.Errorf("%s over the limit: %q, %v", file, got, err)
		}
		if got, err := root.List(t.Context(), Scope{Path: "a", Ignored: true}); len(got) != 1 || err != nil {
			t.Errorf("%s, with what is ignored: %q, %v", file, got, err)
		}
	}
}

func TestFrontmatterDepth(t *testing.T) {
	for depth, want := range map[int]string{32: "<nil>", 33: "line 2: a is nested more than 32 deep"} {
		_, err := parseMarkdown([]string{"---", "a: " + strings.Repeat("[", depth) + "b" + strings.Repeat("]", depth), "---"})
		if fmt.Sprint(err) != want {
			t.Errorf("%d deep: %v", depth, err)
		}
	}
}

func TestEditsOfATextThatRepeatsItself(t *testing.T) {
	rows := func(row string, n int) string { return strings.Repeat(row+"\r\n", n) }
	text := revision{text: []byte(rows("0,0", 500_000))}
	for old, want := range map[string]string{rows("0,0", 9000): "occurs 1000 times or more", rows("0,0", 9000) + "x": "not found"} {
		if err := text.apply(Edit{Old: old}); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	must(t, text.apply(Edit{Old: ",", New: ";", All: true}))
	if string(text.text) != rows("0;0", 500_000) {
		t.Error("not every comma was replaced")
	}
}
