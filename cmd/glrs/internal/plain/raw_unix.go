//go:build unix

package plain

import (
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/charmbracelet/x/termios"
)

// keepNewlines has a raw terminal start each line at its left edge again, for
// glrs and for any program that its stdout is piped to.
func keepNewlines(fd int) error {
	now, err := termios.GetTermios(fd)
	if err != nil {
		return err
	}
	return termios.SetTermios(fd, uint32(now.Ispeed), uint32(now.Ospeed), nil, nil, map[termios.O]bool{termios.OPOST: true}, nil, nil) //nolint:gosec,unconvert // the type varies by system
}

// suspend stops the job, and returns when the shell continues it.
func suspend() {
	continued := make(chan os.Signal, 1)
	signal.Notify(continued, syscall.SIGCONT)
	defer signal.Stop(continued)
	_ = syscall.Kill(0, syscall.SIGTSTP)
	select {
	case <-continued:
	case <-time.After(time.Second): // no shell controls the job, so it did not stop
	}
}
