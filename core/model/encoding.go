package model

import (
	"cmp"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"strings"

	"glrs/core/text"
)

type object = map[string]any

// An encoding is a message as it was last sent.
type encoding struct {
	// of tells the message's own encoding from one that came along in a copy.
	of              *Message
	protocol, label string
	parts           [][]byte
}

// encodedFor returns the JSON of the values that translate makes of m for the
// model with that label. It keeps the result, so that a step of a long
// conversation pays only for its new messages.
func (m *Message) encodedFor(protocol, label string, translate func(*Message, string) []any) ([][]byte, error) {
	if kept, ok := m.encoded.Load().(*encoding); ok && kept.of == m && kept.label == label && kept.protocol == protocol {
		return kept.parts, nil
	}
	fresh := &encoding{of: m, protocol: protocol, label: label}
	for _, value := range translate(m, label) {
		part, err := text.JSON(value)
		if err != nil {
			return nil, fmt.Errorf("encode a %s message: %w", m.Role, err)
		}
		fresh.parts = append(fresh.parts, part)
	}
	m.encoded.Store(fresh)
	return fresh.parts, nil
}

// DropEncoding frees what was kept for sending m again.
func (m *Message) DropEncoding() {
	if m.encoded.Load() != nil {
		m.encoded.Store(&encoding{})
	}
}

// appendHistory appends the encodings of req's messages to items.
func appendHistory(items [][]byte, protocol string, req Request, translate func(*Message, string) []any) ([][]byte, error) {
	for _, m := range req.Messages {
		parts, err := m.encodedFor(protocol, req.Model, translate)
		if err != nil {
			return nil, err
		}
		items = append(items, parts...)
	}
	return items, nil
}

// systemMessage returns a history that holds only the system prompt, if there is one.
func systemMessage(req Request) [][]byte {
	items := make([][]byte, 0, len(req.Messages)+1)
	if req.System == "" {
		return items
	}
	system, _ := text.JSON(chatMessage{Role: "system", Content: req.System}) // Strings always encode.
	return append(items, system)
}

func setIfGiven[T any](fields object, name string, value *T) {
	if value != nil {
		fields[name] = *value
	}
}

func isBlank(text string) bool { return strings.TrimSpace(text) == "" }

// resultText is a tool's result as it is sent. Some providers refuse a blank one.
func (m *Message) resultText() string {
	if isBlank(m.Text) {
		return "(no output)"
	}
	return m.Text
}

func (c Call) input() json.RawMessage { return json.RawMessage(cmp.Or(string(c.Input), "{}")) }

func (t Tool) schema() json.RawMessage {
	return json.RawMessage(cmp.Or(string(t.Schema), `{"type":"object","properties":{}}`))
}

func dataURL(i Image) string {
	return "data:" + i.MediaType + ";base64," + base64.StdEncoding.EncodeToString(i.Data)
}

// portableID returns a call's id as the strictest providers take it. Another
// provider may have made it up from any characters, at any length.
func portableID(id string) string {
	if len(id) <= 40 && id == portableName(id) {
		return id
	}
	return "call_" + digest(id)[:24]
}

// portableName does the same for the name in a call, which a model may have invented.
func portableName(name string) string {
	name = strings.Map(func(r rune) rune {
		if r == '-' || ('0' <= r && r <= '9') || ('a' <= r && r <= 'z') || ('A' <= r && r <= 'Z') {
			return r
		}
		return '_'
	}, name)
	return name[:min(len(name), 64)]
}

// cacheKey sends a conversation to the machine that has it cached, after a resume too. A side call has none.
func (r Request) cacheKey() string {
	if len(r.Messages) == 0 || r.Side {
		return ""
	}
	opening := r.Messages[0].Text
	return digest(r.System + opening[:min(len(opening), 1024)])[:32]
}

func digest(s string) string {
	sum := sha256.Sum256([]byte(s))
	return hex.EncodeToString(sum[:])
}
