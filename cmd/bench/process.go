//go:build linux

package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// usage is what a process and its children used.
type usage struct {
	Start     time.Time
	Wall, CPU time.Duration
	// Memory is resident bytes.
	Memory int64
}

func (u usage) figures() figures {
	return figures{wall: ms(u.Wall), cpu: ms(u.CPU), memory: mib(u.Memory)}
}

// usageSince is what a running process has used, with its own memory at its peak.
func usageSince(start time.Time, pid int) usage {
	took, used := time.Since(start), treeUsage(pid)
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	_, peak, _ := strings.Cut(string(status), "VmHWM:")
	var kib int64
	_, _ = fmt.Sscan(peak, &kib)
	return usage{Start: start, Wall: took, CPU: used.CPU, Memory: max(used.Memory, kib<<10)}
}

// measure runs args[1:] with its output in the file args[0], and prints its usage.
// It has a small process to itself, because a child's peak memory starts at its parent's.
func measure(ctx context.Context, args []string) error {
	stdout, err := os.Create(args[0])
	if err != nil {
		return err
	}
	defer stdout.Close()
	stderr, err := os.Create(args[0] + ".errors")
	if err != nil {
		return err
	}
	defer stderr.Close()
	cmd := exec.CommandContext(ctx, args[1], args[2:]...)
	cmd.Stdout, cmd.Stderr, cmd.SysProcAttr = stdout, stderr, &syscall.SysProcAttr{Setsid: true}
	used := usage{Start: time.Now()}
	if err := cmd.Start(); err != nil {
		return err
	}
	defer endGroup(cmd.Process.Pid)
	ended := make(chan error)
	go func() {
		err := cmd.Wait()
		used.Wall = time.Since(used.Start)
		ended <- err
	}()
	for sample := time.Tick(25 * time.Millisecond); ; {
		select {
		case <-sample:
			used.Memory = max(used.Memory, treeUsage(cmd.Process.Pid).Memory)
		case err := <-ended:
			if err != nil {
				said, _ := os.ReadFile(stderr.Name())
				return fmt.Errorf("%w\n%s", err, said[max(0, len(said)-1000):])
			}
			used.CPU = cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
			if system, ok := cmd.ProcessState.SysUsage().(*syscall.Rusage); ok {
				used.Memory = max(used.Memory, int64(system.Maxrss)<<10) //nolint:unconvert // It has 32 bits on some systems.
			}
			return json.NewEncoder(os.Stdout).Encode(used)
		}
	}
}

// endGroup kills what is left of the process group that pid leads.
func endGroup(pid int) { _ = syscall.Kill(-pid, syscall.SIGKILL) }

// awaitEnd waits for a process that need not be a child.
func awaitEnd(ctx context.Context, pid int) {
	process, err := unix.PidfdOpen(pid, 0)
	if err != nil {
		return // It is gone.
	}
	defer unix.Close(process)
	for ended := 0; ended <= 0 && ctx.Err() == nil; {
		ended, _ = unix.Poll([]unix.PollFd{{Fd: int32(process), Events: unix.POLLIN}}, 100)
	}
}

// treeUsage sums the CPU time and present memory of pid and its descendants.
func treeUsage(pid int) (used usage) {
	stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	if err != nil {
		return used // It has just ended.
	}
	// These are places in proc_pid_stat(5), counted from after the program's name.
	const flags, firstTime, lastTime, resident = 6, 11, 14, 21
	const tick, forkedNoExec = 10 * time.Millisecond, 0x40
	fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
	for _, field := range fields[firstTime : lastTime+1] {
		ticks, _ := strconv.Atoi(field)
		used.CPU += time.Duration(ticks) * tick
	}
	// Between fork and exec, a child shows its parent's memory as its own.
	if bits, _ := strconv.ParseUint(fields[flags], 10, 32); bits&forkedNoExec == 0 {
		pages, _ := strconv.ParseInt(fields[resident], 10, 64)
		used.Memory = pages * int64(os.Getpagesize())
	}
	for _, child := range childrenOf(pid) {
		below := treeUsage(child)
		used.CPU, used.Memory = used.CPU+below.CPU, used.Memory+below.Memory
	}
	return used
}

// sharedOnce is the memory of pid and its descendants, with pages that they share counted once.
func sharedOnce(pid int) (size int64) {
	sums, _ := os.ReadFile(fmt.Sprintf("/proc/%d/smaps_rollup", pid))
	_, figure, _ := strings.Cut(string(sums), "\nPss:")
	_, _ = fmt.Sscan(figure, &size)
	size <<= 10
	for _, child := range childrenOf(pid) {
		size += sharedOnce(child)
	}
	return size
}

func childrenOf(pid int) (children []int) {
	lists, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/children", pid))
	for _, list := range lists {
		listed, _ := os.ReadFile(list)
		for child := range strings.FieldsSeq(string(listed)) {
			id, _ := strconv.Atoi(child)
			children = append(children, id)
		}
	}
	return children
}
