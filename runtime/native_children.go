package runtime

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/dop251/goja"
)

// A command is a process to start. JavaScript spells its fields as Go does.
type command struct {
	Argv, Env []string
	Dir       string
	Piped     [3]bool // stdin, stdout, stderr; the others are the null device
	Detached  bool    // it outlives its scope
}

// A child is a process that was started.
type child struct {
	Pid                   int
	Stdin, Stdout, Stderr *pipe
	cmd                   *exec.Cmd
	exited                chan struct{}
}

func (*child) isHandle() {}

func (r *Runtime) childrenGroup() group {
	return group{
		"start": r.startChild,
		"run":   r.runChild,
		"closed": func() *child {
			p := &pipe{strings.NewReader(""), io.Discard, func() {}}
			return &child{Stdin: p, Stdout: p, Stderr: p}
		},
		"wait":   (*child).wait,
		"signal": (*child).signal,
		"read":   (*pipe).read,
		"write":  (*pipe).write,
		"close":  func(p *pipe) { p.close() },
		"which":  func(name, path string) string { return which(name, path, r.options.Dir) },
		"kill": func(pid int, signal string) error {
			if signal != "0" && (pid == 0 || pid == -1 || max(pid, -pid) == os.Getpid()) {
				return errors.New("an extension cannot signal glrs itself")
			}
			return kill(pid, signal)
		},
	}
}

// which looks for a program in the given PATH, not glrs's own. It gives "" if there is none.
func which(name, path, dir string) string {
	folders := filepath.SplitList(path)
	if filepath.Base(name) != name {
		folders = []string{""}
	}
	for _, folder := range folders {
		candidate := filepath.Join(folder, name)
		if !filepath.IsAbs(candidate) {
			candidate = filepath.Join(dir, candidate)
		}
		if found, err := exec.LookPath(candidate); err == nil {
			return found
		}
	}
	return ""
}

func (r *Runtime) startChild(c command) (*child, error) {
	dir, path := r.absolute(cmp.Or(c.Dir, ".")), os.Getenv("PATH")
	for _, variable := range c.Env {
		if name, value, _ := strings.Cut(variable, "="); strings.EqualFold(name, "PATH") {
			path = value
		}
	}
	program := which(c.Argv[0], path, dir)
	if program == "" {
		return nil, pathError("spawn", c.Argv[0], syscall.ENOENT)
	}
	if _, err := os.Stat(dir); err != nil {
		return nil, err
	}
	cmd := &exec.Cmd{Path: program, Args: c.Argv, Env: append([]string{}, c.Env...), Dir: dir, SysProcAttr: ownGroup()}
	ch := &child{cmd: cmd, exited: make(chan struct{})}

	// Pipes from exec.Cmd would be closed by Wait, with output still unread.
	ctx := r.Current().ctx
	var opened []*pipe
	for i, piped := range c.Piped {
		if !piped {
			continue
		}
		theirs, ours, err := os.Pipe()
		if err != nil {
			return nil, err
		}
		if i > 0 {
			theirs, ours = ours, theirs
		}
		defer theirs.Close()
		p := newPipe(ctx, ours, ours, func() { _ = ours.Close() })
		opened = append(opened, p)
		switch i {
		case 0:
			cmd.Stdin, ch.Stdin = theirs, p
		case 1:
			cmd.Stdout, ch.Stdout = theirs, p
		case 2:
			cmd.Stderr, ch.Stderr = theirs, p
		}
	}
	if err := cmd.Start(); err != nil {
		for _, p := range opened {
			p.close()
		}
		return nil, err
	}
	ch.Pid = cmd.Process.Pid
	if !c.Detached {
		r.children.Store(ch, nil)
	}
	stop := context.AfterFunc(ctx, func() { r.endChild(ch) })
	go func() {
		_ = cmd.Wait()
		stop()
		r.children.Delete(ch)
		if ch.Stdin != nil {
			ch.Stdin.close()
		}
		close(ch.exited)
	}()
	return ch, nil
}

func (r *Runtime) endChild(ch *child) {
	if _, attached := r.children.Load(ch); attached {
		_ = ch.signal("SIGKILL")
	}
}

// signal reaches the child's whole group, so that a shell's own children stop with it.
func (ch *child) signal(name string) error {
	select {
	case <-ch.exited:
		return nil
	default:
	}
	if err := kill(-ch.Pid, name); !errors.Is(err, syscall.ESRCH) {
		return err
	}
	return nil
}

func (ch *child) wait() map[string]any {
	<-ch.exited
	if signal := exitSignal(ch.cmd.ProcessState); signal != "" {
		return map[string]any{"status": nil, "signal": signal}
	}
	return map[string]any{"status": ch.cmd.ProcessState.ExitCode(), "signal": nil}
}

// runChild runs a command to its end, holding the loop. It is killed after timeout milliseconds,
// unless that is 0, or when it has printed more than limit bytes to one stream.
func (r *Runtime) runChild(c command, input []byte, timeout, limit float64) (goja.Value, error) {
	c.Piped = [3]bool{true, true, true}
	ch, err := r.startChild(c)
	if err != nil {
		return nil, err
	}
	var cut atomic.Value
	end := func(code string) {
		cut.CompareAndSwap(nil, code)
		_ = ch.signal("SIGKILL")
		ch.Stdout.close()
		ch.Stderr.close()
	}
	if timeout > 0 {
		defer time.AfterFunc(time.Duration(min(timeout, 1<<31))*time.Millisecond, func() { end("ETIMEDOUT") }).Stop()
	}
	var streams sync.WaitGroup
	var output [2][]byte
	most := int64(min(limit, maxRead))
	for i, p := range []*pipe{ch.Stdout, ch.Stderr} {
		streams.Go(func() {
			defer p.close()
			if output[i], _ = io.ReadAll(io.LimitReader(p, most+1)); int64(len(output[i])) > most {
				end("ENOBUFS")
			}
		})
	}
	r.Blocking(func() {
		_, _ = ch.Stdin.Write(input) // a program need not read it
		ch.Stdin.close()
		streams.Wait()
		<-ch.exited
	})
	result := r.Value(ch.wait()).(*goja.Object)
	return result, errors.Join(result.Set("pid", ch.Pid), result.Set("cut", cut.Load()),
		result.Set("stdout", r.nativeValue(output[0])), result.Set("stderr", r.nativeValue(output[1])))
}
