package plain

import (
	"bufio"
	"bytes"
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
	scanner.Split(scanLines())
	for {
		before := h.Agent.Log()
		h.Submit(ctx, line, false)
		if log := h.Agent.Log(); log != before {
			fmt.Fprint(os.Stderr, said(log))
		}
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

// scanLines is [bufio.ScanLines], but does not search a long line from its start after each read.
func scanLines() bufio.SplitFunc {
	searched := 0
	return func(data []byte, atEOF bool) (int, []byte, error) {
		if !atEOF && bytes.IndexByte(data[searched:], '\n') < 0 {
			searched = len(data)
			return 0, nil, nil
		}
		searched = 0
		return bufio.ScanLines(data, atEOF)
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
