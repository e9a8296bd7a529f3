//go:build !unix

package tui

// restoreOnCrash does nothing here: only a panic in the screen's own goroutines restores the terminal.
func restoreOnCrash() (cancel func()) { return func() {} }
