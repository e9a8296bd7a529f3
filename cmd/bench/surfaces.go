//go:build linux

package main

import (
	"context"
	"slices"
	"time"
)

// A turn starts the agent with some flags, sends it a message and waits for the answer.
type turn func(ctx context.Context, t *trial, flags []string) (outcome, error)

// A surface is a way to talk to glrs.
type surface struct {
	name string
	turn turn
}

func surfaces() []surface {
	return []surface{{"json", asJSON}, {"tui", onScreen}, {"acp", overACP}, {"ag-ui", overAGUI}}
}

func headless(ctx context.Context, t *trial, flags []string) (outcome, error) {
	return t.execute(ctx, slices.Concat(flags, t.headless)...)
}

func asJSON(ctx context.Context, t *trial, flags []string) (outcome, error) {
	return headless(ctx, t, append([]string{"--json"}, flags...))
}

func onScreen(ctx context.Context, t *trial, flags []string) (o outcome, err error) {
	t.terminal = flags
	o.figures, err = t.inTerminal(ctx, func(term *terminal) (figures, error) {
		earlier := len(t.server.Requests())
		if _, err := term.tmux(ctx, "send-keys", "Enter"); err != nil {
			return nil, err
		}
		if _, err := t.server.Wait(ctx, earlier+1); err != nil {
			return nil, err
		}
		// The word alone could be part of a call.
		err := term.await(ctx, lastWord+"\n", time.Hour, 20*time.Millisecond)
		_, o.stdout = term.shows(ctx, "")
		o.start = term.start
		return usageSince(term.start, term.pid).figures(), err
	})
	return o, err
}
