package composer

import (
	"strings"

	"github.com/charmbracelet/x/ansi"

	"glrs/core/text"
)

// A Row is one screen row of the draft.
type Row struct {
	Text string
	// Line is set on the first row of each line but the first.
	Line bool
	// First is set on the draft's first row.
	First bool

	start, end int
}

// A View is the part of a draft that fits.
type View struct {
	Rows []Row
	// Caret indexes Rows, and Lead is what stands before the caret on that row.
	Caret int
	Lead  string
}

// View lays out at most height rows around the caret.
func (c *Composer) View(width, height int) View {
	c.width, height = max(width, 1), max(height, 1)
	rows, caret := c.layout(height)
	top := max(0, min(caret-min(c.above, height-1), len(rows)-height))
	c.above = caret - top
	lead := shown(c.draft[rows[caret].start:c.caret])
	return View{Rows: rows[top:min(top+height, len(rows))], Caret: c.above, Lead: lead}
}

// Move takes the caret one row up (-1) or down (1), and reports whether there was one.
func (c *Composer) Move(by int) bool {
	rows, caret := c.layout(1)
	if caret+by < 0 || caret+by >= len(rows) {
		return false
	}
	column := ansi.StringWidth(shown(c.draft[rows[caret].start:c.caret]))
	to := rows[caret+by]
	// The end of a wrapped row is the start of the next, so the caret stops short of it.
	wrapped := to.end < len(c.draft) && c.draft[to.end] != '\n'
	at := to.start
	for at < to.end {
		size, cells := text.Grapheme(c.draft[at:])
		if column -= cells; column < 0 || wrapped && at+size == to.end {
			break
		}
		at += size
	}
	_, c.caret = c.around(at)
	c.above = max(0, c.above+by)
	return true
}

// span is more bytes than a composer shows.
const span = 32 << 10

// layout wraps the caret's line and reach lines on each side of it, as far as
// they are near. In a longer line it starts at a multiple of span, so that the
// rows hold still while the caret moves.
func (c *Composer) layout(reach int) (rows []Row, caret int) {
	from, to := c.line(c.caret)
	for range reach {
		if from > 0 {
			from, _ = c.line(from - 1)
		}
		if to < len(c.draft) {
			_, to = c.line(to + 1)
		}
	}
	from, _ = c.around(max(from, (c.caret/span-1)*span))
	_, to = c.around(min(to, c.caret+span))
	at := from
	for line := range strings.SplitSeq(c.draft[from:to], "\n") {
		for i, row := range text.Rows(line, c.width) {
			if at <= c.caret {
				caret = len(rows)
			}
			rows = append(rows, Row{Text: shown(row), Line: i == 0 && at > 0, First: at == 0, start: at, end: at + len(row)})
			at += len(row)
		}
		at++
	}
	return rows, caret
}

func shown(s string) string { return strings.ReplaceAll(s, "\t", text.Tab) }

// Field returns the row that holds the caret, and what stands before the caret
// on it, for a draft that is edited in one row.
func (c *Composer) Field(width int) (row, lead string) {
	view := c.View(width, 1)
	return view.Rows[0].Text, view.Lead
}
