package plain

import (
	"context"
	"fmt"
	"os"
	"sync"

	uv "github.com/charmbracelet/ultraviolet"

	"glrs/extapi/ui"
)

// Asker is the surface of a subcommand. It holds the terminal only while a question is open.
type Asker struct{ terminal sync.Mutex }

// Wait returns once no question holds the terminal.
func (a *Asker) Wait() {
	a.terminal.Lock()
	defer a.terminal.Unlock()
}

// Ask draws a question, and waits until it is answered or ctx ends.
func (a *Asker) Ask(ctx context.Context, asked ui.Question) (*ui.Answer, error) {
	a.terminal.Lock()
	defer a.terminal.Unlock()
	q := newQuestion(ctx, asked)
	p := &prompt{dumb: os.Getenv("TERM") == "dumb", question: q}
	input, err := uv.NewCancelReader(os.Stdin)
	if err == nil {
		defer input.Close()
		err = p.takeTerminal()
	}
	if err != nil {
		return nil, fmt.Errorf("cannot read keys from the terminal: %w", err)
	}
	defer p.restore()

	reading, stop := context.WithCancel(ctx)
	defer stop()
	keys := make(chan uv.Event)
	go func() {
		defer close(keys)
		_ = uv.NewTerminalReader(input, os.Getenv("TERM")).StreamEvents(reading, keys) // any end of the terminal dismisses the question
	}()
	defer func() {
		stop()
		for cancelled := input.Cancel(); cancelled; {
			_, cancelled = <-keys
		}
	}()

	for p.console.print(q.String()); p.question != nil; {
		p.console.show(q.editor.row())
		select {
		case key, open := <-keys:
			if name, _ := nameOf(key); name == "ctrl+c" {
				p.answer(nil, "^C")
				interruptProgram(ctx)
			} else if open {
				p.reply(key)
			} else {
				p.answer(nil, "(dismissed)")
			}
		case <-ctx.Done():
			p.answer(nil, "(withdrawn)")
		}
	}
	return <-q.reply, nil
}

// interruptProgram does what Ctrl+C does between questions, where the system allows it.
func interruptProgram(ctx context.Context) {
	if self, err := os.FindProcess(os.Getpid()); err == nil && self.Signal(os.Interrupt) == nil {
		<-ctx.Done()
	}
}
