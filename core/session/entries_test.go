package session

import (
	"bytes"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"glrs/core/model"
)

func all(l *Log) []*Entry {
	entries, err := l.Entries().All()
	if err != nil {
		panic(err)
	}
	return entries
}

func inMemory(l *Log) (n int) {
	for _, s := range l.slots {
		if s.entry != nil {
			n++
		}
	}
	return n
}

// foldAway adds ten messages and a custom entry, and compacts all but the last message.
func foldAway(l *Log) {
	for n := range 10 {
		_, _ = l.Append(&Entry{Type: User, Message: model.Message{Text: fmt.Sprint("message ", n)}})
	}
	_, _ = l.Append(&Entry{Type: Custom, Custom: "kept", Data: []byte("1")})
	_, _ = l.Append(Folded("summary", len(l.Messages())-1))
}

func TestAStoredLogReadsAsOneInMemory(t *testing.T) {
	store := Store{t.TempDir()}
	rapid.Check(t, func(t *rapid.T) {
		stored, kept := store.Create("/"), New("/")
		defer func() { _ = stored.Close() }()
		for _, e := range anyEntries(t) {
			switch rapid.IntRange(0, 12).Draw(t, "first") {
			case 0:
				if back, err := stored.Rewind(rapid.IntRange(0, 9).Draw(t, "to")); err == nil {
					e = back
				}
			case 1:
				if _ = stored.Close(); stored.Entries().Len() > 0 {
					stored, _ = store.Open(stored.ID)
				} else {
					stored = store.Create("/")
				}
			case 2:
				if err := stored.Erase(nil); err != nil {
					t.Fatal(err)
				}
				kept = New("/")
				for _, left := range all(stored) {
					_, _ = kept.Append(decode(left.line()))
				}
			}
			_, _ = stored.Append(e)
			_, _ = kept.Append(decode(e.line()))
			got, want := content(Header{}, all(stored)), content(Header{}, all(kept))
			if !bytes.Equal(got, want) || conversation(stored) != conversation(kept) {
				t.Fatalf("got %s%s\nwant %s%s", got, conversation(stored), want, conversation(kept))
			}
		}
	})
}

func TestFoldedEntriesLeaveMemoryOnlyOnceSaved(t *testing.T) {
	store := Store{t.TempDir() + "/sessions"}
	_ = os.WriteFile(store.Dir, nil, 0o600)
	l := store.Create("/")
	defer l.Close()
	if foldAway(l); inMemory(l) != 12 {
		t.Fatalf("%d of 12 unsaved entries are in memory", inMemory(l))
	}
	_ = os.Remove(store.Dir)
	if foldAway(l); inMemory(l) != 2 {
		t.Fatalf("%d entries are in memory, want the summary and one message", inMemory(l))
	}
	// Not even the loss of the file's name takes them.
	_ = os.Remove(l.Path())
	if foldAway(l); len(all(l)) != 36 || all(l)[0].Text != "message 0" {
		t.Errorf("got %s", content(l.Header, all(l)))
	}
}

func TestAFileThatOthersWroteToIsNotReliedOn(t *testing.T) {
	l := Store{t.TempDir()}.Create("/")
	defer l.Close()
	_, _ = l.Append(&Entry{Type: Notice})
	_ = os.Truncate(l.Path(), 0)
	if foldAway(l); inMemory(l) != 13 {
		t.Errorf("%d of 13 entries are in memory", inMemory(l))
	}
}

func TestAChangedLineIsRefused(t *testing.T) {
	l := Store{t.TempDir()}.Create("/")
	defer l.Close()
	foldAway(l)
	data, _ := os.ReadFile(l.Path())
	_ = os.WriteFile(l.Path(), bytes.Replace(data, []byte("message 3"), []byte("massage 3"), 1), 0o600)
	before := l.Messages()
	if e, err := l.Entries().At(3); err == nil || e.Type != Error || !strings.Contains(e.Text, l.Path()) {
		t.Errorf("got %+v, %v", e, err)
	}
	if _, err := l.Rewind(5); err == nil || !slices.Equal(l.Messages(), before) {
		t.Errorf("rewound to a history with a hole in it (%v)", err)
	}
	if err := l.Erase(nil); err != nil || all(l)[0].Custom != "kept" {
		t.Errorf("got %s, %v", content(l.Header, all(l)), err)
	}
}
