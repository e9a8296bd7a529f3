package files

import (
	"fmt"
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
