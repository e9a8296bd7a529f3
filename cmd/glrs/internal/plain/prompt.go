package plain

import (
	"context"
	"errors"
	"fmt"
	"os"
	"sync/atomic"
	"time"

	uv "github.com/charmbracelet/ultraviolet"
	"github.com/charmbracelet/x/ansi"
	"github.com/charmbracelet/x/term"

	"glrs/cmd/glrs/internal/crash"
	"glrs/cmd/glrs/internal/print"
	"glrs/cmd/glrs/internal/terminal"
	"glrs/core"
	"glrs/core/session"
	"glrs/core/text"
	"glrs/extapi"
)

// ErrForced means that the user will not wait for a turn that an interrupt did not end.
var ErrForced = errors.New("the user forced an exit")

const (
	greeting = "This is glrs. /help lists the commands, and exit or Ctrl+C leaves.\n"
	sign     = "> "
	hint     = "┌──────────────┐\n│ Q interrupts │\n└──────────────┘\n"
)

// A prompt is a session at a terminal. Its methods run on the goroutine of
// [Prompt], but for Ask, Copy, SetInput and watch.
type prompt struct {
	host    *extapi.Host
	console console
	dumb    bool
	restore func()

	asks chan *question
	left <-chan struct{}
	// changed says that the agent may have started or stopped.
	changed  chan struct{}
	busy     atomic.Bool
	switched atomic.Bool
	shown    string // the id of the session on the screen, which only watch touches
	// log is that session's, kept since watch may not ask the agent.
	log atomic.Pointer[session.Log]

	draft    *editor
	offered  atomic.Pointer[string] // text on its way into the draft
	question *question
	// work ends the start or the command that is under way. It is nil when there is none.
	work     context.CancelFunc
	finished chan func() error
	keyboard
}

// Prompt takes lines from the terminal, until the user leaves or ctx ends.
func Prompt(ctx context.Context, h *extapi.Host, begin Begin) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	p := &prompt{
		host: h, dumb: os.Getenv("TERM") == "dumb", draft: newEditor(sign, h.Prompts.All), left: ctx.Done(),
		shown: h.Agent.Log().ID,
		asks:  make(chan *question), changed: make(chan struct{}, 1), finished: make(chan func() error, 1),
	}
	if err := p.takeTerminal(); err != nil {
		return fmt.Errorf("cannot read keys from the terminal: %w", err)
	}
	defer func() { p.restore() }()
	defer p.console.show(row{})
	stop := crash.Watch(h, os.Stderr, p.escape(ansi.ResetModeBracketedPaste))
	err := p.run(ctx, begin)
	stop()
	return err
}

func (p *prompt) run(ctx context.Context, begin Begin) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	h := p.host
	out := print.Conversation(h, stream{&p.console, os.Stdout}, stream{&p.console, os.Stderr}, term.IsTerminal(os.Stdout.Fd()))
	defer h.Agent.Subscribe(p.watch)()
	p.console.print(greeting)
	p.replay()
	p.start(ctx, func(working context.Context) func() error {
		message, err := begin(working, p)
		return func() error {
			if err == nil && message != "" {
				p.submit(ctx, message)
			}
			return err
		}
	})

	keys := make(chan uv.Event)
	go func() {
		defer cancel()
		_ = uv.NewTerminalReader(os.Stdin, os.Getenv("TERM")).StreamEvents(context.Background(), keys) // any end of the terminal ends the session
	}()
	for ctx.Err() == nil {
		if err := p.next(ctx, keys); errors.Is(err, errLeft) {
			break
		} else if err != nil {
			return err
		}
		if _, err := out.Result(); err != nil {
			return err
		}
	}
	return nil
}

// takeTerminal has keys arrive one by one and unechoed, until restore is called.
func (p *prompt) takeTerminal() error {
	fd := os.Stdin.Fd()
	before, err := term.MakeRaw(fd)
	if err != nil {
		return err
	}
	fmt.Fprint(os.Stderr, p.escape(ansi.SetModeBracketedPaste))
	p.restore = func() {
		fmt.Fprint(os.Stderr, p.escape(ansi.ResetModeBracketedPaste))
		_ = term.Restore(fd, before) // it fails only once the terminal has gone
	}
	if err = keepNewlines(int(fd)); err != nil { //nolint:gosec // stdin's number is small
		p.restore()
	}
	return err
}

// escape returns a sequence if the terminal knows any.
func (p *prompt) escape(sequence string) string {
	if p.dumb {
		return ""
	}
	return sequence
}

// next waits for one thing to happen, and deals with it.
func (p *prompt) next(ctx context.Context, keys <-chan uv.Event) error {
	if p.switched.Swap(false) {
		p.replay()
	}
	if offered := p.offered.Swap(nil); offered != nil {
		p.draft.send(editingKey("home"))
		p.draft.insert(*offered)
	}
	var withdrawn <-chan struct{}
	var alone <-chan time.Time
	switch {
	case p.question != nil:
		withdrawn, alone = p.question.withdrawn, p.question.alone
		p.console.show(p.question.editor.row())
	case p.host.Leaving().Err() != nil:
		p.console.show(row{})
	case p.working():
		p.console.show(p.typedAhead())
	case len(p.ahead) > 0:
		line := p.ahead[0]
		p.ahead = p.ahead[1:]
		p.submit(ctx, line)
	default:
		p.interrupted = false
		p.console.show(p.draft.row())
	}

	select {
	case key := <-keys:
		return p.press(ctx, key)
	case p.question = <-p.asks:
		p.console.show(row{})
		p.console.print(p.question.String())
	case <-alone:
		p.choose(p.question.named())
	case <-withdrawn:
		p.answer(nil, "(withdrawn)")
	case then := <-p.finished:
		p.work()
		p.work = nil
		return then()
	case <-p.changed:
	case <-ctx.Done():
	}
	return nil
}

func (p *prompt) working() bool { return p.work != nil || p.busy.Load() }

// occupied reports whether a new line would have to wait.
func (p *prompt) occupied() bool { return p.working() || p.question != nil || len(p.ahead) > 0 }

// typedAhead returns the row to show during work, which is none until the user types.
func (p *prompt) typedAhead() row {
	r := p.draft.row()
	if len(p.ahead) > 0 {
		r.sign = fmt.Sprintf("(%d waiting) %s", len(p.ahead), sign)
	} else if p.draft.line == "" {
		return row{}
	}
	return r
}

// start does work on the side. What that returns then runs here.
func (p *prompt) start(ctx context.Context, work func(context.Context) (then func() error)) {
	p.interrupted = false
	ctx, p.work = context.WithCancel(ctx)
	go func() { p.finished <- work(ctx) }()
}

func (p *prompt) submit(ctx context.Context, line string) {
	p.console.show(row{})
	p.console.print(text.Clean(sign+line) + "\n")
	p.start(ctx, func(ctx context.Context) func() error {
		p.host.Submit(ctx, line, false)
		return func() error { return nil }
	})
}

// watch follows the agent.
func (p *prompt) watch(e core.Event) {
	switch e := e.(type) {
	case core.TurnStarted:
		p.busy.Store(true)
		p.console.show(row{})
		p.console.print(hint)
	case core.TurnEnded:
		p.console.print("\n")
	case core.Working:
		if e.Phase != "" {
			p.busy.Store(true)
		}
	case core.Idle:
		p.busy.Store(false)
	case core.Switched:
		if e.Rewound {
			// At once, so that what the command reports comes after it. What has scrolled by stays.
			fmt.Fprint(os.Stderr, p.escape(ansi.CursorHomePosition+ansi.EraseEntireScreen))
			p.console.print(said(p.log.Load()))
			return
		}
		// The same session again means that it was erased, and so is the scrollback.
		if e.ID == p.shown {
			fmt.Fprint(os.Stderr, p.escape(ansi.CursorHomePosition+ansi.EraseEntireScreen+ansi.EraseEntireDisplay))
		}
		p.shown = e.ID
		p.switched.Store(true)
	default:
		return
	}
	p.wake()
}

func (p *prompt) wake() {
	select {
	case p.changed <- struct{}{}:
	default:
	}
}

// SetInput puts text before the draft.
func (p *prompt) SetInput(text string) {
	p.offered.Store(&text)
	p.wake()
}

func (p *prompt) replay() {
	log := p.host.Agent.Log()
	p.log.Store(log)
	p.console.print(said(log))
}

// Copy puts text on the clipboard.
func (p *prompt) Copy(copied string) {
	fmt.Fprint(os.Stderr, p.escape(ansi.SetSystemClipboard(copied)))
	go terminal.CopyLocally(copied)
}
