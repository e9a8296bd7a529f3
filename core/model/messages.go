package model

import (
	"bytes"
	"cmp"
	"context"
	"slices"
	"strings"
)

// A messagesDialect lists where a provider departs from common Anthropic Messages.
type messagesDialect struct {
	// autoCache is for servers that place the conversation's cache point themselves.
	autoCache bool
	// vertex names the model in the path and the API's version in the body.
	vertex bool
}

// messages speaks Anthropic Messages.
//
// Of Anthropic's SDK it uses only the stream decoder. The SDK's message types
// would add a quarter to the program's size, and a tenth to the memory of every run.
type messages struct {
	messagesDialect
	to *endpoint
}

const (
	// The protocol demands an output cap. A far higher one would only crowd the window.
	usualOutput, mostOutput = 32_000, 64_000
	leastBudget, mostBudget = 1024, 65_536
)

func (p messages) Stream(ctx context.Context, modelID string, req Request) (Reply, error) {
	req.MaxTokens = cmp.Or(req.MaxTokens, min(cmp.Or(p.to.metadata.Output, usualOutput), mostOutput))
	x := p.to.begin(ctx, req)
	defer x.end()
	history, err := p.history(req)
	if err != nil {
		return Reply{}, err
	}
	x.fields, x.historyKey, x.history = p.fields(modelID, req), "messages", history
	x.nested = map[string][2]string{"effort": {"output_config", "effort"}}

	url := strings.TrimSuffix(x.address(), "/messages") + "/messages"
	if p.vertex {
		url = x.address() + "/publishers/anthropic/models/" + modelID + ":streamRawPredict"
		x.fields["anthropic_version"] = "vertex-2023-10-16"
	} else {
		x.fields["model"] = modelID
	}
	next, err := x.post(url, map[string][]string{"Anthropic-Version": {"2023-06-01"}})
	if err != nil {
		return Reply{}, err
	}
	var reply messagesReply
	if err := x.gather(&reply.openReply, next, reply.add); err != nil {
		return Reply{}, err
	}
	return reply.whole(reply.layout().native(Messages))
}

func cachePoint() object { return object{"type": "ephemeral"} }

func (p messages) fields(modelID string, req Request) object {
	fields, options := object{"max_tokens": req.MaxTokens}, p.to.options
	if _, own := p.to.fields["thinking"]; !own {
		p.setThinking(fields, modelID, req)
	}
	if fields["thinking"] == nil { // Thinking rules these out.
		setIfGiven(fields, "temperature", options.Temperature)
		setIfGiven(fields, "top_p", options.TopP)
		setIfGiven(fields, "top_k", options.TopK)
	}
	setIfGiven(fields, "stop_sequences", options.StopSequences)
	if !isBlank(req.System) {
		// This point covers the tools too, and outlives a compaction.
		fields["system"] = []object{{"type": "text", "text": req.System, "cache_control": cachePoint()}}
	}
	if p.autoCache && !req.Side {
		fields["cache_control"] = cachePoint()
	}
	var tools []object
	for _, tool := range req.Tools {
		tools = append(tools, object{"name": tool.Name, "description": tool.Description, "input_schema": tool.schema()})
	}
	if tools != nil {
		fields["tools"] = tools
	}
	return fields
}

// setThinking spells the variant. Claude takes an effort from version 4.6 on,
// and before that a budget, as do other makers' servers.
func (p messages) setThinking(fields object, modelID string, req Request) {
	switch {
	case req.Variant == "":
	case req.thinkingOff():
		fields["thinking"] = object{"type": "disabled"}
	case strings.Contains(modelID, "claude") && find(`claude-(3|\w+-4([-.][0-5])?($|@|-\D|-\d{8}))`, modelID) == nil:
		fields["thinking"] = object{"type": "adaptive", "display": "summarized"}
		fields["output_config"] = object{"effort": strings.Replace(req.Variant, "minimal", "low", 1)}
	default:
		scale := p.to.metadata.Variants
		if len(scale) < 2 {
			scale = []string{"minimal", "low", "medium", "high", "xhigh", "max"}
		}
		budget := leastBudget + (mostBudget-leastBudget)*max(0, slices.Index(scale, req.Variant))/(len(scale)-1)
		// The budget comes out of the cap, which must leave room for an answer.
		if budget = min(budget, req.MaxTokens*3/4); budget >= leastBudget {
			fields["thinking"] = object{"type": "enabled", "budget_tokens": budget}
		}
	}
}

// history joins the blocks of neighbours into turns that alternate, with all of
// a step's results in one. It returns them as a single item.
func (p messages) history(req Request) ([][]byte, error) {
	pieces := make([][]byte, 0, 2*len(req.Messages)+2)
	comma, userTurn, modelTurn := []byte(","), []byte(`]},{"role":"user","content":[`), []byte(`]},{"role":"assistant","content":[`)
	replying := false
	for _, m := range req.Messages {
		blocks, err := m.encodedFor(Messages, req.Model, messagesBlocks)
		if err != nil {
			return nil, err
		}
		for _, block := range blocks {
			joint := userTurn
			switch reply := m.Role == Assistant; {
			case reply == replying && len(pieces) > 0:
				joint = comma
			case reply:
				joint = modelTurn
			}
			pieces, replying = append(pieces, joint, block), m.Role == Assistant
		}
	}
	if len(pieces) == 0 {
		return nil, nil
	}
	pieces[0] = bytes.TrimPrefix(pieces[0], []byte("]},"))
	if last := len(pieces) - 1; !p.autoCache && !req.Side {
		pieces = append(pieces[:last], bytes.TrimSuffix(pieces[last], []byte("}")), []byte(`,"cache_control":{"type":"ephemeral"}}`))
	}
	return [][]byte{bytes.Join(append(pieces, []byte("]}")), nil)}, nil
}

func messagesBlocks(m *Message, label string) []any {
	text := func(text, _ string) any { return object{"type": "text", "text": text} }
	var images []any
	for _, image := range m.Images {
		images = append(images, object{"type": "image",
			"source": object{"type": "base64", "media_type": image.MediaType, "data": image.Data}})
	}
	switch {
	case m.Role == Assistant:
		return arrange(m, Messages, label, text, func(call Call) any {
			return object{"type": "tool_use", "id": portableID(call.ID), "name": portableName(call.Tool), "input": call.input()}
		})
	case m.Role == ToolResult:
		result := object{"type": "tool_result", "tool_use_id": portableID(m.CallID), "content": m.resultText()}
		if images != nil {
			result["content"] = append([]any{text(m.resultText(), "")}, images...)
		}
		if m.Failed {
			result["is_error"] = true
		}
		return []any{result}
	case !isBlank(m.Text):
		return append(images, text(m.Text, ""))
	case images == nil:
		return []any{text("(empty message)", "")}
	}
	return images
}
