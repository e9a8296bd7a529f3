package scripted

import (
	"cmp"
	"encoding/json"
	"errors"
)

func ollamaSettings(_ *Request, body []byte) error {
	var s struct {
		Model                   string
		Messages, Tools         []json.RawMessage
		Stream, Truncate, Shift bool
		Think                   any
		KeepAlive               any `json:"keep_alive"`
		Options                 object
	}
	if err := decodeStrictly(body, &s); err != nil {
		return err
	}
	if size, _ := s.Options["num_ctx"].(float64); s.Model == "" || size < 1 {
		return errors.New("model and options.num_ctx are required")
	}
	return nil
}

func ollamaMessages(list []byte) (messages []message, err error) {
	var sent []struct {
		Role, Content, Thinking string
		Images                  [][]byte
		Tool                    string `json:"tool_name"`
		CallID                  string `json:"tool_call_id"`
		Calls                   []struct {
			ID       string
			Function struct {
				Name      string
				Arguments object
			}
		} `json:"tool_calls"`
	}
	err = decodeStrictly(list, &sent)
	for _, s := range sent {
		m := message{isResult: s.Role == "tool", answers: s.CallID}
		for _, call := range s.Calls {
			m.calls = append(m.calls, sentCall{call.ID, call.Function.Name, encode(call.Function.Arguments)})
		}
		messages = append(messages, m)
	}
	return messages, err
}

func ollamaEvents(r Reply) (content, end []string) {
	add := func(field string, value any) {
		content = append(content, encode(object{"model": "scripted", "done": false, "message": object{"role": "assistant", field: value}}))
	}
	for _, piece := range pieces(r.Reasoning, r.Chunk) {
		add("thinking", json.RawMessage(piece))
	}
	for _, piece := range pieces(r.Text, r.Chunk) {
		add("content", json.RawMessage(piece))
	}
	for _, call := range r.Calls {
		// Ollama parses each call itself, and fails on one that it cannot.
		if !json.Valid([]byte(*call.Arguments)) {
			return content, []string{`{"error":"error parsing tool call"}`}
		}
		add("tool_calls", []object{{"id": call.ID, "function": object{"name": call.Name, "arguments": json.RawMessage(*call.Arguments)}}})
	}
	return content, []string{encode(object{"model": "scripted", "done": true, "done_reason": cmp.Or(r.Finish, "stop"),
		"message": object{"role": "assistant", "content": ""}, "prompt_eval_count": r.Usage.Input, "eval_count": r.Usage.Output})}
}
