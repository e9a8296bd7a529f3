package extapi

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"glrs/core"
	"glrs/core/shell"
	"glrs/core/text"
	"glrs/extapi/internal/arg"
)

const (
	bangTimeout = 10 * time.Minute
	// bangRoom is how many bytes of output are shown as they come, and bangTail
	// how many lines from the end of any more.
	bangRoom = 30_000
	bangTail = 20
)

// runBang runs a `!command` of the user's own. Neither the model nor the log hears of it.
func (h *Host) runBang(ctx context.Context, command string) error {
	refused := false
	err := h.suite().consult(ctx, userBash, func() any { return fields{"command": command} }, func(result arg.Value) bool {
		if result.IsObject() {
			command = result.Field("command").StrOr(command)
		}
		refused = result.IsFalse()
		return refused
	})
	switch {
	case err != nil:
		return fmt.Errorf("the command did not run: %w", err)
	case refused:
		return nil
	case command == "":
		return errors.New("give a shell command after the !, such as !git status")
	}

	ctx, done := h.interruptible(ctx, "running")
	defer done()
	out := bangOutput{host: h}
	result, err := shell.Run(ctx, shell.Command{
		Script: command, Dir: h.Places.Root, Login: true, Timeout: bangTimeout, OnOutput: out.add,
	})
	if err != nil {
		return err
	}
	out.finish(result)
	switch {
	case result.Interrupted:
		return errors.New("[interrupted]")
	case result.TimedOut:
		return fmt.Errorf("[timed out after %s]", bangTimeout)
	case result.Code != 0:
		return fmt.Errorf("[exit %d]", result.Code)
	}
	return nil
}

// interruptible returns a context that the user's interrupt ends. It holds the
// conversation, at once or when the turn that it runs beside has ended.
func (h *Host) interruptible(ctx context.Context, phase string) (_ context.Context, done func()) {
	ctx, cancel := context.WithCancel(ctx)
	idle, finished, released := make(chan struct{}, 1), make(chan struct{}), make(chan struct{})
	stop := h.Agent.Subscribe(func(e core.Event) {
		if end, ok := e.(core.TurnEnded); ok && end.Outcome == core.Interrupted {
			cancel()
		} else if _, ok := e.(core.Idle); ok && len(idle) == 0 {
			idle <- struct{}{}
		}
	})
	go func() {
		defer close(released)
		for ctx.Err() == nil {
			if held, release, err := h.Agent.Hold(ctx, phase); err == nil {
				<-held.Done()
				cancel()
				<-finished
				release()
			}
			select {
			case <-idle:
			case <-ctx.Done():
			}
		}
	}()
	return ctx, func() {
		cancel()
		stop()
		close(finished)
		<-released
	}
}

// bangOutput prints a command's output in whole lines.
type bangOutput struct {
	host    *Host
	size    int
	partial string
}

func (o *bangOutput) add(chunk string) {
	if o.size += len(chunk); o.size > bangRoom {
		return
	}
	o.partial += chunk
	if end := strings.LastIndexByte(o.partial, '\n'); end >= 0 {
		o.print(o.partial[:end], "")
		o.partial = o.partial[end+1:]
	}
}

// finish prints the unfinished last line or, of too much output, the end of each stream.
func (o *bangOutput) finish(result shell.Result) {
	if o.size <= bangRoom {
		if o.partial != "" {
			o.print(o.partial, "")
		}
		return
	}
	o.print(fmt.Sprintf("[over %d characters of output; it ends with:]", bangRoom), text.Muted)
	for _, stream := range []shell.Output{result.Stdout, result.Stderr} {
		all := strings.TrimRight(stream.Head+stream.Tail, "\n")
		if lines := strings.Split(all[max(0, len(all)-bangRoom):], "\n"); all != "" {
			o.print(strings.Join(lines[max(0, len(lines)-bangTail):], "\n"), "")
		}
	}
}

func (o *bangOutput) print(output string, tone text.Tone) {
	o.host.Agent.Publish(core.Printed{Lines: text.Lines(text.Overwrite(output), tone)})
}
