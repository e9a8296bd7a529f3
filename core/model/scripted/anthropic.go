package scripted

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
)

func anthropicSettings(req *Request, body []byte) error {
	var s struct {
		Model     string
		Version   string `json:"anthropic_version"`
		MaxTokens int    `json:"max_tokens"`
		Thinking  struct {
			Type   string
			Budget int `json:"budget_tokens"`
		}
		Temperature *float64
		Tools       []struct {
			Name   string
			Schema struct{ Type string } `json:"input_schema"`
		}
	}
	switch err := json.Unmarshal(body, &s); {
	case err != nil:
		return err
	case strings.Contains(req.URL, ":streamRawPredict") != (s.Model == "" && s.Version != ""):
		return errors.New("the body must have model, or on Vertex anthropic_version in its place")
	case req.Header.Get("Anthropic-Version") == "":
		return errors.New("the anthropic-version header is required")
	case s.MaxTokens < 1:
		return errors.New("max_tokens is required")
	case s.Thinking.Type == "enabled" && (s.Thinking.Budget < 1024 || s.Thinking.Budget >= s.MaxTokens):
		return errors.New("budget_tokens must be at least 1024, and under the cap")
	case s.Thinking.Type == "enabled" && s.Temperature != nil:
		return errors.New("temperature cannot be set beside a budget")
	case bytes.Count(body, []byte(`"cache_control":{`)) > 4:
		return errors.New("at most 4 blocks may have cache_control")
	}
	for _, tool := range s.Tools {
		if !isPlain(tool.Name) || tool.Schema.Type != "object" {
			return fmt.Errorf("tool %q needs a plain name and an input_schema of type object", tool.Name)
		}
	}
	return nil
}

type anthropicBlock struct {
	Type, Text, Thinking, Signature, Data, ID, Name string
	Input, Content, Source                          json.RawMessage
	ToolUseID                                       string `json:"tool_use_id"`
	IsError                                         bool   `json:"is_error"`
	CacheControl                                    object `json:"cache_control"`
}

func anthropicMessages(list []byte) (messages []message, err error) {
	var turns []struct {
		Role    string
		Content json.RawMessage
	}
	if err := decodeStrictly(list, &turns); err != nil {
		return nil, err
	}
	for i, turn := range turns {
		if turn.Role != []string{"user", "assistant"}[i%2] || (i == len(turns)-1 && turn.Role != "user") {
			return nil, errors.New("turns must go from user to assistant and back, and end with the user")
		}
		blocks := []anthropicBlock{{Type: "text"}}
		if json.Unmarshal(turn.Content, &blocks[0].Text) != nil {
			if err := decodeStrictly(turn.Content, &blocks); err != nil || len(blocks) == 0 {
				return nil, cmp.Or(err, errors.New("a turn has no content"))
			}
		}
		var reply message
		for _, block := range blocks {
			switch err := block.check(turn.Role); {
			case err != nil:
				return nil, err
			case block.Type == "tool_use":
				reply.calls = append(reply.calls, sentCall{block.ID, block.Name, string(block.Input)})
			case turn.Role == "user":
				messages = append(messages, message{isResult: block.Type == "tool_result", answers: block.ToolUseID})
			}
		}
		if turn.Role == "assistant" {
			messages = append(messages, reply)
		}
	}
	return messages, nil
}

func (b anthropicBlock) check(role string) error {
	allowed := map[string]string{"user": "text image tool_result", "assistant": "text thinking redacted_thinking tool_use"}
	switch {
	case !slices.Contains(strings.Fields(allowed[role]), b.Type):
		return fmt.Errorf("a %s turn cannot hold a %q block", role, b.Type)
	case b.Type == "text" && strings.TrimSpace(b.Text) == "":
		return errors.New("a text block is blank")
	case b.Type == "thinking" && b.Signature != Sign(b.Thinking):
		return errors.New("invalid `signature` in `thinking` block")
	case b.Type == "tool_use" && (!isPlain(b.ID) || !bytes.HasPrefix(b.Input, []byte("{"))):
		return fmt.Errorf("call %q needs a plain id and an object as its input", b.ID)
	}
	return nil
}

func anthropicEvents(r Reply) (content, end []string) {
	u := r.Usage
	content = append(content, namedEvent("message_start", object{"message": object{
		"id": "scripted", "type": "message", "role": "assistant", "model": "scripted", "content": []object{},
		"usage": object{"input_tokens": u.Input - u.Cached - u.CacheWritten, "output_tokens": 1,
			"cache_read_input_tokens": u.Cached, "cache_creation_input_tokens": u.CacheWritten}}}), namedEvent("ping", object{}))
	index := 0
	block := func(start object, kind, field, text string, last ...object) {
		content = append(content, namedEvent("content_block_start", object{"index": index, "content_block": start}))
		var deltas []object
		for _, piece := range pieces(text, r.Chunk) {
			deltas = append(deltas, object{"type": kind, field: json.RawMessage(piece)})
		}
		for _, delta := range append(deltas, last...) {
			content = append(content, namedEvent("content_block_delta", object{"index": index, "delta": delta}))
		}
		content = append(content, namedEvent("content_block_stop", object{"index": index}))
		index++
	}
	if r.Reasoning != "" {
		block(object{"type": "thinking", "thinking": "", "signature": ""}, "thinking_delta", "thinking", r.Reasoning,
			object{"type": "signature_delta", "signature": Sign(r.Reasoning)})
	}
	if r.Text != "" {
		block(object{"type": "text", "text": ""}, "text_delta", "text", r.Text)
	}
	finish := "end_turn"
	for _, call := range r.Calls {
		finish = "tool_use"
		block(object{"type": finish, "id": call.ID, "name": call.Name, "input": object{}}, "input_json_delta", "partial_json", *call.Arguments)
	}
	finish = cmp.Or(strings.Replace(r.Finish, "length", "max_tokens", 1), finish)
	return content, []string{
		namedEvent("message_delta", object{"delta": object{"stop_reason": finish}, "usage": object{"output_tokens": u.Output}}),
		namedEvent("message_stop", object{}),
	}
}
