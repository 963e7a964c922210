package main

import (
	"github.com/spf13/cobra"

	"github.com/reprise/reprise/bundles"
)

func checkCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:     "check BUNDLE",
		Short:   "Say what a bundle does, and what its record check does not cover",
		Example: "  reprise check visit",
		Args:    oneArgument,
		RunE: func(cmd *cobra.Command, args []string) error {
			bundle, err := bundles.Load(args[0])
			if err != nil {
				return err
			}
			if asJSON {
				return printJSON(cmd, bundle.Summary())
			}
			say(cmd.OutOrStdout(), "%s", bundle.Summary())
			return nil
		},
	}
	addJSON(cmd, &asJSON)
	return cmd
}
