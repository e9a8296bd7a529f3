package catalogue

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	_ "glrs/core/seeded"
)

// serve answers each path, followed by the request's body if it has one, with a text.
func serve(t *testing.T, pages map[string]string) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		if page, ok := pages[r.URL.Path+string(body)]; ok {
			fmt.Fprint(w, page)
		} else {
			http.NotFound(w, r)
		}
	}))
	t.Cleanup(server.Close)
	return server.URL
}

func refreshed(t *testing.T) Options {
	sample, err := os.ReadFile("testdata/api.json")
	options := Options{Dir: filepath.Join(t.TempDir(), "cache"), URL: serve(t, map[string]string{"/": string(sample)})}
	if err == nil {
		err = Open(options).Refresh(t.Context())
	}
	if err != nil {
		t.Fatal(err)
	}
	return options
}

func expect(t *testing.T, c *Catalogue, provider, id, want string) {
	t.Helper()
	got := "unknown"
	if m, ok := c.Find(provider, id); ok {
		facts, _ := json.Marshal(m)
		got = fmt.Sprintf("%s %s", m.Source, facts)
	}
	if !strings.HasPrefix(got, want) {
		t.Errorf("%s/%s:\ngot  %s\nwant %s", provider, id, got, want)
	}
}

func TestModelsDevOverTheBuiltInList(t *testing.T) {
	options := refreshed(t)
	c := Open(options)
	expect(t, c, "openai", "gpt-5", `models.dev {"id":"gpt-5","context":272000,"output":128000,"in":1.25,"out":10,`+
		`"read":0.125,"write":2,"efforts":["low","high"],"reasons":true,"images":true,"tools":true}`)
	expect(t, c, "openai", "gpt-next", `models.dev {"id":"gpt-next","context":50000,"output":4000,"in":2,"efforts":[],`)
	expect(t, c, "openai", "gpt-old", `models.dev {"id":"gpt-old","context":4096`)
	expect(t, c, "openai", "gpt-4o", `built-in {"id":"gpt-4o","context":128000,"in":2.5,"out":10,"read":1.25,`)
	expect(t, c, "anthropic", "claude-opus-4-7", `built-in {"id":"claude-opus-4-7","context":1000000,"output":128000,"in":5,"out":25,"read":0.5,"write":6.25,`)
	expect(t, c, "openai", "gpt", "unknown")
	if ids := c.Models("openai"); !slices.Equal(ids, []string{"gpt-next", "gpt-5"}) {
		t.Errorf("listed %q", ids)
	}
	if written, _ := filepath.Glob(filepath.Join(options.Dir, "..", "*")); len(written) != 1 {
		t.Errorf("wrote %q", written)
	}
}

func TestRefreshIsDaily(t *testing.T) {
	options := refreshed(t)
	c := Open(options)
	yesterday := time.Now().Add(-25 * time.Hour)
	if c.Due() || os.Chtimes(c.stamp(), yesterday, yesterday) != nil || !c.Due() {
		t.Error("it is not due after a day, and only then")
	}
	options.Offline = true
	if c = Open(options); c.Due() || c.Refresh(t.Context()) == nil {
		t.Error("it refreshes offline")
	}
}

func TestFailedRefreshKeepsTheCopy(t *testing.T) {
	options := refreshed(t)
	bad := serve(t, map[string]string{"/html": "<html>Log in</html>", "/empty": "{}", "/cut": `{"openai": {"models": {"m": {}}}`, "/error": `{"error": "no"}`})
	for _, path := range []string{"/html", "/empty", "/cut", "/error", "/missing"} {
		options.URL = bad + path
		c := Open(options)
		if err := c.Refresh(t.Context()); err == nil || c.Due() {
			t.Errorf("%s: error %v, due again at once: %t", path, err, c.Due())
		}
		expect(t, c, "openai", "gpt-next", "models.dev")
	}
}

func TestDamageIsReportedOnce(t *testing.T) {
	options := refreshed(t)
	path := filepath.Join(options.Dir, "openai.jsonl")
	whole, _ := os.ReadFile(path)
	rapid.Check(t, func(r *rapid.T) {
		at := rapid.IntRange(0, len(whole)-1).Draw(r, "at")
		damaged := slices.Clone(whole)
		if damaged[at] ^= rapid.ByteMin(1).Draw(r, "bits"); rapid.Bool().Draw(r, "cut") {
			damaged = damaged[:at]
		}
		if err := os.WriteFile(path, damaged, 0o600); err != nil {
			r.Fatal(err)
		}
		for _, want := range []int{1, 0} {
			c := Open(options)
			if m, _ := c.Find("openai", "gpt-5"); m.Source != BuiltIn || len(c.Problems()) != want || !c.Due() {
				r.Fatalf("found %+v, and wanted %d problems", m, want)
			}
		}
	})
}

func TestShelfFindsEveryID(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		ids := rapid.SliceOfDistinct(rapid.StringOfN(rapid.RuneFrom([]rune(`ab"\<é{`+"\n")), 1, 4, -1), rapid.ID).Draw(r, "ids")
		var models []Model
		for i, id := range ids {
			models = append(models, Model{ID: id, Context: i + 1})
		}
		s := newShelf(Encode(models), BuiltIn)
		for i, id := range ids {
			if m, _ := s.find(id); m.Context != i+1 {
				r.Fatalf("%q gave %+v", id, m)
			}
		}
	})
}

func TestMultipliers(t *testing.T) {
	c := Open(Options{Dir: t.TempDir(), Multipliers: " OpenAI = 2, groq=cheap,xai=-1,"})
	expect(t, c, "openai", "gpt-4o", `built-in {"id":"gpt-4o","context":128000,"in":5,"out":20,"read":2.5,`)
	if problems := c.Problems(); len(problems) != 2 {
		t.Errorf("reported %v", problems)
	}
}

func TestTooManyModels(t *testing.T) {
	var keyed, plain strings.Builder
	for i := range maxModels {
		fmt.Fprintf(&keyed, `,"m%d":{}`, i)
		fmt.Fprintf(&plain, `,{"id":"m%d"}`, i)
	}
	options := refreshed(t)
	options.URL = serve(t, map[string]string{
		"/":       `{"openai":{"models":{"one":{}}},"other":{"models":{` + keyed.String()[1:] + `}}}`,
		"/models": `{"data":[{"id":"one"}` + plain.String() + `]}`,
	})
	c := Open(options)
	if err := c.Refresh(t.Context()); !errors.Is(err, errTooMany) {
		t.Errorf("the catalogue: %v", err)
	}
	expect(t, c, "openai", "gpt-next", "models.dev")
	base, _ := url.Parse(options.URL)
	if err := c.Ask(t.Context(), "local", Endpoint{Base: base, HTTP: http.DefaultClient}, ""); !errors.Is(err, errTooMany) {
		t.Errorf("a server: %v", err)
	}
	expect(t, c, "local", "one", "unknown")
}

func TestTooLargeAnAnswer(t *testing.T) {
	address := serve(t, map[string]string{"/": `"` + strings.Repeat("a", maxListing-1) + `"`})
	if err := (Endpoint{HTTP: http.DefaultClient}).fetch(t.Context(), address, nil, new(any)); !errors.Is(err, errTooLarge) {
		t.Error(err)
	}
}

func TestServers(t *testing.T) {
	for name, c := range map[string]struct {
		pages      map[string]string
		listed     []string
		id, window string
	}{
		"llama.cpp under any name": {map[string]string{
			"/v1/models": `{"data": [{"id": "a.gguf", "owned_by": "llamacpp", "meta": {"n_ctx_train": 8192}}]}`,
			"/props":     `{"default_generation_settings": {"n_ctx": 4096}, "modalities": {"vision": false}}`,
		}, []string{"a.gguf"}, "any", `server {"id":"any","context":4096,"images":false}`},
		"vLLM": {map[string]string{
			"/v1/models": `{"data": [{"id": "Qwen/Q", "owned_by": "vllm", "max_model_len": 32768}]}`,
		}, []string{"Qwen/Q"}, "Qwen/Q", `server {"id":"Qwen/Q","context":32768}`},
		"Mistral": {map[string]string{
			"/v1/models": `{"data": [{"id": "e", "capabilities": {"completion_chat": false}},
				{"id": "m", "max_context_length": 9000, "capabilities": {"completion_chat": true, "function_calling": true}}]}`,
		}, []string{"m"}, "m", `server {"id":"m","context":9000,"tools":true}`},
		"LM Studio": {map[string]string{
			"/v1/models": `{"data": [{"id": "cold", "owned_by": "organization_owner"}]}`,
			"/api/v0/models": `{"data": [{"id": "cold", "type": "llm", "max_context_length": 99999}, {"id": "e", "type": "embeddings"},
				{"id": "warm", "type": "vlm", "max_context_length": 131072, "loaded_context_length": 4096}]}`,
		}, []string{"warm", "cold"}, "warm", `server {"id":"warm","context":4096,"images":true}`},
		"Ollama": {map[string]string{
			"/api/tags":                     `{"models": [{"name": "e"}, {"name": "q:latest"}]}`,
			`/api/show{"model":"e"}`:        `{"capabilities": ["embedding"]}`,
			`/api/show{"model":"q:latest"}`: `{"capabilities": ["completion", "tools"], "model_info": {"general.architecture": "q", "q.context_length": 40960}}`,
		}, []string{"q:latest"}, "q", `server {"id":"q","context":40960,"reasons":false,"images":false,"tools":true}`},
		"a web page": {map[string]string{"/v1/models": "<html></html>"}, nil, "m", "unknown"},
	} {
		t.Run(name, func(t *testing.T) {
			base, _ := url.Parse(serve(t, c.pages) + "/v1")
			at := Endpoint{Base: base, HTTP: http.DefaultClient, Ollama: name == "Ollama"}
			known, offline := Open(Options{Dir: t.TempDir()}), Open(Options{Dir: t.TempDir(), Offline: true})
			err := known.Ask(t.Context(), "local", at, "")
			if ids := known.Models("local"); !slices.Equal(ids, c.listed) || (err != nil) != (c.listed == nil) {
				t.Errorf("listed %q, error %v", ids, err)
			}
			expect(t, known, "local", c.id, c.window)
			if offline.Ask(t.Context(), "local", at, "") != nil || offline.Models("local") != nil {
				t.Error("it asked while offline")
			}
		})
	}
}

// BenchmarkFind is what a run pays: opening the catalogue, and one model of its largest provider.
func BenchmarkFind(b *testing.B) {
	models, dir := make([]Model, 500), b.TempDir()
	for i := range models {
		models[i] = Model{ID: fmt.Sprint("maker/model-", i), Context: 200000, InputCost: 3, Efforts: []string{"low", "high"}}
	}
	if err := os.WriteFile(filepath.Join(dir, "openrouter.jsonl"), Encode(models), 0o600); err != nil {
		b.Fatal(err)
	}
	for b.Loop() {
		if _, ok := Open(Options{Dir: dir}).Find("openrouter", "maker/model-499"); !ok {
			b.Fatal("not found")
		}
	}
}
