package transcript

import (
	"slices"
	"strings"
	"time"

	"glrs/cmd/glrs/internal/tui/markdown"
	"glrs/cmd/glrs/internal/tui/theme"
	"glrs/core/text"
	"glrs/extapi/ui"
)

// The most that one part holds.
const (
	partBytes = 4096
	partLines = 50
)

const margin = "  "

type kind uint8

const (
	printed kind = iota // lines from an extension
	remark              // a notice or an error
	command
	message
	thought
	answer
	call
)

// A block is one thing in the transcript.
type block struct {
	*content // nil while the block is shelved
	kind     kind
	joined   bool // no blank row goes before it
	logged   bool // it shows the log's entry at index
	index    int

	drawing ui.Drawing
	asked   int // the generation of renderers that was asked for it
}

// content is what a block shows.
type content struct {
	ui.Drawable
	text   string
	tone   text.Tone
	lines  []text.Line
	took   time.Duration
	stream *stream

	parts []part // nil until needed
	open  bool   // as parts were built
	stale bool   // the stream has grown since
}

// A stream is the state of a block that is being written.
type stream struct {
	began    time.Time
	cleaner  text.Cleaner
	text     strings.Builder
	splitter markdown.Splitter
	split    int // bytes of text that splitter has had
	final    int // parts that will not change
}

// A part is a stretch of a block, small enough to draw within a frame.
type part struct {
	source string // for search; empty to have the rows searched
	draw   func() []string
	rows   []string
	theme  *theme.Theme // of rows
	width  int
}

func (b *block) become(other block) {
	other.joined = b.joined
	*b = other
}

func (b *block) folds() bool { return b.kind == thought || b.kind == call }

func (t *Transcript) isOpen(b *block) bool { return b.folds() && t.look.Verbose != t.flipped[b] }

// parts returns the parts of block i, and builds them if need be.
func (t *Transcript) parts(i int) []part {
	b := t.filledIn(t.blocks[i])
	if b.asked != t.renderers && (b.Entry != nil || b.kind == call) {
		b.asked = t.renderers
		t.wanted = append(t.wanted, b)
	}
	if open := t.isOpen(b); b.parts == nil || b.stale || b.open != open {
		b.open, b.stale = open, false
		if b.kind == answer && b.stream != nil {
			t.extend(b)
		} else if b.parts = t.build(b); len(b.parts) > 0 && !b.joined {
			b.parts = slices.Insert(b.parts, 0, fixed(""))
		}
	}
	return b.parts
}

// rows returns the rows of a part in the current look.
func (t *Transcript) rows(i, n int) []string {
	p := &t.parts(i)[n]
	if p.theme != t.look.Theme || p.width != t.look.Width {
		p.rows, p.theme, p.width = p.draw(), t.look.Theme, t.look.Width
	}
	return p.rows
}

func fixed(rows ...string) part { return part{draw: func() []string { return rows }} }

// extend gives a reply's new text to its splitter, and replaces only the parts that were open.
func (t *Transcript) extend(b *block) {
	s := b.stream
	if b.parts == nil {
		b.parts, s.final = []part{fixed("")}, 1
	}
	done, open := s.splitter.Write(b.text[s.split:])
	b.parts = append(b.parts[:s.final], t.pieces(slices.Concat(done, open))...)
	s.split, s.final = len(b.text), s.final+len(done)
}

func (t *Transcript) build(b *block) []part {
	if b.drawing.Lines != nil {
		return t.styled(b.drawing.Lines, t.indent)
	}
	switch b.kind {
	case remark:
		return t.plain(text.Clean(b.text), text.Span{Tone: b.tone}, t.indent)
	case command, message:
		return t.typed(b)
	case thought:
		return t.thinking(b)
	case answer:
		source := b.text
		if b.drawing.Markdown != nil {
			source = *b.drawing.Markdown
		}
		return t.pieces(markdown.Split(text.Clean(source)))
	case call:
		return t.call(b)
	default:
		return t.styled(b.lines, t.indent)
	}
}

// inner is the width between the margins.
func (t *Transcript) inner() int { return max(t.look.Width-len(margin)-1, 1) }

// A layout draws lines at their place on the screen.
type layout func([]text.Line) []string

func (t *Transcript) indent(lines []text.Line) []string {
	return theme.Hang(t.look.Theme.Columns(lines, t.inner()), margin, margin)
}

func (t *Transcript) pieces(pieces []markdown.Piece) []part {
	parts := make([]part, len(pieces))
	for i, piece := range pieces {
		parts[i] = part{source: piece.Source, draw: func() []string {
			return theme.Hang(t.markdown.Rows(piece, t.inner()), margin, margin)
		}}
	}
	return parts
}

func (*Transcript) styled(lines []text.Line, lay layout) (parts []part) {
	for chunk := range slices.Chunk(lines, partLines) {
		parts = append(parts, part{source: text.Plain(chunk), draw: func() []string { return lay(chunk) }})
	}
	return parts
}

// plain makes parts of clean text in the style of a span.
func (*Transcript) plain(s string, style text.Span, lay layout) (parts []part) {
	for s = strings.Trim(s, "\n"); s != ""; {
		chunk := s[:markdown.Cut(s, partBytes)]
		s = s[len(chunk):]
		parts = append(parts, part{source: chunk, draw: func() []string { return lay(inStyle(chunk, style)) }})
	}
	return parts
}

func inStyle(s string, style text.Span) (lines []text.Line) {
	for line := range strings.Lines(s) {
		style.Text = strings.TrimSuffix(line, "\n")
		lines = append(lines, text.Line{style})
	}
	return lines
}

// typed draws what the user wrote, after a prompt sign. A message has a background.
func (t *Transcript) typed(b *block) []part {
	sign, style := text.Span{Text: "❯ ", Tone: text.Accent}, text.Span{Tone: text.Prompt, Fill: true}
	if b.kind == command {
		sign.Tone, style = text.Muted, text.Span{Tone: text.Muted}
	} else if b.Entry.Steer {
		sign.Text = "↳ "
	}
	after := func(first text.Span) layout {
		return func(lines []text.Line) (rows []string) {
			lead, blank := first, text.Span{Text: margin}
			for _, line := range lines {
				for _, row := range text.Wrap(line, t.inner()) {
					rows = append(rows, t.look.Theme.Row(slices.Concat(text.Line{lead, style}, row), t.look.Width))
					lead = blank
				}
			}
			return rows
		}
	}
	parts := t.plain(text.Clean(b.text), style, after(text.Span{Text: margin}))
	if len(parts) > 0 {
		first := parts[0].source
		parts[0].draw = func() []string { return after(sign)(inStyle(first, style)) }
	}
	return parts
}

func (t *Transcript) thinking(b *block) []part {
	const newest = 2
	style, title := text.Span{Tone: text.Muted, Italic: true}, "💭 Thinking"
	if b.took >= time.Second {
		title = "💭 Thought for " + Duration(b.took)
	} else if b.took > 0 {
		title = "💭 Thought"
	}
	parts := t.styled(text.Lines(title, text.Muted), t.indent)
	body := b.text
	if b.stream == nil && b.open {
		body = text.Clean(body)
	}
	if b.open {
		return append(parts, t.plain(body, style, t.gutter)...)
	}
	if b.took == 0 {
		tail := strings.TrimSpace(body[max(0, len(body)-partBytes):])
		parts = append(parts, part{draw: func() []string {
			lines := slices.DeleteFunc(inStyle(tail, style), func(l text.Line) bool { return l[0].Text == "" })
			return last(t.gutter(last(lines, newest)), newest)
		}})
	}
	return parts
}

func last[T any](items []T, n int) []T { return items[max(0, len(items)-n):] }
