//go:build unix

package main

import (
	"os"
	"os/signal"

	"golang.org/x/sys/unix"
)

// whenReaderLeaves has f called when a write finds stdout broken. Left alone,
// SIGPIPE would end glrs on the spot, with its commands still running.
func whenReaderLeaves(f func()) {
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, unix.SIGPIPE)
	go func() {
		for range signals {
			// Any socket or child's pipe raises the signal too.
			if stdoutBroken() {
				f()
			}
		}
	}()
}

func stdoutBroken() bool {
	stdout := []unix.PollFd{{Fd: int32(unix.Stdout), Events: unix.POLLOUT}}
	_, err := unix.Poll(stdout, 0)
	return err == nil && stdout[0].Revents&(unix.POLLERR|unix.POLLHUP) != 0
}
