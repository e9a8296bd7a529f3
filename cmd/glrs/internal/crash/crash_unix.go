//go:build unix

// Package crash deals with the death of the process. Go runs no code after a
// panic on a goroutine that does not recover, nor after a fatal error, so a
// small shell stands by. It restores the terminal, and hands the runtime's
// report to `glrs crash-report`.
package crash

import (
	_ "embed"
	"os"
	"os/exec"
	"runtime/debug"
	"syscall"

	"glrs/core"
	"glrs/extapi"
)

// Watched says that a panic is best left to end the process.
const Watched = true

//go:embed watcher.sh
var watcher string

// Watch stands by until stop is called, which must not be deferred: a panic
// would call it too. With raw, it takes the terminal out of raw mode and writes
// modes to it. If it cannot start, a crash is only printed.
func Watch(h *extapi.Host, raw *os.File, modes string) (stop func()) {
	ends, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM, 0)
	if err != nil {
		return func() {}
	}
	syscall.CloseOnExec(ends[0])
	syscall.CloseOnExec(ends[1])
	// With next to no buffer, the dying process blocks on its report until the
	// terminal is restored, and the user's shell cannot get there first.
	_ = syscall.SetsockoptInt(ends[0], syscall.SOL_SOCKET, syscall.SO_SNDBUF, 1)
	report, watched := os.NewFile(uintptr(ends[0]), "crash report"), os.NewFile(uintptr(ends[1]), "crash report")
	defer report.Close()
	defer watched.Close()

	self, _ := os.Executable()
	session, log := nameless(), nameless()
	shell := exec.Command("/bin/sh", "-c", watcher, "glrs-crash-watcher", self)
	if raw != nil {
		shell.Args, shell.Stdin, shell.Stdout = append(shell.Args, modes), os.Stdin, raw
	}
	shell.Stderr, shell.ExtraFiles = os.Stderr, []*os.File{watched, session, log}
	shell.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if shell.Start() != nil {
		return func() {}
	}
	_ = debug.SetCrashOutput(report, debug.CrashOptions{})
	h.Debug.Mirror(log)
	name := func(id string) { _, _ = session.WriteAt([]byte(id+"\n"), 0) }
	name(h.Agent.Log().ID)
	unsubscribe := h.Agent.Subscribe(func(e core.Event) {
		if switched, ok := e.(core.Switched); ok {
			name(switched.ID)
		}
	})
	return func() {
		_ = shell.Process.Kill()
		_ = shell.Wait()
		_ = debug.SetCrashOutput(nil, debug.CrashOptions{})
		unsubscribe()
		h.Debug.Mirror(nil)
		_, _ = session.Close(), log.Close()
	}
}

// nameless returns a file that goes with the last process that has it open, or nil.
func nameless() *os.File {
	f, err := os.CreateTemp("", "glrs-")
	if err == nil {
		_ = os.Remove(f.Name())
	}
	return f
}
