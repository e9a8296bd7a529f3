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
)

// TestLlama runs testdata/llama against a real llama-server. docs/models.md says how to start one.
func TestLlama(t *testing.T) {
	address := os.Getenv("GLRS_TEST_LLAMA")
	if address == "" {
		t.Skip("set GLRS_TEST_LLAMA to a llama-server's address, such as http://127.0.0.1:8080")
	}
	server, err := url.Parse(strings.TrimSuffix(address, "/v1"))
	if err != nil {
		t.Fatal(err)
	}
	proxy := httptest.NewServer(&httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) {
		r.SetURL(server)
		if err := chooseTools(r.Out); err != nil {
			t.Error(err)
		}
	}})
	t.Cleanup(proxy.Close)
	testscript.Run(t, testscript.Params{
		Dir:                 "testdata/llama",
		RequireExplicitExec: true,
		Cmds:                map[string]func(*testscript.TestScript, bool, []string){"exits": exits, "session": latestSession},
		Setup: func(env *testscript.Env) error {
			config, err := json.Marshal(map[string]any{"model": "llama/any", "providers": map[string]any{"llama": map[string]any{
				"api": proxy.URL + "/v1", "requestOptions": map[string]any{"temperature": 0, "maxOutputTokens": 100},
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
func chooseTools(r *http.Request) error {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return err
	}
	var sent struct{ Messages []struct{ Role string } }
	if err := json.Unmarshal(body, &sent); err != nil {
		return err
	}
	choice := `{"tool_choice":"none",`
	if sent.Messages[len(sent.Messages)-1].Role == "user" {
		choice = `{"tool_choice":"required",`
	}
	body = append([]byte(choice), body[1:]...)
	r.Body, r.ContentLength = io.NopCloser(bytes.NewReader(body)), int64(len(body))
	return nil
}
