//go:build unix

package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"

	"glrs/core/model/scripted"
)

// newcomer is a stage with no model, online in its surroundings, whose address it returns.
func newcomer(t *testing.T, replies ...scripted.Reply) (*stage, string) {
	s := newStage(t, replies...)
	around := surroundings(s.model)
	t.Cleanup(around.Close)
	s.write("home/.config/glrs/config.json", "{"+redirected(around, s.model)+"}")
	s.env = []string{"GLRS_OFFLINE=", "GLRS_CATALOGUE_URL=" + around.URL + "/api.json"}
	return s, around.URL
}

func (s *stage) configured(want string) {
	s.t.Helper()
	if config, _ := os.ReadFile(filepath.Join(s.dir, "home/.config/glrs/config.json")); !strings.Contains(string(config), want) {
		s.t.Fatalf("the config lacks %s: %s", want, config)
	}
}

func TestFirstRunFindsAKey(t *testing.T) {
	s, _ := newcomer(t, scripted.Reply{Text: "OK"}, scripted.Reply{Text: "Welcome aboard"})
	s.env = append(s.env, "GROQ_API_KEY=gsk-found")
	s.start("code", "hello").Wait("key in GROQ_API_KEY")
	s.Press("enter")
	s.Wait("a good start")
	s.Press("enter")
	s.idle("Welcome aboard")
	s.configured(`"model": "groq/`)
	s.Submit("/autocompact")
	s.Wait("80% of the 131072-token window")
}

func TestFirstRunTakesAPastedKey(t *testing.T) {
	s, _ := newcomer(t, scripted.Reply{Status: 401, Body: "Invalid API Key"}, scripted.Reply{Text: "OK"}, scripted.Reply{Text: "Welcome aboard"})
	s.start().Wait("ollama pull", "Paste an API key")
	for _, step := range [][2]string{
		{"", "Whose key"}, {"groq", "Paste your groq"}, {"gsk-wrong", "a good start"}, {"", "Invalid API Key"}, {"gsk-right", "Wrote"},
	} {
		s.Submit(step[0])
		s.Wait(step[1])
	}
	s.Submit("hello")
	s.idle("Welcome aboard")
	if got := s.model.Requests()[2].Header.Get("Authorization"); got != "Bearer gsk-right" || strings.Contains(s.Output(), "gsk-") {
		t.Errorf("sent %q, or showed the key", got)
	}
}

func TestFirstRunCanBeLeft(t *testing.T) {
	s, _ := newcomer(t)
	s.start().Wait("Paste an API key")
	s.Press("esc")
	s.Wait("/setup opens this again")
}

func TestFirstRunSaysThatOfflineLooksForNoServer(t *testing.T) {
	s := newStage(t)
	s.write("home/.config/glrs/config.json", "{}")
	s.start().Wait("While GLRS_OFFLINE is set")
	s.lacks("ollama pull")
}

func TestInitAsksOnATerminal(t *testing.T) {
	s, around := newcomer(t, scripted.Reply{Text: "OK"})
	s.run(exec.Command("glrs", "init"))
	s.Wait("[2] Give a server's address")
	s.Submit("2")
	s.Wait("base URL")
	s.Submit(around + "/llama/v1")
	if status := s.Exit(); status != 0 {
		t.Fatalf("status %d: %s", status, s.Screen())
	}
	id := strings.NewReplacer("http://", "", ":", "-").Replace(around)
	s.configured(`"model": "` + id + `/tiny.gguf"`)

	s.run(exec.Command("glrs", "init"))
	s.Wait("[1] " + id + ": at " + around)
	s.Press("ctrl+c")
	if status := s.Exit(); status != 130 || s.Mode(ansi.ModeBracketedPaste) {
		t.Errorf("status %d: %s", status, s.Screen())
	}
}

func TestModelPicker(t *testing.T) {
	s := newStage(t)
	s.env = []string{"XAI_API_KEY=xai-secret"}
	s.start().Submit("/model")
	if s.Wait("It is now mock/m", "xai/"); s.Row("xai/") != s.Row("▸ mock/m")+1 {
		t.Errorf("usable models are not first:\n%s", s.Screen())
	}
	s.Submit("openai/gpt-5.2-codex")
	s.Wait("How hard")
	s.Submit("low")
	s.Wait("gpt-5.2-codex (low effort)", "needs OPENAI_API_KEY")
}

func TestPlainModelPicker(t *testing.T) {
	s := newStage(t).startPlain()
	s.Submit("/model")
	s.Wait("search for by typing")
	s.Submit("4o-mini OPENAI")
	s.Wait("[1] openai/gpt-4o-mini")
	s.Submit("1")
	s.Wait("Model     gpt-4o-mini")
}
