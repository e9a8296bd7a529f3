package acp

import (
	"bytes"
	"encoding/json"
	"io"
	"strings"
	"testing"

	sdk "github.com/coder/acp-go-sdk"
)

// Each line is either passed on or answered with an error, and a prompt that is taken says something.
func FuzzLine(f *testing.F) {
	f.Add(`{"jsonrpc":"2.0","id":1,"method":"session/prompt","params":{"prompt":[{"type":"text","text":"a"},` +
		`{"type":"resource_link","name":"b","uri":"file:///p/b#L1"},{"type":"resource","resource":{"uri":"c","text":"d"}}]}}`)
	f.Add(`[{"id":`)
	f.Fuzz(func(t *testing.T, line string) {
		line = "{" + strings.TrimPrefix(strings.ReplaceAll(line, "\n", " "), "{")
		var answer bytes.Buffer
		w := newWire(&answer)
		go w.sift(strings.NewReader(line))
		passed, _ := io.ReadAll(w.sound)
		if json.Valid(passed) == json.Valid(answer.Bytes()) {
			t.Fatalf("%q: passed on %q, and answered %q", line, passed, &answer)
		}
		var m struct{ Params sdk.PromptRequest }
		if json.Unmarshal(passed, &m) != nil {
			return
		}
		if in, err := inputOf(m.Params.Prompt, "/p"); err == nil && in.Text == "" && in.Images == nil {
			t.Fatalf("%q is an empty message", line)
		}
	})
}
