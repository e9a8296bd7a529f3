// Package aisdk converts between the history and the AI SDK's ModelMessage, which
// is how extensions see it. [Messages] goes out to JavaScript, and [Read] comes back.
package aisdk

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"strings"

	"glrs/core"
	"glrs/core/model"
	"glrs/extapi/internal/arg"
)

// A Message is a ModelMessage. Each stands for one [model.Message], so counts and indexes agree.
type Message struct {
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

// Messages converts a history.
func Messages(history []*model.Message) []Message {
	messages := make([]Message, len(history))
	for i, m := range history {
		messages[i] = MessageOf(m)
	}
	return messages
}

// MessageOf converts one message.
func MessageOf(m *model.Message) Message {
	if m.Role == model.User && len(m.Images) == 0 {
		return Message{Role: m.Role, Content: m.Text}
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
	return Message{m.Role, parts, options{carried{m.Model, string(m.Native), m.Conceded}}}
}

// Read reads ModelMessage[]. System messages come back apart.
func Read(a arg.Value) (history []*model.Message, system string) {
	for _, item := range a.Items() {
		role, content := model.Role(item.Object().Field("role").Str()), item.Field("content")
		switch role {
		case systemRole:
			system = core.Paragraphs(system, content.Str())
		case model.User, model.Assistant:
			m := &model.Message{Role: role}
			m.Model, m.Native = carriedBy(item)
			item.Field("providerOptions").Field("glrs").Field("conceded").DecodeIfGiven(&m.Conceded)
			readInto(m, content)
			history = append(history, m)
		case model.ToolResult:
			for _, result := range content.Items() {
				history = append(history, toolResult(result))
			}
		default:
			item.Field("role").MustBe(`"system", "user", "assistant" or "tool"`)
		}
	}
	return history, system
}

func carriedBy(a arg.Value) (label string, native json.RawMessage) {
	own := a.Field("providerOptions").Field("glrs")
	if text := []byte(own.Field("native").StrOr("")); json.Valid(text) {
		native = text
	}
	return own.Field("model").StrOr(""), native
}

// readInto adds a string or a list of parts to m.
func readInto(m *model.Message, a arg.Value) {
	if !a.IsObject() {
		m.Text = a.Str()
		return
	}
	for _, p := range a.Items() {
		switch kind := p.Object().Field("type").Str(); kind {
		case "text":
			m.Text = core.Paragraphs(m.Text, p.Field("text").Str())
		case "reasoning":
			m.Reasoning = core.Paragraphs(m.Reasoning, p.Field("text").Str())
		case "tool-call":
			call := model.NewCall(p.Field("toolCallId").Str(), p.Field("toolName").Str(), p.Field("input").JSON())
			_, call.Native = carriedBy(p)
			m.Calls = append(m.Calls, call)
		case "image", "file", "image-data", "file-data", "media":
			attachTo(m, p)
		default:
			p.Field("type").MustBe(fmt.Sprintf("text, reasoning, image, file or tool-call (it is %q)", kind))
		}
	}
}

// attachTo adds a picture or a text file to m.
func attachTo(m *model.Message, a arg.Value) {
	source, mediaType := a.Field("image"), a.Field("mediaType").StrOr("")
	if source.Missing() {
		source = a.Field("data")
	}
	data, isBytes := source.Export().([]byte)
	if !isBytes {
		encoded := source.Str()
		if head, rest, ok := strings.Cut(encoded, ";base64,"); ok {
			mediaType, encoded = strings.TrimPrefix(head, "data:"), rest
		}
		var err error
		if data, err = base64.StdEncoding.DecodeString(encoded); err != nil {
			source.MustBe("base64, a data URL or bytes")
		}
	}
	switch mediaType = cmp.Or(mediaType, "image/png"); {
	case strings.HasPrefix(mediaType, "image/"):
		m.Images = append(m.Images, model.Image{MediaType: mediaType, Data: data})
	case strings.HasPrefix(mediaType, "text/"):
		m.Text = core.Paragraphs(m.Text, string(data))
	default:
		a.Field("mediaType").MustBe("that of an image or a text")
	}
}

func toolResult(a arg.Value) *model.Message {
	output := a.Object().Field("output").Object()
	kind, value := output.Field("type").Str(), output.Field("value")
	m := &model.Message{
		Role: model.ToolResult, CallID: a.Field("toolCallId").Str(), Tool: a.Field("toolName").StrOr(""),
		Failed: strings.HasPrefix(kind, "error-"),
	}
	if strings.HasSuffix(kind, "json") {
		m.Text = string(value.JSON())
	} else {
		readInto(m, value)
	}
	return m
}
