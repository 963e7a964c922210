package main

import (
	"context"
	"slices"

	"github.com/spf13/cobra"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/cmd/reprise/internal/selftest"
	"github.com/reprise/reprise/runner/screens"
	"github.com/reprise/reprise/runner/store"
	"github.com/reprise/reprise/verifier"
)

func doctorCommand() *cobra.Command {
	var db databaseFlag
	var asJSON, selfTest bool
	cmd := &cobra.Command{
		Use:     "doctor",
		Short:   "Try each thing that Reprise needs, and say how to fix what is missing",
		Example: "  reprise doctor --db postgres://reader@db.example.org/clinic",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			abilities := append(screens.Doctor(cmd.Context()), tryStore(cmd.Context()))
			if db.url() != "" {
				abilities = append(abilities, tryDatabase(cmd.Context(), db))
			}
			if selfTest {
				say(cmd.ErrOrStderr(), "Leave the mouse and keyboard alone until the report shows.")
				abilities = slices.Concat([]backends.Ability{selftest.System()}, abilities, selftest.Run(cmd.Context()))
			}
			ok := !slices.ContainsFunc(abilities, func(a backends.Ability) bool { return !a.OK && !a.Optional })
			if !asJSON {
				printAbilities(cmd, abilities)
			} else if err := printJSON(cmd, struct {
				OK        bool               `json:"ok"`
				Abilities []backends.Ability `json:"abilities"`
			}{ok, abilities}); err != nil {
				return err
			}
			if !ok {
				return exitError{code: exitRefused}
			}
			return nil
		},
	}
	db.add(cmd)
	cmd.Flags().
		BoolVar(&selfTest, "selftest", false, "also drive Notepad or TextEdit on a scratch file, for a report to paste into a bug")
	addJSON(cmd, &asJSON)
	return cmd
}

func printAbilities(cmd *cobra.Command, abilities []backends.Ability) {
	for _, a := range abilities {
		mark := "ok"
		if !a.OK {
			mark = "MISSING"
		}
		if !a.OK && a.Optional {
			mark = "optional"
		}
		say(cmd.OutOrStdout(), "%-8s %s: %s", mark, a.Name, a.Detail)
		if !a.OK && a.Fix != "" {
			say(cmd.OutOrStdout(), "%-8s %s", "", a.Fix)
		}
	}
}

func tryStore(ctx context.Context) backends.Ability {
	state, err := store.Open(ctx)
	if err != nil {
		return backends.Ability{
			Name:   "state",
			Detail: err.Error(),
			Fix:    "Set REPRISE_HOME to a folder that you can write, and check REPRISE_STORE if it is set.",
		}
	}
	defer state.Close()
	return backends.Ability{Name: "state", OK: true, Detail: state.Name()}
}

func tryDatabase(ctx context.Context, db databaseFlag) backends.Ability {
	failed := backends.Ability{Name: "database", Fix: "Check the URL, and that its account may read every table."}
	reader, closeReader, err := db.open(ctx)
	if err != nil {
		failed.Detail = err.Error()
		return failed
	}
	defer closeReader()
	snapshot, err := reader.Snapshot(ctx, verifier.Scope{})
	if err != nil {
		failed.Detail = err.Error()
		return failed
	}
	defer snapshot.Close()
	return backends.Ability{Name: "database", OK: true, Detail: "all of it can be read"}
}
