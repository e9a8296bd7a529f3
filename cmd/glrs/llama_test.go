package main

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"glrs/core/model"
)

// TestLlama runs testdata/llama against a real llama-server, in each protocol
// that it serves. docs/development.md says how to start one.
func TestLlama(t *testing.T) {
	for _, protocol := range []string{model.Chat, model.Messages, model.Responses} {
		t.Run(protocol, func(t *testing.T) { runForReal(t, "GLRS_TEST_LLAMA", protocol) })
	}
}

// TestOllama does the same against a real Ollama.
func TestOllama(t *testing.T) { runForReal(t, "GLRS_TEST_OLLAMA", model.Ollama) }

func runForReal(t *testing.T, variable, protocol string) {
	address := os.Getenv(variable)
	if address == "" {
		t.Skipf("set %s to the server's address", variable)
	}
	server, err := url.Parse(strings.TrimSuffix(address, "/v1"))
	if err != nil {
		t.Fatal(err)
	}
	proxy := httptest.NewServer(&httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) {
		r.SetURL(server)
		if err := chooseTools(r.Out, protocol); err != nil {
			t.Error(err)
		}
	}})
	t.Cleanup(proxy.Close)
	testscript.Run(t, testscript.Params{
		Dir:                 "testdata/llama",
		RequireExplicitExec: true,
		Cmds:                map[string]func(*testscript.TestScript, bool, []string){"exits": exits, "session": latestSession},
		Condition:           func(name string) (bool, error) { return name == protocol, nil },
		Setup: func(env *testscript.Env) error {
			config, err := json.Marshal(map[string]any{"model": "llama/glrs-test", "providers": map[string]any{"llama": map[string]any{
				"api": proxy.URL + "/v1", "protocol": protocol, "numCtx": 4096,
				"requestOptions": map[string]any{"temperature": 0, "maxOutputTokens": 100},
			}}})
			if err == nil {
				err = setUp(env)
			}
			if err != nil {
				return err
			}
			return os.WriteFile(env.Getenv("CONFIG"), config, 0o600)
		},
	})
}

// chooseTools makes a request require a call after the user's message, and
// allow none after a result. The smallest models cannot decide that themselves.
func chooseTools(r *http.Request, protocol string) error {
	if r.Method != http.MethodPost {
		return nil
	}
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return err
	}
	var sent struct{ Messages, Input []json.RawMessage }
	if err := json.Unmarshal(body, &sent); err != nil || len(sent.Messages)+len(sent.Input) == 0 {
		r.Body = io.NopCloser(bytes.NewReader(body))
		return err
	}
	history := append(sent.Messages, sent.Input...)
	choices := map[string][2]string{
		model.Chat:      {`"tool_choice":"none"`, `"tool_choice":"required"`},
		model.Responses: {`"tool_choice":"none"`, `"tool_choice":"required"`},
		model.Messages:  {`"tool_choice":{"type":"none"}`, `"tool_choice":{"type":"any"}`},
		// Ollama has no such choice, but can force the shape that its template reads as a call.
		model.Ollama: {`"format":null`, `"format":{"type":"object","required":["name","arguments"],` +
			`"properties":{"name":{"enum":["read","tide"]},"arguments":{"type":"object"}}}`},
	}[protocol]
	choice := "{" + choices[0] + ","
	if bytes.Contains(history[len(history)-1], []byte("Repeat this exactly")) {
		choice = "{" + choices[1] + ","
	}
	body = append([]byte(choice), body[1:]...)
	r.Body, r.ContentLength = io.NopCloser(bytes.NewReader(body)), int64(len(body))
	return nil
}
