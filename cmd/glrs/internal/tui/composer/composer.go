// Package composer is the editor for a message. It moves and deletes by
// grapheme, and lays out only the lines near the caret.
//
// Give a [Composer] keys with Press and pasted text with Insert. View returns the
// rows to draw, and Text the draft.
package composer

import (
	"strings"
	"unicode"
	"unicode/utf8"

	tea "charm.land/bubbletea/v2"
	"github.com/rivo/uniseg"

	"glrs/core/text"
)

// A Composer holds a draft. Its zero value is an empty one.
type Composer struct {
	draft string
	caret int    // a byte offset, between graphemes
	yank  string // the last word, line or draft that was deleted
	width int    // of the last view
	above int    // rows over the caret in the last view
}

// Text returns the draft.
func (c *Composer) Text() string { return c.draft }

// Before returns the draft up to the caret.
func (c *Composer) Before() string { return c.draft[:c.caret] }

// Set replaces the draft, and puts the caret at its end.
func (c *Composer) Set(draft string) {
	c.draft, c.caret = "", 0
	c.Insert(draft)
}

// Insert adds text at the caret. Any kind of line ending becomes a newline.
func (c *Composer) Insert(s string) { c.Replace(0, s) }

// Replace puts text in place of the n bytes before the caret.
func (c *Composer) Replace(n int, s string) {
	s = strings.ReplaceAll(strings.ReplaceAll(s, "\r\n", "\n"), "\r", "\n")
	c.splice(c.caret-n, c.caret, text.Clean(s))
}

// Prepend puts text before the draft, as a paragraph with the caret at its end.
func (c *Composer) Prepend(s string) {
	if c.draft != "" {
		c.draft, c.caret = "\n\n"+c.draft, 0
	}
	c.Insert(s)
}

// Scrap deletes the whole draft, for Ctrl+Y to put back.
func (c *Composer) Scrap() { c.kill(0, len(c.draft)) }

// Press applies an editing key, and reports whether it was one.
func (c *Composer) Press(key tea.KeyPressMsg) bool {
	start, end := c.line(c.caret)
	switch key.Keystroke() {
	case "left", "ctrl+b":
		c.caret = c.previous()
	case "right":
		c.caret = c.next()
	case "alt+left", "ctrl+left", "alt+b":
		c.caret = c.wordStart()
	case "alt+right", "ctrl+right", "alt+f":
		c.caret = c.wordEnd()
	case "home", "ctrl+a":
		c.caret = start
	case "end", "ctrl+e":
		c.caret = end
	case "backspace", "shift+backspace", "ctrl+h":
		c.splice(c.previous(), c.caret, "")
	case "delete", "ctrl+d":
		c.splice(c.caret, c.next(), "")
	case "alt+backspace", "ctrl+backspace", "ctrl+w":
		c.kill(c.wordStart(), c.caret)
	case "alt+delete", "ctrl+delete", "alt+d":
		c.kill(c.caret, c.wordEnd())
	case "ctrl+u":
		c.kill(start, c.caret)
	case "ctrl+k":
		c.kill(c.caret, end)
	case "ctrl+y":
		c.Insert(c.yank)
	default:
		if key.Text == "" {
			return false
		}
		c.Insert(key.Text)
	}
	return true
}

func (c *Composer) splice(from, to int, s string) {
	c.draft = c.draft[:from] + s + c.draft[to:]
	// What now meets at the caret may have become one grapheme.
	_, c.caret = c.around(from + len(s))
}

func (c *Composer) kill(from, to int) {
	if from < to {
		c.yank = c.draft[from:to]
		c.splice(from, to, "")
	}
}

// line returns the bounds of the line that holds an offset, without its newline.
func (c *Composer) line(at int) (start, end int) {
	rest, _, _ := strings.Cut(c.draft[at:], "\n")
	return strings.LastIndexByte(c.draft[:at], '\n') + 1, at + len(rest)
}

// around returns the nearest offsets between graphemes on each side of at, or at itself.
func (c *Composer) around(at int) (before, after int) {
	// Two ASCII characters never join, so the scan can start between any such pair.
	before = at
	for before > 0 && before < len(c.draft) && c.draft[before-1]|c.draft[before] >= utf8.RuneSelf {
		before--
	}
	for state := -1; before < at; {
		var cluster string
		cluster, _, _, state = uniseg.FirstGraphemeClusterInString(c.draft[before:], state)
		if before+len(cluster) > at {
			return before, before + len(cluster)
		}
		before += len(cluster)
	}
	return at, at
}

func (c *Composer) previous() int {
	before, _ := c.around(max(c.caret-1, 0))
	return before
}

func (c *Composer) next() int {
	_, after := c.around(min(c.caret+1, len(c.draft)))
	return after
}

func inWord(r rune) bool {
	return r == '_' || unicode.In(r, unicode.L, unicode.N, unicode.M, unicode.So)
}
func outside(r rune) bool { return !inWord(r) }

func (c *Composer) wordStart() int {
	before, _ := c.around(len(strings.TrimRightFunc(strings.TrimRightFunc(c.Before(), outside), inWord)))
	return before
}

func (c *Composer) wordEnd() int {
	rest := strings.TrimLeftFunc(strings.TrimLeftFunc(c.draft[c.caret:], outside), inWord)
	_, after := c.around(len(c.draft) - len(rest))
	return after
}
