package session

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"glrs/core/model"
)

// The sample stands for the files that users have. It never changes: a new format gets a new one.
func TestTheSampleOfVersion1Opens(t *testing.T) {
	log, err := Store{"testdata"}.Read("version1")
	if err != nil || len(log.Damaged) > 0 {
		t.Fatalf("got %+v, %v", log, err)
	}
	var got []string
	for _, m := range log.Messages() {
		got = append(got, fmt.Sprintf("%s%s: %s%s", m.Role, m.CallID, m.Reasoning, m.Text))
	}
	sum := log.Summary()
	got = append(got, fmt.Sprintln(log.Root, sum.Name(), sum.Model, sum.Variant, sum.Turns, sum.Total.Input, sum.Total.Output, sum.Total.Cached, sum.Total.Cost))
	want := []string{
		"user: The user showed a picture.", "user: Read both files.", "assistant: Both at once.",
		"toola: part of a", "toolb: no such file", "user: Skip b.",
		"/home/user/project The sample acme/large high 3 350 35 100 0.75\n",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
	sample, _ := os.ReadFile("testdata/version1.jsonl")
	if again := content(log.Header, all(log)); !bytes.Equal(again, bytes.ReplaceAll(sample, []byte("\r"), nil)) {
		t.Errorf("written again, it is\n%s", again)
	}
}

func TestAListFollowsTheFilesWhateverTheIndexSays(t *testing.T) {
	store := Store{t.TempDir()}
	log := store.Create("/")
	defer log.Close()
	for _, e := range []*Entry{{Type: User}, {Type: Title}, {Type: Title}} {
		e.Text = fmt.Sprint("name ", log.Entries().Len())
		_, _ = log.Append(e)
		if log.Entries().Len() == 3 {
			_ = os.WriteFile(store.indexPath(), []byte("damaged"), 0o600)
		}
		if all, err := store.List(); err != nil || len(all) != 1 || all[0].Title != e.Text {
			t.Fatalf("got %+v, %v", all, err)
		}
	}
}

func TestAnyOriginalKeepsItsLastTurn(t *testing.T) {
	type object = map[string]any
	call := []object{{"type": "tool-call", "toolCallId": "c", "toolName": "t"}}
	result := []object{{"type": "tool-result", "toolCallId": "c"}, {"type": "tool-result", "toolCallId": "d"}}
	message := rapid.SampledFrom([]object{
		{"role": "user", "content": "u"}, {"role": "user"}, {"role": "system", "content": "s"},
		{"role": "assistant", "content": ""}, {"role": "assistant", "content": call}, {"role": "tool", "content": result},
	})
	event := rapid.Custom(func(t *rapid.T) object {
		return object{
			"type":     rapid.SampledFrom([]string{"turn", "turn", "user", "compacted", "cleared", "other"}).Draw(t, "type"),
			"dropped":  rapid.IntRange(-1, 12).Draw(t, "dropped"),
			"messages": rapid.SliceOfN(message, 0, 5).Draw(t, "messages"),
		}
	})
	rapid.Check(t, func(t *rapid.T) {
		last := object{"type": "turn", "messages": []object{{"role": "user", "content": "last"}}}
		data, _ := json.Marshal(object{"schema": 2, "events": append(rapid.SliceOf(event).Draw(t, "events"), last)})
		log, err := convert("id", data)
		if err != nil {
			t.Fatal(err)
		}
		if messages := log.Messages(); messages[len(messages)-1].Role != model.User || messages[len(messages)-1].Text != "last" {
			t.Fatalf("it ends in %+v", messages[len(messages)-1])
		}
	})
}
