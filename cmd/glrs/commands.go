package main

import (
	"github.com/spf13/cobra"

	"glrs/extapi"
)

// commands returns the command line that is built in. Cobra runs the
// subcommands and writes the help; [parse] reads the rest.
func commands(inv *invocation) *cobra.Command {
	root := &cobra.Command{
		Use:               "glrs [flags]",
		Short:             "A coding agent for the terminal",
		Example:           "  glrs -p \"rename timeoutMs to requestTimeoutMs everywhere\"\n  git diff | glrs -p \"write a commit message\"",
		Run:               listed,
		SilenceUsage:      true,
		SilenceErrors:     true,
		CompletionOptions: cobra.CompletionOptions{DisableDefaultCmd: true},
	}
	new(invocation).define(root.Flags())
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return usagef("%w; see %s --help", err, cmd.CommandPath())
	})
	root.AddCommand(
		&cobra.Command{Use: "code [message]", Short: "Open a session that can change the project (the default)", Run: listed},
		&cobra.Command{Use: "chat [message]", Short: "Open a session that can only read", Run: listed},
		acpCommand(inv),
		apiCommand(inv),
		doctorCommand(inv),
		extCommand(inv),
		trustCommand(inv),
	)
	return root
}

// listed stands for the work of a command that cobra only lists.
func listed(*cobra.Command, []string) {}

// arguments makes a fault in a subcommand's arguments a usage error.
func arguments(check cobra.PositionalArgs) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if err := check(cmd, args); err != nil {
			return usagef("%w; see %s --help", err, cmd.CommandPath())
		}
		return nil
	}
}

// help prints glrs's own commands and flags together with the extensions'.
func help(root *cobra.Command, h *extapi.Host) error {
	for _, sub := range h.Subcommands() {
		if taken, _, _ := root.Find([]string{sub.Name}); taken == nil || taken == root {
			root.AddCommand(&cobra.Command{Use: sub.Name, Short: sub.Description, Run: listed})
		}
	}
	for _, flag := range h.Flags() {
		if root.Flags().ShorthandLookup(flag.Short) != nil {
			flag.Short = ""
		}
		switch {
		case root.Flags().Lookup(flag.Name) != nil:
		case flag.Boolean:
			root.Flags().BoolP(flag.Name, flag.Short, false, flag.Description)
		default:
			root.Flags().StringP(flag.Name, flag.Short, "", flag.Description)
		}
	}
	return root.Help()
}
