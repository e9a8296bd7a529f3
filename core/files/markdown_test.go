package files

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"
	"pgregory.net/rapid"
)

func TestMarkdownAsPeopleSaveIt(t *testing.T) {
	for text, want := range map[string]string{
		"no frontmatter\n---\nhere":                     `{} no frontmatter` + "\n---\nhere",
		"---\ra: 1\r---\rb":                             `{"a":"1"} b`,
		"---\n---\nbody":                                `{} body`,
		"\uFEFF\r\n--- \r\nName: a\r\n---\r\nb\r\n":     `{"name":"a"} b`,
		"---\n# note\na: 'it''s' # why\nb: \"x\"\n---":  `{"a":"it's","b":"x"} `,
		"---\na: >-\n  one\n  two\nb: |\n  x\n  y\n---": `{"a":"one two","b":"x\ny"} `,
		"---\na: Use when: fixing\n  things\n---":       `{"a":"Use when: fixing things"} `,
		"---\na: Fixes bug #12 fast\nb: c #d\n---":      `{"a":"Fixes bug #12 fast","b":"c"} `,
		"---\na: [file] [more]\nb:tight\n---":           `{"a":"[file] [more]","b":"tight"} `,
		"---\na: \"PDF\" files\n---":                    `{"a":"\"PDF\" files"} `,
		"---\na:\n- x\n- y\nb: [z]\n---":                `{"a":["x","y"],"b":["z"]} `,
		"---\nm:\n\tVersion: 1.10\n\ton: no\n---":       `{"m":{"Version":"1.10","on":"no"}} `,
		"---\n  a: 1\n  b: 2\n---":                      `{"a":"1","b":"2"} `,
		"---\na: 1\nA: 2\n---":                          "line 3: a is given twice",
		"---\njust words\n---":                          "line 2: the frontmatter needs `key: value` here",
		"---\na: 1\nbody":                               "the frontmatter has no closing --- line",
		strings.Repeat("line\n", 300_000):               "it is over 1 MiB",
	} {
		dir := t.TempDir()
		if err := os.WriteFile(filepath.Join(dir, "a.md"), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		doc, err := Root(dir).Markdown(t.Context(), "a.md")
		data, _ := json.Marshal(doc.Data)
		got := string(data) + " " + doc.Body
		if err != nil {
			got = strings.TrimPrefix(err.Error(), "cannot read a.md: ")
		}
		if got != want {
			t.Errorf("%.60q gave %s, want %s", text, got, want)
		}
	}
}

func TestMarkdownReadsWhatYAMLWrites(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		value := rapid.StringOf(rapid.RuneFrom([]rune("ab :#-'\"\n[{>|*&é")))
		fields := rapid.MapOfN(rapid.StringMatching("[a-z]{1,5}"), value, 1, 5).Draw(t, "fields")
		written, _ := yaml.Marshal(fields)
		var want map[string]string
		if yaml.Unmarshal(written, &want) != nil {
			t.Skip()
		}
		doc, err := parseMarkdown(strings.Split("---\n"+string(written)+"---", "\n"))
		for key, value := range want {
			if err != nil || doc.Data[key] != strings.TrimSpace(value) {
				t.Fatalf("%s gave %q, %v", written, doc.Data, err)
			}
		}
	})
}
