package redact

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"

	"pgregory.net/rapid"

	_ "glrs/core/seeded"
)

func TestText(t *testing.T) {
	r, _ := New(Rules{Values: []string{"abcd", "cdef"}, Shapes: []Shape{
		{Start: "sk-", Word: true, Pattern: `sk-\w{4,}`}, {Start: "Key:", Pattern: `(?i)key: (\w+)`},
	}})
	for text, want := range map[string]string{
		"1 abcdef 2":            "1 # 2",
		"task-runner sk-1 SK-x": "task-runner sk-1 SK-x",
		`sk-1234 a\nsk-5678`:    `# a\n#`,
		"\x1b[31msk-1234":       "\x1b[31m#",
		"İ API-KEY: x, key: y":  "İ API-KEY: #, key: #",
	} {
		if got := string(r.Text([]byte(text))); got != strings.ReplaceAll(want, "#", Marker) {
			t.Errorf("%q gives %q", text, got)
		}
	}
}

func TestJSONLosesTheSecretAndNothingElse(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		secret := "S" + rapid.StringOf(rapid.SampledFrom([]rune("\"\\\n<é\u2028:/"))).Draw(t, "secret") + "§"
		around := rapid.StringOf(rapid.SampledFrom([]rune("\"\\\n{}:,x"))).Draw(t, "around")
		build := func(secret, field string) any {
			return map[string]any{"a": []any{around + secret + around, "token", around, 1.0}, secret: nil, "token": field, "z": around}
		}
		r, _ := New(Rules{Values: []string{secret}, Fields: "^token$"})
		data, _ := json.Marshal(build(secret, around))
		var got any
		if err := json.Unmarshal(r.JSON(data), &got); err != nil || !reflect.DeepEqual(got, build(Marker, Marker)) {
			t.Fatalf("%v: %s", err, r.JSON(data))
		}
	})
}
