package keeper

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strconv"

	"golang.org/x/sys/unix"

	"glrs/core/shell/process"
)

// A system holds the thread from which shells are forked. Mounts, Landlock,
// seccomp and capabilities all belong to a thread, so it is restricted once and
// serves until the plan, or what is at the plan's paths, changes.
type system struct {
	thread   chan func()
	stamp    string
	reserved reservations
	private  privates
}

func (k *keeper) prepare() error {
	// A command must not reach the unrestricted threads through the memory that they share.
	err := errors.Join(unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0), unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0))
	if err == nil && k.Namespaces {
		k.private, err = privates{}, furnish()
	}
	return err
}

func (k *keeper) start(request *Request, streams []*os.File) (pid int, err error) {
	plan := &request.Plan
	var own map[string]string
	if k.Namespaces {
		k.reserved.add(plan.Reserve)
		if own, err = k.private.open(plan); err != nil {
			return 0, err
		}
	}
	rules := k.rules(plan)
	if stamp := stampOf(plan, append(rules.split(), plan.Reserve...)) + fmt.Sprint(own); stamp != k.stamp {
		k.replaceThread()
		if err := k.onThread(func() error { return k.restrict(plan, own, rules) }); err != nil {
			return 0, err
		}
		k.stamp = stamp
	}
	err = k.onThread(func() (err error) {
		pid, err = spawn(request, streams)
		return err
	})
	return pid, err
}

func (s *system) replaceThread() {
	if s.thread != nil {
		close(s.thread)
	}
	s.thread, s.stamp = make(chan func()), ""
	go func(jobs <-chan func()) {
		runtime.LockOSThread() // For good: the thread ends with this goroutine.
		for job := range jobs {
			job()
		}
	}(s.thread)
}

func (s *system) onThread(job func() error) error {
	done := make(chan error)
	s.thread <- func() { done <- job() }
	return <-done
}

// stampOf changes when the plan does, when one of its paths comes to mean
// another file, and when one of the folders gains or loses an entry.
func stampOf(plan *Plan, folders []string) string {
	var stamp []byte
	var stat unix.Stat_t
	for _, paths := range [][]string{plan.Write, plan.ReadOnly, plan.Protect, plan.Hide, folders} {
		for _, path := range paths {
			stamp = append(append(stamp, path...), 0)
			if unix.Lstat(path, &stat) != nil {
				continue
			}
			stamp = strconv.AppendUint(stamp, stat.Ino, 16)
			// The number of a file that was replaced can be used again.
			if stat.Mode&unix.S_IFMT != unix.S_IFDIR || slices.Contains(folders, path) {
				stamp = strconv.AppendInt(stamp, stat.Ctim.Nano(), 16)
			}
		}
		stamp = append(stamp, 0)
	}
	return string(stamp)
}

// restrict confines the calling thread, beyond undoing.
func (k *keeper) restrict(plan *Plan, own map[string]string, rules rules) error {
	// Root keeps its rights over files, as a project may belong to another user.
	var kept uint32 = 1 << unix.CAP_DAC_OVERRIDE
	if k.Namespaces {
		kept |= 1<<unix.CAP_CHOWN | 1<<unix.CAP_FOWNER | 1<<unix.CAP_NET_BIND_SERVICE
		if err := mountPlan(plan, own); err != nil {
			return err
		}
	}
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		return fmt.Errorf("giving up new privileges: %w", err)
	}
	if err := rules.enforce(); err != nil {
		return fmt.Errorf("landlock: %w", err)
	}
	if err := keepCapabilities(kept); err != nil {
		return fmt.Errorf("dropping capabilities: %w", err)
	}
	if err := filterCalls(k.Setup); err != nil {
		return fmt.Errorf("seccomp: %w", err)
	}
	return nil
}

func keepCapabilities(kept uint32) error {
	header := unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}
	var sets [2]unix.CapUserData
	if err := unix.Capget(&header, &sets[0]); err != nil {
		return err
	}
	kept &= sets[0].Permitted
	sets = [2]unix.CapUserData{{Effective: kept, Permitted: kept}}
	return unix.Capset(&header, &sets[0])
}

// idle is called when the last shell has ended. Without mounts, protected paths
// are checked at that point, so nothing may live on to change them afterwards.
func (k *keeper) idle() (swept bool) { return !k.Namespaces && sweep() }

// handOut is called when a process has ended. busy says that others still run.
func (k *keeper) handOut(busy bool) (apart []string) {
	for _, p := range k.private {
		apart = append(apart, p.handOut(busy)...)
	}
	return apart
}

func (k *keeper) finish() {
	sweep()
	for _, p := range k.private {
		p.close()
	}
	k.reserved.release()
}

// sweep kills every process below this one, and reports whether there was any.
// Orphans become its children, so it goes on until it has none.
func sweep() (found bool) {
	self := strconv.Itoa(os.Getpid())
	for {
		if pid, err := unix.Wait4(-1, nil, unix.WNOHANG, nil); err != nil {
			return found
		} else if pid > 0 {
			continue
		}
		found = true
		for _, pid := range process.All() {
			stat, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/stat")
			// After the name come the state and the parent.
			if fields := bytes.Fields(stat[bytes.LastIndexByte(stat, ')')+1:]); len(fields) > 1 && string(fields[1]) == self {
				_ = unix.Kill(pid, unix.SIGKILL)
			}
		}
		_, _ = unix.Wait4(-1, nil, 0, nil)
	}
}
