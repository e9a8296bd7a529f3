//go:build unix

package main

import (
	"encoding/json"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"glrs/core/model/scripted"
	"glrs/extapi/discover"
)

// bare is a stage with every first-party extension disabled.
func bare(t *testing.T, replies ...scripted.Reply) *stage {
	var names []string
	for _, src := range discover.FirstParty() {
		names = append(names, src.Name)
	}
	list, _ := json.Marshal(names)
	s := newStage(t, replies...)
	s.write("home/.config/glrs/config.json",
		`{"model": "mock/m", "providers": {"mock": {"api": "`+s.model.URL+`"}}, "extensions": {"disable": `+string(list)+`}}`)
	return s
}

// sentOnly checks that the nth request has these messages, and no system prompt and no tools.
func (s *stage) sentOnly(n int, want ...string) {
	s.t.Helper()
	var body struct {
		Messages []struct{ Role, Content string }
		Tools    []any
	}
	if err := json.Unmarshal(s.model.Requests()[n-1].Body(), &body); err != nil {
		s.t.Fatal(err)
	}
	var got []string
	for _, m := range body.Messages {
		got = append(got, m.Role+": "+m.Content)
	}
	if !slices.Equal(got, want) || body.Tools != nil {
		s.t.Errorf("request %d has the messages %q and the tools %v", n, got, body.Tools)
	}
}

func TestAChatNeedsNoExtension(t *testing.T) {
	replies := []scripted.Reply{{Text: "Ahoy."}, {Text: "Aye."}}
	ended := func(s *stage) {
		s.t.Helper()
		if status := s.Exit(); status != 0 {
			s.t.Errorf("exit status %d:\n%s", status, s.Screen())
		}
	}
	for name, start := range map[string]func(*stage) *stage{
		"full screen": func(s *stage) *stage { return s.start() },
		"plain":       (*stage).startPlain,
	} {
		t.Run(name, func(t *testing.T) {
			s := start(bare(t, replies...))
			s.Submit("one")
			s.Wait("Ahoy.")
			s.Submit("two")
			s.Wait("Aye.")
			s.sentOnly(2, "user: one", "assistant: Ahoy.", "user: two")
			s.Submit("exit")
			ended(s)
		})
	}
	t.Run("print", func(t *testing.T) {
		s := bare(t, replies...)
		for i, args := range [][]string{{"-p", "one"}, {"--continue", "-p", "two"}} {
			s.run(exec.Command("glrs", args...))
			ended(s)
			if shown := strings.TrimSpace(s.Wait(replies[i].Text)); shown != replies[i].Text {
				t.Errorf("it printed %q", shown)
			}
		}
		s.sentOnly(2, "user: one", "assistant: Ahoy.", "user: two")
	})
}
