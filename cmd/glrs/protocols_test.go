package main

import (
	"bytes"
	"fmt"
	"image"
	"image/png"
	"os"
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"glrs/core/model"
)

// TestProtocols runs testdata/protocols once for a provider of each protocol, with all defaults.
func TestProtocols(t *testing.T) {
	for protocol, provider := range map[string]string{
		model.Chat: "deepseek", model.Messages: "anthropic", model.Ollama: "ollama", model.Responses: "openai",
	} {
		t.Run(protocol, func(t *testing.T) {
			params := scriptParams()
			params.Dir, params.Cmds["extends"], params.Cmds["under"] = "testdata/protocols", extends, under
			params.Setup = func(env *testscript.Env) error {
				if err := setUp(env); err != nil {
					return err
				}
				env.Setenv("PROVIDER", provider)
				var picture bytes.Buffer
				if err := png.Encode(&picture, image.NewGray(image.Rect(0, 0, 1, 1))); err != nil {
					return err
				}
				if err := os.WriteFile(filepath.Join(env.Cd, "dot.png"), picture.Bytes(), 0o644); err != nil {
					return err
				}
				return os.WriteFile(env.Getenv("CONFIG"), fmt.Appendf(nil, `{"model": "%s/m", "variant": "high", "providers": {
					%[1]q: {"api": %[2]q, "factoryOptions": {"apiKey": "key"}, "models": {"m": {"metadata": {"inputCost": 1000}}}},
					"mistral": {"api": %[2]q}}}`, provider, env.Getenv("MODEL_URL")), 0o600)
			}
			testscript.Run(t, params)
		})
	}
}

// extends N: checks that from the Nth on, each request starts with all the bytes of the one before.
func extends(ts *testscript.TestScript, _ bool, args []string) {
	all := modelOf(ts).Requests()[number(ts, args[0])-1:]
	for i, request := range all[1:] {
		if before := bytes.TrimRight(all[i].Body(), "]}"); !bytes.HasPrefix(request.Body(), before) {
			ts.Fatalf("the prefix changed from\n%s\nto\n%s", before, request.Body())
		}
	}
}

// under BYTES: checks the size of the first request.
func under(ts *testscript.TestScript, _ bool, args []string) {
	size := len(modelOf(ts).Requests()[0].Body())
	if ts.Logf("%d bytes", size); size >= number(ts, args[0]) {
		ts.Fatalf("the first request is too large")
	}
}
