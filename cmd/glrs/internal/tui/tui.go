// Package tui is the full-screen surface. [Run] shows a host's conversation
// until the user leaves.
//
// The screen is a fold over log entries and live events, and holds no agent
// logic. It never waits for JavaScript or for the terminal: extensions send it
// finished lines, and what it asks of them is answered in a later frame.
//
// The parts that stand alone are sub-packages: transcript, markdown, composer,
// menu and theme. Here, model.go folds messages, keys.go routes the keyboard
// and view.go lays out a frame.
package tui

import (
	"context"
	"fmt"
	"image/color"
	"os"
	"runtime/debug"
	"strings"
	"sync/atomic"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/colorprofile"
	"github.com/charmbracelet/x/ansi"
	"github.com/charmbracelet/x/term"

	"glrs/cmd/glrs/internal/crash"
	"glrs/cmd/glrs/internal/terminal"
	"glrs/cmd/glrs/internal/tui/menu"
	"glrs/core"
	"glrs/core/config"
	"glrs/core/text"
	"glrs/extapi"
	"glrs/extapi/ui"
)

// framesPerSecond bounds the wait between a key and its echo. Each tick costs CPU while anything moves.
const framesPerSecond = 80

// settling is how long after start-up its garbage goes back to the system.
const settling = 2 * time.Second

// Begin loads and starts the host, and returns the session's first message, if it has one.
type Begin func(context.Context, ui.Asker) (message string, err error)

// Run shows the screen, which takes typing while begin works, and returns when
// the user leaves or ctx ends. The caller closes the host.
func Run(ctx context.Context, host *extapi.Host, begin Begin) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	m := newModel(ctx, host)
	defer host.Agent.Subscribe(func(e core.Event) { m.mailbox.post(e) })()
	options := []tea.ProgramOption{
		tea.WithFPS(framesPerSecond), tea.WithoutSignalHandler(), tea.WithColorProfile(max(m.colours, colorprofile.ASCII)),
	}
	if crash.Watched {
		options = append(options, tea.WithoutCatchPanics())
	}
	program := tea.NewProgram(m, options...)
	go m.mailbox.deliver(ctx, program.Send)

	ready := make(chan struct{})
	m.outbox.previous = ready
	var refused atomic.Pointer[error]
	go func() {
		defer close(ready)
		time.Sleep(2 * time.Second / framesPerSecond) // loading takes every core, so the first frame goes before it
		message, err := begin(ctx, m.Screen)
		if err != nil && ctx.Err() == nil {
			refused.Store(&err)
			cancel()
			return
		}
		host.Display.Paint(ctx) // so that keys and renderers are in place before anything happens
		m.change((*model).recomplete)
		time.AfterFunc(settling, debug.FreeOSMemory)
		if message != "" {
			hand(ctx, host, message, false)
		}
	}()
	context.AfterFunc(ctx, func() { program.Send(tea.Quit()) })

	restored := crash.Watch(host, os.Stdout, resetModes())
	_, err := program.Run()
	m.muteWheel(false)
	restored()
	if reason := refused.Load(); reason != nil {
		return *reason
	}
	if err != nil && ctx.Err() == nil {
		return fmt.Errorf("the screen failed (--no-tui does without it): %w", err)
	}
	m.farewell()
	// What extensions say as the host closes has no screen to go to.
	host.Agent.Subscribe(func(e core.Event) {
		if printed, ok := e.(core.Printed); ok {
			fmt.Fprint(os.Stderr, text.Plain(printed.Lines))
		}
	})
	return nil
}

// resetModes undoes every mode that the screen sets.
func resetModes() string {
	return ansi.PopKittyKeyboard(1) + ansi.ResetModifyOtherKeys + ansi.ResetModeMouseButtonEvent + ansi.ResetModeMouseExtSgr + setWheelKeys +
		ansi.ResetModeFocusEvent + ansi.ResetModeBracketedPaste + ansi.ResetModeSynchronizedOutput +
		ansi.ResetModeAltScreenSaveCursor + ansi.SetModeTextCursorEnable + ansi.SetCursorStyle(0) + ansi.ResetStyle
}

func newModel(ctx context.Context, host *extapi.Host) *model {
	m := &model{ctx: ctx, host: host, Screen: &Screen{mailbox: newMailbox(), left: ctx.Done()}, background: guessBackground()}
	if os.Getenv("NO_COLOR") == "" {
		m.colours = colorprofile.Detect(os.Stdout, os.Environ())
	}
	m.mouse.Store(config.Env("NO_MOUSE") == "" && (host.Config().UseMouse == nil || *host.Config().UseMouse))
	m.transcript.HideThinking = func(variant string) bool { return !host.ShowsReasoning(variant) }
	width, height, _ := term.GetSize(os.Stdout.Fd()) // Bubble Tea sends a size whatever happens
	m.resize(width, height)
	return m
}

// guessBackground serves until the terminal says what its background is, if it ever does.
func guessBackground() color.Color {
	if hint := os.Getenv("COLORFGBG"); strings.HasSuffix(hint, ";15") || strings.HasSuffix(hint, ";7") {
		return color.White
	}
	return color.Gray{Y: 0x18}
}

// farewell leaves the last answer and the way back in the terminal's own scrollback.
func (m *model) farewell() {
	for _, item := range m.mailbox.take() {
		m.update(item)
	}
	out := colorprofile.NewWriter(os.Stdout, os.Environ())
	if rows := m.transcript.LastAnswer(); len(rows) > 0 {
		fmt.Fprintln(out, strings.Join(rows, "\n")+"\n")
	}
	if log := m.host.Agent.Log(); log.Path() != "" && log.Summary().Turns > 0 {
		fmt.Fprintln(out, "To go on: glrs --resume "+log.ID)
	}
}

// A Screen is the side of the surface that the host sees. It is safe from any goroutine.
type Screen struct {
	mailbox        *mailbox
	left           <-chan struct{}
	verbose, mouse atomic.Bool
	columns, lines atomic.Int64
}

func (s *Screen) change(fn change) { s.mailbox.post(fn) }

// Ask shows a question until it is answered or ctx ends.
func (s *Screen) Ask(ctx context.Context, asked ui.Question) (*ui.Answer, error) {
	choices := make([]menu.Item, len(asked.Choices))
	for i, c := range asked.Choices {
		choices[i] = menu.Item{Name: c.Label, Description: c.Description, Key: c.Key, Value: c.Value}
	}
	q := &question{picker: menu.NewPicker(asked.Title, asked.Body, choices, asked.Initial, asked.Secret), reply: make(chan *ui.Answer, 1)}
	s.change(func(m *model) tea.Cmd { return m.ask(q) })
	select {
	case answer := <-q.reply:
		return answer, nil
	case <-ctx.Done():
		s.change(func(m *model) tea.Cmd { m.questions.remove(q); return nil })
		return nil, ctx.Err()
	case <-s.left:
		return nil, nil
	}
}

// Show replaces what extensions have on the screen.
func (s *Screen) Show(widgets ui.Widgets) {
	s.change(func(m *model) tea.Cmd { m.show(widgets); return nil })
}

// SetInput puts text before the draft.
func (s *Screen) SetInput(text string) {
	s.change(func(m *model) tea.Cmd { m.composer.Prepend(text); return m.complete() })
}

// Copy puts text on the clipboard.
func (s *Screen) Copy(text string) {
	s.change(func(*model) tea.Cmd { return tea.SetClipboard(text) })
	go terminal.CopyLocally(text)
}

// Verbose opens or folds all detail unless on is nil, and reports whether it is open.
func (s *Screen) Verbose(on *bool) bool { return s.setting(&s.verbose, on) }

// Mouse switches mouse reporting unless on is nil, and reports whether it is on.
func (s *Screen) Mouse(on *bool) bool { return s.setting(&s.mouse, on) }

func (s *Screen) setting(value *atomic.Bool, on *bool) bool {
	if on != nil && value.Swap(*on) != *on {
		s.change(redraw)
	}
	return value.Load()
}

// Size returns the size of the terminal, in cells.
func (s *Screen) Size() (columns, rows int) { return int(s.columns.Load()), int(s.lines.Load()) }
