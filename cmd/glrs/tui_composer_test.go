//go:build unix

package main

import (
	"strings"
	"testing"

	"github.com/charmbracelet/x/vt"

	"glrs/core/model/scripted"
)

var (
	answers = scripted.Reply{Text: "answer {{n}}", Repeat: scripted.Forever}
	stalls  = scripted.Reply{Text: "so far", Stall: true}
)

func TestScreenLongerMessages(t *testing.T) {
	s := newStage(t, answers).start()
	s.Type("one\\\rtwo\nthree")
	s.Press("shift+enter", "4", "up", "ctrl+e", "ctrl+u", "ctrl+y", "ctrl+y", "ctrl+d")
	s.Wait("❯ one", "… two", "… threethree4")
	s.Press("enter")
	s.sent(1, `one\ntwo\nthreethree4"`)
	s.idle("answer 1")

	s.Type("unsent")
	s.Press("up")
	s.Wait("… two")
	s.Press("down")
	s.Wait("❯ unsent")
	s.Press("ctrl+r")
	s.Type("two\r!\r")
	s.sent(2, `threethree4!"`)
}

func TestScreenPasteIsOneDraft(t *testing.T) {
	s := newStage(t, answers).start()
	s.Paste(numbered("\tline %d\r", 200))
	s.Wait("…     line 200")
	s.Submit("end")
	s.sent(1, numbered(`\tline %d\n`, 200)+"end")
}

func TestScreenCtrlCScrapsThenStopsThenLeaves(t *testing.T) {
	s := newStage(t, stalls).start("code", "go")
	s.Wait("so far")
	s.Type("half written")
	s.Wait("half written")
	s.Press("ctrl+c")
	s.Gone("half written")
	s.Press("ctrl+y")
	s.Wait("half written", "esc stops")
	s.Press("ctrl+u", "ctrl+d", "ctrl+c")
	s.idle("Interrupted")
	s.Press("ctrl+c")
	if status := s.Exit(); status != 0 {
		t.Errorf("exit status %d", status)
	}
}

func TestScreenCommandMenu(t *testing.T) {
	s := newStage(t, answers).extend("chores").start()
	s.Type("/chore")
	s.Wait("▸ /chore10", "↓ 5 more")
	s.Press("up")
	s.Wait("▸ /chore23", "↑ 5 more")
	s.Press("tab")
	s.Submit("now")
	s.Wait("ran 23 (now)")
	s.Submit("/e12")
	s.Wait("ran 12 ()")
	s.Submit("/usr/local/bin")
	s.sent(1, `/usr/local/bin"`)
}

func TestScreenCommandOverADraft(t *testing.T) {
	s := newStage(t, stalls).extend("chores").start("code", "go")
	s.Wait("so far")
	s.Type("refactor fo")
	s.Press("left", "left", "ctrl+g")
	s.Type("chore11\tx\r")
	s.Wait("ran 11 (x)")
	s.Type("the \x1flater\r")
	s.Wait("❯ refactor the fo", "/later has to wait", "esc stops")
	s.Press("ctrl+g")
	s.Wait("more")
	s.Press("esc")
	s.idle("Interrupted")
	s.lacks("more")
	s.Wait("❯ refactor the fo")
}

func TestScreenCompletesFiles(t *testing.T) {
	s := newStage(t)
	s.write("project/src/main.go", "")
	s.write("project/out/main.o", "")
	s.write("project/.gitignore", "out\n")
	s.start().Type("see @mai")
	s.Wait("▸ src/main.go")
	s.lacks("main.o")
	s.Type("\rand")
	s.Wait("❯ see @src/main.go and")
}

func TestScreenQueue(t *testing.T) {
	s := newStage(t, calls("wait", nil), stalls, answers).extend("chores").start("code", "go")
	s.Wait("● wait")
	s.Type("follow up\rturn left\x1b\rmistake\r")
	s.Wait("queued  follow up", "steers  turn left", "3 waiting")
	s.Press("alt+up")
	s.Wait("❯ mistake", "2 waiting")
	s.Press("ctrl+u")
	s.Submit("/release")
	s.sent(2, "turn left")
	s.Wait("↳ turn left", "so far")
	s.Press("esc")
	s.idle("1 held")
	s.Press("enter")
	s.sent(3, "follow up")
}

func TestScreenExternalEditor(t *testing.T) {
	s := newStage(t)
	s.write("my editor", "#!/bin/sh\nprintf ' and %s\\r\\n' \"$1\" >> \"$2\"\n")
	s.env = []string{"EDITOR='" + s.dir + "/my editor' more"}
	s.start().Type("draft\x0f")
	s.Wait("❯ draft and more")
}

func TestScreenCursorStandsAtTheCaret(t *testing.T) {
	s := newStage(t).start()
	s.Type(strings.Repeat("x", 72) + "日本語✅")
	s.Press("left")
	row := s.Row("  語✅")
	s.Until("the cursor between the two", func(string) (there bool) {
		s.With(func(e *vt.Emulator) {
			there = !e.CursorHidden() && e.CursorPosition().X == 4 && e.CursorPosition().Y == row
		})
		return there
	})
}

func TestScreenRecallsNothingThatWasErased(t *testing.T) {
	s := newStage(t, answers).start()
	s.Submit("private")
	s.idle("answer 1")
	s.Press("up", "down", "ctrl+g")
	s.Type("clear")
	s.Wait("▸ /clear")
	s.Press("enter")
	s.Wait("erased")
	s.Press("up")
	s.Type("!")
	s.Wait("❯ !")
}
