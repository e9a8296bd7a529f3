package scripted

import (
	"cmp"
	"encoding/json"
	"fmt"
)

func chatMessages(list []byte) (messages []message, err error) {
	var sent []struct {
		Role       string
		Content    json.RawMessage
		ToolCallID string `json:"tool_call_id"`
		ToolCalls  []struct {
			ID       string
			Function struct{ Name, Arguments string }
		} `json:"tool_calls"`
	}
	err = json.Unmarshal(list, &sent)
	for _, s := range sent {
		if s.Content == nil && len(s.ToolCalls) == 0 {
			return nil, fmt.Errorf("a %s message has no content", s.Role)
		}
		m := message{isResult: s.Role == "tool", answers: s.ToolCallID}
		for _, call := range s.ToolCalls {
			m.calls = append(m.calls, sentCall{call.ID, call.Function.Name, call.Function.Arguments})
		}
		messages = append(messages, m)
	}
	return messages, err
}

// chatEvents spells a reply in Chat Completions.
func chatEvents(r Reply) (content, end []string) {
	const head = `data: {"id":"scripted","object":"chat.completion.chunk","created":1,"model":"scripted","choices":[{"index":0,`
	add := func(field, value string) {
		content = append(content, head+`"delta":{"`+field+`":`+value+`},"finish_reason":null}]}`)
	}
	add("role", `"assistant"`)
	for _, piece := range pieces(r.Reasoning, r.Chunk) {
		add("reasoning_content", piece)
	}
	for _, piece := range pieces(r.Text, r.Chunk) {
		add("content", piece)
	}
	finish := "stop"
	for i, call := range r.Calls {
		finish = "tool_calls"
		fragment := object{"index": i, "id": call.ID, "type": "function"}
		function := object{"name": call.Name}
		arguments := pieces(*call.Arguments, r.Chunk)
		if len(arguments) == 0 {
			arguments = []string{`""`}
		}
		for _, piece := range arguments {
			function["arguments"], fragment["function"] = json.RawMessage(piece), function
			add("tool_calls", encode([]object{fragment}))
			fragment, function = object{"index": i}, object{}
		}
	}
	usage := object{"prompt_tokens": r.Usage.Input, "completion_tokens": r.Usage.Output,
		"total_tokens": r.Usage.Input + r.Usage.Output, "prompt_tokens_details": object{"cached_tokens": r.Usage.Cached}}
	last := head + `"delta":{},"finish_reason":` + encode(cmp.Or(r.Finish, finish)) + `}],"usage":` + encode(usage) + "}"
	return content, []string{last, "data: [DONE]"}
}
