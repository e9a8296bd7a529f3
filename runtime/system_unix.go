//go:build unix

package runtime

import (
	"fmt"
	"os"
	"syscall"

	"golang.org/x/sys/unix"
)

func errnoName(errno syscall.Errno) string { return unix.ErrnoName(errno) }

func access(path string, mode uint32) error {
	return pathError("access", path, unix.Access(path, mode))
}

// ownGroup keeps a child away from the terminal, and lets all that it starts be ended with it.
func ownGroup() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setsid: true} }

// kill signals a process, or a group if pid is negative. The signal "0" only checks for it.
func kill(pid int, name string) error {
	signal := unix.SignalNum(name)
	if _, err := fmt.Sscan(name, (*int)(&signal)); signal == 0 && err != nil {
		return fmt.Errorf("unknown signal %q", name)
	}
	return os.NewSyscallError("kill", unix.Kill(pid, signal))
}

func exitSignal(state *os.ProcessState) string {
	if status, ok := state.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return unix.SignalName(status.Signal())
	}
	return ""
}
