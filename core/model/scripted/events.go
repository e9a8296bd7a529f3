package scripted

import (
	"cmp"
	"encoding/json"
	"unicode/utf8"
)

type object = map[string]any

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

// responsesEvents spells a reply's text and calls in Responses.
func responsesEvents(r Reply) (content, end []string) {
	event := func(kind, fields string) string {
		return "event: response." + kind + "\ndata: {\"type\":\"response." + kind + "\"," + fields + "}"
	}
	content = append(content, event("created", `"response":{"id":"scripted"}`))
	if r.Text != "" {
		item := object{"type": "message", "id": "message", "role": "assistant", "content": []object{}}
		content = append(content, event("output_item.added", `"item":`+encode(item)))
		for _, piece := range pieces(r.Text, r.Chunk) {
			content = append(content, event("output_text.delta", `"delta":`+piece))
		}
		item["content"] = []object{{"type": "output_text", "text": r.Text}}
		end = append(end, event("output_item.done", `"item":`+encode(item)))
	}
	for _, call := range r.Calls {
		item := object{"type": "function_call", "call_id": call.ID, "name": call.Name, "arguments": call.Arguments}
		end = append(end, event("output_item.done", `"item":`+encode(item)))
	}
	usage := object{"input_tokens": r.Usage.Input, "output_tokens": r.Usage.Output, "total_tokens": r.Usage.Input + r.Usage.Output}
	return content, append(end, event("completed", `"response":`+encode(object{"id": "scripted", "usage": usage})))
}

// pieces cuts s between characters into JSON strings of about size bytes.
func pieces(s string, size int) []string {
	var out []string
	for s != "" {
		n := len(s)
		if size > 0 {
			n = min(n, size)
		}
		for n < len(s) && !utf8.RuneStart(s[n]) {
			n++
		}
		out, s = append(out, encode(s[:n])), s[n:]
	}
	return out
}
