package session

import (
	"encoding/json"
	"slices"
	"strings"
	"time"

	"glrs/core/model"
)

// Type says what an entry records.
type Type string

// The types of entry. One of any other type is kept and otherwise ignored.
const (
	User      Type = "user"
	Assistant Type = "assistant"
	Tool      Type = "tool"
	Notice    Type = "notice"
	Error     Type = "error"
	Custom    Type = "custom"
	Title     Type = "title"
	Model     Type = "model"
	Cleared   Type = "cleared"
	Compacted Type = "compacted"
	Rewound   Type = "rewound"
	// Spent is the Usage of a model call that was no step of a turn.
	Spent Type = "usage"
)

// An Entry is one fact of a conversation and one line of its log. It never
// changes once appended.
type Entry struct {
	Type Type      `json:"type"`
	At   time.Time `json:"at"`

	// Message is what the model reads of a user, assistant, tool or compacted
	// entry. A notice, an error and a title use only its Text, and a model
	// entry only its Model.
	model.Message

	// Typed is what the user wrote, when Text holds more than that.
	Typed string `json:"typed,omitempty"`
	// Label stands in the transcript for a user message that an extension sent.
	Label string `json:"label,omitempty"`
	// Steer marks a user message that joined a running turn.
	Steer bool `json:"steer,omitempty"`

	// Fruitless marks a tool that did its job and had a failure to report.
	Fruitless bool `json:"fruitless,omitempty"`

	// Usage is what a model call spent.
	Usage *model.Usage `json:"usage,omitempty"`
	// Variant is the reasoning effort of an assistant or model entry.
	Variant string `json:"variant,omitempty"`
	// ElapsedMs is how long a model call or a tool took.
	ElapsedMs int64 `json:"elapsedMs,omitempty"`
	// ThoughtMs is the part of ElapsedMs that went on reasoning.
	ThoughtMs int64 `json:"thoughtMs,omitempty"`

	// Custom is the type that an extension gave its entry or its notice.
	Custom string `json:"custom,omitempty"`
	// Data is a custom entry's content, a notice's facts, or what a tool returned for its renderer.
	Data json.RawMessage `json:"data,omitempty"`

	// Dropped counts the oldest messages that a compacted entry's Text replaces.
	Dropped int `json:"dropped,omitempty"`
	// Shrunk gives, by call id, the text that stands in for a result that it keeps.
	Shrunk map[string]string `json:"shrunk,omitempty"`

	// Steps counts the erased replies whose Usage a cleared entry carries on.
	Steps int `json:"steps,omitempty"`

	// To is the index of the first entry that a rewound entry takes back, and Mark that entry's mark.
	To   int    `json:"to,omitempty"`
	Mark uint32 `json:"mark,omitempty"`

	// foreign is the whole line of an entry whose type this version does not know.
	foreign []byte
	// keeps is how many entries a rewound entry leaves in force, once it is in a log.
	keeps int
}

func (e *Entry) takeRole() {
	switch e.Type {
	case User, Compacted:
		e.Role = model.User
	case Assistant:
		e.Role = model.Assistant
	case Tool:
		e.Role = model.ToolResult
	}
}

const summaryOpen = "<earlier-conversation>\n"

// Folded returns the entry by which a summary replaces the oldest messages.
func Folded(summary string, dropped int) *Entry {
	e := &Entry{Type: Compacted, Dropped: dropped, Typed: summary}
	e.Text = summaryOpen + summary + "\n</earlier-conversation>\n\nThat sums up the conversation so far. Carry on from it."
	return e
}

// OpensWithSummary reports whether the first of the messages is that of a compacted entry.
func OpensWithSummary(history []*model.Message) bool {
	return len(history) > 0 && strings.HasPrefix(history[0].Text, summaryOpen)
}

// Mentions reports whether the entry's text and calls have all of the words, in any letter case.
func (e *Entry) Mentions(words []string) bool {
	if len(words) == 0 {
		return true
	}
	said := []string{e.Text}
	for _, call := range e.Calls {
		said = append(said, string(call.Input))
	}
	all := strings.ToLower(strings.Join(said, "\n"))
	return !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(all, strings.ToLower(word)) })
}

// Shown returns the text of the entry as the transcript gives it.
func (e *Entry) Shown() string {
	switch {
	case e.Label != "":
		return e.Label
	case e.Typed != "":
		return e.Typed
	}
	return e.Text
}
