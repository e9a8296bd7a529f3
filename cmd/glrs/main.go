// Command glrs is a coding agent for the terminal.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"
	"time"

	"glrs/core/config"
	"glrs/core/shell/gocache"
	"glrs/core/text"
	"glrs/extapi"
	"glrs/extapi/clock"
)

// windDown is how long after one signal another ends glrs on the spot. Signals often come in
// twos, as when a terminal closes, and commands would then be left running.
const windDown = 3 * time.Second

func main() { os.Exit(execute()) }

// execute does what the command line asks, and returns the exit status.
func execute() int {
	if len(os.Args) == 3 && os.Args[1] == gocache.Flag {
		return report(gocache.Serve(os.Stdin, os.Stdout, os.Getenv("GOCACHE"), os.Args[2]))
	}
	tuneCollector()
	ctx, cancel := context.WithCancelCause(context.Background())
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	if !signal.Ignored(syscall.SIGHUP) { // as it is under nohup
		signal.Notify(signals, syscall.SIGHUP)
	}
	go func() {
		cancel(status(128 + (<-signals).(syscall.Signal)))
		clock.Hurry()
		time.Sleep(windDown)
		signal.Stop(signals)
	}()
	whenReaderLeaves(func() { cancel(readerLeft) })

	err := run(ctx, os.Args[1:])
	if errors.Is(err, syscall.EPIPE) && stdoutBroken() {
		cancel(readerLeft)
	}
	if ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	return report(err)
}

// A status is an error that has been explained already, and only sets the exit status.
type status int

// readerLeft is the status of a run whose stdout nobody reads any more, as after `| head`.
const readerLeft = status(128 + syscall.SIGPIPE)

func (s status) Error() string { return fmt.Sprintf("exit status %d", int(s)) }

// report prints what went wrong, and returns the exit status for it.
func report(err error) int {
	if _, explained := errors.AsType[status](err); err != nil && !explained {
		fmt.Fprintln(os.Stderr, "glrs:", text.Clean(err.Error()))
	}
	return statusOf(err)
}

func statusOf(err error) int {
	if err == nil {
		return 0
	}
	if code, ok := errors.AsType[status](err); ok {
		return int(code)
	}
	_, usage := errors.AsType[*extapi.UsageError](err)
	_, misconfigured := errors.AsType[*config.Error](err)
	if usage || misconfigured {
		return 2
	}
	return 1
}

func usagef(format string, args ...any) error {
	return &extapi.UsageError{Err: fmt.Errorf(format, args...)}
}
