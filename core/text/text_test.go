package text

import (
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"
	"pgregory.net/rapid"

	_ "glrs/core/seeded"
)

func TestControlCharacters(t *testing.T) {
	for _, c := range []struct {
		fn       func(string) string
		in, want string
	}{
		{Clean, "a\x1b[?1049hb\x1b[2J\tc\r\n", "ab\tc\n"},
		{Clean, "a\x1b]0;tïtle\ab\x1b]8;;x\x1b\\c", "abc"},
		{Clean, "a\x1b]left open\nb", "a\nb"},
		{Clean, "a\u009b\u202eb\xff", "ab\ufffd"},
		{Overwrite, "10%\r\x1b[K90%\r\ndone\r", "90%\ndone"},
		{Reveal, "ls\x1b[8m; x\r\u202e", "ls␛[8m; x␍<U+202E>"},
	} {
		if got := c.fn(c.in); got != c.want {
			t.Errorf("%q gave %q, want %q", c.in, got, c.want)
		}
	}
}

func TestCleanerIgnoresChunking(t *testing.T) {
	bits := rapid.SampledFrom([]string{"\x1b", "[", "]", "2", "J", "\a", "\\", "P", "é", "\n", "\r"})
	rapid.Check(t, func(t *rapid.T) {
		chunks := rapid.SliceOf(bits).Draw(t, "chunks")
		var c Cleaner
		var got string
		for _, chunk := range chunks {
			got += c.Next(chunk)
		}
		if want := Clean(strings.Join(chunks, "")); got != want || strings.ContainsFunc(got, obeyed) {
			t.Fatalf("got %q, want %q", got, want)
		}
	})
}

func TestWrapFitsAndLosesNothing(t *testing.T) {
	bits := rapid.SampledFrom([]string{"", "a", "word", " ", "日本語", "✅", "e\u0301", "👩‍👩‍👧"})
	rapid.Check(t, func(t *rapid.T) {
		var line Line
		for _, s := range rapid.SliceOf(bits).Draw(t, "spans") {
			line = append(line, Span{Text: s})
		}
		width := rapid.IntRange(-1, 12).Draw(t, "width")
		var joined string
		for _, row := range Wrap(line, width) {
			joined += row.String()
			if ansi.StringWidth(strings.TrimSuffix(row.String(), " ")) > max(width, 2) {
				t.Fatalf("%q is wider than %d", row, width)
			}
		}
		if joined != line.String() {
			t.Fatalf("got %q, want %q", joined, line)
		}
	})
}
