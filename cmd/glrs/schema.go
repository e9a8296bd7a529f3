package main

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"glrs/core/text"
	"glrs/extapi"
)

func schemaCommand(inv *invocation) *cobra.Command {
	return withTrustFlag(&cobra.Command{
		Use:   "schema",
		Short: "Print the JSON Schema of the config, with your extensions' keys",
		Long: "Prints the JSON Schema of the config, with the keys of the extensions that are loaded. An editor\n" +
			`completes and checks a config file that has "$schema": "./config.schema.json".`,
		Example: "  glrs schema > ~/.config/glrs/config.schema.json",
		Args:    arguments(cobra.NoArgs),
		RunE: func(cmd *cobra.Command, _ []string) error {
			return rehearse(cmd, inv.Options, func(h *extapi.Host, warnings func() []string) error {
				for _, warning := range warnings() {
					fmt.Fprintln(os.Stderr, text.Clean(warning))
				}
				whole, err := h.ConfigSchema(cmd.Context())
				if err != nil {
					return err
				}
				return printJSON(whole)
			})
		},
	}, inv)
}
