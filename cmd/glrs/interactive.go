package main

import (
	"context"
	"errors"
	"os"
	"slices"
	"time"

	"github.com/charmbracelet/x/term"

	"glrs/cmd/glrs/internal/crash"
	"glrs/cmd/glrs/internal/plain"
	"glrs/cmd/glrs/internal/tui"
	"glrs/core"
	"glrs/core/config"
	"glrs/extapi"
	"glrs/extapi/ui"
)

// forceGrace is how long a forced exit lets a command be killed and the session be closed.
const forceGrace = 1200 * time.Millisecond

// interactive holds a conversation on the surface that suits the terminal.
func interactive(ctx context.Context, inv *invocation, args []string) error {
	inv.Mode = extapi.Interactive
	return withHost(inv.Options, func(h *extapi.Host) error {
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		defer context.AfterFunc(h.Leaving(), cancel)()
		start := func(ctx context.Context, surface ui.Asker) (string, error) {
			message, err := begin(ctx, h, surface, args)
			isSetup := func(c extapi.Command) bool { return c.Name == "setup" }
			if err == nil && surface != nil && h.NeedsModel() && slices.ContainsFunc(h.Commands(), isSetup) {
				h.Submit(ctx, "/setup", false)
			}
			return message, err
		}

		var err error
		switch {
		case isTerminal(os.Stdin) && isTerminal(os.Stdout) && fullScreen(inv, h.Config().TUI):
			err = tui.Run(ctx, h, start)
		case isTerminal(os.Stdin) && isTerminal(os.Stderr):
			err = plain.Prompt(ctx, h, start)
		default:
			var outcome core.Outcome
			stop := crash.Watch(h, nil, "")
			if outcome, err = plain.Pipe(ctx, h, decodedStdin(), start); err == nil && outcome == core.Failed {
				err = status(1)
			}
			stop()
		}
		switch {
		case errors.Is(err, plain.ErrForced):
			time.AfterFunc(forceGrace, func() { os.Exit(130) })
			return status(130)
		case errors.Is(err, context.Canceled):
			return nil // the user left during the start
		}
		return err
	})
}

// fullScreen chooses the surface for a terminal. The first case that applies decides.
func fullScreen(inv *invocation, configured *bool) bool {
	switch {
	case os.Getenv("TERM") == "dumb":
		return false
	case inv.tui || inv.noTUI:
		return inv.tui
	case config.Env("NO_TUI") != "":
		return false
	case configured != nil:
		return *configured
	}
	return os.Getenv("CI") == ""
}

func isTerminal(f *os.File) bool { return term.IsTerminal(f.Fd()) }
