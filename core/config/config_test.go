package config

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	_ "glrs/core/seeded"
)

// merged reads a user's config and a trusted project's.
func merged(t *testing.T, dir string, user, project string) (*Config, error) {
	t.Helper()
	_ = os.MkdirAll(filepath.Join(dir, ".glrs"), 0o755)
	for file, content := range map[string]string{"config.json": user, ".glrs/config.json": project} {
		if err := os.WriteFile(filepath.Join(dir, file), []byte(content), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	layers, err := Read(Places{Root: dir, Config: dir})
	if err != nil {
		return nil, err
	}
	layers[1].Trusted = true
	return layers.Merge()
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	const clean = "{\n\"model\": \"a/b\",\n\"tools\": {\"disable\": [\"bash\"]}\n}\n"
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	for name, content := range map[string]string{
		"clean":          clean,
		"BOM":            "\uFEFF" + clean,
		"UTF-16":         utf16,
		"CRLF":           strings.ReplaceAll(clean, "\n", "\r\n"),
		"CR":             strings.ReplaceAll("// mine\n"+clean, "\n", "\r"),
		"comments":       "// mine\n/* too */" + clean + "// no newline after",
		"trailing comma": strings.Replace(clean, "]}", ",],},", 1),
		"letter case":    strings.NewReplacer("model", "Model", "disable", "DISABLE").Replace(clean),
	} {
		c, err := merged(t, t.TempDir(), content, "// nothing yet")
		if err != nil || c.Model != "a/b" || !reflect.DeepEqual(c.Tools.Disable, []string{"bash"}) {
			t.Errorf("%s: got %+v, %v", name, c, err)
		}
	}
}

func TestFaultsNameTheLine(t *testing.T) {
	for content, want := range map[string]string{
		"{\n\"model\": 5}":                           "config.json:2: model: expected string or null, but got number (it is 5)",
		"{\"tui\": true,\n\"TUI\": false}":           `config.json:2: "tui" stands twice`,
		"\n[]":                                       "config.json:2: the config must be a JSON object",
		"{\"tools\": [\n\"a\",\n1]}":                 "config.json:3: tools.1: expected string",
		"{\n'model': 1}":                             "config.json:2:1: invalid character",
		"{\"toolTimeoutMs\":\n\n0}":                  "config.json:3: toolTimeoutMs: must be > 0",
		"{\"providers\":{\"a/b\":{\n\"api\":1}}}":    "config.json:2: providers.a/b.api: expected string",
		`{"x":` + strings.Repeat("[", 500_000):       "at most 10000 objects",
		`{"x":"` + strings.Repeat("y", 1<<20) + `"}`: "at most 1 MiB",
	} {
		if _, err := merged(t, t.TempDir(), content, "{}"); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q: got %v, want %s", content, err, want)
		}
	}
}

func TestLayersAddUp(t *testing.T) {
	c, err := merged(t, t.TempDir(),
		`{"model": "a/b", "variant": "low", "tools": ["x"], "providers": {"a": {"api": "u"}, "b": {"api": "v"}}}`,
		`{"model": "a/c", "tools": {"disable": ["y"]}, "providers": {"b": null}}`)
	if err != nil {
		t.Fatal(err)
	}
	got := []any{c.Model, c.Variant, c.Tools.Disable, len(c.Providers), c.Providers["a"].API}
	if want := []any{"a/c", "low", []string{"x", "y"}, 1, "u"}; !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestAnUntrustedLayerSetsOnlyHarmlessKeys(t *testing.T) {
	key := rapid.SampledFrom([]string{"tools", "disable", "tools.disable", "tui", "model", "extensions", "load"})
	var object func(depth int) *rapid.Generator[map[string]any]
	object = func(depth int) *rapid.Generator[map[string]any] {
		values := []*rapid.Generator[any]{rapid.Just[any](nil), rapid.Just[any]("x"), rapid.Just[any]([]any{"x"})}
		if depth > 0 {
			values = append(values, object(depth-1).AsAny())
		}
		return rapid.MapOf(key, rapid.OneOf(values...))
	}
	rapid.Check(t, func(t *rapid.T) {
		kept, _ := (&Layer{values: object(2).Draw(t, "file")}).Values(Harmless)
		delete(kept, "tui")
		if tools, ok := kept["tools"].(map[string]any); ok {
			if delete(tools, "disable"); len(tools) == 0 {
				delete(kept, "tools")
			}
		}
		if len(kept) > 0 {
			t.Fatalf("let through %v", kept)
		}
	})
}
