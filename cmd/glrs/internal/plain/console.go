package plain

import (
	"bytes"
	"io"
	"os"
	"strings"
	"sync"

	"github.com/charmbracelet/x/ansi"
	"github.com/charmbracelet/x/term"

	"glrs/core/text"
)

// A row is the line being written, on either side of the caret.
type row struct{ sign, before, after string }

// A console keeps one row under all that is printed. It draws with returns,
// spaces and backspaces alone, which even a dumb terminal has. It is safe from any goroutine.
type console struct {
	mu      sync.Mutex
	row     row // the zero value is none
	drawn   int // the cells that it takes now
	midLine bool
	// held is the start of a line of heldFor. It would hide the row, so it waits for its end.
	held    []byte
	heldFor *os.File
}

// show replaces the row.
func (c *console) show(r row) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.row = r; c.midLine && r != (row{}) {
		c.midLine = false
		_, _ = io.WriteString(os.Stderr, "\n")
	}
	c.draw(r)
	if r == (row{}) && len(c.held) > 0 {
		_, _ = c.write(c.heldFor, nil)
	}
}

func (c *console) draw(r row) {
	if c.midLine || c.drawn == 0 && r == (row{}) {
		return
	}
	columns, _, _ := term.GetSize(os.Stderr.Fd())
	if columns <= 0 {
		columns = 80
	}
	before, after := r.fit(columns - 1)
	width := ansi.StringWidth(before + after)
	stale := max(0, min(c.drawn, columns-1)-width)
	c.drawn = width
	_, _ = io.WriteString(os.Stderr, "\r"+before+after+strings.Repeat(" ", stale)+strings.Repeat("\b", ansi.StringWidth(after)+stale))
}

// fit scrolls the row sideways, so that the caret and some of what follows are in view.
func (r row) fit(width int) (before, after string) {
	room := max(width-ansi.StringWidth(r.sign), 0)
	behind := room - min(ansi.StringWidth(r.after), room/4)
	if over := ansi.StringWidth(r.before) - behind; over > 0 {
		// A wide character may straddle the cut, which takes one more cell.
		r.before = text.Clip(ansi.TruncateLeft(r.before, over+2, "…"), behind)
	}
	return text.Clip(r.sign, width) + r.before, text.Clip(r.after, room-ansi.StringWidth(r.before))
}

// print writes lines to stderr, above the row.
func (c *console) print(lines string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.midLine || len(c.held) > 0 {
		_, _ = c.write(c.heldFor, []byte("\n"))
	}
	_, _ = c.write(os.Stderr, []byte(lines))
}

func (c *console) write(to *os.File, p []byte) (int, error) {
	if len(c.held) > 0 && to != c.heldFor {
		_, _ = c.write(c.heldFor, []byte("\n"))
	}
	c.held, c.heldFor = append(c.held, p...), to
	ready := c.held
	if c.row != (row{}) {
		unfinished := len(p) - 1 - bytes.LastIndexByte(p, '\n')
		if unfinished == len(p) {
			return len(p), nil
		}
		ready = ready[:len(ready)-unfinished]
	}
	c.held = c.held[len(ready):]
	c.draw(row{})
	n, err := to.Write(ready)
	if n > 0 {
		c.midLine = ready[n-1] != '\n'
	}
	c.draw(c.row)
	return len(p), err
}

// A stream is stdout or stderr, written above the console's row.
type stream struct {
	*console
	file *os.File
}

func (s stream) Write(p []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.write(s.file, p)
}
