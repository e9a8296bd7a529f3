package session

import (
	"cmp"
	"slices"

	"glrs/core/model"
	"glrs/core/text"
)

// A Summary is what the entries of a log add up to.
type Summary struct {
	// Title is the name that the conversation was given, if any.
	Title string
	// opening is the first message of the user.
	opening string
	// Model and Variant are the ones last chosen or used.
	Model, Variant string
	// Turns counts the user's messages, steering aside. Steps counts replies.
	Turns, Steps int
	// Total is the usage of every model call.
	Total model.Usage
	// Last is the usage of the latest step. It is nil when that says nothing
	// about the present context: at first, and after a clear or a compaction.
	Last *model.Usage
	// Tokens is the input of Last plus a guess at the messages since, or zero without Last.
	Tokens int
}

// Name returns the title, or else the start of the first message.
func (s Summary) Name() string {
	if s.Title != "" {
		return s.Title
	}
	start := text.Flat(s.opening[:min(len(s.opening), 1000)])
	return cmp.Or(text.Clip(start, 72), "New session")
}

// state is the fold over a log, kept up to date entry by entry.
type state struct {
	Summary
	messages []*model.Message
	calls    map[string]bool
}

func (s *state) apply(e *Entry) {
	if e.Usage != nil {
		s.Total.Add(*e.Usage)
	}
	switch e.Type {
	case User:
		s.say(&e.Message)
		s.opening = cmp.Or(s.opening, e.Shown())
		if !e.Steer {
			s.Turns++
		}
	case Assistant:
		s.reply(e)
	case Tool:
		s.say(&e.Message)
	case Title:
		s.Title = e.Text
	case Model:
		s.Model, s.Variant = e.Model, e.Variant
	case Cleared:
		s.messages, s.Last, s.Tokens = nil, nil, 0
		s.Steps += e.Steps
	case Compacted:
		before := Paired(s.messages)
		kept := before[min(max(e.Dropped, 0), len(before)):]
		for i, m := range kept {
			if text, ok := e.Shrunk[m.CallID]; ok && m.Role == model.ToolResult {
				kept[i] = &model.Message{Role: m.Role, CallID: m.CallID, Tool: m.Tool, Failed: m.Failed, Text: text}
			}
		}
		s.messages, s.Last, s.Tokens = append([]*model.Message{&e.Message}, kept...), nil, 0
	}
}

func (s *state) say(m *model.Message) {
	s.messages = append(s.messages, m)
	if s.Last != nil {
		s.Tokens += m.Tokens()
	}
}

func (s *state) reply(e *Entry) {
	s.Steps++
	s.Model, s.Variant = e.Model, e.Variant
	if e.Usage != nil {
		s.Last, s.Tokens = e.Usage, e.Usage.Input
	}
	if s.calls == nil {
		s.calls = map[string]bool{}
	}
	for _, call := range e.Calls {
		s.calls[call.ID] = true
	}
	// Providers refuse a reply that is empty.
	if e.Text != "" || len(e.Calls) > 0 {
		s.say(&e.Message)
	}
}

// Interrupted is the last line of a tool result when the call did not finish.
const Interrupted = "[interrupted]"

// Paired returns messages as providers accept them: each tool call has exactly
// one result, right after it and in the order of the calls. A missing result
// is filled in, and one that answers no call is left out.
func Paired(messages []*model.Message) []*model.Message {
	paired := make([]*model.Message, 0, len(messages))
	for i, m := range messages {
		if m.Role == model.ToolResult {
			continue
		}
		paired = append(paired, m)
		end := i + 1
		for end < len(messages) && messages[end].Role == model.ToolResult {
			end++
		}
		for _, call := range m.Calls {
			paired = append(paired, resultOf(call, messages[i+1:end]))
		}
	}
	return paired
}

func resultOf(call model.Call, results []*model.Message) *model.Message {
	if i := slices.IndexFunc(results, func(m *model.Message) bool { return m.CallID == call.ID }); i >= 0 {
		return results[i]
	}
	return &model.Message{
		Role: model.ToolResult, CallID: call.ID, Tool: call.Tool, Failed: true,
		Text: "No result was recorded: the call may have run in part, or not at all.\n" + Interrupted,
	}
}
