package script

import (
	"slices"
	"strings"
	"testing"
)

// A command is never overlooked: whatever stands before it, it is listed, or lies in
// a here-document or an unknown word, or the reader says that it is in doubt.
func FuzzParse(f *testing.F) {
	for _, seed := range []string{
		"cd a && x=1 b {c,d}* ~/e 2>&1 | f", "cat <<E\n$(x)\nE", "f() { `g`; }; for i in $'\\0'; do :; done",
		"case $a in b) (( c ));; esac # d", "[[ -f ${a:-<(b)} ]] &", "a <<E & b",
	} {
		f.Add(seed)
	}
	dir := f.TempDir()
	f.Fuzz(func(t *testing.T, text string) {
		got, err := Parse(text+"\n\nmarker", dir, dir)
		if err != nil || got.Problem != "" {
			return
		}
		if !slices.ContainsFunc(got.Commands, func(c Command) bool {
			return slices.ContainsFunc(c.Words, func(w Word) bool { return w.Text == "marker" || w.Unknown }) ||
				slices.ContainsFunc(c.Redirects, func(r Redirect) bool { return r.Kind == "text" && strings.Contains(r.Word.Text, "marker") })
		}) {
			t.Fatalf("%q: %+v", text, got)
		}
	})
}
