package model_test

import (
	"context"
	"errors"
	"net/http"
	"strings"
	"testing"
	"time"

	"glrs/core/model"
	"glrs/core/model/scripted"
)

func busy(retryAfter string) scripted.Reply {
	return scripted.Reply{Status: 429, Headers: map[string]string{"Retry-After": retryAfter}, Body: `{"error":"slow down"}`}
}

func TestFailuresThatPassAreRetried(t *testing.T) {
	for name, c := range map[string]struct {
		reply scripted.Reply
		cause string
	}{
		"closed early":       {stream(text("half a"), fragment(0, "a", "bash", "{}")), "no end marker"},
		"closed in a chunk":  {scripted.Reply{Body: text("half a") + "\n\ndata: {\"choi"}, "cut short"},
		"connection dropped": {scripted.Reply{Body: text("half a") + "\n\n", Headers: map[string]string{"Content-Length": "999"}}, "unexpected EOF"},
		"empty":              {scripted.Reply{Status: 200}, "empty reply"},
		"error first":        {stream(`data: {"error":{"message":"upstream down"}}`), "upstream down"},
		"error later":        {stream(text("half a"), `data: {"id":"x","choices":[],"error":{"code":502,"message":"upstream down"}}`, done), "upstream down"},
		"error in a choice":  {stream(`data: {"choices":[{"error":{"message":"upstream down"}}]}`, done), "upstream down"},
		"error event":        {stream("event: error\n" + `data: {"message":"Overloaded"}`), "Overloaded"},
		"error as a finish":  {stream(text("half a"), finish("error"), done), "reason error"},
		"gateway page":       {scripted.Reply{Status: 502, Body: "<html><title>Bad Gateway</title><p>nginx"}, `502: an HTML page titled "Bad Gateway"`},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			client, _ := serve(t, plain, c.reply, scripted.Reply{Text: "whole"})
			req, causes := hello(), ""
			req.OnRetry = func(r model.Retry) { causes += r.Cause.Error() }
			equal(t, brief(complete(t, client, req)), "whole")
			holds(t, causes, c.cause)
		})
	}
}

func TestFailuresThatStayAreNotRetried(t *testing.T) {
	for name, c := range map[string]struct {
		reply scripted.Reply
		class model.Class
		says  string
	}{
		"a day's wait":       {busy("86400"), model.Quota, "slow down (it asks for a wait of 24h0m0s)"},
		"a date far off":     {busy(time.Now().Add(48 * time.Hour).UTC().Format(http.TimeFormat)), model.Quota, "asks for a wait"},
		"monthly limit":      {scripted.Reply{Status: 429, Body: `{"error":{"message":"Monthly limit reached"}}`}, model.Quota, "Monthly limit reached"},
		"overflow in stream": {stream(`data: {"error":{"code":"context_length_exceeded","message":"too long"}}`), model.Overflow, "too long"},
		"overflow as finish": {stream(finish("model_context_window_exceeded"), done), model.Overflow, "context_window"},
		"refusal in stream":  {stream(`error: {"code":400,"message":"bad grammar"}`, done), model.Fatal, "bad grammar"},
		"error in JSON":      {scripted.Reply{Body: `[{"error":{"code":403,"message":"not in your region"}}]`}, model.Fatal, "not in your region"},
		"a web page":         {scripted.Reply{Body: "<!doctype html>\n<title>Sign in</title>"}, model.Fatal, `an HTML page titled "Sign in". Check that http`},
		"some other JSON":    {scripted.Reply{Body: `{"status":"ok"}`}, model.Fatal, `{"status":"ok"}. Check that http`},
		"a JSON list":        {scripted.Reply{Body: `[1]`}, model.Fatal, `[1]. Check that http`},
		"an endless line":    {scripted.Reply{Body: strings.Repeat("a", 17<<20)}, model.Fatal, "16 MiB in one line"},
		"not found":          {scripted.Reply{Status: 404, Body: "404 page not found"}, model.Fatal, "Check the model's name"},
	} {
		t.Run(name, func(t *testing.T) {
			client, server := serve(t, plain, c.reply)
			failure := fail(t, client, hello())
			equal(t, failure.Class, c.class)
			holds(t, failure.Message, c.says)
			equal(t, len(server.Requests()), 1)
		})
	}
}

func TestAttemptsAreCapped(t *testing.T) {
	reply := busy("0")
	reply.Repeat = scripted.Forever
	client, server := serve(t, plain, reply)
	equal(t, fail(t, client, hello()).Message, "mock answered 429: slow down (tried 7 times)")
	equal(t, len(server.Requests()), 7)
}

func TestRetryAfterIsWaitedFor(t *testing.T) {
	t.Parallel()
	client, server := serve(t, plain, busy("0.5"), scripted.Reply{Text: "hi"})
	complete(t, client, hello())
	requests := server.Requests()
	equal(t, requests[1].Time.Sub(requests[0].Time) >= 500*time.Millisecond, true)
}

func TestCancelEndsAWaitAndAStream(t *testing.T) {
	for _, reply := range []scripted.Reply{busy("100"), {Text: "hi", Stall: true}} {
		client, server := serve(t, plain, reply)
		ctx, cancel := context.WithCancelCause(t.Context())
		req := hello()
		req.OnDelta = func(model.Delta) { cancel(errors.New("interrupted")) }
		req.OnRetry = func(r model.Retry) {
			equal(t, r.Wait, 100*time.Second)
			cancel(nil)
		}
		_, err := client.Complete(ctx, req)
		equal(t, errors.Is(err, context.Canceled), true)
		equal(t, len(server.Requests()), 1)
	}
}

func TestSilenceIsAStall(t *testing.T) {
	for _, reply := range []scripted.Reply{{Text: "half a", Stall: true}, {DelayMs: 1e6}} {
		client, _ := serve(t, `{"mock": {"api": "$URL", "idleTimeoutMs": 50, "requestOptions": {"maxRetries": 0}}}`, reply)
		failure := fail(t, client, hello())
		equal(t, failure.Class, model.Retryable)
		holds(t, failure.Message, "sent nothing for 50ms", "providers.mock.idleTimeoutMs")
	}
}

func TestASlowStreamIsNoStall(t *testing.T) {
	t.Parallel()
	client, _ := serve(t, `{"mock": {"api": "$URL", "idleTimeoutMs": 2000}}`,
		scripted.Reply{Text: strings.Repeat("a", 50), Chunk: 1, PaceMs: 50})
	equal(t, len(complete(t, client, hello()).Message.Text), 50)
}

func TestEmptyRepliesToALongPromptAreAnOverflow(t *testing.T) {
	t.Parallel()
	client, _ := serve(t, plain, scripted.Reply{Events: []string{done}, Repeat: 3})
	req := hello()
	req.System = strings.Repeat("word ", 5000)
	equal(t, fail(t, client, req).Class, model.Overflow)
}

func TestTheOutputCapIsLoweredBeforeCompacting(t *testing.T) {
	for refusal, want := range map[string]string{
		"maximum context length is 65536 tokens. However, you requested 72000 tokens (40000 in the messages, 32000 in the completion)": "25536",
		"input length and `max_tokens` exceed context limit: 190000 + 32000 > 200000":                                                  "10000",
		"`max_completion_tokens` must be less than or equal to `8192`":                                                                 "8192",
		"You requested up to 32000 tokens, but can only afford 4000":                                                                   "4000",
		"max_tokens exceeds model's maximum output tokens":                                                                             "16000",
	} {
		client, server := serve(t, plain, scripted.Reply{Status: 400, Body: refusal}, scripted.Reply{Text: "hi"})
		req := hello()
		req.MaxTokens = 32000
		complete(t, client, req)
		holds(t, lastBody(server), `"max_tokens":`+want+",")
	}
}
