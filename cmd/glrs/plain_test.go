//go:build unix

package main

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"

	"glrs/core/model/scripted"
)

// startPlain runs glrs on the plain surface, and waits for its prompt.
func (s *stage) startPlain() *stage {
	s.t.Helper()
	s.run(exec.Command("glrs", "--no-tui"))
	s.prompts(">")
	return s
}

// prompts waits for the last row with text to be want.
func (s *stage) prompts(want string) {
	s.t.Helper()
	s.Until("the row "+want, func(screen string) bool { return strings.HasSuffix("\n"+strings.TrimSpace(screen), "\n"+want) })
}

func TestSurfaceChoice(t *testing.T) {
	for name, c := range map[string]struct {
		env, flag, config string
		full              bool
	}{
		"default":              {full: true},
		"CI":                   {env: "CI=1"},
		"config over CI":       {env: "CI=1", config: `"tui": true`, full: true},
		"config":               {config: `"tui": false`},
		"variable over config": {env: "GLRS_NO_TUI=0", config: `"tui": true`},
		"flag over variable":   {env: "GLRS_NO_TUI=1", flag: "--tui", full: true},
		"flag over config":     {flag: "--no-tui", config: `"tui": true`},
		"terminal over flag":   {env: "TERM=dumb", flag: "--tui"},
	} {
		t.Run(name, func(t *testing.T) {
			s := newStage(t)
			s.configure(c.config)
			s.env = strings.Fields(c.env)
			s.run(exec.Command("glrs", strings.Fields(c.flag)...))
			s.Wait("/help")
			if full := s.Mode(ansi.ModeAltScreenSaveCursor); full != c.full {
				t.Errorf("full screen: %t", full)
			}
			s.Submit("exit")
			if status := s.Exit(); status != 0 || c.env == "TERM=dumb" && strings.Contains(s.Output(), "\x1b") {
				t.Errorf("status %d, output %q", status, s.Output())
			}
		})
	}
}

func TestPlainEditingAndHistory(t *testing.T) {
	s := newStage(t, scripted.Reply{Text: "answer {{n}}", Repeat: -1}).startPlain()
	s.Type("scrapped\x03world 日本語")
	s.Press("backspace", "home")
	s.Type("hello ")
	s.prompts("> hello world 日本")
	s.Press("enter")
	s.sent(1, "hello world 日本")
	s.Wait("answer 1")
	s.prompts(">")

	long := strings.Repeat("0123456789", 1000)
	s.Paste("a\tb\r" + long + " end")
	s.Wait("789 end")
	s.Press("enter")
	s.sent(2, `a\tb\n`+long+" end")
	s.Wait("answer 2")
	s.prompts(">")
	s.Press("ctrl+c")
	if status := s.Exit(); status != 0 {
		t.Fatalf("status %d", status)
	}

	// The full screen recalls what the plain surface heard, until that is cleared.
	s.start("--continue")
	s.Press("ctrl+p", "ctrl+p", "enter")
	s.sent(3, `hello world 日本"}]`)
	s.idle("answer 3")
	s.Submit("/clear")
	s.Wait("erased")
	s.lacks("answer")
	s.Submit("kept")
	s.idle("answer 4")
	s.Submit("/quit")
	s.Exit()
	s.startPlain()
	s.Press("up", "up", "up", "up")
	s.Type("!")
	s.prompts("> kept!")
}

func TestPlainInterrupts(t *testing.T) {
	s := newStage(t, scripted.Reply{Text: "partial {{n}}", Stall: true, Repeat: 3}, scripted.Reply{Text: "whole"}).startPlain()
	for i, key := range []string{"q", "Q", "\x03"} {
		s.Submit("go")
		s.Wait("Q interrupts", "partial "+string(rune('1'+i)))
		s.Type(key)
		s.prompts(">")
	}
	s.Submit("!echo sleep'-'ing; sleep 60")
	s.Wait("sleep-ing")
	s.Type("q")
	s.Wait("[interrupted]")
	s.prompts(">")

	// Lines typed ahead wait for the prompt, and the q among them is a letter.
	s.Type("last\r/quit\r")
	if status := s.Exit(); status != 0 || !strings.Contains(s.Output(), "whole") {
		t.Errorf("status %d:\n%s", status, s.Screen())
	}
}

func TestPlainRunsCommandsDuringATurn(t *testing.T) {
	s := newStage(t, scripted.Reply{Text: "partial", Stall: true}).startPlain()
	s.Submit("go")
	s.Wait("partial")
	s.Submit("/statuz\x7fs")
	s.Wait("> /status", "Provider")
	s.lacks("Interrupted")
	s.Type("q")
	s.Wait("Interrupted")
	s.prompts(">")
}

func TestPlainShowsWhatIsTypedDuringATurn(t *testing.T) {
	s := newStage(t, scripted.Reply{Text: "partial " + strings.Repeat("steadily streamed\n", 1000), Chunk: 5, PaceMs: 20}).startPlain()
	s.Submit("go")
	s.Wait("partial")
	s.Submit("later")
	s.Type("a q")
	s.prompts("(1 waiting) > a q")
	s.Until("whole lines above the draft", func(screen string) bool {
		return strings.HasSuffix(strings.TrimSpace(screen), strings.Repeat("steadily streamed\n", 3)+"(1 waiting) > a q")
	})

	// An interrupt keeps the draft, and leaves the line that waited in the history.
	s.Press("ctrl+c")
	s.prompts("> a q")
	s.Press("up")
	s.prompts("> later")
}

func TestPlainForcedExit(t *testing.T) {
	s := newStage(t).startPlain()
	s.Submit("!trap '' TERM; echo stub'-'born; sleep 60")
	s.Wait("stub-born")
	s.Type("\x03\x03")
	if status := s.Exit(); status != 130 {
		t.Errorf("status %d", status)
	}
}

func TestPlainQuestions(t *testing.T) {
	s := newStage(t, scripted.Reply{Calls: []scripted.Call{{Name: "wedge"}}}).extend("questions")
	s.write("project/.glrs/extensions/own.ts", `export default (g) => g.print("trusted code ran")`)
	s.run(exec.Command("glrs", "--no-tui"))
	s.Wait("Trust this project?", "own.ts")
	s.Submit("yes")
	s.Wait("trusted code ran")

	for _, c := range []struct{ command, title, keys, want string }{
		{"pick", "[y] Yes, go on", "y", `"yes"`},
		{"pick", "[2] later (Enter)", "\r", `"later"`},
		{"pick", "│ the body", "7\r3\r", `"never"`},
		{"pick", "Go on?", "\x1b", "null"},
		{"word", "? pre", "fix\r", `"prefix"`},
		{"hidden", "Which key?", "hunter2\x17x\r", `"x"`},
		{"brief", "Too slow?", "", "null"},
	} {
		s.prompts(">")
		s.Submit("/clear")
		s.Until("an empty screen", func(screen string) bool {
			return strings.HasPrefix(screen, "The conversation is erased") && !strings.Contains(screen, "?")
		})
		s.prompts(">")
		s.Submit("/" + c.command)
		s.Wait(c.title)
		s.Type(c.keys)
		s.Wait(c.command + " got " + c.want)
	}
	if strings.Contains(s.Output(), "hunter2") || len(s.model.Requests()) > 0 {
		t.Errorf("an answer leaked:\n%s", s.Output())
	}

	s.Submit("go")
	s.Wait("Wedge it?")
	s.Press("ctrl+c")
	s.Wait("Interrupted.")
	s.prompts(">")
}

func TestPlainRestoresTheTerminal(t *testing.T) {
	for _, signal := range []string{"TERM", "HUP", "QUIT"} {
		t.Run(signal, func(t *testing.T) {
			s := newStage(t)
			s.run(exec.Command("bash", "-c", `glrs --no-tui; until stty -a | grep -q ' icanon'; do sleep 0.1; done; echo; echo cooked again`))
			s.prompts(">")
			s.Submit("!kill -" + signal + " $PPID")
			s.Wait("cooked again")
			s.Until("bracketed paste to go", func(string) bool { return !s.Mode(ansi.ModeBracketedPaste) })
		})
	}
}
