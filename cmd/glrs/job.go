package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"glrs/cmd/glrs/internal/print"
	"glrs/core"
	"glrs/extapi"
)

// runJob is g.run under a subcommand: a whole headless run, with glrs's flags in args.
func runJob(ctx context.Context, args []string, job extapi.Job) (exit int, err error) {
	args = append([]string{"-p"}, args...)
	inv, err := parse(args, nil)
	if err != nil {
		return statusOf(err), err
	}
	inv.Mode, inv.Role, inv.ReadOnly, inv.Model = extapi.Print, job.Role, job.ReadOnly, cmp.Or(inv.Model, job.Model)
	var stdout io.Writer = os.Stdout
	if job.Quiet {
		stdout = io.Discard
	}
	err = withHost(inv.Options, func(h *extapi.Host) error {
		out := print.New(h, stdout, os.Stderr, inv.json)
		h.Agent.Subscribe(job.Watch)
		if _, err := begin(ctx, h, nil, args); err != nil {
			return err
		}
		in := h.Attach(ctx, core.Input{Text: job.Prompt, Images: job.Images})
		in.Attached = core.Paragraphs(in.Attached, job.Attached)
		return answer(ctx, h, out, in)
	})
	if _, explained := errors.AsType[status](err); explained {
		return statusOf(err), nil
	}
	return statusOf(err), err
}

// runWithFlags runs a subcommand that has declared its flags. Those of glrs may
// stand among them, and go to the runs that it starts.
func runWithFlags(ctx context.Context, h *extapi.Host, sub extapi.Subcommand, before, after []string) error {
	own := pflag.NewFlagSet(sub.Name, pflag.ContinueOnError)
	for _, flag := range sub.Flags {
		defineFlag(own, flag)
	}
	mine, rest := partition(own, after)
	sub.Given = map[string][]string{}
	note := func(flag *pflag.Flag, value string) error {
		sub.Given[flag.Name] = append(sub.Given[flag.Name], value)
		return nil
	}
	if err := own.ParseAll(mine, note); err != nil {
		return usagef("%w; see glrs %s --help", err, sub.Name)
	}
	if slices.Equal(rest, []string{"--help"}) || slices.Equal(rest, []string{"-h"}) {
		fmt.Printf("%s\n\nFlags:\n%s\nIt also takes those of glrs -p, such as --model, --approvals and --trust.\n",
			sub.Description, own.FlagUsages())
		return nil
	}
	args := slices.Concat(before, rest)
	inv, err := parse(append([]string{"-p"}, args...), h.Flags())
	if err != nil {
		return err
	}
	// A project's flags are unknown here if only the runs are to trust it.
	if !inv.Trust {
		if err := inv.checkFlags(h.Flags()); err != nil {
			return err
		}
	}
	h.Headless = func(ctx context.Context, job extapi.Job) (int, error) { return runJob(ctx, args, job) }
	return sub.Run(ctx, nil, inv.words)
}

// partition picks the flags of a set, with their values, out of the words before "--".
func partition(set *pflag.FlagSet, args []string) (mine, rest []string) {
	for i := 0; i < len(args); i++ {
		if args[i] == "--" {
			return mine, append(rest, args[i:]...)
		}
		spelt, _, hasValue := strings.Cut(args[i], "=")
		flag := lookUp(set, spelt)
		if flag == nil {
			rest = append(rest, args[i])
			continue
		}
		mine = append(mine, args[i])
		if !hasValue && flag.NoOptDefVal == "" && i+1 < len(args) {
			i++
			mine = append(mine, args[i])
		}
	}
	return mine, rest
}
