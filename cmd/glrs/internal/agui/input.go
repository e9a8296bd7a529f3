package agui

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"glrs/cmd/glrs/internal/served"
	"glrs/core"
	"glrs/core/model"
	"glrs/core/session"
)

// maxTools is more than most providers take.
const maxTools = 128

// An input is the body of a run.
type input struct {
	ThreadID string     `json:"threadId"`
	RunID    string     `json:"runId"`
	Messages []*message `json:"messages"`
	Tools    []struct {
		Name, Description string
		Parameters        object
	} `json:"tools"`
	Context []struct{ Description, Value string } `json:"context"`
	Resume  []resumption                          `json:"resume"`
	// ForwardedProps may be anything. Its command.resume answers whatever the thread waits for.
	ForwardedProps json.RawMessage `json:"forwardedProps"`
}

// A resumption answers an interrupt.
type resumption struct {
	InterruptID, Status string
	Payload             json.RawMessage
}

// A message is one of the history, as the client keeps it.
type message struct {
	ID         string     `json:"id"`
	Role       string     `json:"role"`
	Text       string     `json:"content"`
	ToolCalls  []toolCall `json:"toolCalls,omitempty"`
	ToolCallID string     `json:"toolCallId,omitempty"`
	Error      string     `json:"error,omitempty"`

	// encoded are its images in base64. They are decoded only if the log lacks them.
	encoded []string
	// raw is the message as it came, if it came from the client.
	raw json.RawMessage
}

type toolCall struct {
	ID       string   `json:"id"`
	Type     string   `json:"type"`
	Function function `json:"function"`
}

type function struct {
	Name      string `json:"name"`
	Arguments string `json:"arguments"`
}

func readInput(body []byte) (*input, error) {
	in := &input{}
	err := json.Unmarshal(bytes.TrimPrefix(body, []byte("\ufeff")), in)
	if mistyped, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		err = fmt.Errorf("%s cannot be a JSON %s", cmp.Or(mistyped.Field, "it"), mistyped.Value)
	}
	switch {
	case err != nil:
		return nil, fmt.Errorf("the body is not the input of a run: %w", err)
	case slices.Contains(in.Messages, nil):
		return nil, errors.New("a message cannot be null")
	case len(exchangesOf(in.Messages)) == 0 && len(in.Resume) == 0:
		return nil, errors.New(`"messages" must hold the conversation, with the user's message last`)
	case len(in.Tools) > maxTools:
		return nil, fmt.Errorf("a run may bring %d tools at most", maxTools)
	}
	in.ThreadID, in.RunID = cmp.Or(in.ThreadID, newID()), cmp.Or(in.RunID, newID())
	return in, nil
}

func newID() string { return strings.ToLower(rand.Text()) }

func (m *message) UnmarshalJSON(data []byte) error {
	type plain message
	given := struct {
		*plain
		Content json.RawMessage `json:"content"`
	}{plain: (*plain)(m)}
	if err := json.Unmarshal(data, &given); err != nil {
		return err
	}
	m.raw = slices.Clone(data)
	switch m.Role {
	case "user", "assistant", "tool", "system", "developer":
		return m.readContent(given.Content)
	case "reasoning", "activity":
		return nil
	}
	return fmt.Errorf("a message cannot have the role %q", m.Role)
}

func (m *message) readContent(content json.RawMessage) error {
	if content == nil || json.Unmarshal(content, &m.Text) == nil {
		return nil
	}
	var parts []struct {
		Type, Text string
		Source     struct{ Type, Value string }
	}
	if json.Unmarshal(content, &parts) != nil {
		return errors.New("a message's content is a string or a list of parts")
	}
	var texts []string
	for _, part := range parts {
		switch {
		case part.Type == "text":
			texts = append(texts, part.Text)
		case part.Type == "image" && part.Source.Type == "data":
			m.encoded = append(m.encoded, part.Source.Value)
		default:
			return fmt.Errorf("a message can hold text, and images whose source is data, but not this %q part", part.Type)
		}
	}
	m.Text = strings.Join(texts, "\n\n")
	return nil
}

func (m *message) MarshalJSON() ([]byte, error) {
	type plain message
	if m.raw != nil {
		return m.raw, nil
	}
	return json.Marshal((*plain)(m))
}

// entry returns a user, assistant or tool message as the log keeps it.
func (m *message) entry() (*session.Entry, error) {
	e := &session.Entry{Type: session.Type(m.Role)}
	e.Text, e.CallID, e.Failed = core.Paragraphs(m.Text, m.Error), m.ToolCallID, m.Error != ""
	for _, call := range m.ToolCalls {
		e.Calls = append(e.Calls, model.NewCall(call.ID, call.Function.Name, []byte(call.Function.Arguments)))
	}
	for _, encoded := range m.encoded {
		image, err := served.Image(encoded)
		if err != nil {
			return nil, fmt.Errorf("message %q: %w", m.ID, err)
		}
		e.Images = append(e.Images, image)
	}
	return e, nil
}

func (in *input) tools() (tools []model.Tool) {
	for _, declared := range in.Tools {
		parameters := object{"type": "object", "properties": object{}}
		maps.Copy(parameters, declared.Parameters)
		delete(parameters, "$schema") // some providers refuse it
		schema, _ := json.Marshal(parameters)
		tools = append(tools, model.Tool{Name: declared.Name, Description: declared.Description, Schema: schema})
	}
	return tools
}

// instructions are the client's system and developer messages.
func (in *input) instructions() string {
	var texts []string
	for _, m := range in.Messages {
		if m.Role == "system" || m.Role == "developer" {
			texts = append(texts, m.Text)
		}
	}
	return strings.Join(texts, "\n\n")
}

// context goes with the user's message, so that a change in it leaves the provider's cache alone.
func (in *input) context() string {
	if len(in.Context) == 0 {
		return ""
	}
	lines := []string{"<client-context>"}
	for _, item := range in.Context {
		lines = append(lines, item.Description+": "+item.Value)
	}
	return strings.Join(append(lines, "</client-context>"), "\n")
}

// forwardedAnswer returns forwardedProps.command.resume, or nil.
func (in *input) forwardedAnswer() json.RawMessage {
	var props struct {
		Command struct{ Resume json.RawMessage }
	}
	_ = json.Unmarshal(in.ForwardedProps, &props) // props of another shape are not for us
	return props.Command.Resume
}
