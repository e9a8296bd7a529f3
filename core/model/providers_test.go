package model_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"glrs/core/model"
	"glrs/core/model/scripted"
)

// Each case sends a round that another model made.
func TestWhatEachProviderIsSent(t *testing.T) {
	for _, c := range []struct{ label, variant, settings, path, holds, lacks string }{
		{"anthropic/claude-opus-4-7", "xhigh", "", "/v1/messages",
			`{"cache_control":{"type":"ephemeral"},"max_tokens":32000 "output_config":{"effort":"xhigh"} "type":"adaptive" ` +
				`"system":[{"cache_control":{"type":"ephemeral"},"text":"rules" "is_error":true`, "call.7:x"},
		{"anthropic/claude-sonnet-5", "minimal", "", "", `"effort":"low"`, "budget"},
		{"anthropic/claude-sonnet-4-20250514", "low", `"requestOptions": {"temperature": 0}`, "", `"budget_tokens":13926`, "temperature"},
		{"anthropic/claude-haiku-4-5", "max", "", "", `"budget_tokens":24000`, "effort"},
		{"anthropic/m", "mid", `"models": {"m": {"metadata": {"output": 128000, "variants": ["low", "mid", "top"]}}}`, "",
			`"max_tokens":64000 "budget_tokens":33280`, ""},
		{"anthropic/m", "high", `"requestOptions": {"maxOutputTokens": 100}`, "", `"max_tokens":100,`, "thinking"},
		{"anthropic/m", "none", "", "", `"thinking":{"type":"disabled"}`, ""},
		{"anthropic/m", "high", `"providerOptions": {"anthropic": {"effort": "low", "thinking": {"type": "enabled", "budgetTokens": 2000}}}`, "",
			`"thinking":{"budget_tokens":2000,"type":"enabled"} "output_config":{"effort":"low"}`, ""},
		{"aws/anthropic.claude-opus-4-7", "", "", "/v1/messages", `"type":"tool_result","cache_control":{"type":"ephemeral"}}]}]}`, "thinking"},
		{"aws/openai.gpt-oss-120b", "", "", "/v1/chat/completions", "", ""},
		{"vertex/claude-opus-4-5@20251101", "high", "", "/v1/publishers/anthropic/models/claude-opus-4-5@20251101:streamRawPredict",
			`"anthropic_version":"vertex-2023-10-16" budget_tokens`, `"model"`},
		{"vertex/gemini-3-pro", "", "", "/v1/endpoints/openapi/chat/completions", `"model":"google/gemini-3-pro"`, ""},
		{"openai/gpt-5", "high", "", "/v1/responses", `"store":false "include":["reasoning.encrypted_content"] "strict":false ` +
			`"reasoning":{"effort":"high","summary":"auto"} "instructions":"rules" "prompt_cache_key"`, "call.7:x"},
		{"openai/gpt-4.1", "", "", "", "", "reasoning"},
		{"openai/gpt-5", "high", `"providerOptions": {"openai": {"reasoningSummary": "detailed", "textVerbosity": "low"}}`, "",
			`"reasoning":{"effort":"high","summary":"detailed"} "text":{"verbosity":"low"}`, ""},
		{"azure/m", "", "", "/v1/responses", "", ""},
		{"azure/claude-opus-5", "", "", "/v1/messages", "", ""},
		{"azure/m", "", `"requestOptions": {"maxOutputTokens": 9}, "models": {"m": {"modelType": "chat"}}`, "/v1/chat/completions", "max_completion_tokens", ""},
		{"azure/m", "", `"models": {"m": {"modelType": "deepseek"}}`, "/v1/chat/completions", `"reasoning_content":""`, ""},
		{"deepseek/m", "", "", "", `"reasoning_content":""`, ""},
		{"google/m", "low", "", "", `"reasoning_effort":"low" skip_thought_signature_validator`, ""},
		{"openrouter/anthropic/claude-opus-5", "low", "", "", `"reasoning":{"effort":"low"} cache_control`, "reasoning_effort"},
		{"openrouter/qwen/qwen3", "", "", "", "call.7:x", "cache_control"},
		{"mistral/m", "high", `"requestOptions": {"seed": 7, "topK": 2}`, "", `"random_seed":7 prompt_cache_key "reasoning_effort":"high"`, `"seed" top_k`},
		{"cohere/m", "", "", "", "", "stream_options"},
		{"perplexity/openai/gpt-5", "", "", "/v1/chat/completions", "", ""},
		{"perplexity/anthropic/claude-sonnet-5-5", "low", "", "/v1/messages", `cache_control "type":"adaptive"`, ""},
		{"llama.cpp/m", "", "", "/v1/chat/completions", "", ""},
		{"ollama/m", "high", "", "/api/chat", `"num_ctx":16384 "think":true "truncate":false "tool_name":"ls"`, ""},
		{"ollama/gpt-oss:20b", "low", `"numCtx": 4096, "providerOptions": {"ollama": {"keepAlive": "1h", "options": {"numThread": 1}}}`, "",
			`"options":{"num_ctx":4096,"num_thread":1} "think":"low" "keep_alive":"1h"`, ""},
	} {
		t.Run(c.label, func(t *testing.T) {
			id, _, _ := strings.Cut(c.label, "/")
			settings := strings.TrimSuffix(`"api": "$URL", "factoryOptions": {"apiKey": "key"},`+c.settings, ",")
			client, server := serve(t, `{"`+id+`": {`+settings+`}}`, scripted.Reply{Text: "hi"})
			complete(t, client, model.Request{Model: c.label, Variant: c.variant, System: "rules", Tools: []model.Tool{{Name: "ls"}},
				Messages: []*model.Message{
					user("go"),
					{Role: model.Assistant, Model: "other/m", Reasoning: "foreign", Native: json.RawMessage(`{"messages":[{"kept":"foreign"}]}`),
						Calls: []model.Call{model.NewCall("call.7:x", "ls", nil)}},
					{Role: model.ToolResult, CallID: "call.7:x", Tool: "ls", Failed: true},
				}})
			equal(t, len(server.Requests()), 1)
			holds(t, server.Requests()[0].URL, c.path)
			holds(t, lastBody(server), strings.Fields(c.holds)...)
			lacks(t, lastBody(server), strings.Fields(c.lacks+" foreign")...)
		})
	}
}

func TestXAIGetsOneCacheKeyForAConversation(t *testing.T) {
	client, server := serve(t, `{"xai": {"api": "$URL", "factoryOptions": {"apiKey": "key"}}}`, agrees)
	goOn(t, client, model.Request{Model: "xai/m", Messages: []*model.Message{user("one")}}, user("more"))
	complete(t, client, model.Request{Model: "xai/m", Messages: []*model.Message{user("another")}})
	key := func(i int) string { return server.Requests()[i].Header.Get("X-Grok-Conv-Id") }
	equal(t, []bool{key(0) == key(1), key(0) == key(2)}, []bool{true, false})
}

func TestARedirectHoldsUnderAnySpelling(t *testing.T) {
	for _, id := range []string{"XAI", "Grok"} {
		client := configure(t, `{"`+id+`": {"api": "http://127.0.0.1:9/v1"}}`)
		equal(t, client.Provider("xai").API, "http://127.0.0.1:9/v1")
		equal(t, client.Redirected("xai", "http://127.0.0.1:8/v1").Provider(id).API, "http://127.0.0.1:8/v1")
	}
}

func TestPartsGoBackInTheirOrder(t *testing.T) {
	block := func(index int, block string) string {
		return fmt.Sprintf(`data: {"type":"content_block_start","index":%d,"content_block":%s}`, index, block)
	}
	item := func(item string) string { return `data: {"type":"response.output_item.done","item":` + item + `}` }
	signature := scripted.Sign("")
	for protocol, c := range map[string]struct {
		events []string
		back   string
	}{
		model.Messages: {[]string{
			block(0, `{"type":"thinking","thinking":"","signature":"`+signature+`"}`), block(1, `{"type":"text","text":"one"}`),
			block(2, `{"type":"redacted_thinking","data":"opaque"}`), block(3, `{"type":"text","text":"two"}`),
			block(4, `{"type":"tool_use","id":"a","name":"ls","input":{"n":1}}`), wires[model.Messages].end,
		}, `[{"signature":"` + signature + `","thinking":"","type":"thinking"},{"text":"one","type":"text"},` +
			`{"data":"opaque","type":"redacted_thinking"},{"text":"two","type":"text"},{"id":"a","input":{"n":1},`},
		model.Responses: {[]string{
			item(`{"type":"message","phase":"commentary","content":[{"text":"one"}]}`), item(`{"type":"reasoning","id":"rs_bare"}`),
			item(`{"type":"reasoning","id":"rs_1","encrypted_content":"` + signature + `"}`),
			item(`{"type":"message","content":[{"text":"two"}]}`),
			item(`{"type":"function_call","call_id":"a","name":"ls"}`), wires[model.Responses].end,
		}, `"one","type":"output_text"}],"phase":"commentary","role":"assistant","type":"message"},` +
			`{"encrypted_content":"` + signature + `","summary":[],"type":"reasoning"},{"content":[{"text":"two"`},
	} {
		client, server := serve(t, speaking(protocol), scripted.Reply{Events: c.events}, agrees)
		req := hello()
		reply := complete(t, client, req)
		req.Messages = answered(t, req.Messages, reply)
		complete(t, client, req)
		holds(t, lastBody(server), c.back)

		reply.Message.Text = "rewritten"
		req.Messages[1] = &reply.Message
		complete(t, client, req)
		holds(t, lastBody(server), `"rewritten"`, signature)
		lacks(t, lastBody(server), `"one"`, `"two"`)
	}
}

func TestMessagesLowersItsOwnCap(t *testing.T) {
	client, server := serve(t, speaking(model.Messages),
		refuses(`"max_tokens":32000`, 400, "input length and `max_tokens` exceed context limit: 190000 + 32000 > 200000"), agrees)
	complete(t, client, hello())
	holds(t, lastBody(server), `"max_tokens":10000`)
}

func TestAddresses(t *testing.T) {
	for _, c := range [][4]string{
		{"ollama", "OLLAMA_HOST", "", "http://127.0.0.1:11434"},
		{"ollama", "OLLAMA_HOST", ":9", "http://127.0.0.1:9"},
		{"ollama", "OLLAMA_HOST", "box", "http://box:11434"},
		{"ollama", "OLLAMA_HOST", "https://box/", "https://box"},
		{"bedrock", "AWS_REGION", "eu-west-1", "https://bedrock-runtime.eu-west-1.amazonaws.com/openai/v1"},
		{"vertex", "GOOGLE_CLOUD_PROJECT", "p", "https://aiplatform.googleapis.com/v1/projects/p/locations/global"},
	} {
		t.Setenv("GOOGLE_CLOUD_LOCATION", "global")
		t.Setenv(c[1], c[2])
		equal(t, model.NewClient(nil).Provider(c[0]).API, c[3])
	}
}

func TestVertexTakesItsTokenFromGcloud(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the stand-in for gcloud is a shell script")
	}
	dir := t.TempDir()
	t.Setenv("PATH", dir)
	t.Setenv("GOOGLE_OAUTH_ACCESS_TOKEN", "")
	gcloud := func(script string) {
		equal(t, os.WriteFile(filepath.Join(dir, "gcloud"), []byte("#!/bin/sh\n"+script), 0o755), nil)
	}
	ok := scripted.Reply{Text: "hi"}
	client, server := serve(t, `{"vertex": {"api": "$URL"}}`, ok, ok, scripted.Reply{Status: 401}, ok)
	req := hello()
	req.Model = "vertex/claude-opus-5"
	info, _ := client.Info(req.Model)
	equal(t, info.Missing, []string{"GOOGLE_OAUTH_ACCESS_TOKEN"})

	gcloud("echo please log in >&2; exit 1")
	_, err := client.Complete(t.Context(), req)
	holds(t, fmt.Sprint(err), "print-access-token` gave no token", "please log in")
	for _, token := range []string{"first", "unused", "second"} {
		gcloud("echo " + token)
		complete(t, client, req)
	}
	var sent []string
	for _, request := range server.Requests() {
		sent = append(sent, strings.TrimPrefix(request.Header.Get("Authorization"), "Bearer "))
	}
	equal(t, sent, []string{"first", "first", "first", "second"})
}
