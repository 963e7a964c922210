package main

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/reprise/reprise/runner/store"
	"github.com/reprise/reprise/verifier"
)

func verifyLedgerCommand() *cobra.Command {
	var held, asJSON bool
	var limit int
	cmd := &cobra.Command{
		Use:     "ledger [ID]",
		Short:   "List the attempts to write, and decide on those that are held",
		Example: "  reprise verify ledger --held\n  reprise verify ledger release k3f9a2m7qx --reason 'The visit is not in the chart'",
		Args:    cobra.MaximumNArgs(1),
		RunE: withStore(func(cmd *cobra.Command, state *store.Store, args []string) error {
			var entries []*verifier.Entry
			var err error
			if held && len(args) == 0 {
				entries, err = verifier.HeldWrites(cmd.Context(), state)
			} else {
				entries, err = state.Entries(cmd.Context(), verifier.Filter{ID: strings.Join(args, ""), Limit: limit})
			}
			if err != nil {
				return err
			}
			if len(args) > 0 && len(entries) == 0 {
				return fmt.Errorf("the ledger has no attempt %q", args[0])
			}
			for _, e := range entries {
				e.Trace = verifier.Trace{}
			}
			return printEach(cmd, asJSON, entries, ledgerLine)
		}),
	}
	cmd.Flags().BoolVar(&held, "held", false, "list only the writes that wait for a person")
	cmd.Flags().IntVar(&limit, "limit", 50, "list at most `N` attempts; 0 lists all")
	addJSON(cmd, &asJSON)
	cmd.AddCommand(
		decisionCommand(
			"release",
			"Allow another attempt at a held write that is not in the record",
			"The visit is not in the chart",
			verifier.Release,
		),
		decisionCommand(
			"settle",
			"Count a held write as done, so that it is not made again",
			"Removed the second copy by hand",
			verifier.Settle,
		),
		decisionCommand(
			"accept",
			"Add a held write's excuse to its contract, which settles the write",
			"The application fills this cache itself",
			verifier.Accept,
		),
	)
	return cmd
}

func ledgerLine(e *verifier.Entry) string {
	line := fmt.Sprintf("%s  %s  %-9s  %s", e.ID, e.Started.Local().Format(time.DateTime), e.State, e.Label)
	if !e.RecheckDue.IsZero() {
		line += "  (a recheck is owed)"
	}
	if e.Note != "" {
		line += "\n    " + e.Note
	}
	if e.State == verifier.Held {
		line += "\n    " + e.Result.Summary()
		if e.Result.Excuse != nil {
			line += "\n    Excuse on offer: " + e.Result.Excuse.String()
		}
	}
	return line
}

func decisionCommand(
	verb, short, example string,
	decide func(context.Context, verifier.Ledger, string, string) error,
) *cobra.Command {
	var reason string
	var asJSON bool
	cmd := &cobra.Command{
		Use:     verb + " ID --reason TEXT",
		Short:   short,
		Example: fmt.Sprintf("  reprise verify ledger %s k3f9a2m7qx --reason '%s'", verb, example),
		Args:    oneArgument,
		RunE: withStore(func(cmd *cobra.Command, state *store.Store, args []string) error {
			if err := decide(cmd.Context(), state, args[0], reason); err != nil {
				return err
			}
			entries, err := state.Entries(cmd.Context(), verifier.Filter{ID: args[0]})
			if err != nil {
				return err
			}
			entries[0].Trace = verifier.Trace{}
			return printEach(cmd, asJSON, entries, ledgerLine)
		}),
	}
	cmd.Flags().StringVar(&reason, "reason", "", "what you found, for the ledger")
	addJSON(cmd, &asJSON)
	return cmd
}
