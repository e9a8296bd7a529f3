package session

import (
	"bytes"
	"fmt"
	"os"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"glrs/core/model"
	_ "glrs/core/seeded"
)

// conversation spells out what a rewind must bring back.
func conversation(l *Log) string {
	all := fmt.Sprint(l.Summary().Turns, l.Summary().Tokens)
	for _, m := range l.Messages() {
		all += fmt.Sprintf("|%s %s %s", m.Role, m.CallID, m.Text)
	}
	for _, e := range l.Entries().Current() {
		all += fmt.Sprintf("|%s %s", e.Type, e.Text)
	}
	return all
}

func TestRewindBringsBackAnyEarlierPoint(t *testing.T) {
	store := Store{Dir: t.TempDir()}
	rapid.Check(t, func(t *rapid.T) {
		l := store.Create("/project")
		defer func() { _ = l.Close() }()
		past, spent := []string{conversation(l)}, 0
		for n := range rapid.IntRange(1, 40).Draw(t, "entries") {
			e := &Entry{Type: rapid.SampledFrom([]Type{User, Assistant, Tool, Compacted, Cleared, Rewound}).Draw(t, "type")}
			e.Text = fmt.Sprint("text ", n)
			switch e.Type {
			case Assistant:
				e.Calls, e.Usage = []model.Call{model.NewCall(fmt.Sprint(n), "read", nil)}, &model.Usage{Input: n}
				spent += n
			case Tool:
				e.CallID = fmt.Sprint(n - 1)
			case Compacted:
				e.Dropped, e.Shrunk = rapid.IntRange(0, 4).Draw(t, "dropped"), map[string]string{fmt.Sprint(n - 2): "less"}
			case Rewound:
				if e, _ = l.Rewind(rapid.IntRange(0, max(n-1, 0)).Draw(t, "to")); e == nil {
					e = &Entry{Type: Notice}
				}
			}
			if _, err := l.Append(e); err != nil {
				t.Fatal(err)
			}
			now := conversation(l)
			if e.Type == Rewound && now != past[e.To] || l.Summary().Total.Input != spent {
				t.Fatalf("at %d: %s, want %s; spent %d of %d", n, now, past[e.To], l.Summary().Total.Input, spent)
			}
			past = append(past, now)
			if rapid.IntRange(0, 9).Draw(t, "resume") == 0 {
				_ = l.Close()
				resumed, err := store.Open(l.ID)
				if l = resumed; err != nil || conversation(l) != now {
					t.Fatalf("resumed (%v), want %s", err, now)
				}
			}
		}
	})
}

func TestRewindOutlastsADamagedLine(t *testing.T) {
	store := Store{Dir: t.TempDir()}
	l := store.Create("/project")
	for _, said := range []string{"damaged", "kept", "undone"} {
		_, _ = l.Append(&Entry{Type: User, Message: model.Message{Text: said}})
	}
	back, _ := l.Rewind(2)
	_, _ = l.Append(back)
	_ = l.Close()
	data, _ := os.ReadFile(l.Path())
	_ = os.WriteFile(l.Path(), bytes.Replace(data, []byte(`"damaged"`), nil, 1), 0o600)

	l, err := store.Open(l.ID)
	if err != nil {
		t.Fatal(err)
	}
	defer l.Close()
	if !slices.EqualFunc(l.Messages(), []string{"kept"}, func(m *model.Message, want string) bool { return m.Text == want }) {
		t.Error(conversation(l))
	}
}
