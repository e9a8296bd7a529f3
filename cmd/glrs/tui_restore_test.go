//go:build unix

package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/charmbracelet/x/ansi"
	"github.com/charmbracelet/x/vt"
)

// restored checks that the terminal is as a shell expects it.
func (s *stage) restored() {
	s.t.Helper()
	for _, mode := range []ansi.Mode{
		ansi.ModeAltScreenSaveCursor, ansi.ModeMouseButtonEvent, ansi.ModeMouseExtSgr, ansi.ModeBracketedPaste, ansi.ModeFocusEvent,
	} {
		if s.Mode(mode) {
			s.t.Errorf("mode %v is on", mode)
		}
	}
	s.With(func(e *vt.Emulator) {
		if e.CursorHidden() {
			s.t.Error("the cursor is hidden")
		}
	})
	if out := s.Output(); strings.LastIndex(out, ansi.PopKittyKeyboard(1)) < strings.LastIndex(out, ansi.PushKittyKeyboard(1)) {
		s.t.Error("the keyboard mode is on")
	}
}

// SIGQUIT stands for a panic that nothing recovers: the runtime ends the process in the same way.
func TestScreenIsRestoredHoweverItEnds(t *testing.T) {
	for signal, status := range map[syscall.Signal]string{syscall.SIGTERM: "143", syscall.SIGHUP: "129", syscall.SIGQUIT: "2"} {
		t.Run(signal.String(), func(t *testing.T) {
			s := newStage(t, stalls)
			s.run(exec.Command("sh", "-c", `before=$(stty -g); sh -c 'echo $$ >pid; exec glrs code "kept words"'
				status=$?; test "$(stty -g)" = "$before" && echo "as before, status $status."`))
			s.Wait("so far")
			written, _ := os.ReadFile(filepath.Join(s.dir, "project/pid"))
			pid, err := strconv.Atoi(strings.TrimSpace(string(written)))
			if err != nil {
				t.Fatal(err)
			}
			if err := syscall.Kill(pid, signal); err != nil {
				t.Fatal(err)
			}
			s.Wait("as before, status " + status + ".")
			s.restored()
			s.start("--continue").Wait("❯ kept words")
		})
	}
}

func TestScreenSuspends(t *testing.T) {
	s := newStage(t)
	s.env = []string{"PS1=shell> "}
	s.run(exec.Command("bash", "--norc", "--noediting", "-i"))
	s.Submit("glrs")
	s.loaded().Type("draft\x1a")
	s.Wait("Stopped")
	s.restored()
	// On a line of its own: a starved terminal may answer a query after glrs has stopped waiting.
	s.Submit("\rfg")
	s.Wait("❯ draft")
}
