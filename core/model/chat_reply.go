package model

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"
)

// A chatChunk is one event of a stream, or the whole response of a server that does not stream.
type chatChunk struct {
	Choices []struct {
		Delta        *chatDelta `json:"delta"`
		Message      *chatDelta `json:"message"`
		FinishReason string     `json:"finish_reason"`
	} `json:"choices"`
	Usage *struct {
		Prompt     int `json:"prompt_tokens"`
		Completion int `json:"completion_tokens"`
		Total      int `json:"total_tokens"`
		CacheHits  int `json:"prompt_cache_hit_tokens"`
		Details    struct {
			Cached  int `json:"cached_tokens"`
			Written int `json:"cache_write_tokens"`
		} `json:"prompt_tokens_details"`
		// Cost is a number of dollars from OpenRouter, and has other shapes elsewhere.
		Cost any `json:"cost"`
		// With the user's own key for the model, Cost is only OpenRouter's fee.
		OwnKey   bool `json:"is_byok"`
		Upstream struct {
			Cost float64 `json:"upstream_inference_cost"`
		} `json:"cost_details"`
	} `json:"usage"`
}

type chatDelta struct {
	// Content is a string, or a list of typed parts.
	Content          any             `json:"content"`
	Refusal          string          `json:"refusal"`
	ReasoningContent *string         `json:"reasoning_content"`
	Reasoning        string          `json:"reasoning"`
	ReasoningDetails []chatDetail    `json:"reasoning_details"`
	ExtraContent     json.RawMessage `json:"extra_content"`
	ToolCalls        []callFragment  `json:"tool_calls"`
}

// A chatDetail is a block of OpenRouter's reasoning_details.
type chatDetail map[string]any

type callFragment struct {
	Index    *int   `json:"index"`
	ID       string `json:"id"`
	Function struct {
		Name string `json:"name"`
		// Arguments is a piece of JSON in a string, or from some servers the object itself.
		Arguments json.RawMessage `json:"arguments"`
	} `json:"function"`
	ExtraContent json.RawMessage `json:"extra_content"`
}

// chatNative is [Message.Native] in this protocol.
type chatNative struct {
	// Field is the name under which the reasoning came, and so must go back.
	Field   string          `json:"field,omitempty"`
	Details []chatDetail    `json:"details,omitempty"`
	Extra   json.RawMessage `json:"extra,omitempty"`
}

// A chatReply gathers chunks into a reply.
type chatReply struct {
	openReply
	native chatNative
}

func (r *chatReply) add(data []byte) error {
	var chunk chatChunk
	if err := json.Unmarshal(data, &chunk); err != nil {
		return err
	}
	if u := chunk.Usage; u != nil && u.Prompt+u.Completion > 0 {
		cost, _ := u.Cost.(float64)
		if u.OwnKey {
			cost += u.Upstream.Cost
		}
		// Google and xAI count reasoning only in the total.
		r.usage = Usage{Input: u.Prompt, Output: max(u.Completion, u.Total-u.Prompt),
			Cached: cmp.Or(u.Details.Cached, u.CacheHits), CacheWritten: u.Details.Written, Cost: cost}
	}
	if len(chunk.Choices) == 0 {
		return errForeign
	}
	choice := chunk.Choices[0]
	r.finish = cmp.Or(strings.ToLower(choice.FinishReason), r.finish)
	delta := cmp.Or(choice.Delta, choice.Message)
	if delta == nil {
		return nil
	}
	r.addReasoning(delta)
	r.addContent(delta.Content, false)
	r.addContent(delta.Refusal, false)
	for _, fragment := range delta.ToolCalls {
		r.addFragment(fragment)
	}
	return nil
}

func (r *chatReply) addContent(content any, reasoning bool) {
	switch content := content.(type) {
	case string:
		if reasoning {
			r.think(content)
		} else {
			r.say(content)
		}
	case []any:
		for _, part := range content {
			r.addContent(part, reasoning)
		}
	case map[string]any:
		if content["thinking"] != nil {
			r.native.Field = "thinking"
		}
		r.addContent(content["thinking"], true)
		r.addContent(content["text"], reasoning)
	}
}

func (r *chatReply) addReasoning(delta *chatDelta) {
	// Some servers send the same text under both names.
	if delta.ReasoningContent != nil && (*delta.ReasoningContent != "" || delta.Reasoning == "") {
		r.native.Field = "reasoning_content"
		r.addContent(*delta.ReasoningContent, true)
	} else if delta.Reasoning != "" {
		r.native.Field = "reasoning"
		r.addContent(delta.Reasoning, true)
	}
	r.native.Details = append(r.native.Details, delta.ReasoningDetails...)
	if given(delta.ExtraContent) {
		r.native.Extra = delta.ExtraContent
	}
}

func (r *chatReply) addFragment(f callFragment) {
	arguments := string(f.Function.Arguments)
	if arguments == "null" || strings.HasPrefix(arguments, `"`) {
		arguments = ""
		_ = json.Unmarshal(f.Function.Arguments, &arguments) // It was decoded once already.
	}
	call := r.continued(f, arguments)
	if call == nil {
		if f.ID == "" && f.Function.Name == "" && arguments == "" {
			return
		}
		call = &openCall{index: f.Index, id: f.ID}
		r.calls = append(r.calls, call)
	}
	call.tool = cmp.Or(call.tool, f.Function.Name)
	call.arguments = append(call.arguments, arguments...)
	if given(f.ExtraContent) {
		call.native = f.ExtraContent
	}
}

// continued returns the call that f is a part of, or nil if it opens one.
// Servers leave out or reuse both ids and indexes, so neither alone decides.
func (r *chatReply) continued(f callFragment, arguments string) *openCall {
	name := f.Function.Name
	for _, call := range slices.Backward(r.calls) {
		if (f.ID != "" && f.ID != call.id) || (f.Index != nil && call.index != nil && *f.Index != *call.index) {
			continue
		}
		// The same name again opens a call only after a whole one, and not as a bare echo.
		// The test of a whole one comes last, as it reads all the arguments so far.
		opens := strings.HasPrefix(strings.TrimSpace(arguments), "{") || arguments == "" && call.id == ""
		if name != "" && call.tool != "" && (name != call.tool || opens && call.complete()) {
			return nil
		}
		return call
	}
	return nil
}

// kept returns what must go back with the reply, or nil.
func (r *chatReply) kept() any {
	if r.native.Field == "" && r.native.Details == nil && r.native.Extra == nil {
		return nil
	}
	r.native.Details = joinDetails(r.native.Details)
	return r.native
}

// joinDetails puts streamed pieces back into the blocks that their signatures cover.
func joinDetails(pieces []chatDetail) []chatDetail {
	var blocks []chatDetail
	for len(pieces) > 0 {
		kind, _ := pieces[0]["type"].(string)
		index, _ := pieces[0]["index"].(float64)
		field, block := strings.TrimPrefix(kind, "reasoning."), chatDetail{}
		if field != "text" && field != "summary" {
			blocks, pieces = append(blocks, pieces[0]), pieces[1:]
			continue
		}
		var text strings.Builder
		for ; len(pieces) > 0 && pieces[0]["type"] == kind; pieces = pieces[1:] {
			if next, _ := pieces[0]["index"].(float64); next != index {
				break
			}
			piece, _ := pieces[0][field].(string)
			text.WriteString(piece)
			maps.DeleteFunc(pieces[0], func(_ string, value any) bool { return value == nil || value == "" })
			maps.Copy(block, pieces[0])
		}
		block[field] = text.String()
		blocks = append(blocks, block)
	}
	return blocks
}

func given(value json.RawMessage) bool { return len(value) > 0 && string(value) != "null" }
