// Package transcript is the conversation as the screen shows it: a fold over
// log entries and live events, with scrolling and search.
//
// It is a list of blocks, each made of parts that are drawn when they first
// come into view. A place in it is a block, a part and a row, never a count of
// rows from the start, so nothing out of view is ever measured.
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

	blocks   []*block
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
func (t *Transcript) Load(entries []*session.Entry) {
	t.blocks, t.wanted, t.thought, t.reply, t.viewport = nil, nil, nil, nil, viewport{}
	t.running, t.inputs = map[string]*block{}, map[string]json.RawMessage{}
	t.loaded = len(entries)
	for _, i := range session.InForce(entries) {
		t.log(entries[i])
	}
}

// Print adds lines that belong to no entry.
func (t *Transcript) Print(lines []text.Line) { t.add(&block{kind: printed, lines: lines}) }

// Echo adds a command that the user typed.
func (t *Transcript) Echo(line string) { t.add(&block{kind: command, text: line}) }

// Apply folds in an event.
func (t *Transcript) Apply(event core.Event) {
	switch e := event.(type) {
	case core.Logged:
		if e.Index < t.loaded {
			t.void() // Load got here first
		} else {
			t.log(e.Entry)
		}
	case core.Printed:
		t.Print(e.Lines)
	case core.Delta:
		t.write(e.Text, e.Reasoning)
	case core.Retrying:
		t.void()
	case core.ToolStarted:
		t.inputs[e.CallID] = e.Input
		t.running[e.CallID] = t.add(&block{kind: call, Drawable: ui.Drawable{Tool: e.Tool, Input: e.Input}})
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
			b.become(block{kind: printed})
		}
	}
	t.thought, t.reply = nil, nil
	clear(t.running)
}

func (t *Transcript) add(b *block) *block {
	if n := len(t.blocks); n > 0 {
		last := t.blocks[n-1]
		b.joined = b.kind == printed && (last.kind == command || len(last.lines) > 0)
	}
	t.blocks = append(t.blocks, b)
	return b
}

// settle puts a finished block in the place of the live one, if there is one.
func (t *Transcript) settle(live *block, finished block) {
	if live == nil {
		t.add(&finished)
		return
	}
	live.become(finished)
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
		*live = t.add(&block{kind: kind, stream: &stream{began: time.Now()}})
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

func (t *Transcript) log(e *session.Entry) {
	b := block{Drawable: ui.Drawable{Entry: e}, kind: remark, text: e.Shown(), tone: text.Muted}
	switch e.Type {
	case session.User:
		if e.Label == "" {
			b.kind = message
		}
	case session.Assistant:
		t.logAnswer(e)
		return
	case session.Tool:
		b.kind, b.Tool, b.Input, b.took = call, e.Tool, t.inputs[e.CallID], milliseconds(e.ElapsedMs)
		t.settle(t.running[e.CallID], b)
		delete(t.running, e.CallID)
		delete(t.inputs, e.CallID)
		return
	case session.Error:
		b.text, b.tone = "✗ "+b.text, text.Danger
	case session.Notice:
	case session.Custom, session.Cleared, session.Compacted:
		b.kind, b.text = printed, "" // nothing, unless an extension draws it
	default:
		return
	}
	t.add(&b)
}

func (t *Transcript) logAnswer(e *session.Entry) {
	if strings.TrimSpace(e.Reasoning) != "" && !t.hides(e.Variant) {
		t.settle(t.thought, block{
			Drawable: ui.Drawable{Entry: e, Reasoning: true},
			kind:     thought, text: e.Reasoning, took: max(milliseconds(e.ThoughtMs), 1),
		})
	}
	if e.Text != "" {
		t.settle(t.reply, block{Drawable: ui.Drawable{Entry: e}, kind: answer, text: e.Text})
	}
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
		items[i] = b.Drawable
	}
	return items, func(drawings []ui.Drawing) {
		for i, drawing := range drawings {
			if b := blocks[i]; b.Entry == items[i].Entry {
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
