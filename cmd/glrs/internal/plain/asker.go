package plain

import (
	"context"
	"fmt"
	"os"

	uv "github.com/charmbracelet/ultraviolet"

	"glrs/extapi"
)

// Asker is the surface of a subcommand. It holds the terminal only while a question is open.
type Asker struct{}

// Ask draws a question, and waits until it is answered or ctx ends.
func (Asker) Ask(ctx context.Context, asked extapi.Question) (*extapi.Answer, error) {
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
				interruptProgram()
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
func interruptProgram() {
	if self, err := os.FindProcess(os.Getpid()); err == nil {
		_ = self.Signal(os.Interrupt)
	}
}
