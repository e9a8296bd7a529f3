package model

import (
	"bytes"
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"glrs/core/text"
)

// A messagesEvent is one event of a stream, or the whole message of a server that does not stream.
type messagesEvent struct {
	Type  string
	Index int
	Block messagesBlock `json:"content_block"`
	Delta struct {
		messagesBlock
		PartialJSON string `json:"partial_json"`
		StopReason  string `json:"stop_reason"`
	}
	Message struct{ Usage messagesUsage }

	Content    []messagesBlock
	StopReason string `json:"stop_reason"`
	Usage      messagesUsage
}

type messagesBlock struct {
	Type, Text, Thinking, Signature, Data, ID, Name string
	Input                                           json.RawMessage
}

// messagesUsage counts as input only what the cache had no part in.
type messagesUsage struct {
	Input   int `json:"input_tokens"`
	Output  int `json:"output_tokens"`
	Read    int `json:"cache_read_input_tokens"`
	Written int `json:"cache_creation_input_tokens"`
}

// A messagesReply gathers events into a reply.
type messagesReply struct {
	openReply
	blocks []*openBlock
	counts messagesUsage
}

type openBlock struct {
	messagesBlock
	index    int
	textSize int
	thinking strings.Builder
	call     *openCall
}

func (r *messagesReply) add(data []byte) error {
	var event messagesEvent
	if err := json.Unmarshal(data, &event); err != nil {
		return err
	}
	switch event.Type {
	case "message_start":
		r.count(event.Message.Usage)
	case "content_block_start":
		r.open(event.Index, event.Block)
	case "content_block_delta":
		for _, block := range slices.Backward(r.blocks) {
			if block.index == event.Index {
				r.extend(block, event.Delta.messagesBlock, event.Delta.PartialJSON)
				return nil
			}
		}
		r.open(event.Index, event.Delta.messagesBlock)
	case "message_delta":
		r.count(event.Usage)
		r.finish = cmp.Or(event.Delta.StopReason, r.finish)
	case "message", "message_stop":
		for i, block := range event.Content {
			r.open(i, block)
		}
		r.count(event.Usage)
		r.finish = cmp.Or(r.finish, event.StopReason, "end_turn")
	case "":
		return errForeign
	}
	return nil
}

// count takes in running totals, of which an event may leave some out.
func (r *messagesReply) count(u messagesUsage) {
	c := r.counts
	c = messagesUsage{cmp.Or(u.Input, c.Input), cmp.Or(u.Output, c.Output), cmp.Or(u.Read, c.Read), cmp.Or(u.Written, c.Written)}
	r.counts, r.usage = c, Usage{Input: c.Input + c.Read + c.Written, Output: c.Output, Cached: c.Read, CacheWritten: c.Written}
}

func (r *messagesReply) open(index int, start messagesBlock) {
	block := &openBlock{messagesBlock: start, index: index}
	block.Signature, r.blocks = "", append(r.blocks, block)
	arguments := ""
	switch start.Type {
	case "thinking":
		r.nextThought()
	case "tool_use":
		block.call = &openCall{id: start.ID, tool: start.Name}
		r.calls = append(r.calls, block.call)
		// An empty object only holds the place of the arguments to come.
		if given(start.Input) && len(bytes.Trim(start.Input, "{} ")) > 0 {
			arguments = string(start.Input)
		}
	}
	r.extend(block, start, arguments)
}

func (r *messagesReply) extend(block *openBlock, more messagesBlock, arguments string) {
	r.think(more.Thinking)
	r.say(more.Text)
	block.thinking.WriteString(more.Thinking)
	block.Signature += more.Signature
	block.textSize += len(more.Text)
	if block.call != nil {
		block.call.arguments = append(block.call.arguments, arguments...)
	}
}

func (r *messagesReply) layout() (slots layout) {
	for _, block := range r.blocks {
		s := slot{Call: block.call != nil, Text: block.textSize}
		switch block.Type { // Strings always encode.
		case "thinking":
			s.Kept, _ = text.JSON(object{"type": block.Type, "thinking": block.thinking.String(), "signature": block.Signature})
		case "redacted_thinking":
			s.Kept, _ = text.JSON(object{"type": block.Type, "data": block.Data})
		}
		slots = append(slots, s)
	}
	return slots
}
