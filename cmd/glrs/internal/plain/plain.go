// Package plain is the surface that takes lines and writes lines, for where the
// full screen cannot run or is not wanted.
//
// [Prompt] serves a person at a terminal, and [Pipe] a file or another program.
// Both show events through package print: answers and what commands print go to
// stdout, and all else, the prompt and questions included, to stderr.
package plain

import (
	"context"

	"glrs/extapi/ui"
)

// Begin loads and starts the host, and returns the session's first message, if it has one.
type Begin func(context.Context, ui.Asker) (message string, err error)
