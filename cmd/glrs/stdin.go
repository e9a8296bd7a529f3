package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"time"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"glrs/core"
)

// maxStdin is several times what the largest context window holds.
const maxStdin = 32 << 20

func decodedStdin() io.Reader {
	return transform.NewReader(os.Stdin, unicode.BOMOverride(unicode.UTF8.NewDecoder()))
}

// readStdin returns the text that was piped to glrs, and nothing from a terminal.
var readStdin = sync.OnceValues(func() (string, error) {
	if isTerminal(os.Stdin) {
		return "", nil
	}
	// A pipe that was inherited by accident never closes, and would look like a hang.
	defer time.AfterFunc(3*time.Second, func() {
		fmt.Fprintln(os.Stderr, "glrs: waiting for stdin to end; run with </dev/null if there is nothing to read")
	}).Stop()
	piped, err := io.ReadAll(io.LimitReader(decodedStdin(), maxStdin+1))
	if err != nil {
		return "", fmt.Errorf("cannot read stdin: %w", err)
	}
	if len(piped) > maxStdin {
		return "", usagef("stdin is over the limit of 32 MiB; save it to a file, and name that in the prompt")
	}
	return string(piped), nil
})

// withStdin adds to a message what was piped in.
func withStdin(ctx context.Context, in core.Input) (core.Input, error) {
	read := make(chan struct{})
	go func() {
		defer close(read)
		_, _ = readStdin()
	}()
	select {
	case <-read:
	case <-ctx.Done():
		return core.Input{}, ctx.Err()
	}
	piped, err := readStdin()
	piped = strings.TrimRight(strings.TrimLeft(piped, "\r\n"), " \t\r\n")
	switch hasPrompt := strings.TrimSpace(in.Text) != ""; {
	case err != nil:
		return core.Input{}, err
	case piped == "" && !hasPrompt:
		return core.Input{}, usagef("-p needs a prompt, as words or on stdin")
	case piped == "":
		return in, nil
	case !hasPrompt:
		return core.Input{Text: "<input>\n" + piped + "\n</input>"}, nil
	}
	in.Attached = core.Paragraphs(in.Attached, "<input>\n"+piped+"\n</input>")
	return in, nil
}
