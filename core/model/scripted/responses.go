package scripted

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
)

func responsesSettings(_ *Request, body []byte) error {
	var s struct {
		Model string
		Store *bool
		Tools []struct{ Type, Name string }
	}
	switch err := json.Unmarshal(body, &s); {
	case err != nil:
		return err
	case s.Model == "" || s.Store == nil || *s.Store:
		return errors.New("model is required, and store must be false")
	}
	for _, tool := range s.Tools {
		if tool.Type == "function" && tool.Name == "" {
			return errors.New("a function has its name at the top of the tool")
		}
	}
	return nil
}

func responsesMessages(list []byte) (messages []message, err error) {
	var items []struct {
		Type, Role, Name, Arguments string
		CallID                      string `json:"call_id"`
		Encrypted                   string `json:"encrypted_content"`
		Summary                     []struct{ Text string }
		Content, Output             json.RawMessage
	}
	err = json.Unmarshal(list, &items)
	// A reply is several items in a row.
	replying := false
	for i, item := range items {
		own := item.Role == "assistant" || item.Type == "reasoning" || item.Type == "function_call"
		if !own || !replying {
			messages = append(messages, message{isResult: item.Type == "function_call_output", answers: item.CallID})
		}
		replying = own
		var summary strings.Builder
		for _, part := range item.Summary {
			summary.WriteString(part.Text)
		}
		switch last := &messages[len(messages)-1]; {
		case item.Type == "reasoning" && (item.Summary == nil || item.Encrypted != Sign(summary.String())):
			return nil, errors.New("the encrypted content could not be verified")
		case item.Type == "reasoning" && (i == len(items)-1 || items[i+1].Role == "user"):
			return nil, errors.New("a reasoning item lacks its required following item")
		case !isPlain(item.CallID) || !isPlain(item.Name):
			return nil, fmt.Errorf("call %q needs a plain id and name", item.CallID)
		case item.Type == "function_call_output" && item.Output == nil:
			return nil, fmt.Errorf("the result for %q has no output", item.CallID)
		case item.Role != "" && bytes.Contains(item.Content, []byte(`"type":"output_text"`)) != own && item.Content[0] == '[':
			return nil, errors.New("only the assistant's text is output_text")
		case item.Type == "function_call":
			last.calls = append(last.calls, sentCall{item.CallID, item.Name, item.Arguments})
		}
	}
	return messages, err
}

func responsesEvents(r Reply) (content, end []string) {
	add := func(kind string, fields object) { content = append(content, namedEvent("response."+kind, fields)) }
	stream := func(item object, kind, text string, whole object) {
		add("output_item.added", object{"item": item})
		for _, piece := range pieces(text, r.Chunk) {
			add(kind+".delta", object{"delta": json.RawMessage(piece), "summary_index": 0})
		}
		for name, value := range whole {
			item[name] = value
		}
		add("output_item.done", object{"item": item})
	}
	add("created", object{"response": object{"id": "scripted", "error": nil}})
	if r.Reasoning != "" {
		stream(object{"type": "reasoning", "id": "rs_scripted", "summary": []object{}}, "reasoning_summary_text", r.Reasoning,
			object{"summary": []object{{"type": "summary_text", "text": r.Reasoning}}, "encrypted_content": Sign(r.Reasoning)})
	}
	if r.Text != "" {
		stream(object{"type": "message", "id": "msg_scripted", "role": "assistant", "content": []object{}}, "output_text", r.Text,
			object{"content": []object{{"type": "output_text", "text": r.Text}}})
	}
	for _, call := range r.Calls {
		stream(object{"type": "function_call", "call_id": call.ID, "name": call.Name, "arguments": ""},
			"function_call_arguments", *call.Arguments, object{"arguments": call.Arguments})
	}
	u, kind := r.Usage, "response.completed"
	response := object{"id": "scripted", "usage": object{"input_tokens": u.Input, "output_tokens": u.Output,
		"total_tokens": u.Input + u.Output, "input_tokens_details": object{"cached_tokens": u.Cached}}}
	if r.Finish != "" {
		kind = "response.incomplete"
		response["incomplete_details"] = object{"reason": strings.Replace(r.Finish, "length", "max_output_tokens", 1)}
	}
	return content, []string{namedEvent(kind, object{"response": response})}
}
