package agui

import (
	"encoding/json"
	"testing"

	"glrs/core/session"
)

// A body is refused, or else all that is made of it is valid JSON.
func FuzzInput(f *testing.F) {
	f.Add([]byte(`{"messages":[{"role":"system","content":"s"},{"role":"user","content":[{"type":"text","text":"a"}]},
		{"role":"assistant","toolCalls":[{"id":"c","function":{"name":"t","arguments":"{"}}]},{"role":"tool","toolCallId":"c"},
		{"role":"user","content":"b"}],"tools":[{"name":"t","parameters":{}}],"forwardedProps":{"command":{"resume":1}}}`))
	f.Fuzz(func(t *testing.T, body []byte) {
		in, err := readInput(body)
		if err != nil {
			return
		}
		entries, _ := reconcile(session.New("/"), exchangesOf(in.Messages))
		if _, err := json.Marshal([]any{entries, in.Messages, in.tools(), in.forwardedAnswer()}); err != nil || in.ThreadID == "" {
			t.Fatalf("%s: %v", body, err)
		}
	})
}
