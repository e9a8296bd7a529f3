package session

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"glrs/core/model"
)

// An original is a session file of the TypeScript glrs.
type original struct {
	Schema               int
	Cwd                  string
	CreatedAt, UpdatedAt time.Time
	Events               []originalEvent
	// Messages stand in place of Events in the oldest files.
	Messages []sdkMessage
}

type originalEvent struct {
	Type, Text, Custom, Summary string
	Steer                       bool
	Dropped                     int
	Data                        json.RawMessage
	Messages                    []sdkMessage
	// Input is a count in a usage event, and an object in a tool event.
	Input                  any
	Tokens, Cached, Output int
	Cost                   float64
}

// An sdkMessage is a message of the AI SDK.
type sdkMessage struct {
	Role    model.Role
	Content sdkContent
}

type sdkContent []struct {
	Type, Text, ToolCallID, ToolName string
	Input                            json.RawMessage
	Output                           struct {
		Type  string
		Value json.RawMessage
	}
}

// UnmarshalJSON takes a list of parts, or a string for one part of text.
func (c *sdkContent) UnmarshalJSON(data []byte) error {
	if data[0] == '"' {
		data = fmt.Appendf(nil, `[{"type":"text","text":%s}]`, data)
	}
	type parts sdkContent
	return json.Unmarshal(data, (*parts)(c))
}

// A conversion turns an original into a log.
type conversion struct {
	*Log
	at time.Time
	// history is what the original's model read, by which it counts what it folds.
	history []sdkMessage
	// shown are the events of a turn whose messages have not come yet.
	shown []originalEvent
}

func readOriginal(id, path string) (l *Log, err error) {
	data, err := os.ReadFile(path)
	if err == nil {
		l, err = convert(id, data)
	}
	if err != nil {
		return nil, fmt.Errorf("%s is not a session that the TypeScript glrs wrote: %w", path, err)
	}
	return l, nil
}

// convert reads an original. Each entry gets the time at which that was last written.
func convert(id string, data []byte) (*Log, error) {
	var o original
	if err := json.Unmarshal(data, &o); err != nil {
		return nil, err
	}
	switch {
	case o.Schema > 2:
		return nil, fmt.Errorf("its schema, %d, is not known", o.Schema)
	case o.Events == nil && o.Messages == nil:
		return nil, errors.New("it holds no conversation")
	case o.Events == nil:
		o.Events = []originalEvent{{Type: "turn", Messages: o.Messages}}
	}
	c := conversion{Log: New(o.Cwd), at: o.UpdatedAt}
	c.ID, c.At = id, o.CreatedAt
	for _, event := range o.Events {
		c.follow(event)
	}
	c.endTurn(nil)
	return c.Log, nil
}

func (c *conversion) put(e *Entry) {
	e.At = c.at
	c.add(e, extent{})
}

func (c *conversion) follow(event originalEvent) {
	switch event.Type {
	case "user", "assistant", "notice", "error":
		if event.Type == "user" && !event.Steer {
			c.endTurn(nil)
		}
		c.shown = append(c.shown, event)
	case "turn":
		c.endTurn(event.Messages)
	case "usage":
		input, _ := event.Input.(float64)
		c.put(&Entry{Type: Spent, Usage: &model.Usage{
			Input: cmp.Or(int(input), event.Tokens), Output: event.Output, Cached: event.Cached, Cost: event.Cost,
		}})
	case "custom":
		c.put(&Entry{Type: Custom, Custom: event.Custom, Data: event.Data})
	case "cleared":
		c.history = nil
		c.put(&Entry{Type: Cleared})
	case "compacted":
		c.fold(event)
	}
}

// endTurn logs a turn's messages. Of a turn that left none, what was on the screen becomes notices.
func (c *conversion) endTurn(messages []sdkMessage) {
	c.history = append(c.history, messages...)
	for i, m := range messages {
		for _, e := range m.entries() {
			e.Steer = e.Type == User && i > 0 && len(c.shown) > 0
			c.put(e)
		}
	}
	for _, event := range c.shown {
		e := &Entry{Type: Notice, Message: model.Message{Text: event.Text}}
		switch {
		case event.Type == "error":
			e.Type = Error
		case event.Type != "notice" && messages != nil:
			continue
		case event.Type == "user":
			e.Text = "> " + e.Text
		}
		c.put(e)
	}
	c.shown = nil
}

// fold cuts at a message of the user's, since those are the same in both histories.
func (c *conversion) fold(event originalEvent) {
	cut := min(max(event.Dropped, 0), len(c.history))
	for cut < len(c.history) && c.history[cut].Role != model.User {
		cut++
	}
	c.history = c.history[cut:]
	messages := c.Messages()
	dropped := len(messages)
	for _, kept := range c.history {
		if kept.Role == model.User {
			for dropped--; messages[dropped].Role != model.User; {
				dropped--
			}
		}
	}
	c.history = slices.Insert(c.history, 0, sdkMessage{Role: model.User})
	c.put(Folded(event.Summary, dropped))
}

func (m sdkMessage) entries() (results []*Entry) {
	e := &Entry{Type: Type(m.Role)}
	for _, part := range m.Content {
		switch part.Type {
		case "text":
			e.Text += part.Text
		case "reasoning":
			e.Reasoning += part.Text
		case "tool-call":
			e.Calls = append(e.Calls, model.NewCall(part.ToolCallID, part.ToolName, part.Input))
		case "tool-result":
			result := &Entry{Type: Tool}
			result.CallID, result.Tool = part.ToolCallID, part.ToolName
			if json.Unmarshal(part.Output.Value, &result.Text) != nil {
				result.Text = string(part.Output.Value)
			}
			result.Failed = strings.HasPrefix(part.Output.Type, "error-") || strings.HasPrefix(result.Text, "ERROR:")
			results = append(results, result)
		}
	}
	if typed := withoutPreamble(e.Text); e.Type == User && typed != e.Text {
		e.Typed = typed
	}
	if e.Type == User || e.Type == Assistant {
		return append([]*Entry{e}, results...)
	}
	return results
}

// withoutPreamble takes out the blocks that were put around the user's words.
func withoutPreamble(message string) string {
	for _, open := range []string{"<where-you-are>", "<skills>", "<extensions>", "<mentioned-files>", "[system-reminder]"} {
		before, rest, _ := strings.Cut(message, open)
		if _, after, found := strings.Cut(rest, open[:1]+"/"+open[1:]); found {
			message = strings.TrimSpace(before + after)
		}
	}
	return message
}
