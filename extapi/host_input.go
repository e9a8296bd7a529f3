package extapi

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"glrs/core"
	"glrs/core/mentions"
	"glrs/core/text"
	"glrs/extapi/internal/arg"
	"glrs/runtime"
)

// Remember adds a line that the user typed to the prompt history.
func (h *Host) Remember(line string) {
	if err := h.Prompts.Add(h.Agent.Log().ID, line); err != nil {
		h.Debug.Printf("the prompt history could not be saved: %v", err)
	}
}

// Submit takes a line that the user entered: a /command, a !command, exit or a
// message. It returns when a command has run or a message is queued; what comes
// of either arrives as events.
func (h *Host) Submit(ctx context.Context, line string, steer bool) {
	h.catchUp(ctx)
	var err error
	if name, args, ok := commandIn(line); ok {
		err = h.runCommand(ctx, name, args)
	} else if command, ok := strings.CutPrefix(line, "!"); ok {
		err = h.runBang(ctx, strings.TrimSpace(command))
	} else if strings.TrimSpace(line) == "exit" {
		h.leave()
	} else if strings.TrimSpace(line) == "" {
		h.Agent.Release()
	} else {
		err = h.hear(ctx, core.Input{Text: line, Steer: steer})
	}
	if err != nil && ctx.Err() == nil {
		h.warn(err)
	}
}

// IsCommand reports whether Submit would take a line for a /command or a !command.
func IsCommand(line string) bool {
	_, _, ok := commandIn(line)
	return ok || strings.HasPrefix(line, "!")
}

// RunsDuringTurn reports whether a line is a /command that may run while the agent works.
func (h *Host) RunsDuringTurn(line string) bool {
	name, _, _ := commandIn(line)
	return slices.ContainsFunc(h.Commands(), func(c Command) bool { return c.Name == name && c.DuringTurn })
}

// commandIn splits a line that is a command. A path such as /usr/bin is not one.
func commandIn(line string) (name, args string, ok bool) {
	words := strings.Fields(line)
	if !strings.HasPrefix(line, "/") || words[0] == "/" || strings.Contains(words[0][1:], "/") {
		return "", "", false
	}
	return strings.ToLower(words[0][1:]), strings.TrimSpace(line[len(words[0]):]), true
}

func (h *Host) runCommand(ctx context.Context, name, args string) error {
	found := h.suite().commands.find(name)
	if found == nil {
		var known []string
		for _, command := range h.Commands() {
			known = append(known, "/"+command.Name)
		}
		return fmt.Errorf("there is no command /%s%s", name, text.Suggest("/"+name, known))
	}
	if !found.value.DuringTurn && !h.Agent.Idle() {
		return fmt.Errorf("/%s has to wait until the turn ends", name)
	}
	if err := found.value.run.await(ctx, nil, args); err != nil {
		return fmt.Errorf("/%s failed: %w", name, found.ext.forUser(err))
	}
	return nil
}

// Expand returns the message that the prompt of a headless run stands for. A
// command that is a Markdown file only sends text, and so gives that. No other
// command runs, as such a prompt may be anybody's text.
func (h *Host) Expand(ctx context.Context, prompt string) (core.Input, error) {
	name, args, ok := commandIn(prompt)
	found := h.suite().commands.find(name)
	if !ok || found == nil {
		return h.Attach(ctx, core.Input{Text: prompt}), nil
	}
	if !strings.HasSuffix(strings.ToLower(found.value.Origin), ".md") {
		return core.Input{}, fmt.Errorf("-p does not run /%s; pipe it instead: echo /%s | glrs --continue", name, name)
	}
	held, done, err := h.Agent.Hold(ctx, "reading")
	if err != nil {
		return core.Input{}, fmt.Errorf("/%s cannot start: %w", name, err)
	}
	defer done()
	err = h.runCommand(held, name, args)
	in, _ := h.Agent.TakeBack()
	return in, err
}

// forUser words what a command or a flag threw. A position helps its author, and
// nobody who mistyped one of ours.
func (e *extension) forUser(err error) error {
	if thrown, ok := errors.AsType[*runtime.Error](err); ok && e.FirstParty() {
		return errors.New(thrown.Message)
	}
	return err
}

// Say is Submit for a message that is never a command, and may have attachments.
func (h *Host) Say(ctx context.Context, in core.Input) error {
	if h.catchUp(ctx); in.Onward {
		h.Agent.Send(in)
		return nil
	}
	return h.hear(ctx, in)
}

// hear queues a typed message, unless an input handler swallows it.
func (h *Host) hear(ctx context.Context, in core.Input) error {
	defer h.hold()()
	swallowed := false
	err := h.suite().consult(ctx, userInput, func() any { return fields{"text": in.Text} }, func(result arg.Value) bool {
		if result.IsString() {
			in.Text = result.Str()
		} else if result.IsObject() {
			in.Text = result.Field("text").StrOr(in.Text)
			if behaviour := result.Field("streamingBehavior").StrOr(""); behaviour != "" {
				in.Steer = behaviour == "steer"
			}
		}
		swallowed = result.IsFalse()
		return swallowed
	})
	if err != nil {
		return fmt.Errorf("the message was not sent: %w", err)
	}
	if !swallowed {
		h.Agent.Send(h.Attach(ctx, in))
	}
	return nil
}

// Attach adds to a message what it names as @path, and tells the user of what it cannot.
func (h *Host) Attach(ctx context.Context, in core.Input) core.Input {
	in, err := mentions.Attach(ctx, h.Places, in)
	if err != nil {
		h.warn(err)
	}
	return in
}
