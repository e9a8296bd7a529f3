package runtime

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	"github.com/dop251/goja"
	"pgregory.net/rapid"
)

func TestValueIsWhatJSONParseGives(t *testing.T) {
	b := newBench(t, time.Minute)
	scope := b.NewScope("main")
	rapid.Check(t, func(rt *rapid.T) {
		depth := rapid.IntRange(0, 2*maxBuildDepth).Draw(rt, "depth")
		v := struct {
			Text    string `json:"__proto__"`
			Numbers []float64
			Flags   map[string]*bool
			Nested  json.RawMessage
		}{
			rapid.String().Draw(rt, "text"), rapid.SliceOf(rapid.Float64()).Draw(rt, "numbers"),
			rapid.MapOf(rapid.String(), rapid.Ptr(rapid.Bool(), true)).Draw(rt, "flags"),
			json.RawMessage(strings.Repeat(`{"b":[],"a":[{},`, depth) + `"\ud83d\ude00"` + strings.Repeat("]}", depth)),
		}
		var got, want json.RawMessage
		check(scope.Call(t.Context(), func() (goja.Value, error) {
			got, want = must(b.JSON(b.Value(v))), must(b.JSON(b.parse(string(must(json.Marshal(v))))))
			return goja.Undefined(), nil
		}, nil))
		if string(got) != string(want) {
			rt.Fatalf("got %s, want %s", got, want)
		}
	})
}
