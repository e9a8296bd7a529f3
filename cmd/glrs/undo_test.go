//go:build unix

package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"glrs/core/model/scripted"
)

func TestUndoOnBothSurfaces(t *testing.T) {
	for _, surface := range []string{"screen", "plain"} {
		t.Run(surface, func(t *testing.T) {
			s := newStage(t, calls("bash", map[string]any{"command": "echo theirs >a; echo theirs >b"}),
				scripted.Reply{Text: "All written."}, scripted.Reply{Text: "Once more."})
			if surface == "plain" {
				s.startPlain()
			} else {
				s.start()
			}
			s.Submit("write both")
			s.idle("All written.")
			s.Submit("/diff")
			s.Wait("2 files changed")
			s.write("project/b", "mine")

			s.Submit("/undo")
			s.Wait("1 file also changed outside this conversation")
			s.Type("k")
			s.Wait("Removed a", "Kept as you have it: b", "/redo takes")
			if kept, _ := os.ReadFile(filepath.Join(s.dir, "project/b")); string(kept) != "mine" {
				t.Errorf("b holds %q", kept)
			}
			if surface == "plain" {
				s.prompts("> write both")
			} else {
				s.Wait("❯ write both")
			}
			s.lacks("All written.")
			s.Submit(" again")
			s.sent(3, "write both again")
			if strings.Contains(string(s.model.Requests()[2].Body()), "All written.") {
				t.Error("the model still reads the turn")
			}
		})
	}
}

func TestUndoTakesBackWhatTheModelIsToldOfATurn(t *testing.T) {
	list := []any{map[string]any{"text": "regretted step", "status": "active"}}
	s := newStage(t, scripted.Reply{Text: "First."}, calls("todo", map[string]any{"items": list}),
		scripted.Reply{Text: "partial", Stall: true}, scripted.Reply{Text: "Better."}).start("code", "one")
	s.idle("First.")
	s.Submit("two")
	s.Wait("partial", "◐ regretted step")
	s.Press("ctrl+c")
	s.idle("Interrupted.")
	s.Submit("/undo")
	s.Wait("Went back", "❯ two")
	s.Gone("regretted step")
	s.Submit(" again")
	s.sent(4, `"two again"`)
}
