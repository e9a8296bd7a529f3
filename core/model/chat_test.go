package model_test

import (
	"encoding/json"
	"strings"
	"testing"

	"glrs/core/model"
	"glrs/core/model/scripted"
)

func TestRequestBody(t *testing.T) {
	client, server := serve(t, `{"mock": {"api": "unused", "factoryOptions": {"baseURL": "$URL/chat/completions"},
		"requestOptions": {"temperature": 1, "maxOutputTokens": 50, "headers": {"a": "1", "b": "1"}},
		"providerOptions": {"mock": {"topA": 2, "streamOptions": null, "messages": [], "model": "x"}, "other": {"no": 1}},
		"models": {"gpt-5-local": {"requestOptions": {"temperature": 0, "headers": {"b": "2"}}}}}}`, scripted.Reply{Text: "hi"})
	complete(t, client, model.Request{Model: "mock/gpt-5-local", Variant: "high", System: "Be <brief>",
		Tools: []model.Tool{{Name: "ls", Description: "Lists", Schema: json.RawMessage(`{"type":"object","a":1}`)}},
		Messages: []*model.Message{
			{Role: model.User, Text: "go"},
			{Role: model.Assistant},
			{Role: model.Assistant, Calls: []model.Call{model.NewCall("a", "ls", nil)}},
			{Role: model.ToolResult, CallID: "a"},
		}})
	equal(t, lastBody(server), `{"max_tokens":50,"model":"gpt-5-local","reasoning_effort":"high","stream":true,"temperature":0,`+
		`"tools":[{"type":"function","function":{"name":"ls","description":"Lists","parameters":{"type":"object","a":1}}}],`+
		`"top_a":2,"messages":[{"role":"system","content":"Be <brief>"},{"role":"user","content":"go"},`+
		`{"role":"assistant","content":"","tool_calls":[{"id":"a","type":"function","function":{"name":"ls","arguments":"{}"}}]},`+
		`{"role":"tool","content":"(no output)","tool_call_id":"a"}]}`)
	sent := server.Requests()[0]
	equal(t, sent.URL+" "+sent.Header.Get("A")+sent.Header.Get("B"), "/v1/chat/completions 12")
}

func TestDialects(t *testing.T) {
	t.Setenv("OPENAI_API_KEY", "")
	t.Setenv("MISTRAL_API_KEY", "")
	client, server := serve(t, `{"openai": {"api": "$URL", "protocol": "chat"}, "mistral": {"api": "$URL"}}`, scripted.Reply{Text: "hi", Repeat: 2})
	req := hello()
	req.Model, req.MaxTokens = "openai/m", 9
	req.Messages = append(req.Messages,
		&model.Message{Role: model.Assistant, Calls: []model.Call{model.NewCall("call.7:x", "ls", nil)}},
		&model.Message{Role: model.ToolResult, CallID: "call.7:x"})
	complete(t, client, req)
	holds(t, lastBody(server), `"max_completion_tokens":9`, "include_usage")
	req.Model = "mistral/m"
	complete(t, client, req)
	lacks(t, lastBody(server), "call.7:x", "stream_options")
	_, id, _ := strings.Cut(lastBody(server), `"tool_call_id":"`)
	equal(t, strings.Index(id, `"`), 9)
}

func TestImagesFollowTheirRound(t *testing.T) {
	client, server := serve(t, plain, scripted.Reply{Text: "hi"})
	images := []model.Image{{MediaType: "image/png", Data: []byte("png")}}
	complete(t, client, model.Request{Model: "mock/m", Messages: []*model.Message{
		{Role: model.User, Text: "look", Images: images},
		{Role: model.Assistant, Calls: []model.Call{model.NewCall("a", "read", nil), model.NewCall("b", "read", nil)}},
		{Role: model.ToolResult, CallID: "a", Tool: "read", Text: "a.png", Images: images},
		{Role: model.ToolResult, CallID: "b", Text: "b"},
	}})
	const image = `{"type":"image_url","image_url":{"url":"data:image/png;base64,cG5n"}}`
	holds(t, lastBody(server), `[{"type":"text","text":"look"},`+image+`]`,
		`"tool_call_id":"b"},{"role":"user","content":[{"type":"text","text":"Images from the read call a:"},`+image+`]}]}`)
}

func TestReasoningGoesBackOnlyToItsModel(t *testing.T) {
	const call = `{"tool_calls":[{"id":"a","function":{"name":"ls"}}]}`
	for name, c := range map[string]struct {
		deltas []string
		back   string
	}{
		"reasoning_content": {[]string{`{"reasoning_content":"h"}`, `{"reasoning_content":"m","reasoning":"m"}`, call},
			`"reasoning_content":"hm"`},
		"empty reasoning_content": {[]string{`{"reasoning_content":""}`, call}, `"reasoning_content":""`},
		"reasoning":               {[]string{`{"reasoning":"hm"}`, call}, `"reasoning":"hm"`},
		"thinking parts": {[]string{`{"content":[{"type":"thinking","thinking":[{"type":"text","text":"hm"}]}]}`, `{"content":"so"}`, call},
			`"content":[{"thinking":[{"type":"text","text":"hm"}],"type":"thinking"},{"text":"so","type":"text"}]`},
		"thought signature": {[]string{`{"tool_calls":[{"id":"a","function":{"name":"ls"},"extra_content":{"google":{"thought_signature":"s"}}}]}`},
			`"extra_content":{"google":{"thought_signature":"s"}}`},
		"signed details": {[]string{
			`{"reasoning":"h","reasoning_details":[{"type":"reasoning.text","index":0,"text":"h","signature":null}]}`,
			`{"reasoning":"m","reasoning_details":[{"type":"reasoning.text","index":0,"text":"m"}]}`,
			`{"reasoning_details":[{"type":"reasoning.text","index":0,"signature":"s"},{"type":"reasoning.encrypted","data":"e"}]}`, call},
			`"reasoning_details":[{"index":0,"signature":"s","text":"hm","type":"reasoning.text"},{"data":"e","type":"reasoning.encrypted"}]`},
	} {
		t.Run(name, func(t *testing.T) {
			var events []string
			for _, d := range c.deltas {
				events = append(events, delta(d))
			}
			client, server := serve(t, plain, stream(append(events, done)...), scripted.Reply{Text: "ok", Repeat: 2})
			req := hello()
			stored, err := json.Marshal(complete(t, client, req).Message)
			equal(t, err, nil)
			resumed := &model.Message{Role: model.Assistant}
			equal(t, json.Unmarshal(stored, resumed), nil)

			req.Messages = append(req.Messages, resumed, &model.Message{Role: model.ToolResult, CallID: "a"})
			complete(t, client, req)
			holds(t, lastBody(server), c.back)
			req.Model = "mock/other"
			complete(t, client, req)
			lacks(t, lastBody(server), "reasoning", "thinking", "extra_content")
		})
	}
}

func TestAChangedCopyOfAMessageIsSentAsChanged(t *testing.T) {
	client, server := serve(t, plain, scripted.Reply{Text: "hi", Repeat: 2})
	req := hello()
	complete(t, client, req)
	changed := *req.Messages[0]
	changed.Text, req.Messages[0] = "changed", &changed
	complete(t, client, req)
	holds(t, lastBody(server), "changed")
}
