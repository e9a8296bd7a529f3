package core

import (
	"encoding/json"

	"glrs/core/model"
	"glrs/core/session"
	"glrs/core/text"
)

// An Event is something that happened in a conversation. [Logged] carries the
// facts that last; the others tell of work under way and are not stored.
type Event interface {
	// Kind is the event's "type" in JSON.
	Kind() string
}

// Logged is an entry that has just joined the log, at Index.
type Logged struct {
	Index int `json:"index"`
	*session.Entry
}

// TurnStarted opens a turn.
type TurnStarted struct{}

// StepStarted precedes each model call of a turn. Step counts from 1.
type StepStarted struct {
	Step int `json:"step"`
}

// Delta is a piece of the reply being written. The assistant entry that
// follows holds all of it.
type Delta struct{ model.Delta }

// Retrying announces a wait before a failed model call is made again. The
// step's deltas so far are void.
type Retrying struct {
	Attempt int    `json:"attempt"`
	WaitMs  int64  `json:"waitMs"`
	Reason  string `json:"reason"`
}

// ToolStarted says that a call is being handled. A tool entry with the same
// CallID ends it.
type ToolStarted struct {
	CallID string          `json:"callId"`
	Tool   string          `json:"tool"`
	Input  json.RawMessage `json:"input"`
}

// ToolOutput is more of a running tool's output.
type ToolOutput struct {
	CallID string `json:"callId"`
	Text   string `json:"text"`
}

// Outcome says how a turn ended.
type Outcome string

// The ways in which a turn ends.
const (
	Done        Outcome = "done"
	Interrupted Outcome = "interrupted"
	Failed      Outcome = "failed"
)

// TurnEnded closes a turn. Text is the model's last answer in it.
type TurnEnded struct {
	Outcome Outcome `json:"outcome"`
	Text    string  `json:"text"`
	Error   string  `json:"error,omitempty"`
	// Cause is the error that Error spells out.
	Cause error `json:"-"`
}

// QueueChanged gives the messages that wait, oldest first.
type QueueChanged struct {
	Waiting []Input `json:"waiting"`
	// Held is set after an interrupt: nothing starts until the user goes on.
	Held bool `json:"held"`
}

// Working says that something other than a turn holds the conversation, such as
// "compacting". An empty Phase says that it is over.
type Working struct {
	Phase string `json:"phase"`
}

// Printed is something that glrs or an extension tells the user. The model
// does not see it.
type Printed struct {
	Lines []text.Line `json:"lines"`
	// Problem marks a warning or an error, which never belongs on stdout.
	Problem bool `json:"problem,omitempty"`
}

// Idle says that nothing runs, and nothing waits that may start.
type Idle struct{}

// Switched says that the conversation now runs on another log, or that its
// log was rewritten or rewound. Whatever was folded from the entries must be folded anew.
type Switched struct {
	ID      string `json:"id"`
	Rewound bool   `json:"rewound,omitempty"`
}

func (e Logged) Kind() string     { return string(e.Type) }
func (TurnStarted) Kind() string  { return "turn_start" }
func (StepStarted) Kind() string  { return "step_start" }
func (Delta) Kind() string        { return "delta" }
func (Retrying) Kind() string     { return "retry" }
func (ToolStarted) Kind() string  { return "tool_start" }
func (ToolOutput) Kind() string   { return "tool_output" }
func (TurnEnded) Kind() string    { return "turn_end" }
func (QueueChanged) Kind() string { return "queue" }
func (Working) Kind() string      { return "working" }
func (Printed) Kind() string      { return "print" }
func (Idle) Kind() string         { return "idle" }
func (Switched) Kind() string     { return "switched" }
