package transcript

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"glrs/cmd/glrs/internal/tui/theme"
	"glrs/core"
	"glrs/core/model"
	"glrs/core/session"
	"glrs/core/text"
)

func TestShelvedBlocksComeBackAsTheyWere(t *testing.T) {
	log := session.Store{Dir: t.TempDir()}.Create("/")
	defer log.Close()
	var tr Transcript
	tr.SetLook(Look{Theme: theme.Plain(), Width: 40})
	tr.Load(log)
	const height = 30
	var screens []string
	var tops []place
	for n := range 200 {
		id := fmt.Sprint("call", n)
		reply, result := entry(session.Assistant, fmt.Sprint("answer ", n)), entry(session.Tool, fmt.Sprint("output ", n))
		reply.Reasoning, reply.Calls = fmt.Sprint("thought ", n), []model.Call{model.NewCall(id, "bash", fmt.Appendf(nil, `{"command":"make %d."}`, n))}
		result.CallID, result.ElapsedMs = id, 2000
		tr.Echo("/command")
		tr.Print(text.Lines("printed", ""))
		for _, e := range []*session.Entry{entry(session.User, id), reply, result, entry(session.Error, id), session.Folded("summary", 9)} {
			index, _ := log.Append(e)
			tr.Apply(core.Logged{Index: index, Entry: e})
		}
		screens, tops = append(screens, view(&tr, height)), append(tops, tr.top)
	}
	held := func() int {
		return len(slices.DeleteFunc(slices.Clone(tr.blocks), func(b *block) bool { return !b.logged || b.content == nil }))
	}
	if held() > 3*nearby {
		t.Errorf("%d of %d blocks have their content", held(), len(tr.blocks))
	}
	for n := 5; n < len(screens); n++ {
		tr.held, tr.top = true, tops[n]
		expect(t, &tr, height, screens[n])
	}
	for query, want := range map[string]string{"make 7.": "output 7", "thought 0": "answer 0"} {
		if !tr.Search(query) || !strings.Contains(view(&tr, height), want) {
			t.Errorf("the search for %q shows\n%s", query, view(&tr, height))
		}
	}
	tr.Search("")
	if view(&tr, height); held() > 3*nearby {
		t.Errorf("after a search %d of %d blocks have their content", held(), len(tr.blocks))
	}
}
