//go:build !unix

package crash

import (
	"os"

	"glrs/core"
)

// Watched is false here: only a panic in the screen's own goroutines restores the terminal.
const Watched = false

// Watch does nothing here.
func Watch(*core.Agent, *os.File, string) (stop func()) { return func() {} }
