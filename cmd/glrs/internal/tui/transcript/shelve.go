package transcript

import (
	"encoding/json"

	"glrs/core/session"
)

// nearby is how many blocks on each side of the view keep their content and their rows.
const nearby = 100

// shelve frees what the log can give back of the blocks that are far from the view.
// What extensions drew stays, as they might not draw it the same again.
func (t *Transcript) shelve() {
	// A search goes through every block at each key.
	if t.filled < nearby || len(t.shown) == 0 || t.pattern != nil {
		return
	}
	t.filled = 0
	from, to := t.shown[0].block-nearby, t.shown[len(t.shown)-1].block+nearby
	for i, b := range t.blocks {
		switch {
		case i >= from && i <= to || b.content == nil || b.stream != nil:
		case b.logged:
			b.content = nil
		default:
			b.parts = nil
		}
	}
}

// filledIn returns a block with its content, which it reads from the log if need be.
func (t *Transcript) filledIn(b *block) *block {
	if b.content != nil {
		return b
	}
	t.filled++
	// The log is shorter if it has just been erased, and Load is about to follow.
	entries, e := t.source.Entries(), &session.Entry{}
	if b.index < entries.Len() {
		e, _ = entries.At(b.index) // the entry tells of a failure
	}
	if b.content = contentOf(e, b.kind); b.kind == call {
		b.Input = inputOf(e.CallID, entries.Before(b.index))
	}
	return b
}

// inputOf finds the arguments of a call.
func inputOf(id string, before session.Entries) json.RawMessage {
	for i := before.Len() - 1; i >= 0 && id != ""; i-- {
		if before.Type(i) != session.Assistant {
			continue
		}
		reply, _ := before.At(i)
		for _, c := range reply.Calls {
			if c.ID == id {
				return c.Input
			}
		}
	}
	return nil
}
