package process

import (
	"os/exec"
	"strconv"
	"syscall"

	"golang.org/x/sys/windows"
)

// OwnSession keeps a new process away from the console.
func OwnSession() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{CreationFlags: windows.CREATE_NEW_PROCESS_GROUP | windows.CREATE_NO_WINDOW}
}

// Terminate ends the shell and its descendants. Windows has no gentler way.
func Terminate(shell int) {
	_ = exec.Command("taskkill", "/T", "/F", "/PID", strconv.Itoa(shell)).Run()
}

// Kill is the same as [Terminate].
func Kill(shell int) { Terminate(shell) }

// inhabited finds none, as Windows cannot trace a process to a shell that has ended.
func inhabited([]int) []int { return nil }
