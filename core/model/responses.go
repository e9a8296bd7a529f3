package model

import (
	"cmp"
	"context"
	"encoding/json"
	"net/http"
	"slices"
	"strings"

	"github.com/sashabaranov/go-openai"

	"glrs/core/text"
)

// responses speaks OpenAI Responses. Nothing is stored with the provider, so
// reasoning comes encrypted and goes back with each request.
type responses struct{ to *endpoint }

func (p responses) Stream(ctx context.Context, modelID string, req Request) (Reply, error) {
	x := p.to.begin(ctx, req)
	defer x.end()
	history, err := appendHistory(nil, Responses, req, responsesItems)
	if err != nil {
		return Reply{}, err
	}
	x.fields, x.historyKey, x.history = p.fields(modelID, req), "input", history
	x.nested = map[string][2]string{"reasoning_effort": {"reasoning", "effort"},
		"reasoning_summary": {"reasoning", "summary"}, "text_verbosity": {"text", "verbosity"}}

	stream, err := x.openAI(strings.TrimSuffix(x.address(), "/responses")).CreateResponseStream(ctx, openai.CreateResponseRequest{
		Model: modelID, Instructions: req.System, MaxOutputTokens: req.MaxTokens, Store: new(false)})
	if err != nil {
		return Reply{}, err
	}
	defer stream.Close()
	reply := responsesReply{x: x}
	if err := x.gather(&reply.openReply, stream.RecvRaw, reply.add); err != nil {
		return Reply{}, err
	}
	return reply.whole(reply.slots.native(Responses))
}

func (p responses) fields(modelID string, req Request) object {
	fields := object{}
	setIfGiven(fields, "temperature", p.to.options.Temperature)
	setIfGiven(fields, "top_p", p.to.options.TopP)
	if !strings.HasPrefix(modelID, "gpt-4") && !req.concedes(noEncryption) {
		fields["include"] = []string{"reasoning.encrypted_content"}
	}
	if req.Variant != "" {
		reasoning := object{"effort": req.Variant}
		if !req.concedes(noSummary) && !req.thinkingOff() {
			reasoning["summary"] = "auto"
		}
		fields["reasoning"] = reasoning
	}
	if key := req.cacheKey(); key != "" {
		fields["prompt_cache_key"] = key
	}
	var tools []object
	for _, tool := range req.Tools {
		// Strict is the default here, and would make every optional field required.
		tools = append(tools, object{"type": "function", "name": tool.Name, "description": tool.Description,
			"parameters": tool.schema(), "strict": false})
	}
	if tools != nil {
		fields["tools"] = tools
	}
	return fields
}

// responsesItems gives its items no ids, which the server would look for in its store.
func responsesItems(m *Message, label string) []any {
	content := func(text string) []object {
		parts := []object{{"type": "input_text", "text": text}}
		for _, image := range m.Images {
			parts = append(parts, object{"type": "input_image", "image_url": dataURL(image), "detail": "auto"})
		}
		return parts
	}
	switch m.Role {
	case Assistant:
		return arrange(m, Responses, label, func(text, phase string) any {
			item := object{"type": "message", "role": m.Role, "content": []object{{"type": "output_text", "text": text}}}
			if phase != "" {
				item["phase"] = phase
			}
			return item
		}, func(call Call) any {
			return object{"type": "function_call", "call_id": portableID(call.ID),
				"name": portableName(call.Tool), "arguments": string(call.input())}
		})
	case ToolResult:
		item := object{"type": "function_call_output", "call_id": portableID(m.CallID), "output": m.resultText()}
		if len(m.Images) > 0 {
			item["output"] = content(m.resultText())
		}
		return []any{item}
	}
	return []any{object{"type": "message", "role": m.Role, "content": content(m.Text)}}
}

// A responsesEvent is one event of a stream, or the whole response of a server that does not stream.
type responsesEvent struct {
	Type     openai.ResponseStreamEventType
	Delta    any
	Item     responsesItem
	Response responsesEnd
	Object   string
	responsesEnd
}

type responsesEnd struct {
	Status     string
	Output     []responsesItem
	Error      json.RawMessage
	Incomplete struct{ Reason string } `json:"incomplete_details"`
	Usage      struct {
		Input   int                               `json:"input_tokens"`
		Output  int                               `json:"output_tokens"`
		Details openai.ResponseInputTokensDetails `json:"input_tokens_details"`
	}
}

type responsesItem struct {
	Type, Phase, Name, Arguments string
	CallID                       string `json:"call_id"`
	Encrypted                    string `json:"encrypted_content"`
	Summary, Content             []responsesPart
}

type responsesPart struct {
	Type    string `json:"type"`
	Text    string `json:"text"`
	Refusal string `json:"refusal,omitempty"`
}

// A responsesReply gathers events into a reply.
type responsesReply struct {
	openReply
	x     *exchange
	slots layout
	// said and thought are the sizes of the text and the reasoning when the last item ended.
	said, thought int
}

func (r *responsesReply) add(data []byte) error {
	var event responsesEvent
	if err := json.Unmarshal(data, &event); err != nil {
		return err
	}
	delta, _ := event.Delta.(string)
	switch event.Type {
	case "response.output_text.delta", "response.refusal.delta":
		r.say(delta)
	case "response.reasoning_summary_text.delta", "response.reasoning_text.delta":
		r.think(delta)
	case "response.reasoning_summary_part.added":
		r.nextThought()
	case "response.output_item.done":
		r.addItem(event.Item)
	case "response.completed", "response.incomplete", "response.failed":
		event.Response.Status = strings.TrimPrefix(string(event.Type), "response.")
		return r.end(event.Response)
	case "":
		if event.Object != "response" {
			return errForeign
		}
		return r.end(event.responsesEnd)
	}
	return nil
}

// addItem takes in a finished item, and its words if they did not come as deltas.
func (r *responsesReply) addItem(item responsesItem) {
	switch item.Type {
	case "message":
		if r.text.Len() == r.said {
			for _, part := range item.Content {
				r.say(part.Text + part.Refusal)
			}
		}
		r.slots, r.said = append(r.slots, slot{Text: r.text.Len() - r.said, Phase: item.Phase}), r.text.Len()
	case "function_call":
		r.calls = append(r.calls, &openCall{id: item.CallID, tool: item.Name, arguments: []byte(item.Arguments)})
		r.slots = append(r.slots, slot{Call: true})
	case "reasoning":
		if r.reasoning.Len() == r.thought {
			for _, part := range slices.Concat(item.Summary, item.Content) {
				r.nextThought()
				r.think(part.Text)
			}
		}
		r.thought = r.reasoning.Len()
		kept := object{"type": item.Type, "summary": append([]responsesPart{}, item.Summary...)}
		switch {
		case item.Encrypted != "":
			kept["encrypted_content"] = item.Encrypted
		case len(item.Content) > 0: // Open models reason in plain text.
			kept["content"] = item.Content
		default:
			return
		}
		data, _ := text.JSON(kept) // Strings always encode.
		r.slots = append(r.slots, slot{Kept: data})
	}
}

func (r *responsesReply) end(response responsesEnd) error {
	if response.Status == "failed" {
		return r.x.refusal(http.StatusOK, nil, response.Error)
	}
	if r.slots == nil {
		for _, item := range response.Output {
			r.addItem(item)
		}
	}
	u := response.Usage
	r.usage = Usage{Input: u.Input, Output: u.Output, Cached: u.Details.CachedTokens, CacheWritten: u.Details.CacheWriteTokens}
	r.finish = cmp.Or(response.Incomplete.Reason, response.Status, "completed")
	return nil
}
