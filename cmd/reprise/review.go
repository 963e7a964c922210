package main

import (
	"fmt"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/reprise/reprise/internal/store"
	"github.com/reprise/reprise/tui"
)

func reviewCommand() *cobra.Command {
	var pictures string
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "review",
		Short: "Decide on fixes, held writes and bookkeeping",
		Long: "Open the inbox: fixes to approve, writes to reconcile and bookkeeping to accept. It updates as runs stop.\n" +
			"With no terminal it prints the inbox and decides nothing.",
		Example: "  reprise review\n  reprise review --pictures blocks\n  reprise review --json",
		Args:    cobra.NoArgs,
		RunE: withStore(func(cmd *cobra.Command, state *store.Store, _ []string) error {
			if !slices.Contains(tui.Ways, tui.Pictures(pictures)) {
				return fmt.Errorf("--pictures takes one of %v", tui.Ways)
			}
			if !asJSON && tui.IsTerminal(os.Stdin, os.Stdout) {
				return tui.Review(cmd.Context(), state, tui.Options{Pictures: tui.Pictures(pictures)})
			}
			inbox, err := tui.Load(cmd.Context(), state)
			if err != nil {
				return err
			}
			if !asJSON {
				say(cmd.ErrOrStderr(), "There is no terminal, so this only lists the inbox. Run `reprise review` in one to decide.")
				say(cmd.OutOrStdout(), "%s.", inbox)
			}
			return printEach(cmd, asJSON, inbox, func(item tui.Item) string {
				return fmt.Sprintf("%-11s  %s  %s: %s", item.Kind, item.ID, item.Flow, item.Summary)
			})
		}),
	}
	cmd.Flags().StringVar(&pictures, "pictures", string(tui.Auto), "how to draw screens: auto, kitty, sixel, blocks or none")
	addJSON(cmd, &asJSON)
	return cmd
}

// withStore runs a verb with the state open.
func withStore(run func(*cobra.Command, *store.Store, []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		state, err := store.Open(cmd.Context())
		if err != nil {
			return err
		}
		defer state.Close()
		return run(cmd, state, args)
	}
}

// printEach prints a line for each item: its JSON, or its words.
func printEach[T any](cmd *cobra.Command, asJSON bool, items []T, line func(T) string) error {
	for _, item := range items {
		if !asJSON {
			say(cmd.OutOrStdout(), "%s", line(item))
		} else if err := printJSON(cmd, item); err != nil {
			return err
		}
	}
	return nil
}
