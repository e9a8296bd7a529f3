package extapi

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/dop251/goja"

	"glrs/core"
	"glrs/core/model"
)

// A message is the AI SDK's ModelMessage, which is how extensions see the
// history. Each stands for one [model.Message], so counts and indexes agree.
type message struct {
	Role model.Role `json:"role"`
	// Content is a string or a []part.
	Content any     `json:"content"`
	Options options `json:"providerOptions,omitzero"`
}

type part struct {
	Type      string          `json:"type"`
	Text      string          `json:"text,omitempty"`
	Image     string          `json:"image,omitempty"`
	Data      string          `json:"data,omitempty"`
	MediaType string          `json:"mediaType,omitempty"`
	CallID    string          `json:"toolCallId,omitempty"`
	Tool      string          `json:"toolName,omitempty"`
	Input     json.RawMessage `json:"input,omitempty"`
	Output    *toolOutput     `json:"output,omitempty"`
	// Options are [options], or for a provider in JavaScript its own metadata.
	Options any `json:"providerOptions,omitempty"`
}

type toolOutput struct {
	Type  string `json:"type"`
	Value any    `json:"value"`
}

// options carry through an extension what a provider needs back unchanged.
type options struct {
	Glrs carried `json:"glrs"`
}

type carried struct {
	Model string `json:"model,omitempty"`
	// Native is JSON kept as text, so that it comes back byte for byte.
	Native   string             `json:"native,omitempty"`
	Conceded []model.Concession `json:"conceded,omitempty"`
}

const systemRole model.Role = "system"

func messagesOf(history []*model.Message) []message {
	messages := make([]message, len(history))
	for i, m := range history {
		messages[i] = messageOf(m)
	}
	return messages
}

func messageOf(m *model.Message) message {
	if m.Role == model.User && len(m.Images) == 0 {
		return message{Role: m.Role, Content: m.Text}
	}
	parts := []part{}
	if m.Reasoning != "" {
		parts = append(parts, part{Type: "reasoning", Text: m.Reasoning})
	}
	if m.Text != "" {
		parts = append(parts, part{Type: "text", Text: m.Text})
	}
	for _, image := range m.Images {
		data := base64.StdEncoding.EncodeToString(image.Data)
		if m.Role == model.User {
			parts = append(parts, part{Type: "image", Image: data, MediaType: image.MediaType})
		} else {
			parts = append(parts, part{Type: "image-data", Data: data, MediaType: image.MediaType})
		}
	}
	for _, call := range m.Calls {
		p := part{Type: "tool-call", CallID: call.ID, Tool: call.Tool, Input: call.Input}
		if call.Native != nil {
			p.Options = options{carried{Native: string(call.Native)}}
		}
		parts = append(parts, p)
	}
	if m.Role == model.ToolResult {
		output := &toolOutput{"text", m.Text}
		if len(m.Images) > 0 {
			output = &toolOutput{"content", parts}
		} else if m.Failed {
			output.Type = "error-text"
		}
		parts = []part{{Type: "tool-result", CallID: m.CallID, Tool: m.Tool, Output: output}}
	}
	return message{m.Role, parts, options{carried{m.Model, string(m.Native), m.Conceded}}}
}

// withMessages gives an event's payload a list of messages. It is for the loop only.
func (s *suite) withMessages(payload any, key string, history []*model.Message) goja.Value {
	return s.withLazy(payload, key, func() any { return messagesOf(history) })
}

// messages reads ModelMessage[]. System messages come back apart.
func (a arg) messages() (history []*model.Message, system string) {
	for _, item := range a.items() {
		role, content := model.Role(item.object().field("role").str()), item.field("content")
		switch role {
		case systemRole:
			system = core.Paragraphs(system, content.str())
		case model.User, model.Assistant:
			m := &model.Message{Role: role}
			m.Model, m.Native = item.carried()
			item.field("providerOptions").field("glrs").field("conceded").decodeIfGiven(&m.Conceded)
			content.readInto(m)
			history = append(history, m)
		case model.ToolResult:
			for _, result := range content.items() {
				history = append(history, result.toolResult())
			}
		default:
			item.field("role").mustBe(`"system", "user", "assistant" or "tool"`)
		}
	}
	return history, system
}

func (a arg) carried() (label string, native json.RawMessage) {
	own := a.field("providerOptions").field("glrs")
	if text := []byte(own.field("native").strOr("")); json.Valid(text) {
		native = text
	}
	return own.field("model").strOr(""), native
}

// readInto adds a string or a list of parts to m.
func (a arg) readInto(m *model.Message) {
	if !a.isObject() {
		m.Text = a.str()
		return
	}
	for _, p := range a.items() {
		switch kind := p.object().field("type").str(); kind {
		case "text":
			m.Text = core.Paragraphs(m.Text, p.field("text").str())
		case "reasoning":
			m.Reasoning = core.Paragraphs(m.Reasoning, p.field("text").str())
		case "tool-call":
			call := model.NewCall(p.field("toolCallId").str(), p.field("toolName").str(), p.field("input").json())
			_, call.Native = p.carried()
			m.Calls = append(m.Calls, call)
		case "image", "file", "image-data", "file-data", "media":
			p.attachTo(m)
		default:
			p.field("type").mustBe(fmt.Sprintf("text, reasoning, image, file or tool-call (it is %q)", kind))
		}
	}
}

// attachTo adds a picture or a text file to m.
func (a arg) attachTo(m *model.Message) {
	source, mediaType := a.field("image"), a.field("mediaType").strOr("")
	if source.missing() {
		source = a.field("data")
	}
	data, isBytes := source.Export().([]byte)
	if !isBytes {
		encoded := source.str()
		if head, rest, ok := strings.Cut(encoded, ";base64,"); ok {
			mediaType, encoded = strings.TrimPrefix(head, "data:"), rest
		}
		var err error
		if data, err = base64.StdEncoding.DecodeString(encoded); err != nil {
			source.mustBe("base64, a data URL or bytes")
		}
	}
	switch mediaType = cmp.Or(mediaType, "image/png"); {
	case strings.HasPrefix(mediaType, "image/"):
		m.Images = append(m.Images, model.Image{MediaType: mediaType, Data: data})
	case strings.HasPrefix(mediaType, "text/"):
		m.Text = core.Paragraphs(m.Text, string(data))
	default:
		a.field("mediaType").mustBe("that of an image or a text")
	}
}

func (a arg) toolResult() *model.Message {
	output := a.object().field("output").object()
	kind, value := output.field("type").str(), output.field("value")
	m := &model.Message{
		Role: model.ToolResult, CallID: a.field("toolCallId").str(), Tool: a.field("toolName").strOr(""),
		Failed: strings.HasPrefix(kind, "error-"),
	}
	if strings.HasSuffix(kind, "json") {
		m.Text = string(value.json())
	} else {
		value.readInto(m)
	}
	return m
}
