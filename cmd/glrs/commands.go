package main

import (
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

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
		completionCommand(),
		doctorCommand(inv),
		extCommand(inv),
		schemaCommand(inv),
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

// extend adds the extensions' subcommands and flags, for the help and for completion.
func extend(root *cobra.Command, h *extapi.Host) {
	for _, flag := range h.Flags() {
		if root.Flags().Lookup(flag.Name) == nil {
			declare(root, flag)
		}
	}
	for _, sub := range h.Subcommands() {
		if taken, _, _ := root.Find([]string{sub.Name}); taken != nil && taken != root {
			continue
		}
		cmd := &cobra.Command{
			Use: sub.Name, Short: sub.Description, Run: listed,
			DisableFlagParsing: sub.Flags == nil, ValidArgsFunction: asking(sub.Tab),
		}
		root.AddCommand(cmd)
		if sub.Flags != nil {
			for _, flag := range sub.Flags {
				declare(cmd, flag)
			}
			cmd.Flags().AddFlagSet(root.Flags())
		}
	}
}

// declare gives a command an extension's flag, without its letter if glrs has that.
func declare(cmd *cobra.Command, flag extapi.FlagSpec) {
	if cmd.Root().Flags().ShorthandLookup(flag.Short) != nil {
		flag.Short = ""
	}
	defineFlag(cmd.Flags(), flag)
	_ = cmd.RegisterFlagCompletionFunc(flag.Name, asking(flag.Tab)) // it fails only for a flag that is not defined
}

func defineFlag(set *pflag.FlagSet, flag extapi.FlagSpec) {
	if flag.Boolean {
		set.BoolP(flag.Name, flag.Short, false, flag.Description)
	} else {
		set.StringP(flag.Name, flag.Short, "", flag.Description)
	}
}
