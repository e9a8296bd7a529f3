// Package ui is what the host and a surface say to one another, apart from the
// agent's events. It holds plain types, and knows no JavaScript and no terminal.
//
// A surface that has a user is an [Asker], and is given each [Question]. The one
// that draws is a [Screen] too: it is shown the [Widgets] of extensions, and
// gets a [Drawing] for each [Drawable] of its transcript.
package ui

import (
	"context"
	"slices"

	"glrs/core/text"
)

// An Asker is a surface whose user can answer.
type Asker interface {
	// Ask puts a question to the user, and returns nil if they dismiss it.
	// The host asks one question at a time.
	Ask(ctx context.Context, q Question) (*Answer, error)
}

// A Question asks for one of its Choices or, when it has none, for a text.
type Question struct {
	Title string `json:"title"`
	// Body is what the question is about, such as a command or a diff.
	Body    []text.Line `json:"-"`
	Choices []Choice    `json:"-"`
	// Initial is the value that is selected, or the text that is there, at first.
	Initial string `json:"initial"`
	// Secret hides the text as it is typed.
	Secret bool `json:"secret"`
	// CallID names the tool call that waits for the answer, if there is one.
	CallID string `json:"callId"`
}

// Accepts reports whether a value that came from outside is an answer to the question.
func (q Question) Accepts(value string) bool {
	return len(q.Choices) == 0 || slices.ContainsFunc(q.Choices, func(choice Choice) bool { return choice.Value == value })
}

// A Choice is one answer that a question offers.
type Choice struct {
	Value       string `json:"value"`
	Label       string `json:"label"`
	Description string `json:"description"`
	// Key is a character that picks the choice at once.
	Key string `json:"key"`
	// Effect is set in a question that asks for permission.
	Effect Effect `json:"effect"`
}

// An Effect says what a choice does to a request for permission.
type Effect string

// The effects. The lasting ones hold for more than this once.
const (
	Allows       Effect = "allow"
	AllowsAlways Effect = "allow-always"
	Denies       Effect = "deny"
	DeniesAlways Effect = "deny-always"
)

// An Answer is the Value of the choice that the user made, or the text that they typed.
type Answer struct{ Value string }
