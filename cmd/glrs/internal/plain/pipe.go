// Package plain is the surface that writes lines and takes lines, for where the
// full screen cannot run or is not wanted.
//
// [Pipe] is driven by a file or another program. It shows events as package print does.
package plain

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"glrs/cmd/glrs/internal/print"
	"glrs/core"
	"glrs/extapi"
)

// maxLine is several times what the largest context window holds.
const maxLine = 32 << 20

// Begin loads and starts the host, and returns the session's first message, if it has one.
type Begin func(context.Context, extapi.Surface) (message string, err error)

// Pipe submits each line once the one before it has had its whole effect, until
// the lines or ctx end. Nobody can be asked, so no line answers a question.
// The outcome is Failed if that of any turn was.
func Pipe(ctx context.Context, h *extapi.Host, lines io.Reader, begin Begin) (core.Outcome, error) {
	out := print.Conversation(h, os.Stdout, os.Stderr, false)
	defer context.AfterFunc(ctx, h.Agent.Close)()
	line, err := begin(ctx, nil)
	if err != nil {
		return core.Failed, err
	}
	scanner := bufio.NewScanner(lines)
	scanner.Buffer(nil, maxLine)
	for {
		h.Submit(ctx, line, false)
		h.Agent.Wait()
		outcome, err := out.Result()
		if err != nil || ctx.Err() != nil || h.Leaving().Err() != nil {
			return outcome, err
		}
		scanned := make(chan bool, 1)
		go func() { scanned <- scanner.Scan() }()
		select {
		case <-ctx.Done():
			return outcome, nil
		case more := <-scanned:
			if !more {
				return outcome, unreadable(scanner.Err())
			}
		}
		line = scanner.Text()
	}
}

func unreadable(err error) error {
	if errors.Is(err, bufio.ErrTooLong) {
		return errors.New("a line of stdin is over the limit of 32 MiB; save it to a file, and name that in the message")
	} else if err != nil {
		return fmt.Errorf("cannot read stdin: %w", err)
	}
	return nil
}
