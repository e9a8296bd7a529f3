//go:build unix

package terminal

import (
	"os"
	"os/exec"
	"runtime/debug"
	"syscall"
)

// restorer waits for the first line of a crash report, or for glrs to vanish.
// It then undoes raw mode and the screen's modes, and repeats that line, which
// went to the screen it has just left.
const restorer = `trap '' TTOU
IFS= read -r first <&3
stty icanon echo isig iexten opost icrnl ixon
printf '%s%s\n' "$1" "$first"
cat <&3 >/dev/null`

// RestoreOnCrash has the terminal restored if the process dies before the
// returned function is called. Go runs no code after a panic on a goroutine
// that does not recover, so a small shell does it, and writes modes to out.
func RestoreOnCrash(out *os.File, modes string) (cancel func()) {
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

	shell := exec.Command("/bin/sh", "-c", restorer, "glrs-restore-terminal", modes)
	shell.Stdin, shell.Stdout, shell.ExtraFiles = os.Stdin, out, []*os.File{watched}
	shell.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if shell.Start() != nil {
		return func() {}
	}
	_ = debug.SetCrashOutput(report, debug.CrashOptions{})
	return func() {
		_ = shell.Process.Kill()
		_ = shell.Wait()
		_ = debug.SetCrashOutput(nil, debug.CrashOptions{})
	}
}
