package transcript

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"
	"pgregory.net/rapid"

	"glrs/cmd/glrs/internal/tui/theme"
	"glrs/core"
	"glrs/core/model"
	_ "glrs/core/seeded"
	"glrs/core/session"
)

func entry(kind session.Type, text string) *session.Entry {
	return &session.Entry{Type: kind, Message: model.Message{Text: text, CallID: "1", Tool: "bash"}}
}

func delta(text string, reasoning bool) core.Event {
	return core.Delta{Delta: model.Delta{Text: text, Reasoning: reasoning}}
}

func loaded(entries ...*session.Entry) *Transcript {
	var t Transcript
	t.SetLook(Look{Theme: theme.Plain(), Width: 40})
	log := session.New("/")
	for _, e := range entries {
		_, _ = log.Append(e)
	}
	t.Load(log)
	t.loaded = 0
	return &t
}

func view(t *Transcript, height int) string {
	return strings.TrimSpace(ansi.Strip(strings.Join(t.View(height), "\n")))
}

func expect(t *testing.T, tr *Transcript, height int, want string) {
	t.Helper()
	if got := view(tr, height); got != want {
		t.Fatalf("drew\n%s\nwant\n%s", got, want)
	}
}

func drawnParts(t *Transcript) (n int) {
	for _, b := range t.blocks {
		if b.content == nil {
			continue
		}
		for _, p := range b.parts {
			if p.theme != nil {
				n++
			}
		}
	}
	return n
}

var bash = core.ToolStarted{CallID: "1", Tool: "bash", Input: json.RawMessage(`{"command":"make"}`)}

func TestThinkingShowsItsNewestLinesThenFolds(t *testing.T) {
	tr := loaded()
	tr.Apply(delta("one\ntwo\n\nthree", true))
	expect(t, tr, 9, "💭 Thinking\n  │ two\n  │ three")
	tr.Apply(delta("Hello", false))
	expect(t, tr, 9, "💭 Thought\n\n  Hello")
	tr.Apply(core.Retrying{})
	expect(t, tr, 9, "")
}

func TestCallShowsLiveOutputThenItsFirstLines(t *testing.T) {
	tr := loaded()
	tr.Apply(bash)
	for _, chunk := range []string{"a\nb\nc\nd\x1b[?10", "49h\n10%\r", "90%"} {
		tr.Apply(core.ToolOutput{CallID: "1", Text: chunk})
	}
	expect(t, tr, 9, "● bash make\n  │ b\n  │ c\n  │ d\n  │ 90%")
	tr.Apply(core.Logged{Entry: entry(session.Tool, "a\nb\nc\nd\ne\nf\ng")})
	expect(t, tr, 9, "✓ bash make\n  │ a\n  │ b\n  │ c\n  │ d\n  │ … 3 more lines (ctrl+t)")
	if tr.Search("G"); !strings.HasSuffix(view(tr, 20), "│ f\n  │ g") {
		t.Errorf("a search did not open the call:\n%s", view(tr, 20))
	}
}

func TestOnlyWhatIsInViewIsDrawn(t *testing.T) {
	var entries []*session.Entry
	for i := range 10_000 {
		entries = append(entries, entry(session.Assistant, fmt.Sprintf("answer %d.", i)))
	}
	tr := loaded(entries...)
	tr.Apply(delta("```go\n"+strings.Repeat("x := 1\n", 30_000), false))
	view(tr, 20)
	tr.SetLook(Look{Theme: theme.Plain(), Width: 30, Verbose: true})
	tr.Home()
	expect(t, tr, 2, "answer 0.")
	if !tr.Search("ANSWER 5000.") || !strings.Contains(view(tr, 2), "answer 5000.") || tr.Search("absent") {
		t.Errorf("search drew\n%s", view(tr, 2))
	}
	if n := drawnParts(tr); n > 20 {
		t.Errorf("%d parts were drawn", n)
	}
}

func TestSearchStepsRound(t *testing.T) {
	tr := loaded(entry(session.User, "a hit\nnone\nb hit"), entry(session.Assistant, "c hit"))
	view(tr, 1)
	tr.Search("hit")
	var got string
	for _, by := range []int{-1, -1, -1, 1, 1} {
		got += strings.TrimPrefix(view(tr, 1), "❯ ")[:1]
		tr.Next(by)
	}
	if got != "cbaca" {
		t.Errorf("visited %s", got)
	}
}

func TestHeldViewStaysStill(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		tr := loaded(entry(session.User, strings.Repeat("old\nlines\nhere\n", 9)))
		events := []core.Event{
			delta("some *words*\n", false), delta("```\n", false), delta("hm\n", true), bash, core.Retrying{}, core.TurnEnded{},
			core.ToolOutput{CallID: "1", Text: "out\n"}, core.Logged{Entry: entry(session.Tool, "out")},
			core.Logged{Entry: entry(session.Assistant, "done")}, core.Logged{Entry: entry(session.Custom, "")},
		}
		view(tr, 5)
		tr.Scroll(-rapid.IntRange(1, 40).Draw(t, "rows"))
		want := view(tr, 5)
		for _, event := range rapid.SliceOf(rapid.SampledFrom(events)).Draw(t, "events") {
			if tr.Apply(event); view(tr, 5) != want {
				t.Fatalf("the view moved to\n%s", view(tr, 5))
			}
		}
		for _, n := range rapid.SliceOf(rapid.IntRange(-9, 30)).Draw(t, "moves") {
			tr.Apply(events[(n+9)%len(events)])
			tr.Scroll(n)
			tr.Click(n)
			tr.SetLook(Look{Theme: tr.look.Theme, Width: n, Verbose: n%2 == 0})
			tr.Search("o")
			if rows := tr.View(5); len(rows) != 5 {
				t.Fatalf("%d rows", len(rows))
			}
		}
	})
}
