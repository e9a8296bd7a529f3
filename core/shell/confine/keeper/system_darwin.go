package keeper

import (
	"fmt"
	"os"
	"os/exec"
	"slices"
	"syscall"
)

const sandboxExec = "/usr/bin/sandbox-exec"

// A system remembers the shells whose process groups may still have members.
type system struct{ groups []int }

// prepare tries Seatbelt, which is refused inside another sandbox.
func (k *keeper) prepare() error {
	args := append(seatbelt(&Plan{}, k.Temp), "/usr/bin/true")
	if output, err := exec.Command(sandboxExec, args...).CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w: %s", sandboxExec, err, output)
	}
	return nil
}

func (k *keeper) start(request *Request, streams []*os.File) (int, error) {
	request.Args = slices.Concat([]string{sandboxExec}, seatbelt(&request.Plan, k.Temp), []string{request.Path}, request.Args[1:])
	request.Path = sandboxExec
	pid, err := spawn(request, streams)
	if err == nil {
		k.groups = append(k.groups, pid)
	}
	return pid, err
}

// idle forgets the groups that have ended, as their ids may be used again.
func (k *keeper) idle() (swept bool) {
	k.groups = slices.DeleteFunc(k.groups, func(group int) bool { return syscall.Kill(-group, 0) != nil })
	return false
}

// handOut has nothing to do, as Seatbelt cannot make a folder private.
func (k *keeper) handOut(bool) []string { return nil }

func (k *keeper) finish() {
	for _, group := range k.groups {
		_ = syscall.Kill(-group, syscall.SIGKILL)
	}
}
