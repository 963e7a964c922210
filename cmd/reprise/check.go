package main

import (
	"errors"
	"time"

	"github.com/spf13/cobra"

	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/runner/retention"
	"github.com/reprise/reprise/runner/store"
	"github.com/reprise/reprise/runner/wording"
)

func checkCommand() *cobra.Command {
	var asJSON bool
	var rows rowsFlags
	var params paramFlag
	cmd := &cobra.Command{
		Use:     "check BUNDLE",
		Short:   "Say what a bundle does, and what its record check does not cover",
		Long:    "Say what a bundle does, and what its record check does not cover. With --rows, check a list and print its rows as they will be typed.",
		Example: "  reprise check visit\n  reprise check invoice --rows march.xlsx --group-by number",
		Args:    oneArgument,
		RunE: func(cmd *cobra.Command, args []string) error {
			bundle, err := bundles.Load(args[0])
			if err := errors.Join(err, rows.unused(cmd, "param")); err != nil {
				return err
			}
			warnOfExpiry(cmd, bundle)
			if rows.path != "" {
				return rows.show(cmd, &bundle.Flow, params, asJSON)
			}
			return printSummary(cmd, bundle, asJSON)
		},
	}
	rows.add(cmd)
	params.add(cmd, "a value for every row, as `NAME=VALUE`")
	addJSON(cmd, &asJSON)
	return cmd
}

func printSummary(cmd *cobra.Command, bundle *bundles.Bundle, asJSON bool) error {
	if asJSON {
		return printJSON(cmd, bundle.Summary())
	}
	say(cmd.OutOrStdout(), "%s", bundle.Summary())
	return nil
}

// warnOfExpiry says when a bundle's recording is about to be removed.
func warnOfExpiry(cmd *cobra.Command, bundle *bundles.Bundle) {
	now := time.Now()
	cutoffs, err := retention.At(now)
	if err != nil {
		return // A run refuses the setting, and so removes nothing.
	}
	for _, expiry := range retention.Expiring(cutoffs, store.Home(), bundle.Address(), now) {
		say(cmd.ErrOrStderr(), "%s", wording.Expiring(expiry))
	}
}
