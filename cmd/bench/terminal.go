//go:build linux

package main

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"glrs/core/model/scripted"
)

// A terminal is an agent's TUI in a tmux server of its own.
type terminal struct {
	*trial
	socket, tty string
	pid         int
	start       time.Time
	// ready is the time from the start until typed text showed.
	ready time.Duration
}

func tuiStart(ctx context.Context, t *trial) (figures, error) {
	return t.inTerminal(ctx, func(term *terminal) (figures, error) {
		return figures{toTyping: ms(term.ready)}, nil
	})
}

// settling is how long an agent gets to finish what it does at start-up.
const settling = 4 * time.Second

func tuiIdle(ctx context.Context, t *trial) (figures, error) {
	return t.inTerminal(ctx, func(term *terminal) (figures, error) {
		sleep(ctx, settling)
		before := treeUsage(term.pid)
		sleep(ctx, 10*time.Second)
		after := treeUsage(term.pid)
		if after.Memory == 0 {
			return nil, errors.New("it ended while idle")
		}
		return figures{cpu: ms(after.CPU - before.CPU), memory: mib(after.Memory)}, ctx.Err()
	})
}

func tuiStream(ctx context.Context, t *trial) (figures, error) {
	t.server.Add(scripted.Reply{Text: markdown(50_000), Chunk: 20, PaceMs: 4})
	return t.inTerminal(ctx, func(term *terminal) (figures, error) {
		sleep(ctx, settling)
		before, start := treeUsage(term.pid), time.Now()
		if _, err := term.tmux(ctx, "send-keys", "Enter"); err != nil {
			return nil, err
		}
		const patience = 20 * time.Second
		got := figures{}
		if err := term.await(ctx, lastWord, patience, 50*time.Millisecond); err != nil {
			// An agent that falls far behind has still done work worth showing.
			if shows, _ := term.shows(ctx, "scan"); !shows {
				return nil, err
			}
			got[unfinished] = 1
		}
		got[wall] = ms(time.Since(start))
		sleep(ctx, time.Second)
		got[cpu] = ms(treeUsage(term.pid).CPU - before.CPU)
		return got, nil
	})
}

// A stroke is a command for tmux, and the text that it brings to the screen.
type stroke struct {
	figure  figure
	command []string
	shows   string
}

func keys(names ...string) []string { return append([]string{"send-keys"}, names...) }

// timeKeys times each stroke in turn, in a TUI that has come to rest.
func (t *trial) timeKeys(ctx context.Context, strokes ...stroke) (figures, error) {
	return t.inTerminal(ctx, func(term *terminal) (figures, error) {
		sleep(ctx, time.Second)
		got := figures{}
		for _, s := range strokes {
			if shows, screen := term.shows(ctx, s.shows); shows {
				return nil, fmt.Errorf("the screen shows %q too early:\n%s", s.shows, screen)
			}
			start := time.Now()
			if _, err := term.tmux(ctx, s.command...); err != nil {
				return nil, err
			}
			if err := term.await(ctx, s.shows, 20*time.Second, time.Millisecond); err != nil {
				return nil, err
			}
			got[s.figure] = ms(time.Since(start))
		}
		got[memory] = mib(usageSince(term.start, term.pid).Memory)
		return got, nil
	})
}

// inTerminal starts the TUI, types until the text shows, and hands over to use.
func (t *trial) inTerminal(ctx context.Context, use func(*terminal) (figures, error)) (figures, error) {
	term := &terminal{trial: t, socket: filepath.Join(t.dir, rand.Text()[:8])}
	// The shell waits for a line, so that the start of tmux is not timed.
	pane, err := term.tmux(ctx, append([]string{"new-session", "-d", "-x", "120", "-y", "40", "-P", "-F", "#{pane_pid} #{pane_tty}",
		"sh", "-c", `read -r _; exec "$@"`, "sh"}, t.commandLine(t.terminal)...)...)
	if err != nil {
		return nil, err
	}
	if _, err := fmt.Sscan(pane, &term.pid, &term.tty); err != nil {
		return nil, fmt.Errorf("tmux printed %q: %w", pane, err)
	}
	defer term.close(context.WithoutCancel(ctx))
	if _, err := term.tmux(ctx, "set", "-g", "remain-on-exit", "on", ";", "send-keys", "Enter"); err != nil {
		return nil, err
	}
	term.start = time.Now()
	if err := term.typeUntilShown(ctx); err != nil {
		return nil, err
	}
	term.ready = time.Since(term.start)
	return use(term)
}

// quit lets the agent end by itself, with what it has yet to save.
func (term *terminal) quit(ctx context.Context) {
	_ = unix.Kill(term.pid, unix.SIGTERM)
	awaitEnd(ctx, term.pid)
}

func (term *terminal) close(ctx context.Context) {
	endGroup(term.pid)
	// A dying agent still holds its locks, which the next run may need.
	dying, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	awaitEnd(dying, term.pid)
	_, _ = term.tmux(ctx, "kill-server")
}

func (term *terminal) typeUntilShown(ctx context.Context) error {
	tty, err := unix.Open(term.tty, unix.O_RDONLY|unix.O_NOCTTY|unix.O_CLOEXEC, 0)
	if err != nil {
		return err
	}
	defer unix.Close(tty)
	const marker = "zqz"
	failure := errors.New("it never took over the terminal")
	for start := time.Now(); failure != nil && time.Since(start) < time.Minute && ctx.Err() == nil; {
		modes, err := unix.IoctlGetTermios(tty, unix.TCGETS)
		if err != nil {
			return fmt.Errorf("it ended early: %w", term.await(ctx, marker, 0, 0))
		}
		// Until echo is off, it is the kernel that shows typed text.
		if modes.Lflag&unix.ECHO != 0 {
			sleep(ctx, time.Millisecond)
			continue
		}
		if _, err := term.tmux(ctx, "send-keys", "-l", marker); err != nil {
			return err
		}
		failure = term.await(ctx, marker, 50*time.Millisecond, time.Millisecond)
	}
	return failure
}

// await polls the screen until it shows text.
func (term *terminal) await(ctx context.Context, text string, limit, every time.Duration) error {
	for start := time.Now(); ; sleep(ctx, every) {
		shows, screen := term.shows(ctx, text)
		if shows {
			return nil
		}
		if time.Since(start) >= limit || ctx.Err() != nil {
			return fmt.Errorf("the screen does not show %q:\n%s", text, strings.TrimSpace(screen))
		}
	}
}

func (term *terminal) shows(ctx context.Context, text string) (shows bool, screen string) {
	screen, err := term.tmux(ctx, "capture-pane", "-p")
	if err != nil {
		return false, err.Error()
	}
	return strings.Contains(screen, text), screen
}

func (term *terminal) tmux(ctx context.Context, args ...string) (string, error) {
	return output(term.command(ctx, "tmux", append([]string{"-u", "-f", "/dev/null", "-S", term.socket}, args...)...))
}

func sleep(ctx context.Context, d time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(d):
	}
}
