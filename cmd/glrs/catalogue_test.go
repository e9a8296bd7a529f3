package main

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"glrs/core/model"
	"glrs/core/model/scripted"
)

// surroundings stands for all that glrs may contact: a catalogue at /api.json,
// a llama.cpp at /llama/v1 that answers from a script, and nothing at any other path.
func surroundings(script *scripted.Server) *httptest.Server {
	mux := http.NewServeMux()
	mux.HandleFunc("/api.json", func(w http.ResponseWriter, r *http.Request) {
		http.ServeFile(w, r, "../../core/catalogue/testdata/api.json")
	})
	mux.HandleFunc("/llama/v1/models", func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `{"data": [{"id": "tiny.gguf", "owned_by": "llamacpp", "meta": {"n_ctx": 32000}}]}`)
	})
	target, _ := url.Parse(script.URL)
	mux.Handle("/llama/v1/", http.StripPrefix("/llama/v1", httputil.NewSingleHostReverseProxy(target)))
	return httptest.NewServer(mux)
}

// redirected is the config's providers key, with every local server moved from its usual
// port to where nothing answers, and groq served by the script.
func redirected(around *httptest.Server, script *scripted.Server) string {
	providers := map[string]model.ProviderConfig{"groq": {API: script.URL}}
	for _, p := range model.NewClient(nil).Providers() {
		if p.Local {
			providers[p.ID] = model.ProviderConfig{API: around.URL + "/nothing"}
		}
	}
	spelt, _ := json.Marshal(providers)
	return `"providers": ` + string(spelt)
}

// TestCatalogue runs testdata/catalogue as TestScript does, but online, in the surroundings
// at $AROUND. In the config, $PROVIDERS stands for the redirected providers.
func TestCatalogue(t *testing.T) {
	params := scriptParams()
	params.Dir, params.Setup = "testdata/catalogue", func(env *testscript.Env) error {
		if err := setUp(env); err != nil {
			return err
		}
		script := env.Values["model"].(*scripted.Server)
		around := surroundings(script)
		env.Defer(around.Close)
		env.Setenv("AROUND", around.URL)
		env.Setenv("GLRS_OFFLINE", "")
		env.Setenv("GLRS_CATALOGUE_URL", around.URL+"/api.json")
		config, err := os.ReadFile(env.Getenv("CONFIG"))
		if err != nil {
			return err
		}
		return os.WriteFile(env.Getenv("CONFIG"), []byte(strings.Replace(string(config), "$PROVIDERS", redirected(around, script), 1)), 0o644)
	}
	testscript.Run(t, params)
}
