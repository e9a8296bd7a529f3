//go:build !unix

package terminal

import "os"

// RestoreOnCrash does nothing here: only a panic in the screen's own goroutines restores the terminal.
func RestoreOnCrash(*os.File, string) (cancel func()) { return func() {} }
