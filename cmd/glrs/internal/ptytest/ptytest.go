// Package ptytest runs a program on a real pseudo-terminal, behind a terminal
// emulator, for tests that type and look at the screen:
//
//	term := ptytest.Start(t, exec.Command(glrs), 80, 24)
//	term.Wait("❯")
//	term.Submit("hello")
//	term.Wait("the answer")
//	term.Press("ctrl+c")
//	status := term.Exit()
//
// Every wait is for a condition, and fails the test with the screen if it does not come.
package ptytest

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	uv "github.com/charmbracelet/ultraviolet"
	"github.com/charmbracelet/x/ansi"
	"github.com/charmbracelet/x/vt"
	"github.com/creack/pty"
)

const patience = 30 * time.Second

// A Terminal is a running program and its screen.
type Terminal struct {
	// PTY is the terminal's side of the pseudo-terminal.
	PTY *os.File

	t     testing.TB
	cmd   *exec.Cmd
	ended chan struct{}

	mu       sync.Mutex
	emulator *vt.Emulator
	output   strings.Builder
	modes    map[ansi.Mode]bool
}

// Start runs cmd on a terminal of the given size, until the test ends. It adds
// TERM and COLORTERM to an environment that lacks them. Each setup may change
// the emulator first.
func Start(t testing.TB, cmd *exec.Cmd, columns, rows int, setup ...func(*vt.Emulator)) *Terminal {
	t.Helper()
	term := &Terminal{t: t, cmd: cmd, ended: make(chan struct{}), modes: map[ansi.Mode]bool{}}
	term.emulator = vt.NewEmulator(columns, rows)
	term.emulator.SetCallbacks(vt.Callbacks{
		EnableMode:  func(mode ansi.Mode) { term.modes[mode] = true },
		DisableMode: func(mode ansi.Mode) { delete(term.modes, mode) },
	})
	for _, change := range setup {
		change(term.emulator)
	}
	cmd.Env = append([]string{"TERM=xterm-256color", "COLORTERM=truecolor"}, cmd.Environ()...)
	var err error
	if term.PTY, err = pty.StartWithSize(cmd, size(columns, rows)); err != nil {
		t.Skipf("no pseudo-terminal for %s: %v", cmd, err)
	}
	go func() { _, _ = io.Copy(lossy{term.PTY}, term.emulator) }()
	go func() {
		_, _ = io.Copy((*screen)(term), term.PTY)
		_ = cmd.Wait()
		close(term.ended)
	}()
	t.Cleanup(func() {
		_ = cmd.Process.Kill()
		// What a shell started is hung up on, and may write files until it lets go of the terminal.
		select {
		case <-term.ended:
		case <-time.After(patience):
		}
		_ = term.PTY.Close()
		if keys, ok := term.emulator.InputPipe().(io.Closer); ok {
			_ = keys.Close()
		}
	})
	return term
}

// lossy keeps the emulator's answers flowing once the program has gone.
type lossy struct{ io.Writer }

func (w lossy) Write(p []byte) (int, error) {
	_, _ = w.Writer.Write(p)
	return len(p), nil
}

type screen Terminal

func (s *screen) Write(p []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.output.Write(p)
	return s.emulator.Write(p)
}

func size(columns, rows int) *pty.Winsize {
	return &pty.Winsize{Cols: uint16(columns), Rows: uint16(rows)} //nolint:gosec // a test's own small numbers
}

// With gives fn the emulator, to look at cells or the cursor.
func (term *Terminal) With(fn func(*vt.Emulator)) {
	term.mu.Lock()
	defer term.mu.Unlock()
	fn(term.emulator)
}

// Type sends bytes as they are.
func (term *Terminal) Type(s string) {
	term.t.Helper()
	if _, err := term.PTY.WriteString(s); err != nil {
		term.t.Fatalf("typing %q: %v\n%s", s, err, term.Screen())
	}
}

// Submit types a line and Enter.
func (term *Terminal) Submit(line string) { term.Type(line + "\r") }

// Paste sends text as a bracketed paste.
func (term *Terminal) Paste(s string) {
	term.Type(ansi.BracketedPasteStart + s + ansi.BracketedPasteEnd)
}

// Press sends keys by name, as [Key] reads them.
func (term *Terminal) Press(names ...string) {
	for _, name := range names {
		term.Type(sequence(Key(name)))
	}
}

// Click presses and releases the left button on a cell, counted from zero.
func (term *Terminal) Click(column, row int) {
	term.Type(fmt.Sprintf("\x1b[<0;%[1]d;%[2]dM\x1b[<0;%[1]d;%[2]dm", column+1, row+1))
}

// Wheel turns the wheel one notch over a row.
func (term *Terminal) Wheel(up, shift bool, row int) {
	button := uv.MouseWheelDown
	if up {
		button = uv.MouseWheelUp
	}
	term.Type(ansi.MouseSgr(ansi.EncodeMouseButton(button, false, shift, false, false), 0, row, false))
}

// Resize changes the size of the terminal.
func (term *Terminal) Resize(columns, rows int) {
	term.t.Helper()
	term.With(func(e *vt.Emulator) { e.Resize(columns, rows) })
	if err := pty.Setsize(term.PTY, size(columns, rows)); err != nil {
		term.t.Fatal(err)
	}
}

// Screen returns the text on the screen, a line for each row.
func (term *Terminal) Screen() (text string) {
	term.With(func(e *vt.Emulator) { text = e.String() })
	return text
}

// Row returns the first row that has a text, once there is one.
func (term *Terminal) Row(text string) (row int) {
	term.t.Helper()
	term.Until(fmt.Sprintf("%q", text), func(screen string) bool {
		row = slices.IndexFunc(strings.Split(screen, "\n"), func(line string) bool { return strings.Contains(line, text) })
		return row >= 0
	})
	return row
}

// Output returns every byte that the program has written.
func (term *Terminal) Output() (written string) {
	term.With(func(*vt.Emulator) { written = term.output.String() })
	return written
}

// Mode reports whether the program has a terminal mode switched on.
func (term *Terminal) Mode(mode ansi.Mode) (on bool) {
	term.With(func(*vt.Emulator) { on = term.modes[mode] })
	return on
}

// Until waits for a condition, which what describes, and returns the screen that met it.
func (term *Terminal) Until(what string, met func(screen string) bool) string {
	term.t.Helper()
	for deadline := time.Now().Add(patience); ; time.Sleep(5 * time.Millisecond) {
		screen := term.Screen()
		if met(screen) {
			return screen
		}
		if time.Now().After(deadline) {
			term.t.Fatalf("waited in vain for %s. The screen:\n%s", what, screen)
		}
	}
}

// Wait waits until all the texts are on the screen together, and returns it.
func (term *Terminal) Wait(texts ...string) string {
	term.t.Helper()
	return term.Until(fmt.Sprintf("%q", texts), func(screen string) bool {
		return !slices.ContainsFunc(texts, func(text string) bool { return !strings.Contains(screen, text) })
	})
}

// Gone waits until a text is not on the screen.
func (term *Terminal) Gone(text string) {
	term.t.Helper()
	term.Until(fmt.Sprintf("%q to go", text), func(screen string) bool { return !strings.Contains(screen, text) })
}

// Exit waits for the program to end and its output to be drawn, and returns its exit status.
func (term *Terminal) Exit() int {
	term.t.Helper()
	select {
	case <-term.ended:
	case <-time.After(patience):
		term.t.Fatalf("the program did not end. The screen:\n%s", term.Screen())
	}
	return term.cmd.ProcessState.ExitCode()
}
