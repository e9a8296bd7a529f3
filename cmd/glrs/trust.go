package main

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"glrs/cmd/glrs/internal/print"
	"glrs/core/text"
	"glrs/extapi"
)

func trustCommand(inv *invocation) *cobra.Command {
	var folder, revoke bool
	cmd := &cobra.Command{
		Use:   "trust",
		Short: "Let this project's extensions and config take effect",
		Long: "Trusts the project's extensions and config as they are now. They can then do all that you can,\n" +
			"so read them first. A file that changes, or whose imports do, needs trust again.",
		Args: arguments(cobra.NoArgs),
		RunE: func(*cobra.Command, []string) error {
			if folder && revoke {
				return usagef("give --folder or --revoke, not both")
			}
			inv.Mode = extapi.CLI
			return withHost(inv.Options, func(h *extapi.Host) error {
				h.Agent.Subscribe(print.Subcommand(os.Stdout, os.Stderr))
				said, err := changeTrust(h, folder, revoke)
				if err == nil {
					fmt.Println(text.Clean(said))
				}
				return err
			})
		},
	}
	cmd.Flags().BoolVar(&folder, "folder", false, "trust the folder and its worktrees for good, whatever they come to hold")
	cmd.Flags().BoolVar(&revoke, "revoke", false, "take back all trust in this project")
	return cmd
}

func changeTrust(h *extapi.Host, folder, revoke bool) (said string, err error) {
	root := h.Places.Root
	switch {
	case revoke:
		return "Nothing in " + root + " is trusted now.", h.Trust().Revoke()
	case folder:
		return "Trusted " + root + " and its worktrees, whatever they come to hold.", h.Trust().GrantFolder()
	}
	trusted, err := h.TrustFiles()
	if len(trusted) == 0 {
		return "There is nothing to trust in " + root + ".", err
	}
	said = "Trusted in " + root + ", until they change:"
	for _, file := range trusted {
		said += "\n  " + file
	}
	return said, err
}
