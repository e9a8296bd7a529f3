// Package process stops a shell together with everything that it started.
// Start the shell with [OwnSession], and pass its id to [Terminate] or [Kill].
package process

import "syscall"

// ExitCode returns the exit status, or 128 plus the signal that ended the process.
func ExitCode(status syscall.WaitStatus) int {
	if status.Signaled() {
		return 128 + int(status.Signal())
	}
	return status.ExitStatus()
}
