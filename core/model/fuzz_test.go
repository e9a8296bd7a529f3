package model_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"glrs/core/model"
)

// Any stream is an error, or else a reply that can be stored, with the text that was shown.
func FuzzStream(f *testing.F) {
	for i, protocol := range protocols {
		w := wires[protocol]
		for _, body := range []string{w.half + "\n\n" + w.end, w.whole, w.failure("no"), map[string]string{
			model.Chat:   fragment(0, "a", "read", `{"p"`) + "\n" + fragment(-1, "", "", ":1}") + "\n" + text("<think>a</think>"),
			model.Ollama: `{"message":{"thinking":"a","tool_calls":[{"function":{"name":"b","arguments":{}}}]}}`,
			model.Messages: `data: {"type":"content_block_start","index":1,"content_block":{"type":"tool_use","id":"a","name":"b"}}
data: {"type":"content_block_delta","index":1,"delta":{"type":"input_json_delta","partial_json":"{}"}}`,
			model.Responses: `data: {"type":"response.output_item.done","output_index":0,"item":{"type":"function_call","call_id":"a","name":"b","arguments":"{}"}}`,
		}[protocol] + "\n" + w.end} {
			f.Add(uint8(i), body+"\n\n")
		}
	}
	var next atomic.Value
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, next.Load()) }))
	f.Cleanup(server.Close)
	var clients []*model.Client
	for _, protocol := range protocols {
		clients = append(clients, configure(f, strings.ReplaceAll(speaking(protocol, noRetries), "$URL", server.URL)))
	}
	f.Fuzz(func(t *testing.T, which uint8, body string) {
		next.Store(body)
		req, shown := hello(), ""
		req.OnDelta = func(d model.Delta) {
			if !d.Reasoning {
				shown += d.Text
			}
		}
		reply, err := clients[int(which)%len(clients)].Complete(t.Context(), req)
		if err != nil {
			return
		}
		equal(t, stored(t, reply.Message).Text, shown)
		if slices.ContainsFunc(reply.Message.Calls, func(c model.Call) bool { return !json.Valid(c.Input) || c.Input[0] != '{' || c.Tool == "" }) {
			t.Fatalf("%q gives the calls %+v", body, reply.Message.Calls)
		}
	})
}

// Any refusal gets a class, and no figure read from it is negative.
func FuzzClassify(f *testing.F) {
	f.Add(400, `{"error":{"message":"prompt is too long: 9 > 8","code":400}}`, "")
	f.Add(429, `[{"error":"rate limit, try again in 1m2.5s"}]`, "1e3")
	f.Add(502, "<html><title>Bad</title>", "Wed, 21 Oct 2015 07:28:00 GMT")
	f.Add(503, "", "1e30")
	f.Fuzz(func(t *testing.T, status int, body, wait string) {
		e := model.Classify(status, http.Header{"Retry-After": {wait}}, body)
		if e.Window < 0 || e.Prompt < 0 || e.RetryAfter != nil && *e.RetryAfter < 0 {
			t.Fatalf("%d %q %q: %#v", status, body, wait, e)
		}
	})
}
