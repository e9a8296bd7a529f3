// Package transcript is the conversation as the screen shows it: a fold over
// log entries and live events, with scrolling and search.
//
// It is a list of blocks, each made of parts that are drawn when they first
// come into view. A place in it is a block, a part and a row, never a count of
// rows from the start, so nothing out of view is ever measured. Blocks far from
// the view are shelved, and come back from the log.
package transcript

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"glrs/cmd/glrs/internal/tui/markdown"
	"glrs/cmd/glrs/internal/tui/theme"
	"glrs/core"
	"glrs/core/session"
	"glrs/core/text"
	"glrs/extapi/ui"
)

// maxLiveOutput is how much of a running tool's newest output is kept.
const maxLiveOutput = 64 << 10

// A Transcript holds the blocks and the place in them. Call [Transcript.SetLook] first.
type Transcript struct {
	// HideThinking, if set, says whether to leave out reasoning done at an effort.
	HideThinking func(variant string) bool
	// Variant is the effort of the reply being written.
	Variant string

	source   *session.Log
	blocks   []*block
	filled   int // blocks that have been given content since the last were shelved
	loaded   int // entries that Load folded
	look     Look
	markdown *markdown.Renderer

	thought, reply *block // being written
	running        map[string]*block
	inputs         map[string]json.RawMessage // of calls that have no result yet

	renderers int // changes when extensions' renderers do; zero when there are none
	wanted    []*block

	viewport
}

// Look is all that decides how a block is drawn, apart from its content.
type Look struct {
	Theme   *theme.Theme
	Width   int
	Verbose bool
}

// SetLook changes the look. Blocks follow as they come into view.
func (t *Transcript) SetLook(look Look) {
	if look.Theme != t.look.Theme {
		t.markdown = &markdown.Renderer{Theme: look.Theme}
	}
	if look.Verbose != t.look.Verbose {
		t.flipped = nil
	}
	t.look = look
}

// Load replaces everything with the entries of a log.
func (t *Transcript) Load(log *session.Log) {
	t.blocks, t.wanted, t.thought, t.reply, t.viewport = nil, nil, nil, nil, viewport{}
	t.running, t.inputs = map[string]*block{}, map[string]json.RawMessage{}
	entries := log.Entries()
	t.source, t.loaded = log, entries.Len()
	for i, e := range entries.Current() {
		t.log(i, e)
	}
}

// Print adds lines that belong to no entry.
func (t *Transcript) Print(lines []text.Line) {
	t.add(&block{kind: printed, content: &content{lines: lines}})
}

// Echo adds a command that the user typed.
func (t *Transcript) Echo(line string) { t.add(&block{kind: command, content: &content{text: line}}) }

// Apply folds in an event.
func (t *Transcript) Apply(event core.Event) {
	switch e := event.(type) {
	case core.Logged:
		if e.Index < t.loaded {
			t.void() // Load got here first
		} else {
			t.log(e.Index, e.Entry)
		}
	case core.Printed:
		t.Print(e.Lines)
	case core.Delta:
		t.write(e.Text, e.Reasoning)
	case core.Retrying:
		t.void()
	case core.ToolStarted:
		t.inputs[e.CallID] = e.Input
		t.running[e.CallID] = t.add(&block{kind: call, content: &content{Drawable: ui.Drawable{Tool: e.Tool, Input: e.Input}}})
	case core.ToolOutput:
		if b := t.running[e.CallID]; b != nil {
			b.text += e.Text
			b.text, b.parts = b.text[max(0, len(b.text)-maxLiveOutput):], nil
		}
	case core.TurnEnded:
		t.stopThinking()
		t.thought, t.reply = nil, nil
	}
}

// void takes back everything that is still being written.
func (t *Transcript) void() {
	for _, b := range append(slices.Collect(maps.Values(t.running)), t.thought, t.reply) {
		if b != nil {
			b.become(block{kind: printed, content: &content{}})
		}
	}
	t.thought, t.reply = nil, nil
	clear(t.running)
}

func (t *Transcript) add(b *block) *block {
	if n := len(t.blocks); n > 0 {
		last := t.blocks[n-1]
		b.joined = b.kind == printed && (last.kind == command || !last.logged && len(last.lines) > 0)
	}
	t.blocks = append(t.blocks, b)
	t.filled++
	return b
}

// settle puts a finished block in the place of the live one, if there is one.
func (t *Transcript) settle(live *block, finished block) *block {
	if live == nil {
		return t.add(&finished)
	}
	live.become(finished)
	return live
}

func (t *Transcript) write(delta string, reasoning bool) {
	live, kind := &t.reply, answer
	if reasoning {
		live, kind = &t.thought, thought
	} else {
		t.stopThinking()
	}
	if reasoning && t.hides(t.Variant) {
		return
	}
	if *live == nil {
		*live = t.add(&block{kind: kind, content: &content{stream: &stream{began: time.Now()}}})
	}
	b := *live
	b.stream.text.WriteString(b.stream.cleaner.Next(delta))
	b.text, b.stale = b.stream.text.String(), true
}

func (t *Transcript) stopThinking() {
	if b := t.thought; b != nil && b.took == 0 {
		b.took, b.stale = max(time.Since(b.stream.began), 1), true
	}
}

func (t *Transcript) hides(variant string) bool {
	return t.HideThinking != nil && t.HideThinking(variant)
}

func (t *Transcript) log(index int, e *session.Entry) {
	show := func(live *block, as kind) *block {
		return t.settle(live, block{content: contentOf(e, as), kind: as, logged: true, index: index})
	}
	switch e.Type {
	case session.User:
		if e.Label == "" {
			show(nil, message)
		} else {
			show(nil, remark)
		}
	case session.Assistant:
		if strings.TrimSpace(e.Reasoning) != "" && !t.hides(e.Variant) {
			show(t.thought, thought)
		}
		if e.Text != "" {
			show(t.reply, answer)
		}
		t.endReply(e)
	case session.Tool:
		show(t.running[e.CallID], call).Input = t.inputs[e.CallID]
		delete(t.running, e.CallID)
		delete(t.inputs, e.CallID)
	case session.Error, session.Notice:
		show(nil, remark)
	case session.Custom, session.Cleared, session.Compacted:
		show(nil, printed)
	}
}

// contentOf returns what a block of a kind shows of an entry, all but a call's input.
func contentOf(e *session.Entry, as kind) *content {
	c := &content{Drawable: ui.Drawable{Entry: e}, text: e.Shown(), tone: text.Muted}
	switch {
	case e.Type == session.Error:
		c.text, c.tone = "✗ "+c.text, text.Danger
	case as == printed:
		c.text = "" // nothing, unless an extension draws it
	case as == thought:
		c.Reasoning, c.text, c.took = true, e.Reasoning, max(milliseconds(e.ThoughtMs), 1)
	case as == call:
		c.Tool, c.took = e.Tool, milliseconds(e.ElapsedMs)
	}
	return c
}

func (t *Transcript) endReply(e *session.Entry) {
	t.stopThinking()
	t.thought, t.reply = nil, nil
	for _, c := range e.Calls {
		t.inputs[c.ID] = c.Input
	}
}

// SetRenderers says which generation of extensions' renderers is loaded: zero for none.
func (t *Transcript) SetRenderers(generation int) { t.renderers = generation }

// Wanted returns what has come into view and extensions have yet to be asked
// about, with a function to call with their drawings, in the same order.
func (t *Transcript) Wanted() ([]ui.Drawable, func([]ui.Drawing)) {
	blocks, items := t.wanted, make([]ui.Drawable, len(t.wanted))
	t.wanted = nil
	for i, b := range blocks {
		items[i] = t.filledIn(b).Drawable
	}
	return items, func(drawings []ui.Drawing) {
		for i, drawing := range drawings {
			if b := blocks[i]; b.logged == (items[i].Entry != nil) {
				t.filledIn(b)
				b.drawing, b.parts = drawing, nil
			}
		}
	}
}

// LastAnswer returns the rows of the newest answer.
func (t *Transcript) LastAnswer() (rows []string) {
	for i := len(t.blocks) - 1; i >= 0 && rows == nil; i-- {
		if t.blocks[i].kind == answer {
			for p := range t.parts(i) {
				rows = append(rows, t.rows(i, p)...)
			}
		}
	}
	return rows
}

func milliseconds(ms int64) time.Duration { return time.Duration(ms) * time.Millisecond }

// Duration writes a time as 7s or 2m 05s.
func Duration(d time.Duration) string {
	seconds := int(d.Seconds())
	if seconds < 60 {
		return fmt.Sprintf("%ds", seconds)
	}
	return fmt.Sprintf("%dm %02ds", seconds/60, seconds%60)
}
