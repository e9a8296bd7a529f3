//go:build unix

package main

import (
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"

	"glrs/core/model/scripted"
)

func TestScreenWidgets(t *testing.T) {
	s := newStage(t, stalls).extend("widgets").start()
	s.Wait("count 0", "columns 79", "bad segment")
	s.Press("ctrl+b")
	s.Resize(70, 24)
	s.Wait("count 1", "columns 69")

	s.Type("fix #x")
	s.Wait("▸ x42  a bug")
	s.Type("\t\r")
	s.sent(1, "fix #x42")
	s.Wait("busy writing 0")

	s.Submit("/measure")
	s.Wait("日本…|…ef|…")
	s.Submit("/screen")
	s.Wait("rows 24 verbose false true", "bound true canAsk true")
	s.Submit("/theme #102030 ") // without the space, Enter could choose from the menu that # opens
	s.Submit("/theme red")
	s.Wait("must be a colour")
	s.colourOf("日本…", 0x10, 0x20, 0x30)
	s.Submit("/clipboard hello")
	s.Submit("/pointer off")
	s.Until("the clipboard, and no mouse", func(string) bool {
		return strings.Contains(s.Output(), ansi.SetSystemClipboard("hello")) && !s.Mode(ansi.ModeMouseButtonEvent)
	})
	s.Type("draft\ainput before\r")
	s.Wait("❯ before", "… draft")
}

func TestScreenRenderersDrawLiveAndOnResume(t *testing.T) {
	s := newStage(t, calls("greet", map[string]any{"who": "world"}), scripted.Reply{Text: "a colour"})
	s.extend("widgets").start("code", "hi").Wait("a hue")
	s.Submit("/note kept")
	drawn := []string{"you: hi", "✓ greet world warmly", "│ true 7", "a hue", "note: kept"}
	s.Wait(drawn...)
	s.lacks("raw result")
	s.Submit("exit")
	s.Exit()
	s.start("--continue").Wait(drawn...)
	s.Press("ctrl+t")
	s.Wait(`"who": "world"`, "raw result")
}

func TestScreenMounts(t *testing.T) {
	s := newStage(t).extend("widgets").start()
	s.Submit("/mount editor A")
	s.Wait("A in 79 got nothing")
	for key, name := range map[string]string{"ctrl+c": "ctrl+c", "Q": "shift+q", " ": "space", "tab": "tab", "ctrl+b": "ctrl+b"} {
		s.Press(key)
		s.Wait("got "+name, "count 0")
	}
	s.Press("esc")
	s.Gone("A in")

	s.Submit("/mount below-editor B")
	s.Wheel(true, false, s.Row("B in 79"))
	s.Wait("got wheel -3")
	s.Press("tab", "x")
	s.Wait("got x")
	s.Press("enter")
	s.Wait("got return")
	s.Submit("/mount overlay C")
	if row := strings.Split(s.Wait("C in 30"), "\n")[2]; ansi.StringWidth(row[:strings.Index(row, "C in")]) != 40 {
		t.Errorf("the overlay's row is %q", row)
	}
	s.Click(45, 2)
	s.Wait("C in 30 got click 0,5")
}

func TestScreenOutlivesStuckJavaScript(t *testing.T) {
	s := newStage(t).extend("widgets").start()
	s.Wait("count 0")
	s.Submit("/spin")
	s.Type("still typing")
	s.Wait("❯ still typing")
}

func TestScreenThreeCtrlCLeaveACapture(t *testing.T) {
	s := newStage(t).extend("widgets").start()
	s.Submit("/mount editor A")
	s.Wait("A in 79")
	s.Type("\x03\x03\x03")
	if status := s.Exit(); status != 0 {
		t.Errorf("exit status %d", status)
	}
}

func TestScreenQuestionIsNotAnsweredByTyping(t *testing.T) {
	s := newStage(t, calls("choose", nil), answers).extend("chores").start("code", "go")
	s.Wait("choose is waiting")
	s.Type("I was sa\x0e")
	s.Until("the question", func(screen string) bool {
		s.Press("right")
		return strings.Contains(screen, "Go ahead?")
	})
	s.Type("ying")
	s.Wait("the details␛]; hidden␇", "❯ I was saying")
	s.Gone("stop typing")
	s.Press("n")
	s.sent(2, "answer=no")
	s.Wait("❯ I was saying")
}

func TestScreenSecretQuestion(t *testing.T) {
	s := newStage(t).extend("chores").start()
	s.Submit("/secret")
	s.Wait("Token?")
	s.Paste("hunter2")
	s.Wait("•••••••")
	s.Press("enter")
	s.Wait("length 7")
	s.Submit("/secret")
	s.Wait("Token?")
	s.Press("esc")
	s.Wait("length undefined")
	if strings.Contains(s.Output(), "hunter2") {
		t.Error("the secret was shown")
	}
}
