package model_test

import (
	"encoding/json"
	"fmt"
	"math"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"glrs/core/model"
	"glrs/core/model/scripted"
)

var protocols = []string{model.Chat, model.Messages, model.Ollama, model.Responses}

// speaking is the config of a provider "mock" with that protocol and more settings.
func speaking(protocol string, more ...string) string {
	return `{"mock": {` + strings.Join(append(more, `"api": "$URL", "protocol": "`+protocol+`"`), ", ") + `}}`
}

const noRetries = `"requestOptions": {"maxRetries": 0}`

func eachProtocol(t *testing.T, test func(t *testing.T, protocol string)) {
	for _, protocol := range protocols {
		t.Run(protocol, func(t *testing.T) {
			t.Parallel()
			test(t, protocol)
		})
	}
}

// stored returns m as it is after a resume.
func stored(t testing.TB, m model.Message) *model.Message {
	data, err := json.Marshal(m)
	equal(t, err, nil)
	back := &model.Message{Role: m.Role}
	equal(t, json.Unmarshal(data, back), nil)
	return back
}

func user(text string, images ...model.Image) *model.Message {
	return &model.Message{Role: model.User, Text: text, Images: images}
}

// answered appends a reply and a result for each of its calls.
func answered(t testing.TB, history []*model.Message, reply model.Reply) []*model.Message {
	history = append(history, stored(t, reply.Message))
	for _, call := range reply.Message.Calls {
		history = append(history, &model.Message{Role: model.ToolResult, CallID: call.ID, Tool: call.Tool, Text: "result"})
	}
	return history
}

func TestARoundInEachProtocol(t *testing.T) {
	eachProtocol(t, func(t *testing.T, protocol string) {
		client, server := serve(t, speaking(protocol), scripted.Reply{
			Reasoning: "pondering", Text: "Two calls, é", Chunk: 3, Usage: &scripted.Usage{Input: 90, Output: 7},
			Calls: []scripted.Call{{Name: "ls"}, {Name: "read", Input: map[string]string{"path": "a"}}},
		}, scripted.Reply{Text: "done", Repeat: 2})
		req, streamed := hello(), map[bool]string{}
		req.System, req.Tools = "Be brief", []model.Tool{{Name: "ls"}}
		req.OnDelta = func(d model.Delta) { streamed[d.Reasoning] += d.Text }
		reply := complete(t, client, req)
		equal(t, streamed, map[bool]string{true: "pondering", false: "Two calls, é"})
		equal(t, reply.Message.Reasoning+reply.Message.Text, "ponderingTwo calls, é")
		equal(t, reply.Usage, model.Usage{Input: 90, Output: 7})
		equal(t, string(reply.Message.Calls[0].Input)+string(reply.Message.Calls[1].Input), `{}{"path":"a"}`)

		req.Messages = answered(t, req.Messages, reply)
		equal(t, complete(t, client, req).Message.Conceded, nil)
		holds(t, lastBody(server), "pondering", "Be brief")
		req.Model = "mock/other"
		complete(t, client, req)
		lacks(t, lastBody(server), "pondering", "signed-")
	})
}

func TestACutReplyIsMarked(t *testing.T) {
	eachProtocol(t, func(t *testing.T, protocol string) {
		cut := scripted.Reply{Text: "half", Finish: "length"}
		if protocol != model.Ollama {
			cut.Calls = []scripted.Call{{Name: "write", Arguments: new(`{"path":"a`)}}
		}
		client, _ := serve(t, speaking(protocol), cut)
		reply := complete(t, client, hello())
		equal(t, reply.Cut, "length")
		for i := range cut.Calls {
			holds(t, reply.Message.Calls[i].Broken, "cut off")
		}
	})
}

// wire holds a protocol's raw events.
type wire struct {
	half, end, whole string
	failure          func(message string) string
}

var wires = map[string]wire{
	model.Chat: {text("half"), done, `{"choices":[{"message":{"content":"half"},"finish_reason":"stop"}]}`,
		func(m string) string { return `data: {"choices":[],"error":{"message":"` + m + `"}}` }},
	model.Messages: {
		`data: {"type":"content_block_delta","index":0,"delta":{"type":"text_delta","text":"half"}}`,
		`data: {"type":"message_stop"}`,
		`{"type":"message","content":[{"type":"text","text":"half"}],"stop_reason":"end_turn"}`,
		func(m string) string {
			return "event: error\n" + `data: {"type":"error","error":{"message":"` + m + `"}}`
		}},
	model.Ollama: {`{"message":{"content":"half"},"done":false}`, `{"done":true}`, `{"message":{"content":"half"},"done":true}`,
		func(m string) string { return `{"error":"` + m + `"}` }},
	model.Responses: {
		`data: {"type":"response.output_text.delta","delta":"half"}`,
		`data: {"type":"response.completed","response":{"error":null}}`,
		`{"object":"response","status":"completed","error":null,"output":[{"type":"message","content":[{"type":"output_text","text":"half"}]}]}`,
		func(m string) string {
			return `data: {"type":"response.failed","response":{"error":{"message":"` + m + `"}}}`
		}},
}

func TestOddRepliesThatAreWhole(t *testing.T) {
	eachProtocol(t, func(t *testing.T, protocol string) {
		w, pings := wires[protocol], strings.Repeat(": ping\n\ndata:\n\nevent: ping\ndata: {\"type\":\"ping\"}\n\n", 500)
		client, _ := serve(t, speaking(protocol, noRetries),
			scripted.Reply{Events: []string{pings, w.half, pings, w.end}},
			scripted.Reply{Events: []string{w.half, `data: {"type":"news"}`, w.end, "data: [DONE]"}},
			scripted.Reply{Body: w.whole})
		for range 3 {
			reply := complete(t, client, hello())
			equal(t, reply.Message.Text, "half")
			equal(t, reply.Usage.Estimated, true)
		}
	})
}

func TestFailuresInEachProtocol(t *testing.T) {
	eachProtocol(t, func(t *testing.T, protocol string) {
		w := wires[protocol]
		events := func(lines ...string) scripted.Reply { return scripted.Reply{Events: lines} }
		for _, c := range []struct {
			reply scripted.Reply
			class model.Class
			says  string
		}{
			{events(w.half), model.Retryable, "cut short"},
			{events(w.half, w.half[:len(w.half)-3]), model.Retryable, "cut short"},
			{scripted.Reply{Text: "half", Stall: true}, model.Retryable, "idleTimeoutMs"},
			{events(w.half, w.failure("Overloaded")), model.Retryable, "Overloaded"},
			{events(w.failure("prompt is too long: 9 tokens > 8 maximum")), model.Overflow, "too long"},
			{events(w.failure("monthly limit reached")), model.Quota, "monthly limit"},
			{scripted.Reply{Status: 429, Headers: map[string]string{"Retry-After": "86400"}}, model.Quota, "24h"},
			{scripted.Reply{Status: 401}, model.Auth, "apiKey"},
			{scripted.Reply{Status: 404, Body: `{"error":"model 'm' not found"}`}, model.Fatal, "Check the model's name"},
			{scripted.Reply{Status: 404, Body: "no such page"}, model.Fatal, "providers.mock.api"},
			{scripted.Reply{Body: "<html><title>Sign in</title></html>"}, model.Fatal, `titled "Sign in". Check that`},
			{scripted.Reply{Body: `{"hello":"world"}`}, model.Fatal, "no model's reply"},
		} {
			settings := []string{noRetries}
			if c.reply.Stall {
				settings = append(settings, `"idleTimeoutMs": 50`)
			}
			client, _ := serve(t, speaking(protocol, settings...), c.reply)
			failure := fail(t, client, hello())
			equal(t, fmt.Sprint(c.says, " ", failure.Class), fmt.Sprint(c.says, " ", c.class))
			holds(t, failure.Message, c.says)
		}

		client, _ := serve(t, speaking(protocol), events(w.half),
			scripted.Reply{Status: 429, Headers: map[string]string{"Retry-After": "0"}}, scripted.Reply{Text: "whole"})
		equal(t, complete(t, client, hello()).Message.Text, "whole")
	})
}

func TestCacheHitsAndWritesArePriced(t *testing.T) {
	const prices = `"models": {"m": {"metadata": {"inputCost": 4, "cachedCost": 1, "outputCost": 10}}}`
	for protocol, written := range map[string]int{model.Messages: 100, model.Responses: 0} {
		client, _ := serve(t, speaking(protocol, prices),
			scripted.Reply{Text: "hi", Usage: &scripted.Usage{Input: 1000, Cached: 400, CacheWritten: written, Output: 7}})
		usage := complete(t, client, hello()).Usage
		equal(t, int(math.Round(usage.Cost*1e6)), (600-written)*4+written*5+400+70)
		usage.Cost = 0
		equal(t, usage, model.Usage{Input: 1000, Cached: 400, CacheWritten: written, Output: 7})
	}
}

// Whatever was said, and to whichever model, the next one takes the conversation at once.
func TestAnyConversationSuitsEveryProtocol(t *testing.T) {
	server := scripted.Start()
	defer server.Close()
	configs := map[string]model.ProviderConfig{}
	for _, protocol := range protocols {
		configs[protocol] = model.ProviderConfig{API: server.URL, Protocol: protocol}
	}
	client, calls := model.NewClient(configs), 0
	words := rapid.SampledFrom([]string{"", " \n", "word", `<"é">`})
	rapid.Check(t, func(r *rapid.T) {
		req := model.Request{Messages: []*model.Message{user("go")}}
		for range rapid.IntRange(1, 6).Draw(r, "steps") {
			reply := scripted.Reply{Text: words.Draw(r, "text"), Reasoning: words.Draw(r, "reasoning"), Finish: "stop"}
			for range rapid.IntRange(0, 2).Draw(r, "calls") {
				calls++
				id := fmt.Sprint(rapid.SampledFrom([]string{"a", "call.7:x", strings.Repeat("x", 90)}).Draw(r, "id"), calls)
				reply.Calls = append(reply.Calls, scripted.Call{ID: &id, Name: rapid.SampledFrom([]string{"ls", "made.up"}).Draw(r, "name")})
			}
			server.Add(reply)
			req.Model = rapid.SampledFrom(protocols).Draw(r, "protocol") + "/m"
			got, err := client.Complete(t.Context(), req)
			if err != nil || got.Message.Conceded != nil {
				r.Fatalf("%v, conceded %v\n%s", err, got.Message.Conceded, lastBody(server))
			}
			req.Messages = answered(t, req.Messages, got)
			if len(reply.Calls) == 0 {
				req.Messages = append(req.Messages, user(words.Draw(r, "prompt")))
			}
			if rapid.Bool().Draw(r, "steers") {
				req.Messages = append(req.Messages, user(words.Draw(r, "caption"), picture("png")))
			}
		}
	})
}

func picture(data string) model.Image { return model.Image{MediaType: "image/png", Data: []byte(data)} }

func withImages() model.Request {
	return model.Request{Model: "mock/m", Messages: []*model.Message{
		user("look", picture("one")),
		{Role: model.Assistant, Calls: []model.Call{model.NewCall("a", "read", nil)}},
		{Role: model.ToolResult, CallID: "a", Tool: "read", Images: []model.Image{picture("two")}},
	}}
}

func TestImagesInEachProtocol(t *testing.T) {
	eachProtocol(t, func(t *testing.T, protocol string) {
		client, server := serve(t, speaking(protocol, `"models": {"blind": {"metadata": {"images": false}}}`), scripted.Reply{Text: "hi", Repeat: 2})
		req := withImages()
		complete(t, client, req)
		shape := map[string]string{
			model.Chat:      `{"type":"image_url","image_url":{"url":"data:image/png;base64,%s"}}`,
			model.Messages:  `{"source":{"data":"%s","media_type":"image/png","type":"base64"},"type":"image"}`,
			model.Ollama:    `"images":["%s"]`,
			model.Responses: `{"detail":"auto","image_url":"data:image/png;base64,%s","type":"input_image"}`,
		}[protocol]
		holds(t, lastBody(server), fmt.Sprintf(shape, "b25l"), fmt.Sprintf(shape, "dHdv"))

		req.Model = "mock/blind"
		complete(t, client, req)
		lacks(t, lastBody(server), "b25l", "dHdv")
		equal(t, strings.Count(lastBody(server), "An image was left out"), 2)
	})
}
