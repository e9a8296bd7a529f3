package runtime

import (
	"errors"
	"io/fs"
	"os"
	"syscall"
)

func errnoName(errno syscall.Errno) string {
	switch {
	case errors.Is(errno, fs.ErrExist):
		return "EEXIST"
	case errors.Is(errno, fs.ErrPermission):
		return "EACCES"
	}
	return ""
}

func access(path string, _ uint32) error {
	_, err := os.Stat(path)
	return err
}

func ownGroup() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{CreationFlags: syscall.CREATE_NEW_PROCESS_GROUP}
}

// kill ends a process, as Windows has no signals. The signal "0" only checks for it.
func kill(pid int, name string) error {
	process, err := os.FindProcess(max(pid, -pid))
	if err != nil || name == "0" {
		return err
	}
	return process.Kill()
}

func exitSignal(*os.ProcessState) string { return "" }
