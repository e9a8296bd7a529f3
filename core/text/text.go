// Package text makes text from models, tools, files and extensions fit to
// show: [Clean] removes what a terminal would obey and [Reveal] makes it
// visible, [Clip] and [Wrap] fit a width, and [Line] carries styles by name,
// for a surface to draw. [JSON] writes a value so that its text stays readable.
package text

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/charmbracelet/x/ansi"
	"github.com/charmbracelet/x/ansi/parser"
)

// Clean removes escape sequences, the marks that reorder text, and every
// control character but newline and tab.
func Clean(s string) string {
	if !strings.ContainsFunc(s, obeyed) {
		return strings.ToValidUTF8(s, "\ufffd")
	}
	var c Cleaner
	return c.Next(s)
}

// A Cleaner cleans a stream, whose escape sequences may be split across chunks.
// No sequence outlasts its line, so one left open cannot hide what follows.
type Cleaner struct {
	// Returns keeps carriage returns, for [Overwrite].
	Returns bool
	state   parser.State
}

// Next returns what may be shown of the next chunk.
func (c *Cleaner) Next(chunk string) string {
	var b strings.Builder
	b.Grow(len(chunk))
	for _, r := range chunk {
		switch {
		case r == '\n':
			c.state = parser.GroundState
			b.WriteRune(r)
		case r == ansi.ESC, c.state != parser.GroundState:
			c.state, _ = parser.Table.Transition(c.state, byte(min(r, '~')))
		case !obeyed(r), r == '\r' && c.Returns:
			b.WriteRune(r)
		}
	}
	return b.String()
}

// Overwrite cleans a program's output. Of a line that carriage returns
// rewrote, as a progress meter does, it keeps the last version.
func Overwrite(output string) string {
	c := Cleaner{Returns: true}
	lines := strings.Split(c.Next(output), "\n")
	for i, line := range lines {
		line = strings.TrimRight(line, "\r")
		lines[i] = line[strings.LastIndexByte(line, '\r')+1:]
	}
	return strings.Join(lines, "\n")
}

// Reveal spells out the characters that [Clean] would act on and those that
// take no room, and removes nothing. It is for text that the user is asked to judge.
func Reveal(s string) string {
	const controlPictures = 0x2400
	var b strings.Builder
	for _, r := range s {
		switch {
		case !obeyed(r) && !unicode.In(r, unicode.Cf, unicode.Zl, unicode.Zp):
			b.WriteRune(r)
		case r < ' ':
			b.WriteRune(controlPictures + r)
		default:
			fmt.Fprintf(&b, "<U+%04X>", r)
		}
	}
	return b.String()
}

func obeyed(r rune) bool {
	reorders := r >= '\u202a' && r <= '\u202e' || r >= '\u2066' && r <= '\u2069'
	return reorders || unicode.IsControl(r) && r != '\n' && r != '\t'
}

// Flat returns s cleaned and on one line, with one space between its words.
func Flat(s string) string { return strings.Join(strings.Fields(Clean(s)), " ") }

// Clip returns s if it fits in width cells, or else the graphemes that fit
// before an ellipsis.
func Clip(s string, width int) string {
	if width <= 0 {
		return ""
	}
	return ansi.Truncate(s, width, "…")
}

// OneLine is [Clean], with a space in place of each line break.
func OneLine(s string) string { return strings.ReplaceAll(Clean(s), "\n", " ") }
