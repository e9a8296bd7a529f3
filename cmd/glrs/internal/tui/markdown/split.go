// Package markdown draws a reply while it is being written. A [Splitter] cuts
// the text into small pieces that can each be drawn alone, and only the last
// ones change as text arrives, so a frame costs the same however long the reply
// is. A [Renderer] draws one piece.
package markdown

import (
	"strings"
	"unicode/utf8"

	"glrs/core/text"
)

// The sizes at which a block goes on in a new piece.
const (
	maxBytes  = 4096
	maxLines  = 40
	codeLines = 8 // from here on, code is cut at a blank line
)

type kind int

const (
	prose kind = iota
	heading
	item
	quote
	table
	code
	rule
)

// A Piece is a block of Markdown, or a part of a long one.
type Piece struct {
	// Source is its lines, without their indentation, marker or fences.
	Source string

	kind     kind
	gap      bool // a blank row goes before it
	indent   int
	marker   string // of a list item
	language string
}

// A Splitter cuts Markdown into pieces. Where it cuts does not depend on how
// the text was divided among calls to Write.
type Splitter struct {
	done    []Piece
	open    Piece
	lines   int    // in open
	partial string // the line being written
	midLine bool   // partial is the rest of a line that was too long
	fence   string // that opened the code block in progress
	blank   bool   // a blank row goes before the next piece
	inList  bool
	begun   bool
}

// Split cuts a whole text.
func Split(source string) []Piece {
	var s Splitter
	done, open := s.Write(source)
	return append(done, open...)
}

// Write takes more clean text. It returns the pieces that it completes, and
// those after them, which later text may change.
func (s *Splitter) Write(more string) (done, open []Piece) {
	rest := s.partial + strings.ReplaceAll(more, "\t", text.Tab)
	for {
		end := strings.IndexByte(rest[:min(len(rest), maxBytes+1)], '\n')
		if end >= 0 {
			s.add(rest[:end])
			rest, s.midLine = rest[end+1:], false
			continue
		}
		if len(rest) <= maxBytes {
			break
		}
		end = Cut(rest, maxBytes)
		s.add(rest[:end])
		rest, s.midLine = rest[end:], true
	}
	s.partial = rest
	done, s.done = s.done, nil

	ahead := *s
	if closing := s.fence != "" && strings.Trim(rest, " "+s.fence[:1]) == ""; rest != "" && !closing {
		ahead.add(rest)
	}
	ahead.close()
	return done, ahead.done
}

// Cut returns where to end a part of s that has at most limit bytes: after a
// newline, or failing that a space, or failing that a character.
func Cut(s string, limit int) int {
	if len(s) <= limit {
		return len(s)
	}
	for _, after := range []byte("\n ") {
		if at := strings.LastIndexByte(s[:limit], after); at > 0 {
			return at + 1
		}
	}
	for limit > 1 && !utf8.RuneStart(s[limit]) {
		limit--
	}
	return limit
}

func (s *Splitter) add(line string) {
	body := strings.TrimLeft(line, " ")
	indent := len(line) - len(body)
	marker := listMarker(body)
	fence := opensFence(body[len(marker):])
	continues := func(k kind) bool { return s.lines > 0 && s.open.kind == k }
	switch {
	case s.midLine:
		body = line
	case s.fence != "":
		if indent < s.open.indent+4 && strings.HasPrefix(body, s.fence) && strings.Trim(body, " "+s.fence[:1]) == "" {
			s.close()
			s.fence, s.blank = "", true
			return
		}
		body = line[min(indent, s.open.indent):]
	case body == "":
		s.close()
		s.blank = true
		return
	case indent >= 4 && !s.inList && (s.lines == 0 || continues(code)):
		if s.lines == 0 {
			s.start(Piece{kind: code})
		}
		body = line[4:]
	case fence != "":
		language, _, _ := strings.Cut(strings.TrimSpace(body[len(marker+fence):]), " ")
		s.fence, s.blank = fence, true
		s.start(Piece{kind: code, indent: indent + len(marker), language: language})
		return
	case isRule(body) && (!continues(prose) || strings.Trim(strings.TrimSpace(body), "-") != ""): // dashes under prose make it a heading
		s.start(Piece{kind: rule, indent: indent})
	case marker != "":
		s.start(Piece{kind: item, indent: indent, marker: marker})
		s.inList, body = true, body[len(marker):]
	case body[0] == '>':
		if !continues(quote) {
			s.start(Piece{kind: quote, indent: indent})
		}
		body = strings.TrimPrefix(body[1:], " ")
	case body[0] == '|':
		if !continues(table) {
			s.start(Piece{kind: table, indent: indent})
		}
	case body[0] == '#' && strings.HasPrefix(strings.TrimLeft(body, "#"), " "):
		s.blank = true
		s.start(Piece{kind: heading})
	case !continues(prose) && !continues(item):
		s.start(Piece{indent: indent})
	}
	s.append(body)
}

func (s *Splitter) start(p Piece) {
	s.close()
	p.gap, s.blank, s.begun = s.blank && s.begun, false, true
	s.open, s.inList = p, s.inList && p.indent > 0
}

func (s *Splitter) append(line string) {
	source := s.open.Source
	pause := s.open.kind == code && s.lines >= codeLines && strings.HasSuffix(source, "\n\n") && balanced(source)
	if pause || s.lines >= maxLines || s.lines > 0 && len(source)+len(line) > maxBytes {
		s.close()
		if rows := strings.SplitAfterN(source, "\n", 3); s.open.kind == table && len(rows) == 3 && len(rows[0]+rows[1]) < maxBytes/2 {
			s.open.Source, s.open.gap = rows[0]+rows[1], true // the header, again
		}
	}
	s.open.Source += line + "\n"
	s.lines++
}

// close ends the open piece, and leaves one that can continue its block.
func (s *Splitter) close() {
	if s.lines == 0 {
		return
	}
	s.done = append(s.done, s.open)
	s.open = Piece{kind: s.open.kind, indent: s.open.indent + len(s.open.marker), language: s.open.language}
	s.lines = 0
}

// balanced reports whether code seems to end outside a string or comment, so
// that what follows can be coloured without it.
func balanced(code string) bool {
	count := func(mark string) int { return strings.Count(code, mark) }
	return count("`")%2 == 0 && count(`"""`)%2 == 0 && count("/*") <= count("*/")
}

// isRule reports whether a line that starts with no space is three or more of one mark.
func isRule(line string) bool {
	mark := line[:1]
	return strings.Contains("-*_", mark) && strings.Trim(line, mark+" ") == "" && strings.Count(line, mark) >= 3
}

// listMarker returns the bullet or number that starts a line, with its space.
func listMarker(line string) string {
	digits := len(line) - len(strings.TrimLeft(line, "0123456789"))
	signs := "-*+"
	if digits > 0 {
		signs = ".)"
	}
	if digits > 9 || len(line) < digits+2 || line[digits+1] != ' ' || !strings.Contains(signs, line[digits:digits+1]) {
		return ""
	}
	return line[:digits+2]
}

// opensFence returns the run of backticks or tildes by which a line opens a code block.
func opensFence(line string) string {
	for _, mark := range []string{"`", "~"} {
		info := strings.TrimLeft(line, mark)
		if run := len(line) - len(info); run >= 3 && !strings.Contains(info, "`") {
			return line[:run]
		}
	}
	return ""
}
