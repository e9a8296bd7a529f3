package text

import (
	"strings"
	"testing"
	"unicode/utf8"
)

// Nothing that a terminal obeys gets through, and no line is lost.
func FuzzClean(f *testing.F) {
	for _, seed := range []string{"a\x1b[31mb\x1b]0;t\x07\r\nc", "\x9b1m\u009b\u202e\xc2\x1b[m\x9b", "\x1bP\n\t50%\r100%"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, s string) {
		for _, shown := range []string{Clean(s), Overwrite(s), Reveal(s)} {
			if strings.ContainsFunc(shown, obeyed) || !utf8.ValidString(shown) || strings.Count(shown, "\n") != strings.Count(s, "\n") {
				t.Fatalf("%q is shown as %q", s, shown)
			}
		}
	})
}
