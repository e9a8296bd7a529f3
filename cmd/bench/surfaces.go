//go:build linux

package main

import (
	"context"
	"slices"
	"time"
)

// A prompt is what the user sends: a message, or a slash command.
type prompt struct {
	flags []string
	// command, if set, is sent in place of a message, and ending is the last that it prints.
	command, ending string
	// resumed puts it after the job's stored conversation.
	resumed bool
}

// A turn starts the agent, sends it a prompt and waits for the answer.
type turn func(ctx context.Context, t *trial, p prompt) (outcome, error)

// A surface is a way to talk to glrs.
type surface struct {
	// name is for the -via flag, and title for the table.
	name, title string
	turn        turn
}

func surfaces() []surface {
	return []surface{
		{"p", "`-p`", headless}, {"json", "`--json`", asJSON}, {"tui", "TUI", onScreen}, {"acp", "ACP", overACP}, {"ag-ui", "AG-UI", overAGUI},
	}
}

// arguments are the prompt's flags, with those that resume.
func (t *trial) arguments(p prompt) []string {
	if p.resumed {
		return slices.Concat(p.flags, t.resuming())
	}
	return p.flags
}

func headless(ctx context.Context, t *trial, p prompt) (outcome, error) {
	if p.command != "" {
		return t.execute(ctx, slices.Concat(t.arguments(p), []string{"code", p.command})...)
	}
	return t.execute(ctx, slices.Concat(t.arguments(p), t.headless)...)
}

func asJSON(ctx context.Context, t *trial, p prompt) (outcome, error) {
	p.flags = append([]string{"--json"}, p.flags...)
	return headless(ctx, t, p)
}

func onScreen(ctx context.Context, t *trial, p prompt) (o outcome, err error) {
	t.terminal = t.arguments(p)
	o.figures, err = t.inTerminal(ctx, func(term *terminal) (figures, error) {
		// The word alone could be part of a call.
		send, ending, earlier := keys("Enter"), lastWord+"\n", len(t.server.Requests())
		if p.command != "" {
			send, ending = keys("C-u", p.command, "Enter"), p.ending
		}
		if _, err := term.tmux(ctx, send...); err != nil {
			return nil, err
		}
		if p.command == "" {
			if _, err := t.server.Wait(ctx, earlier+1); err != nil {
				return nil, err
			}
		}
		err := term.await(ctx, ending, time.Hour, 20*time.Millisecond)
		_, o.stdout = term.shows(ctx, "")
		o.start = term.start
		defer term.quit(ctx)
		return usageSince(term.start, term.pid).figures(), err
	})
	return o, err
}
