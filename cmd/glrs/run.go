package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"glrs/cmd/glrs/internal/crash"
	"glrs/cmd/glrs/internal/plain"
	"glrs/cmd/glrs/internal/print"
	"glrs/core"
	"glrs/core/text"
	"glrs/extapi"
	"glrs/extapi/ui"
)

// run picks what a command line asks for, and does it.
func run(ctx context.Context, args []string) error {
	inv, err := parse(args, nil)
	if err != nil {
		return err
	}
	root := commands(inv)
	own, _, _ := root.Find([]string{inv.command})
	switch {
	case inv.version:
		fmt.Println("glrs", extapi.Version())
		return nil
	case inv.help || inv.command == "help":
		if err := withExtensions(ctx, inv, func(h *extapi.Host) error { extend(root, h); return nil }); err != nil {
			report(fmt.Errorf("what extensions add is left out: %w", err))
		}
		return root.Help()
	case inv.command == cobra.ShellCompRequestCmd:
		return complete(ctx, root, inv.words)
	case isSession(inv.command) && inv.print:
		return headless(ctx, inv, args)
	case isSession(inv.command):
		return interactive(ctx, inv, args)
	case own != nil && own != root:
		root.SetArgs(append([]string{inv.command}, inv.words...))
		return root.ExecuteContext(ctx)
	}

	var sequel *[]string
	err = withExtensions(ctx, inv, func(h *extapi.Host) error {
		defer func() { sequel = h.Sequel() }()
		return subcommand(ctx, root, h, inv)
	})
	if err == nil && sequel != nil {
		return run(ctx, slices.Concat(inv.before, *sequel))
	}
	if errors.Is(err, errUnknownCommand) && slices.ContainsFunc(inv.words, isPrint) {
		// The word was the start of a prompt.
		return run(ctx, append([]string{"-p"}, args...))
	}
	return err
}

// withHost runs f on a new host, closes that, and gives the run the
// exit status that extensions asked for.
func withHost(options extapi.Options, f func(h *extapi.Host) error) error {
	if options.Mode != extapi.Interactive {
		options.Stdin = readStdin
	}
	h, err := extapi.New(options)
	if err != nil {
		return err
	}
	if err = errors.Join(f(h), h.Close()); err == nil && h.ExitCode() != 0 {
		return status(h.ExitCode())
	}
	return err
}

// withExtensions runs f with the extensions loaded, and no session.
func withExtensions(ctx context.Context, inv *invocation, f func(h *extapi.Host) error) error {
	inv.Mode = extapi.CLI
	var surface ui.Asker
	if isTerminal(os.Stdin) && isTerminal(os.Stderr) {
		asker := &plain.Asker{}
		defer asker.Wait()
		surface = asker
	}
	return withHost(inv.Options, func(h *extapi.Host) error {
		var said []core.Event
		show := print.Subcommand(os.Stdout, os.Stderr)
		stop := h.Agent.Subscribe(func(e core.Event) { said = append(said, e) })
		err := h.Load(ctx, surface)
		stop()
		// The runs of such a subcommand load the extensions again, perhaps with --trust, and tell how that went.
		delegates := func(sub extapi.Subcommand) bool { return sub.Flags != nil && strings.EqualFold(sub.Name, inv.command) }
		if err != nil || !slices.ContainsFunc(h.Subcommands(), delegates) {
			for _, e := range said {
				show(e)
			}
		}
		if err != nil {
			return err
		}
		h.Agent.Subscribe(show)
		return f(h)
	})
}

// begin loads the extensions and starts the session, and returns the words of
// the prompt, which are only known once extensions have declared their flags.
func begin(ctx context.Context, h *extapi.Host, surface ui.Asker, args []string) (prompt string, err error) {
	if err := h.Load(ctx, surface); err != nil {
		return "", err
	}
	inv, err := reparse(args, h)
	if err == nil {
		err = h.Start(ctx, inv.flags)
	}
	if err != nil {
		return "", err
	}
	if inv.pick {
		h.Submit(ctx, "/resume", false)
	}
	return strings.Join(inv.words, " "), nil
}

// reparse reads a command line again, now that the extensions' flags are known.
func reparse(args []string, h *extapi.Host) (*invocation, error) {
	specs := append([]extapi.FlagSpec{}, h.Flags()...)
	inv, err := parse(args, specs)
	if err != nil {
		return nil, err
	}
	return inv, inv.checkFlags(specs)
}

// headless answers one prompt.
func headless(ctx context.Context, inv *invocation, args []string) error {
	inv.Mode = extapi.Print
	return withHost(inv.Options, func(h *extapi.Host) error {
		out := print.New(h, os.Stdout, os.Stderr, inv.json)
		prompt, err := begin(ctx, h, nil, args)
		if err != nil {
			return err
		}
		in, err := h.Expand(ctx, prompt)
		if err != nil {
			return usagef("%w", err)
		}
		if in, err = withStdin(ctx, in); err != nil {
			return err
		}
		return answer(ctx, h, out, in)
	})
}

// answer runs the turn of a headless run, and gives it status 1 if that fails.
func answer(ctx context.Context, h *extapi.Host, out *print.Run, in core.Input) error {
	stop := crash.Watch(h, nil, "")
	outcome, err := out.Run(ctx, in)
	stop()
	if err == nil && outcome != core.Done && h.ExitCode() == 0 {
		return status(1)
	}
	return err
}

var errUnknownCommand = errors.New("unknown command")

// subcommand runs one that an extension added. before are the arguments ahead of its name.
func subcommand(ctx context.Context, root *cobra.Command, h *extapi.Host, inv *invocation) error {
	var known []string
	for _, sub := range h.Subcommands() {
		if strings.EqualFold(sub.Name, inv.command) {
			if sub.Flags != nil {
				return runWithFlags(ctx, h, sub, inv.before, inv.words)
			}
			h.Headless = func(ctx context.Context, job extapi.Job) (int, error) { return runJob(ctx, inv.before, job) }
			again, err := reparse(append(slices.Clip(inv.before), inv.command), h)
			if err != nil {
				return err
			}
			return sub.Run(ctx, again.flags, inv.words)
		}
		known = append(known, sub.Name)
	}
	for _, own := range root.Commands() {
		known = append(known, own.Name())
	}
	return usagef("%w %q%s; give a prompt with -p, or see glrs --help", errUnknownCommand, inv.command, text.Suggest(inv.command, known))
}
