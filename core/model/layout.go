package model

import (
	"encoding/json"
	"slices"
)

// A layout is the order of a reply's parts, for protocols that sign reasoning
// and want it back in its place. It is [Message.Native], under the protocol's name.
type layout []slot

// A slot is one part: a block to send back unchanged, or the place of the
// message's next call or of its next Text bytes.
type slot struct {
	Kept json.RawMessage `json:"kept,omitempty"`
	Call bool            `json:"call,omitempty"`
	Text int             `json:"text,omitempty"`
	// Phase tells OpenAI's remarks along the way from its final answer.
	Phase string `json:"phase,omitempty"`
}

// native returns what to store, which is nil if the order says nothing.
func (l layout) native(protocol string) any {
	if !slices.ContainsFunc(l, func(s slot) bool { return s.Kept != nil || s.Phase != "" }) {
		return nil
	}
	return map[string]layout{protocol: l}
}

func (l layout) textSize() (size int) {
	for _, s := range l {
		size += s.Text
	}
	return size
}

// arrange returns the parts of an assistant message in order, as text and call
// spell them. Only the model that wrote m gets its reasoning. A message that
// says nothing has no parts, since providers refuse reasoning that leads nowhere.
func arrange(m *Message, protocol, label string, text func(text, phase string) any, call func(Call) any) []any {
	var stored map[string]layout
	if m.Model == label {
		_ = json.Unmarshal(m.Native, &stored) // Another protocol's has no layout.
	}
	slots := stored[protocol]
	// An extension may have changed the text since, and then it goes in one piece.
	intact := slots.textSize() == len(m.Text)
	if slots.textSize() == 0 {
		slots = append(slots, slot{Text: len(m.Text)})
	}
	var parts []any
	rest, calls, says := m.Text, m.Calls, len(m.Calls) > 0
	for _, s := range slots {
		switch {
		case s.Kept != nil:
			parts = append(parts, s.Kept)
		case s.Call && len(calls) > 0:
			parts, calls = append(parts, call(calls[0])), calls[1:]
		case s.Text > 0:
			size := len(rest)
			if intact {
				size = min(size, s.Text)
			}
			if !isBlank(rest[:size]) {
				parts, says = append(parts, text(rest[:size], s.Phase)), true
			}
			rest = rest[size:]
		}
	}
	for _, c := range calls {
		parts = append(parts, call(c))
	}
	if !says {
		return nil
	}
	return parts
}
