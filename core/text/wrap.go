package text

import (
	"strings"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"
)

// Tab is how a tab is drawn.
const Tab = "    "

// Grapheme returns the length in bytes and the width in cells of the first
// grapheme of s, which must not be empty.
func Grapheme(s string) (size, cells int) {
	switch {
	case s[0] == '\t':
		return 1, len(Tab)
	case s[0] < utf8.RuneSelf && (len(s) == 1 || s[1] < utf8.RuneSelf):
		return 1, 1
	}
	cluster, cells := ansi.FirstGraphemeCluster(s, ansi.GraphemeWidth)
	return len(cluster), cells
}

// Rows cuts one line into rows of at most width cells, after a space where it
// can. Joined, the rows are s again: the space at a cut may hang over the edge.
func Rows(s string, width int) []string {
	var rows []string
	var start, used, word, beforeWord int
	for at := 0; at < len(s); {
		size, cells := Grapheme(s[at:])
		hangs := s[at] == ' ' && used == width
		if used+cells > width && at > start && !hangs {
			if word <= start {
				word, beforeWord = at, used
			}
			rows = append(rows, s[start:word])
			start, used = word, used-beforeWord
			continue
		}
		used += cells
		if s[at] == ' ' {
			word, beforeWord = at+size, used
		}
		at += size
	}
	return append(rows, s[start:])
}

// Wrap cuts a line as [Rows] does, and keeps its styles.
func Wrap(line Line, width int) []Line {
	var wrapped []Line
	var span Span
	for _, row := range Rows(line.String(), width) {
		var cut Line
		for left := len(row); left > 0; {
			for span.Text == "" {
				span, line = line[0], line[1:]
			}
			taken := span
			taken.Text = span.Text[:min(left, len(span.Text))]
			span.Text = span.Text[len(taken.Text):]
			cut, left = append(cut, taken), left-len(taken.Text)
		}
		wrapped = append(wrapped, cut)
	}
	return wrapped
}

// String returns the line without its styles.
func (l Line) String() string {
	var b strings.Builder
	for _, span := range l {
		b.WriteString(span.Text)
	}
	return b.String()
}
