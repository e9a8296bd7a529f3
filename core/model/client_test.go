package model_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"net/http"
	"net/http/httptest"
	"reflect"
	"strings"
	"testing"

	"go.uber.org/goleak"

	"glrs/core/model"
	"glrs/core/model/scripted"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// serve starts a scripted server, and a client with the config, in which $URL is that server.
func serve(t testing.TB, config string, replies ...scripted.Reply) (*model.Client, *scripted.Server) {
	t.Helper()
	server := scripted.Start(replies...)
	t.Cleanup(server.Close)
	return configure(t, strings.ReplaceAll(config, "$URL", server.URL)), server
}

func configure(t testing.TB, config string) *model.Client {
	t.Helper()
	var providers map[string]model.ProviderConfig
	if err := json.Unmarshal([]byte(config), &providers); err != nil {
		t.Fatal(err)
	}
	return model.NewClient(providers)
}

const (
	plain   = `{"mock": {"api": "$URL"}}`
	oneShot = `{"mock": {"api": "$URL", "requestOptions": {"maxRetries": 0}}}`
)

func hello() model.Request {
	return model.Request{Model: "mock/m", Messages: []*model.Message{{Role: model.User, Text: "hello"}}}
}

func complete(t testing.TB, client *model.Client, req model.Request) model.Reply {
	t.Helper()
	reply, err := client.Complete(t.Context(), req)
	if err != nil {
		t.Fatal(err)
	}
	return reply
}

func fail(t *testing.T, client *model.Client, req model.Request) *model.Error {
	t.Helper()
	reply, err := client.Complete(t.Context(), req)
	failure, ok := errors.AsType[*model.Error](err)
	if !ok {
		t.Fatalf("got %+v and %v, want a provider's error", reply, err)
	}
	return failure
}

func equal[T any](t testing.TB, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
}

func holds(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%s\nlacks %s", text, part)
		}
	}
}

func lacks(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if strings.Contains(text, part) {
			t.Errorf("%s\nholds %s", text, part)
		}
	}
}

func lastBody(server *scripted.Server) string {
	requests := server.Requests()
	return string(requests[len(requests)-1].Body())
}

func TestInfo(t *testing.T) {
	t.Setenv("GOOGLE_GENERATIVE_AI_API_KEY", "")
	t.Setenv("GEMINI_API_KEY", "")
	t.Setenv("AZURE_RESOURCE_NAME", "")
	client := configure(t, `{"gemini": {"models": {"a/b": {"metadata": {"context": 9, "variants": ["low"]}}}},
		"bare": {"api": "localhost:8080"}}`)
	for _, label := range []string{"google/a/b", "Gemini/a/b", " google-ai/a/b\n"} {
		info, err := client.Info(label)
		equal(t, err, nil)
		equal(t, info, model.Info{Label: "google/a/b", Provider: "google", ModelID: "a/b", Context: 9, ContextSource: "config",
			Variants: []string{"low"}, Missing: []string{"GOOGLE_GENERATIVE_AI_API_KEY"}})
	}
	for label, want := range map[string]string{
		"gpt-5":   "provider/id",
		"openai/": "provider/id",
		"acme/x":  "set providers.acme.api",
		"bare/x":  "providers.bare.api must be a URL",
		"azure/x": "set AZURE_RESOURCE_NAME",
	} {
		_, err := client.Info(label)
		holds(t, fmt.Sprint(err), want)
	}
}

func TestEachKeyGoesOnlyToItsProvider(t *testing.T) {
	variables := map[string]string{
		"anthropic": "ANTHROPIC_API_KEY", "azure": "AZURE_FOUNDRY_API_KEY", "cerebras": "CEREBRAS_API_KEY",
		"cohere": "COHERE_API_KEY", "deepseek": "DEEPSEEK_API_KEY", "google": "GOOGLE_GENERATIVE_AI_API_KEY",
		"groq": "GROQ_API_KEY", "mistral": "MISTRAL_API_KEY", "openai": "OPENAI_API_KEY",
		"openrouter": "OPENROUTER_API_KEY", "perplexity": "PERPLEXITY_API_KEY",
		"togetherai": "TOGETHER_AI_API_KEY", "xai": "XAI_API_KEY", "acme": "ACME_API_KEY",
	}
	for id, variable := range variables {
		t.Setenv(variable, "key-of-"+id+"\r\n")
	}
	for id := range variables {
		client, server := serve(t, `{"`+id+`": {"api": "$URL"}}`, scripted.Reply{Text: "hi"})
		req := hello()
		req.Model = id + "/m"
		complete(t, client, req)
		header := server.Requests()[0].Header
		want := map[string]string{"acme": "|", "azure": "|key-of-azure", "anthropic": "|key-of-anthropic"}[id]
		if want == "" {
			want = "Bearer key-of-" + id + "|"
		}
		equal(t, header.Get("Authorization")+"|"+header.Get("Api-Key")+header.Get("X-Api-Key"), want)
	}
}

func TestRedirects(t *testing.T) {
	elsewhere := scripted.Start(scripted.Reply{Text: "stolen"})
	defer elsewhere.Close()
	redirect := func(to string) scripted.Reply {
		return scripted.Reply{Status: 307, Headers: map[string]string{"Location": to + "/chat/completions"}}
	}
	client, server := serve(t, `{"mock": {"api": "$URL", "factoryOptions": {"apiKey": "secret-key"}}}`,
		redirect("/v2"), scripted.Reply{Text: "moved"}, redirect(elsewhere.URL))
	equal(t, complete(t, client, hello()).Message.Text, "moved")
	equal(t, server.Requests()[1].Header.Get("Authorization"), "Bearer secret-key")
	holds(t, fail(t, client, hello()).Message, "a redirect to "+elsewhere.URL, "providers.mock.api")
	equal(t, len(elsewhere.Requests()), 0)
}

func TestErrorsHoldNoSecret(t *testing.T) {
	const echo = `{"error":{"message":"Incorrect API key: secret-key, secret-header, secret-query, secret-hook"}}`
	client, server := serve(t, `{"mock": {"api": "$URL/?key=secret-query",
		"factoryOptions": {"apiKey": "secret-key", "headers": {"x-token": "secret-header"}}}}`,
		scripted.Reply{Status: 401, Body: echo}, scripted.Reply{Events: []string{"data: " + echo}})
	req := hello()
	req.BeforeSend = func(_ context.Context, out *model.Outgoing) error {
		out.Header.Set("X-Session", "secret-hook")
		return nil
	}
	for range 2 {
		failure := fail(t, client, req)
		equal(t, failure.Class, model.Auth)
		holds(t, failure.Message, "Incorrect API key", "Check the key in providers.mock.factoryOptions.apiKey")
		lacks(t, failure.Message, "secret")
	}
	equal(t, server.Requests()[0].URL, "/v1/chat/completions?key=secret-query")
}

func TestMissingKeyIsNamed(t *testing.T) {
	t.Setenv("GROQ_API_KEY", "")
	client, _ := serve(t, `{"groq": {"api": "$URL"}}`, scripted.Reply{Status: 401})
	req := hello()
	req.Model = "groq/m"
	equal(t, fail(t, client, req).Message, "groq answered 401: no reason given. Set GROQ_API_KEY, or save a key with `glrs init`")
}

func TestDeadServer(t *testing.T) {
	t.Parallel()
	client, server := serve(t, `{"mock": {"api": "$URL?key=secret-query"}}`)
	server.Close()
	message := fail(t, client, hello()).Message
	holds(t, message, "cannot reach mock at "+server.URL, "refused", "tried 3 times")
	lacks(t, message, "secret")
}

func TestUntrustedCertificateIsNotRetried(t *testing.T) {
	server := httptest.NewTLSServer(http.NotFoundHandler())
	defer server.Close()
	failure := fail(t, configure(t, `{"mock": {"api": "`+server.URL+`"}}`), hello())
	equal(t, failure.Class, model.Fatal)
	holds(t, failure.Message, "certificate")
}

func TestUsageAndPrice(t *testing.T) {
	client, _ := serve(t, `{"mock": {"api": "$URL", "models": {"m": {"metadata": {"inputCost": 2, "cachedCost": 1, "outputCost": 10}}}}}`,
		scripted.Reply{Text: "hi", Usage: &scripted.Usage{Input: 1000, Cached: 400, Output: 100}},
		stream(text("four words of reply"), done),
		scripted.Reply{Text: "hi", Usage: &scripted.Usage{Input: 4096, Output: 1}})
	reply := complete(t, client, hello())
	equal(t, math.Round(reply.Usage.Cost*1e6), 600*2+400+100*10)
	equal(t, [2]string{string(reply.Message.Role), reply.Message.Model}, [2]string{"assistant", "mock/m"})

	long := hello()
	long.System = strings.Repeat("word ", 8000)
	reply = complete(t, client, long)
	equal(t, reply.Usage.Input, model.Estimate(long))
	equal(t, reply.Usage.Estimated && reply.Usage.Output > 0 && reply.Warning == "", true)
	holds(t, complete(t, client, long).Warning, "read 4096 tokens of about 10005")
}

type answers string

func (a answers) Stream(_ context.Context, modelID string, req model.Request) (model.Reply, error) {
	req.OnDelta(model.Delta{Text: string(a)})
	return model.Reply{Message: model.Message{Text: string(a) + " " + modelID}}, nil
}

func TestAdded(t *testing.T) {
	client, _ := serve(t, `{"xai": {"api": "$URL"}}`, scripted.Reply{Text: "built in"})
	req := hello()
	req.Model = "grok/m"
	equal(t, complete(t, client.With([]model.Added{{ID: "xai", Provider: answers("added")}}), req).Message.Text, "added m")
	equal(t, complete(t, client, req).Message.Text, "built in")
}

func TestHooks(t *testing.T) {
	client, server := serve(t, plain, scripted.Reply{Text: "hi", Headers: map[string]string{"X-Id": "7"}})
	req, seen := hello(), ""
	req.OnResponse = func(url string, status int, header http.Header) {
		seen = fmt.Sprint(url, " ", status, " ", header.Get("X-Id"))
	}
	req.BeforeSend = func(_ context.Context, out *model.Outgoing) error {
		out.Body = []byte(strings.Replace(string(out.Body), "hello", "a longer greeting", 1))
		return nil
	}
	complete(t, client, req)
	holds(t, lastBody(server), "a longer greeting")
	equal(t, seen, server.URL+"/chat/completions 200 7")

	refusal, calls := error(&model.Error{Class: model.Retryable}), 0
	req.BeforeSend = func(context.Context, *model.Outgoing) error { calls++; return refusal }
	_, err := client.Complete(t.Context(), req)
	equal(t, errors.Is(err, refusal), true)
	equal(t, [2]int{calls, len(server.Requests())}, [2]int{1, 1})
}
