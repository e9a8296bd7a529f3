package model

import (
	"encoding/json"
	"fmt"

	"github.com/sashabaranov/go-openai"
)

// chatMessage stands in for go-openai's message, which drops empty content and
// cannot carry a provider's reasoning back.
type chatMessage struct {
	Role             Role            `json:"role"`
	Content          any             `json:"content"`
	ToolCallID       string          `json:"tool_call_id,omitempty"`
	ToolCalls        []chatCall      `json:"tool_calls,omitempty"`
	ReasoningContent *string         `json:"reasoning_content,omitempty"`
	Reasoning        string          `json:"reasoning,omitempty"`
	ReasoningDetails []chatDetail    `json:"reasoning_details,omitempty"`
	ExtraContent     json.RawMessage `json:"extra_content,omitempty"`
}

type chatCall struct {
	openai.ToolCall
	ExtraContent json.RawMessage `json:"extra_content,omitempty"`
}

type chatTool struct {
	Type     openai.ToolType           `json:"type"`
	Function openai.FunctionDefinition `json:"function"`
}

func chatTools(tools []Tool) []chatTool {
	out := make([]chatTool, len(tools))
	for i, tool := range tools {
		out[i] = chatTool{openai.ToolTypeFunction,
			openai.FunctionDefinition{Name: tool.Name, Description: tool.Description, Parameters: tool.schema()}}
	}
	return out
}

// history encodes the conversation, working only on messages that are new.
func (c chat) history(req Request) ([][]byte, error) {
	items := systemMessage(req)
	// Results hold only text and must follow their calls unbroken, so their
	// images wait for the end of the round.
	var images [][]byte
	for _, m := range req.Messages {
		if m.Role != ToolResult {
			items, images = append(items, images...), nil
		}
		parts, err := m.encodedFor(Chat, req.Model, c.encode)
		if err != nil {
			return nil, err
		}
		if len(parts) > 1 && req.concedes(alternate) {
			images = append(images, []byte(`{"role":"assistant","content":"`+shortReply+`"}`))
		}
		if len(parts) > 0 {
			items, images = append(items, parts[0]), append(images, parts[1:]...)
		}
	}
	return append(items, images...), nil
}

// encode returns m as it is sent to the model with that label, then any message for its images.
func (c chat) encode(m *Message, label string) []any {
	out := chatMessage{Role: m.Role, Content: m.Text}
	switch m.Role {
	case Assistant:
		if m.silent() {
			return nil
		}
		c.addAssistantParts(&out, m, m.Model == label)
	case ToolResult:
		out.ToolCallID, out.Content = c.sentID(m.CallID), m.resultText()
		if len(m.Images) > 0 {
			caption := fmt.Sprintf("Images from the %s call %s:", m.Tool, out.ToolCallID)
			return []any{out, chatMessage{Role: User, Content: chatParts(caption, m.Images)}}
		}
	case User:
		if len(m.Images) > 0 {
			out.Content = chatParts(m.Text, m.Images)
		}
	}
	return []any{out}
}

// addAssistantParts adds the calls and, only for the model that wrote m, its reasoning and signatures.
func (c chat) addAssistantParts(out *chatMessage, m *Message, own bool) {
	for i, call := range m.Calls {
		sent := chatCall{ToolCall: openai.ToolCall{ID: c.sentID(call.ID), Type: openai.ToolTypeFunction,
			Function: openai.FunctionCall{Name: call.Tool, Arguments: string(call.input())}}}
		if own {
			sent.ExtraContent = call.Native
		}
		if c.signedCalls && i == 0 && sent.ExtraContent == nil {
			// Google's documented stand-in, for calls that another model made.
			sent.ExtraContent = json.RawMessage(`{"google":{"thought_signature":"skip_thought_signature_validator"}}`)
		}
		out.ToolCalls = append(out.ToolCalls, sent)
	}
	if c.reasonedCalls && len(m.Calls) > 0 {
		out.ReasoningContent = new("")
	}
	var native chatNative
	if !own || json.Unmarshal(m.Native, &native) != nil {
		return
	}
	out.ReasoningDetails, out.ExtraContent = native.Details, native.Extra
	switch {
	case native.Field == "reasoning_content":
		out.ReasoningContent = &m.Reasoning
	case native.Field == "reasoning" && native.Details == nil:
		out.Reasoning = m.Reasoning
	case native.Field == "thinking" && m.Reasoning != "":
		parts := []any{object{"type": "thinking", "thinking": chatParts(m.Reasoning, nil)}}
		if m.Text != "" {
			parts = append(parts, object{"type": "text", "text": m.Text})
		}
		out.Content = parts
	}
}

func (c chat) sentID(id string) string {
	if c.callID == nil {
		return id
	}
	return c.callID(id)
}

func chatParts(text string, images []Image) []openai.ChatMessagePart {
	var parts []openai.ChatMessagePart
	if text != "" {
		parts = append(parts, openai.ChatMessagePart{Type: openai.ChatMessagePartTypeText, Text: text})
	}
	for _, image := range images {
		parts = append(parts, openai.ChatMessagePart{
			Type: openai.ChatMessagePartTypeImageURL, ImageURL: &openai.ChatMessageImageURL{URL: dataURL(image)}})
	}
	return parts
}
