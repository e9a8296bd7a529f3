// Package shell runs commands in bash with nobody at the keyboard.
//
// [Run] gives each command a session of its own, so it cannot reach the
// terminal and everything it starts can be stopped with it. Memory stays
// bounded whatever it prints: see [Output].
package shell

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"time"

	"glrs/core/shell/confine"
	"glrs/core/shell/process"
)

// stopGrace is how long a command has to end once it is asked to.
const stopGrace = time.Second

// A Command is a script and how to run it.
type Command struct {
	Script string
	// Args become $1 and onwards; they are never spliced into Script.
	Args []string
	Dir  string
	// Env holds NAME=value pairs that add to this process's environment.
	Env   []string
	Stdin string
	// Login makes bash read the user's profile first, which is slow.
	Login bool
	// Timeout is unlimited when zero.
	Timeout time.Duration
	// MaxStdout and MaxStderr are the bytes kept in memory, 1 MiB when zero.
	MaxStdout, MaxStderr int
	// OnOutput receives new text from both streams, at most ten times a second
	// and never after Run returns. Of a flood it gets only the latest part.
	OnOutput func(text string)
	// Mask replaces the keys, tokens and passwords of this process's environment in all of the output.
	Mask bool
	// Box, if set, confines the command by Policy, and keeps secrets out of the
	// environment that it inherits.
	Box    *confine.Box
	Policy confine.Policy
	// Leftovers, if set, takes charge of what the command leaves in the background.
	Leftovers *process.Leftovers
}

// A Result is how a command ended and what it printed.
type Result struct {
	Stdout Output `json:"stdout"`
	Stderr Output `json:"stderr"`
	// Code is the exit status, or 128 plus the signal that ended the shell.
	Code        int  `json:"code"`
	TimedOut    bool `json:"timedOut"`
	Interrupted bool `json:"interrupted"`
	// Confined is set if the command had a Box.
	Confined *confine.Report `json:"confined,omitempty"`
}

// Run runs c until its shell exits. The error is for a command that could not
// start. When ctx ends or time runs out, every process of the command is
// stopped and the result holds the output so far. Otherwise, what the command
// left in the background runs on, and its later output is dropped.
func Run(ctx context.Context, c Command) (Result, error) {
	if err := ctx.Err(); err != nil {
		return Result{}, err
	}
	var masked []secret
	if c.Mask {
		masked = secrets()
	}
	stdout, err := openStream(c.MaxStdout, c.OnOutput != nil, masked)
	if err != nil {
		return Result{}, err
	}
	stderr, err := openStream(c.MaxStderr, c.OnOutput != nil, masked)
	if err != nil {
		stdout.finish()
		return Result{}, err
	}
	var result Result
	bash, err := start(c, stdout.input, stderr.input)
	if err == nil {
		defer bash.Close()
		report := func() {
			if text := stdout.news() + stderr.news(); text != "" {
				c.OnOutput(text)
			}
		}
		defer report()
		result, err = wait(ctx, bash, c.Timeout, report)
		result.Confined = bash.Report()
	}
	result.Stdout, result.Stderr = stdout.finish(), stderr.finish()
	if result.TimedOut || result.Interrupted {
		bash.Kill()
	} else if own, ok := bash.(child); ok && err == nil && c.Leftovers != nil {
		// A box ends what is in it by itself.
		c.Leftovers.Add(own.cmd.Process.Pid)
	}
	return result, explain(err, c)
}

// A running shell is a child of this process, or of a [confine.Box].
type running interface {
	Wait() (code int, err error)
	Terminate()
	Kill()
	Report() *confine.Report
	Close()
}

type child struct {
	cmd    *exec.Cmd
	report *confine.Report
}

func (c child) Wait() (int, error) {
	if err := c.cmd.Wait(); c.cmd.ProcessState == nil {
		return 0, err
	}
	return process.ExitCode(c.cmd.ProcessState.Sys().(syscall.WaitStatus)), nil
}

func (c child) Terminate()              { process.Terminate(c.cmd.Process.Pid) }
func (c child) Kill()                   { process.Kill(c.cmd.Process.Pid) }
func (c child) Report() *confine.Report { return c.report }
func (c child) Close()                  {}

// start is the one place where a shell comes to life.
func start(c Command, stdout, stderr *os.File) (running, error) {
	flags := "-c"
	if c.Login {
		flags = "-lc"
	}
	cmd := exec.Command("bash", append([]string{flags, "--", c.Script, "glrs"}, c.Args...)...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = c.Dir, stdout, stderr
	inherited := cmd.Environ()
	if c.Box != nil {
		inherited = confine.WithoutSecrets(inherited)
	}
	cmd.Env = slices.Concat(inherited, unattended, c.Env)
	cmd.SysProcAttr = process.OwnSession()
	if c.Stdin != "" {
		cmd.Stdin, cmd.WaitDelay = strings.NewReader(c.Stdin), linger
	}
	if c.Box == nil {
		return child{cmd: cmd}, cmd.Start()
	}
	if tier, _ := c.Box.Tier(); tier == confine.None {
		return child{cmd, &confine.Report{Tier: tier}}, cmd.Start()
	}
	return c.Box.Start(c.Policy, cmd, stdout, stderr)
}

// unattended keeps programs from waiting for a person. Git's editor accepts
// the text that git proposes, so a merge goes through and a commit with no
// message fails.
var unattended = []string{
	"EDITOR=false", "VISUAL=false", "GIT_EDITOR=true", "GIT_SEQUENCE_EDITOR=true",
	"PAGER=cat", "GIT_PAGER=cat",
	"GIT_TERMINAL_PROMPT=0", "GCM_INTERACTIVE=never", "SSH_ASKPASS_REQUIRE=never",
}

// wait calls report at intervals until the shell has exited or been stopped.
func wait(ctx context.Context, bash running, timeout time.Duration, report func()) (result Result, err error) {
	exited := make(chan struct{})
	go func() {
		result.Code, err = bash.Wait()
		close(exited)
	}()
	// The timeout is counted in ticks, of which a suspended glrs misses all but one.
	const interval = 100 * time.Millisecond
	tick := time.NewTicker(interval)
	defer tick.Stop()
	var overdue <-chan time.Time
	cancelled := ctx.Done()
	stop := func() {
		bash.Terminate()
		cancelled, timeout, overdue = nil, 0, time.After(stopGrace)
	}
	for {
		select {
		case <-exited:
			return result, err
		case <-tick.C:
			report()
			if timeout > interval {
				timeout -= interval
			} else if timeout > 0 {
				result.TimedOut = true
				stop()
			}
		case <-cancelled:
			result.Interrupted = true
			stop()
		case <-overdue:
			bash.Kill()
		}
	}
}

// explain names the cause of a failed start, which the system blames on bash.
func explain(err error, c Command) error {
	if _, unconfinable := errors.AsType[*confine.Error](err); err == nil || unconfinable {
		return err
	}
	if info, dirErr := os.Stat(c.Dir); c.Dir != "" && (dirErr != nil || !info.IsDir()) {
		return fmt.Errorf("cannot run a command in %s: there is no such directory any more", c.Dir)
	}
	switch {
	case errors.Is(err, exec.ErrNotFound):
		return errors.New("cannot run a command: install bash, or add it to PATH")
	case errors.Is(err, syscall.E2BIG):
		return errors.New("the command is too long for this system: save it as a script and run that")
	case strings.Contains(c.Script, "\x00"):
		return errors.New(`the command holds a NUL byte: write it as an escape, such as printf '\0'`)
	}
	return fmt.Errorf("cannot start bash: %w", err)
}
