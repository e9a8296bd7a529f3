package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/spf13/cobra"

	"glrs/core/text"
	"glrs/extapi"
	"glrs/extapi/ui"
	"glrs/internal/stopwatch"
)

const (
	// completionWait is how long extensions may hold up the Tab key, first to load and then to answer.
	completionWait = 3 * time.Second
	// sessionsOffered is how many of the newest conversations are offered to --resume.
	sessionsOffered = 30
)

func completionCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "completion bash|zsh|fish",
		Short: "Print the script that makes Tab complete glrs in a shell",
		Example: "  source <(glrs completion bash)    # in ~/.bashrc; needs bash-completion\n" +
			"  source <(glrs completion zsh)     # in ~/.zshrc, after compinit\n" +
			"  glrs completion fish | source     # in ~/.config/fish/config.fish",
		ValidArgs: []string{"bash", "zsh", "fish"},
		Args:      arguments(cobra.ExactArgs(1)),
		RunE: func(cmd *cobra.Command, args []string) error {
			switch strings.ToLower(args[0]) {
			case "bash":
				return cmd.Root().GenBashCompletionV2(os.Stdout, true)
			case "zsh":
				return cmd.Root().GenZshCompletion(os.Stdout)
			case "fish":
				return cmd.Root().GenFishCompletion(os.Stdout, true)
			}
			return usagef("there is no completion for %q; give bash, zsh or fish", args[0])
		},
	}
}

// complete answers a completion script, which gives the words up to the cursor. None of them
// reaches the host, so a --trust on the line trusts nothing, and the host has nobody to ask.
func complete(ctx context.Context, root *cobra.Command, words []string) error {
	if len(words) == 0 {
		words = []string{""}
	}
	// Whatever else writes to stdout must not be taken for a choice.
	root.SetOut(os.Stdout)
	root.SetErr(io.Discard)
	os.Stdout = os.Stderr
	root.TraverseChildren = true
	root.CompletionOptions.SetDefaultShellCompDirective(cobra.ShellCompDirectiveNoFileComp)

	// With a broken config, glrs's own commands and flags are still offered.
	if h, err := extapi.New(extapi.Options{Mode: extapi.CLI}); err == nil {
		defer h.Close()
		loading, cancel := stopwatch.WithTimeout(ctx, completionWait)
		defer cancel()
		if h.Load(loading, nil) == nil {
			extend(root, h)
			offerOwn(root, h)
		}
	}
	for _, path := range [][]string{{"code"}, {"chat"}, {"acp"}, {"api", "ag-ui"}} {
		cmd, _, _ := root.Find(path)
		cmd.DisableFlagParsing = false
		cmd.Flags().AddFlagSet(root.Flags())
	}
	if at := slices.IndexFunc(words[:len(words)-1], isPrint); at >= 0 {
		if cmd, _, _ := root.Find(words[:at]); cmd == root {
			// What follows -p is a prompt, and never a subcommand.
			words = append([]string{"code"}, words...)
		}
	}
	root.SetArgs(append([]string{cobra.ShellCompRequestCmd}, words...))
	return root.ExecuteContext(ctx)
}

// offerOwn gives values to glrs's own flags and subcommands.
func offerOwn(root *cobra.Command, h *extapi.Host) {
	_ = root.RegisterFlagCompletionFunc("model", func(_ *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
		var found []ui.Completion
		for _, info := range h.UsableModels() {
			found = append(found, ui.Completion{Name: info.Label})
		}
		return fitting(found, typed), cobra.ShellCompDirectiveNoFileComp
	})
	_ = root.RegisterFlagCompletionFunc("resume", func(_ *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
		var found []ui.Completion
		all, _ := h.Sessions().List() // what cannot be listed is not offered
		for _, one := range all {
			if one.Root == h.Places.Root && strings.HasPrefix(one.ID, typed) && len(found) < sessionsOffered {
				found = append(found, ui.Completion{Name: one.ID, Description: one.Title})
			}
		}
		return fitting(found, typed), cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveKeepOrder
	})
	ext, _, _ := root.Find([]string{"ext"})
	for _, verb := range ext.Commands() {
		if !slices.Contains([]string{"check", "test", "eject", "update", "remove"}, verb.Name()) {
			continue
		}
		verb.ValidArgsFunction = func(_ *cobra.Command, before []string, typed string) ([]string, cobra.ShellCompDirective) {
			var found []ui.Completion
			for _, one := range h.Roster() {
				if firstParty := one.Path == ""; len(before) == 0 && firstParty == (verb.Name() == "eject") {
					found = append(found, ui.Completion{Name: one.Name})
				}
			}
			if strings.Contains(verb.Use, "PATH") && strings.ContainsAny(typed, "./~") {
				return nil, cobra.ShellCompDirectiveDefault
			}
			return fitting(found, typed), cobra.ShellCompDirectiveNoFileComp
		}
	}
}

func offerFolders(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
	return nil, cobra.ShellCompDirectiveFilterDirs
}

// asking completes by way of an extension. One that fails offers nothing.
func asking(completer extapi.TabCompleter) cobra.CompletionFunc {
	return func(cmd *cobra.Command, before []string, typed string) ([]string, cobra.ShellCompDirective) {
		ctx, cancel := stopwatch.WithTimeout(cmd.Context(), completionWait)
		defer cancel()
		found, files, err := completer.Complete(ctx, typed, before)
		if err != nil {
			fmt.Fprintln(os.Stderr, "glrs:", text.Clean(err.Error()))
			return nil, cobra.ShellCompDirectiveNoFileComp
		} else if files {
			return nil, cobra.ShellCompDirectiveDefault
		}
		return fitting(found, typed), cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveKeepOrder
	}
}

// fitting keeps the choices that start as typed, in the form that the scripts read.
// Flags are held back until a dash is typed.
func fitting(found []ui.Completion, typed string) (lines []string) {
	for _, one := range found {
		unprintable := strings.ContainsFunc(one.Name, func(r rune) bool { return !unicode.IsPrint(r) })
		if one.Name != "" && !unprintable && strings.HasPrefix(one.Name, typed) && (typed != "" || one.Name[0] != '-') {
			lines = append(lines, cobra.CompletionWithDesc(one.Name, text.Flat(one.Description)))
		}
	}
	return lines
}
