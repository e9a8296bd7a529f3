package session

import (
	"os"
	"path/filepath"
	"testing"

	"glrs/core/model"
)

func readBytes(t *testing.T, data []byte) (*Log, error) {
	l, path := &Log{}, filepath.Join(t.TempDir(), "log")
	if err := os.WriteFile(path, data, 0o600); err != nil {
		t.Fatal(err)
	}
	_, _, err := l.read(path)
	return l, err
}

// sound checks that each call has its result, and that the log is the same once saved and read.
func sound(t *testing.T, l *Log) {
	var due []model.Call
	for _, m := range l.Messages() {
		switch {
		case m.Role == model.ToolResult && len(due) > 0 && m.CallID == due[0].ID:
			due = due[1:]
		case m.Role == model.ToolResult || len(due) > 0:
			t.Fatalf("%+v stands where the results of %+v are due", m, due)
		default:
			due = m.Calls
		}
	}
	l.Entries().InForce()
	saved := content(Header{Type: "session"}, all(l))
	if again, err := readBytes(t, saved); err != nil || len(due) > 0 || len(again.Damaged) > 0 || len(again.Messages()) != len(l.Messages()) {
		t.Fatalf("%s: %v, calls without results %v, damaged lines %v", saved, err, due, again.Damaged)
	}
}

func FuzzLog(f *testing.F) {
	const turn = `{"type":"user","text":"a"}
{"type":"assistant","calls":[{"id":"c","tool":"t","input":{}}]}
{"type":"tool","callId":"c","text":"r"}
`
	for _, last := range []string{
		`{"type":"compacted","text":"s","dropped":2,"shrunk":{"c":"x"}}`, `{"type":"compacted","dropped":-1}`,
		`{"type":"rewound","to":1}`, `{"type":"rewound","to":-1}`, `{"type":"cleared","steps":1}`, `{"type":"news"`,
		`{"type":"user","calls":[{"id":"d"}]}`,
	} {
		f.Add([]byte(turn + last + "\n" + turn))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		(&Log{}).skim(data)
		if l, err := readBytes(t, data); err == nil {
			sound(t, l)
		}
	})
}

func FuzzOriginal(f *testing.F) {
	const messages = `[{"role":"user","content":"a"},
		{"role":"assistant","content":[{"type":"tool-call","toolCallId":"c","toolName":"t","input":{}}]},
		{"role":"tool","content":[{"type":"tool-result","toolCallId":"c","output":{"type":"text","value":"r"}}]}]`
	f.Add([]byte(`{"messages":` + messages + `}`))
	for _, dropped := range []string{"2", "-1", "9"} {
		f.Add([]byte(`{"schema":2,"events":[{"type":"user","text":"a"},{"type":"turn","messages":` + messages +
			`},{"type":"compacted","summary":"s","dropped":` + dropped + `},{"type":"cleared"}]}`))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		if l, err := convert("id", data); err == nil {
			sound(t, l)
		}
	})
}
