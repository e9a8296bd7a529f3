//go:build unix

package main

import (
	"image/color"
	"regexp"
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"
	"github.com/charmbracelet/x/vt"

	"glrs/core/model/scripted"
)

func (s *stage) topIs(text string) {
	s.t.Helper()
	s.Until(text+" on the first row", func(screen string) bool {
		first, _, _ := strings.Cut(screen, "\n")
		return strings.Contains(first, text)
	})
}

func TestScreenScrolling(t *testing.T) {
	long := calls("wait", nil)
	long.Text = numbered("row %d.\n", 100)
	s := newStage(t, long, scripted.Reply{Text: "the newest", Stall: true}).extend("chores").start("code", "the start")
	s.Wait("● wait")
	s.topIs("row 85.")
	s.Wheel(true, false, 3)
	s.topIs("row 82.")
	s.Wheel(true, true, 3)
	s.topIs("row 66.")
	s.Press("pgup", "pgup", "pgdown")
	s.topIs("row 50.")

	s.Press("ctrl+n")
	s.Wait("Writing", "newer output below")
	s.topIs("row 50.")
	s.Type("x")
	s.Wait("the newest", "❯ x")
	s.Press("ctrl+home", "esc")
	s.idle("❯ the start")
	s.Press("esc")
	s.Wait("Interrupted")

	s.Press("ctrl+f")
	s.Type("ROW 3")
	s.Wait("row 39.")
	s.Type("x")
	s.Wait("no match")
	s.Press("esc", "ctrl+end")
	s.Wait("Interrupted", "❯ x")
}

func TestScreenToolOutputCannotDriveTheTerminal(t *testing.T) {
	chunks := []string{numbered("out %d\n", 9), "a\x1b[?10", "49lb\x1b[2J\x1b]0;title\a\n", "10%\r", "90%"}
	s := newStage(t, calls("wait", map[string]any{"chunks": chunks}), scripted.Reply{Text: "c\x1b[?1049ld", Chunk: 3})
	s.extend("chores").start("code", "go").Wait("│ ab", "│ 90%")
	s.lacks("10%")
	s.Press("ctrl+n")
	s.idle("  cd")
	s.Wait("│ out 4", "7 more lines")
	s.Click(4, s.Row("✓ wait"))
	s.Wait(`"chunks"`, "│ out 5")
	if !s.Mode(ansi.ModeAltScreenSaveCursor) || strings.Contains(s.Output(), "title\a") {
		t.Error("an escape sequence reached the terminal")
	}
}

func TestScreenResizeWhileStreaming(t *testing.T) {
	s := newStage(t, scripted.Reply{Text: strings.Repeat("日本語✅ ", 300) + "\n\nthe end", Chunk: 26, PaceMs: 3}).start("code", "go")
	s.Wait("日本語✅")
	for _, size := range [][2]int{{4, 24}, {1, 1}, {30, 3}, {4, 24}} {
		before := len(s.Output())
		s.Resize(size[0], size[1])
		s.Until("a frame", func(string) bool { return len(s.Output()) > before })
	}
	s.Resize(100, 30)
	s.Wait(strings.Repeat("─", 100))
	s.idle("the end")
	if screen := s.Wait("mock/m"); strings.Count(screen, "mock/m") != 1 || strings.Count(screen, "─") != 200 {
		t.Errorf("an old frame is left:\n%s", screen)
	}
}

// colourOf waits for a text that starts at column 2 to have a colour.
func (s *stage) colourOf(text string, r, g, b uint8) {
	s.t.Helper()
	s.Until("the colour of "+text, func(string) (has bool) {
		row := s.Row(text)
		s.With(func(e *vt.Emulator) {
			fg := e.CellAt(2, row).Style.Fg
			has = fg != nil && color.RGBAModel.Convert(fg) == color.RGBA{r, g, b, 0xff}
		})
		return has
	})
}

func TestScreenColours(t *testing.T) {
	s := newStage(t, scripted.Reply{Text: "`code`\n```go\nfunc f() {}\n```", Repeat: 3})
	s.start("code", "go").idle("func f")
	s.colourOf("code", 0x67, 0xd4, 0xe8)

	s.setup = append(s.setup, func(e *vt.Emulator) { e.SetDefaultBackgroundColor(color.White); e.SetBackgroundColor(color.White) })
	s.start("code", "go").idle("func f")
	s.colourOf("code", 0x08, 0x70, 0x8a)

	s.env = []string{"NO_COLOR=yes"}
	s.start("code", "go").idle("`code`")
	if found := regexp.MustCompile(`\x1b\[([0-9]+;)*[349][0-8][0-9;:]*m`).FindString(s.Output()); found != "" {
		t.Errorf("wrote the colour %q", found)
	}
}

func TestScreenSettings(t *testing.T) {
	s := newStage(t, scripted.Reply{Reasoning: "hm", Text: "done"})
	s.configure(`"useMouse": false, "reasoningDisplay": false`)
	s.start("code", "go").idle("done")
	s.lacks("💭")
	mouse := s.Mode(ansi.ModeMouseButtonEvent)
	s.configure(`"useMouse": true`)
	s.env = []string{"GLRS_NO_MOUSE=1"}
	if mouse || s.start().Mode(ansi.ModeMouseButtonEvent) {
		t.Error("mouse reporting is on")
	}
}

func TestScreenMarksAFailingCommand(t *testing.T) {
	s := newStage(t, calls("bash", map[string]any{"command": "false"}), answers).start("--approvals", "bypass", "code", "go")
	s.Wait("✗ bash false", "answer 1")
}

func TestScreenRingsForAQuestionWhileAway(t *testing.T) {
	s := newStage(t)
	rang := false
	s.setup = append(s.setup, func(e *vt.Emulator) { e.SetCallbacks(vt.Callbacks{Bell: func() { rang = true }}) })
	s.extend("chores").start("chat").Wait("read-only")
	s.Submit(ansi.Blur + "/secret")
	s.Until("the bell", func(string) (heard bool) {
		s.With(func(*vt.Emulator) { heard = rang })
		return heard
	})
}

func TestScreenWithoutTheMouseKeepsTheWheelFromTyping(t *testing.T) {
	s := newStage(t).start().loaded()
	muted := func(string) bool {
		return strings.LastIndex(s.Output(), "\x1b[?1007l") > strings.LastIndex(s.Output(), "\x1b[?1007h")
	}
	s.Submit("/mouse off")
	s.Until("the wheel to be muted", muted)
	s.Submit("/exit")
	if s.Exit(); muted("") {
		t.Error("the wheel stays muted")
	}
}
