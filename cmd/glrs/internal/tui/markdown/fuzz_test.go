package markdown

import (
	"image/color"
	"slices"
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"

	"glrs/cmd/glrs/internal/tui/theme"
	"glrs/core/text"
)

// A text splits the same way wherever a stream cuts it, and draws within the width.
func FuzzMarkdown(f *testing.F) {
	f.Add("# a\n1. b\n   ```go\n   c\n   ```\n> - d &#27;[2J\n\n|e|f|\n|-|-|\n|[g](h)|`i`|", uint(9))
	th := theme.New(color.Black, false, nil)
	f.Fuzz(func(t *testing.T, source string, at uint) {
		source = text.Clean(source)
		cut := len(string([]rune(source)[:at%uint(len([]rune(source))+1)]))
		var s Splitter
		first, _ := s.Write(source[:cut])
		first = slices.Clone(first)
		second, open := s.Write(source[cut:])
		if got := slices.Concat(first, second, open); !slices.Equal(got, Split(source)) {
			t.Fatalf("%q, cut at %d, gives %v", source, cut, got)
		}
		for row := range strings.SplitSeq(draw(th, source, 40), "\n") {
			if plain := ansi.Strip(row); ansi.StringWidth(row) > 40 || text.Clean(plain) != plain || strings.Contains(row, "\x1b[2J") {
				t.Fatalf("%q draws the row %q", source, row)
			}
		}
	})
}
