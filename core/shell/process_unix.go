//go:build unix

package shell

import (
	"os"
	"strconv"
	"syscall"

	"golang.org/x/sys/unix"
)

func ownSession() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setsid: true} }

func terminate(shell *os.Process) { signalSession(shell.Pid, unix.SIGTERM) }

func kill(shell *os.Process) { signalSession(shell.Pid, unix.SIGKILL) }

// signalSession signals the shell's process group and, where /proc lists them,
// the other groups of its session: timeout(1) and job control make their own.
// A process that has already ended is no failure.
func signalSession(session int, signal syscall.Signal) {
	_ = unix.Kill(-session, signal)
	processes, _ := os.ReadDir("/proc")
	for _, process := range processes {
		pid, err := strconv.Atoi(process.Name())
		if err != nil {
			continue
		}
		if sid, _ := unix.Getsid(pid); sid != session {
			continue
		}
		if group, _ := unix.Getpgid(pid); group != session {
			_ = unix.Kill(pid, signal)
		}
	}
}
