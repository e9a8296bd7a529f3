package session

import (
	"bytes"
	"fmt"
	"os"
	"reflect"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"glrs/core/model"
)

// anyEntries draws a log in no sensible order at all.
func anyEntries(t *rapid.T) (entries []*Entry) {
	calls := 0
	for range rapid.IntRange(1, 25).Draw(t, "entries") {
		e := &Entry{Type: rapid.SampledFrom([]Type{User, Assistant, Assistant, Tool, Tool, Tool, Notice, Compacted, Cleared}).Draw(t, "type")}
		e.Text = rapid.String().Draw(t, "text")
		switch e.Type {
		case Assistant:
			for range rapid.IntRange(0, 3).Draw(t, "calls") {
				calls++
				e.Calls = append(e.Calls, model.Call{ID: fmt.Sprint(calls), Tool: "t", Input: []byte("{}")})
			}
		case Tool:
			e.CallID = fmt.Sprint(calls - rapid.IntRange(-1, 3).Draw(t, "answers"))
		case Compacted:
			e.Dropped = rapid.IntRange(-1, 30).Draw(t, "dropped")
		}
		entries = append(entries, e)
	}
	return entries
}

func TestEveryCallHasExactlyOneResult(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		log := New("/")
		for _, e := range anyEntries(t) {
			_, _ = log.Append(e)
			var due []model.Call
			for _, m := range log.Messages() {
				if m.Role != model.ToolResult && len(due) == 0 {
					due = m.Calls
				} else if len(due) > 0 && m.CallID == due[0].ID {
					due = due[1:]
				} else {
					t.Fatalf("%+v stands where the results of %v are due", m, due)
				}
			}
			if len(due) > 0 {
				t.Fatalf("no result for %v", due)
			}
		}
	})
}

func TestAFileCutAnywhereKeepsItsWholeLines(t *testing.T) {
	store := Store{t.TempDir()}
	rapid.Check(t, func(t *rapid.T) {
		log, entries := store.Create("/"), anyEntries(t)
		for _, e := range entries {
			if _, err := log.Append(e); err != nil {
				t.Fatal(err)
			}
		}
		_ = log.Close()
		data, _ := os.ReadFile(log.Path())
		cut := rapid.IntRange(bytes.IndexByte(data, '\n')+1, len(data)).Draw(t, "cut")
		_ = os.Truncate(log.Path(), int64(cut))

		want, last := New("/"), &Entry{Type: User, Message: model.Message{Text: "after"}}
		for _, e := range append(entries[:bytes.Count(data[:min(cut+1, len(data))], []byte("\n"))-1], last) {
			_, _ = want.Append(e)
		}
		resumed, err := store.Open(log.ID)
		if err != nil {
			t.Fatal(err)
		}
		_, _ = resumed.Append(last)
		_ = resumed.Close()
		again, err := store.Open(log.ID)
		if err != nil {
			t.Fatal(err)
		}
		defer again.Close()
		if !reflect.DeepEqual(again.Messages(), want.Messages()) || len(again.Damaged) > 1 {
			t.Fatalf("got %d entries, want %d; damaged: %v", again.Entries().Len(), want.Entries().Len(), again.Damaged)
		}
	})
}

func TestEntriesWaitUntilTheDiskTakesThem(t *testing.T) {
	store := Store{t.TempDir() + "/sessions"}
	_ = os.WriteFile(store.Dir, nil, 0o600)
	log := store.Create("/")
	if _, err := log.Append(&Entry{Type: User}); err == nil {
		t.Fatal("saved under a file")
	}
	_ = os.Remove(store.Dir)
	if _, err := log.Append(&Entry{Type: Notice}); err != nil || log.Close() != nil {
		t.Fatal(err)
	}
	stored, err := store.Open(log.ID)
	if err != nil || stored.Entries().Len() != 2 || stored.Root != "/" {
		t.Fatalf("got %+v, %v", stored, err)
	}
	_ = stored.Close()
}

func TestANewerFormatIsRefused(t *testing.T) {
	store := Store{t.TempDir()}
	_ = os.WriteFile(store.Dir+"/x.jsonl", []byte(`{"type":"session","version":99}`+"\n"), 0o600)
	if _, err := store.Open("x"); err == nil || !strings.Contains(err.Error(), "newer glrs") {
		t.Fatal(err)
	}
}
