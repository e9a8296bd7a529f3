//go:build !unix

package crash

import (
	"os"

	"glrs/extapi"
)

// Watched is false here: only a panic in the screen's own goroutines restores the terminal.
const Watched = false

// Watch does nothing here.
func Watch(*extapi.Host, *os.File, string) (stop func()) { return func() {} }
