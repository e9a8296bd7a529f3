//go:build unix

package process

import (
	"os"
	"slices"
	"strconv"
	"syscall"

	"golang.org/x/sys/unix"
)

// OwnSession keeps a new process away from the terminal.
func OwnSession() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setsid: true} }

// Terminate asks a shell and what it started to end.
func Terminate(shell int) { signalSession(shell, unix.SIGTERM) }

// Kill ends a shell and what it started.
func Kill(shell int) { signalSession(shell, unix.SIGKILL) }

// signalSession signals the shell's process group and, where /proc lists them,
// the other groups of its session: timeout(1) and job control make their own.
// A process that has already ended is no failure.
func signalSession(session int, signal syscall.Signal) {
	_ = unix.Kill(-session, signal)
	for _, pid := range All() {
		if sid, _ := unix.Getsid(pid); sid != session {
			continue
		}
		if group, _ := unix.Getpgid(pid); group != session {
			_ = unix.Kill(pid, signal)
		}
	}
}

// All returns the ids of the processes that /proc lists.
func All() []int {
	var ids []int
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		if pid, err := strconv.Atoi(entry.Name()); err == nil {
			ids = append(ids, pid)
		}
	}
	return ids
}

// inhabited returns those of some sessions that still have a process.
func inhabited(sessions []int) []int {
	living := map[int]bool{}
	for _, pid := range All() {
		sid, _ := unix.Getsid(pid)
		living[sid] = true
	}
	return slices.DeleteFunc(sessions, func(sid int) bool { return !living[sid] && unix.Kill(-sid, 0) != nil })
}
