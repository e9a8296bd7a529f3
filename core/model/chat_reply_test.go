package model_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"glrs/core/model"
	"glrs/core/model/scripted"
	_ "glrs/core/seeded"
)

const done = "data: [DONE]"

func stream(events ...string) scripted.Reply { return scripted.Reply{Events: events} }
func delta(object string) string             { return `data: {"choices":[{"delta":` + object + `}]}` }
func text(s string) string                   { return delta(`{"content":` + quote(s) + `}`) }
func finish(reason string) string {
	return `data: {"choices":[{"delta":{},"finish_reason":"` + reason + `"}]}`
}

func quote(value any) string {
	encoded, _ := json.Marshal(value)
	return string(encoded)
}

// fragment is a piece of a call. A negative index is left out.
func fragment(index int, id, name, arguments string) string {
	call := map[string]any{"id": id, "function": map[string]string{"name": name, "arguments": arguments}}
	if index >= 0 {
		call["index"] = index
	}
	return delta(`{"tool_calls":[` + quote(call) + `]}`)
}

// brief spells a reply on one line.
func brief(reply model.Reply) string {
	parts := []string{reply.Message.Text}
	for _, call := range reply.Message.Calls {
		parts = append(parts, fmt.Sprintf("%s:%s%s", call.ID, call.Tool, call.Input))
		if call.Broken != "" {
			parts = append(parts, "broken")
		}
	}
	return strings.TrimSpace(strings.Join(append(parts, reply.Cut), " "))
}

func TestStreamsAsServersSendThem(t *testing.T) {
	const one, two = `{"p":1}`, `{"p":2}`
	const both = `a:read{"p":1} b:read{"p":2}`
	for name, c := range map[string]struct {
		reply scripted.Reply
		want  string
	}{
		"index reused":  {stream(fragment(0, "a", "read", one), fragment(0, "b", "read", two), done), both},
		"index missing": {stream(fragment(-1, "a", "read", one), fragment(-1, "b", "read", `{"p"`), fragment(-1, "", "", ":2}"), done), both},
		"interleaved": {stream(fragment(0, "a", "read", `{"p"`), fragment(1, "b", "read", `{"p"`),
			fragment(0, "", "", ":1}"), fragment(1, "", "", ":2}"), done), both},
		"no id and one index": {stream(fragment(0, "", "read", one), fragment(0, "", "read", two), done), `:read{"p":1} :read{"p":2}`},
		"id reused":           {stream(fragment(0, "a", "read", one), fragment(1, "a", "read", two), done), `a:read{"p":1} a:read{"p":2}`},
		"id and name in every piece": {stream(fragment(0, "a", "read", `{"p":{}`), fragment(0, "a", "read", "}"),
			fragment(0, "a", "read", ""), done), `a:read{"p":{}}`},
		"name in every piece, id in the first": {stream(fragment(0, "a", "read", `{"p"`), fragment(0, "", "read", ":1}"),
			fragment(0, "", "read", ""), done), `a:read{"p":1}`},
		"arguments as an object": {stream(delta(`{"tool_calls":[{"id":"a","function":{"name":"read","arguments":{"p": 1}}}]}`), done), `a:read{"p":1}`},

		"a call that ends in stop": {stream(fragment(0, "a", "read", one), finish("stop"), done), `a:read{"p":1}`},
		"tool_calls with no calls": {stream(text("hi"), finish("tool_calls"), done), "hi"},
		"empty arguments":          {stream(fragment(0, "a", "ls", ""), finish("tool_calls")), "a:ls{}"},
		"arguments cut off":        {stream(fragment(0, "a", "write", `{"content":"pack`), finish("length")), "a:write{} broken length"},
		"cut off before arguments": {stream(fragment(0, "a", "ls", ""), finish("length")), "a:ls{} broken length"},
		"arguments are no object":  {stream(fragment(0, "a", "ls", "[1]"), done), "a:ls{} broken"},
		"no name":                  {stream(fragment(0, "a", "", "{}"), done), "a:unnamed{} broken"},

		"only a finish reason":       {stream(text("hi"), finish("stop")), "hi"},
		"only [DONE]":                {stream(text("hi"), done), "hi"},
		"an empty reply that ends":   {stream(finish("stop"), done), ""},
		"left open after [DONE]":     {scripted.Reply{Events: []string{text("hi"), done}, Stall: true}, "hi"},
		"left open after the end":    {scripted.Reply{Events: []string{text("hi"), finish("stop")}, Stall: true}, "hi"},
		"keep-alives":                {stream(append(slices.Repeat([]string{": ping", "data:", "event: ping\ndata: {}"}, 500), text("hi"), done)...), "hi"},
		"a null error":               {stream(`data: {"error":null,"choices":[{"delta":{"content":"hi"}}]}`, done), "hi"},
		"text about errors":          {stream(text("error"), text(`{"error":1}`), done), `error{"error":1}`},
		"a refusal":                  {stream(delta(`{"refusal":"no"}`), finish("content_filter")), "no content_filter"},
		"content in parts":           {stream(delta(`{"content":[{"type":"thinking","thinking":[{"text":"hm"}]},{"type":"text","text":"hi"}]}`), done), "hi"},
		"BOM, CRLF, no last newline": {scripted.Reply{Body: "\ufeff" + text("h") + "\r\n" + strings.Replace(text("i"), ": ", ":", 1) + "\r\n\r\n" + done}, "hi"},
		"a long line":                {stream(text(strings.Repeat(" ", 1<<20)+"hi"), done), "hi"},
		"plain JSON": {scripted.Reply{Body: `{
			"choices": [{"message": {"content": "hi", "tool_calls": [
				{"id": "a", "function": {"name": "read", "arguments": "{\"p\":1}"}},
				{"id": "b", "function": {"name": "read", "arguments": "{\"p\":2}"}}]}}]}`}, "hi " + both},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			client, _ := serve(t, oneShot, c.reply)
			equal(t, brief(complete(t, client, hello())), c.want)
		})
	}
}

func TestUsageIsTakenFromAnyChunk(t *testing.T) {
	const usage = `data: {"choices":[],"usage":{"prompt_tokens":7,"completion_tokens":2,"prompt_cache_hit_tokens":3,"cost":0.5}}`
	client, _ := serve(t, plain, stream(text("hi"), finish("stop"), usage, done), stream(usage, text("hi"), `data: {"usage":{}}`, done))
	for range 2 {
		equal(t, complete(t, client, hello()).Usage, model.Usage{Input: 7, Output: 2, Cached: 3, Cost: 0.5})
	}
}

func TestAnyCuttingOfAStreamGivesTheSameReply(t *testing.T) {
	client, server := serve(t, oneShot)
	property := rapid.Custom(drawStream)
	for seed := range 300 {
		c := property.Example(seed)
		server.Add(stream(c.events...))
		req, streamed := hello(), map[bool]string{}
		req.OnDelta = func(d model.Delta) { streamed[d.Reasoning] += d.Text }
		got := complete(t, client, req).Message
		equal(t, got.Calls, c.want.Calls)
		equal(t, []string{got.Text, streamed[false], got.Reasoning, streamed[true]},
			[]string{c.want.Text, c.want.Text, c.want.Reasoning, c.want.Reasoning})
		if t.Failed() {
			t.Fatalf("seed %d:\n%s", seed, strings.Join(c.events, "\n"))
		}
	}
}

type streamCase struct {
	events []string
	want   model.Message
}

func drawStream(t *rapid.T) (c streamCase) {
	cut := func(s string) (pieces []string) {
		for rest := []rune(s); len(rest) > 0; {
			n := rapid.IntRange(1, len(rest)).Draw(t, "cut")
			pieces, rest = append(pieces, string(rest[:n])), rest[n:]
		}
		return pieces
	}
	c.want.Text, c.want.Reasoning = rapid.String().Draw(t, "text"), rapid.String().Draw(t, "reasoning")
	// Events keep their order within a lane, and lanes mix freely.
	lanes := [][]string{nil, nil, {": ping", "data:", `data: {"choices":[]}`}, nil}
	for _, piece := range cut(c.want.Text) {
		lanes[0] = append(lanes[0], text(piece))
	}
	for _, piece := range cut(c.want.Reasoning) {
		lanes[1] = append(lanes[1], delta(`{"reasoning_content":`+quote(piece)+`}`))
	}
	indexes := rapid.SampledFrom([]string{"right", "zero", "missing"}).Draw(t, "indexes")
	ids := rapid.SampledFrom([]string{"first", "every", "none"}).Draw(t, "ids")
	for i := range rapid.IntRange(0, 4).Draw(t, "calls") {
		input := quote(rapid.MapOfN(rapid.String(), rapid.MapOfN(rapid.String(), rapid.Int(), 0, 2), 0, 3).Draw(t, "input"))
		call := model.Call{Tool: "read", Input: json.RawMessage(input)}
		if ids != "none" {
			call.ID = fmt.Sprint("id", i)
		}
		c.want.Calls = append(c.want.Calls, call)
		index := map[string]int{"right": i, "missing": -1}[indexes]
		lanes[3] = append(lanes[3], fragment(index, call.ID, call.Tool, ""))
		var rest []string
		for _, piece := range cut(input) {
			rest = append(rest, fragment(index, map[string]string{"every": call.ID}[ids], "", piece))
		}
		if indexes == "right" {
			c.events, lanes[3] = append(c.events, lanes[3]...), nil
			lanes = append(lanes, rest)
		} else {
			lanes[3] = append(lanes[3], rest...)
		}
	}
	for {
		if lanes = slices.DeleteFunc(lanes, func(lane []string) bool { return len(lane) == 0 }); len(lanes) == 0 {
			c.events = append(c.events, finish("stop"))
			return c
		}
		i := rapid.IntRange(0, len(lanes)-1).Draw(t, "lane")
		c.events, lanes[i] = append(c.events, lanes[i][0]), lanes[i][1:]
	}
}

func TestTheUpstreamCostCountsOnlyWithTheUsersOwnKey(t *testing.T) {
	for ownKey, want := range map[string]float64{"false": 0.5, "true": 2.5} {
		client, _ := serve(t, plain, stream(text("hi"), `data: {"usage":{"prompt_tokens":7,"cost":0.5,"is_byok":`+ownKey+
			`,"cost_details":{"upstream_inference_cost":2}}}`, done))
		equal(t, complete(t, client, hello()).Usage.Cost, want)
	}
}
