//go:build unix

package main

import (
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"

	"glrs/core/model/scripted"
)

func TestCommandsDuringATurn(t *testing.T) {
	s := newStage(t, scripted.Reply{Text: "partial", Stall: true}).start("code", "go")
	s.Wait("partial")
	for _, name := range []string{"/clear", "/help", "/exit", "/quit"} {
		s.Submit(name)
		s.Wait(name + " has to wait")
	}
	s.Submit("/status")
	s.Wait("full screen")
	s.Submit("/verbose")
	s.Wait("shown in full")
	s.Submit("/mouse")
	s.Until("mouse reporting to go", func(string) bool { return !s.Mode(ansi.ModeMouseButtonEvent) })

	// One Esc stops both the turn and a command beside it.
	s.Submit("!echo sleep'-'ing; sleep 60")
	s.Wait("sleep-ing")
	s.Press("esc")
	s.idle("[interrupted]")
	s.Submit("/copy")
	s.Wait("Copied")
	s.Until("the clipboard", func(string) bool { return strings.Contains(s.Output(), ansi.SetSystemClipboard("partial")) })
}

func TestDebugPanel(t *testing.T) {
	s := newStage(t, scripted.Reply{Text: "first answer"}).extend("questions").start()
	s.Submit("/noise")
	s.Submit("/debug")
	s.Wait("[System prompt]", "No model call")
	s.lacks("only in the log")
	s.Paste(numbered("row %d\n", 60) + strings.Repeat("日", 38) + "Needle\nneedle")
	s.Press("enter")
	s.idle("You are glrs")

	s.Press("tab")
	s.Wait("esc leaves")
	s.Press("tab", "tab")
	s.Wait("[Chat history]", "[user]")
	s.Press("down")
	s.Gone("[user]")
	s.Submit("/needle")
	s.Wait("match 1 of 2")
	s.Type("n")
	s.Wait("match 2 of 2")
	s.Press("esc")
	s.Wait("m maximise")
	s.Type("m")
	s.Until("the panel to grow", func(string) bool { return s.Row("[Chat history]") < 6 })
	s.Press("shift+tab", "shift+tab", "shift+tab")
	s.Wait("[Log]", "only in the log")
	s.Press("esc")
	s.Wait("tab to browse")
	s.Submit("/clear")
	s.Wait("erased")
	s.Gone("[Log]")
}

func TestBanner(t *testing.T) {
	s := newStage(t, scripted.Reply{Text: "answer"}).start()
	resting := s.Wait("/help for commands", "mock/m")
	s.Until("the mascot to move", func(screen string) bool {
		s.Click(8, 3)
		return screen != resting
	})
	s.Until("it to rest", func(screen string) bool { return screen == resting })
	s.Submit("hello")
	s.idle("answer")
	s.Gone("/help for commands")
}
