package main

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/reprise/reprise/runner/store"
	"github.com/reprise/reprise/verifier/ledger"
)

type verifyLedgerFlags struct {
	held, asJSON bool
	limit        int
}

func verifyLedgerCommand() *cobra.Command {
	var f verifyLedgerFlags
	cmd := &cobra.Command{
		Use:   "ledger [ID]",
		Short: "List the attempts to write, and decide on those that are held",
		Example: "  reprise verify ledger --held\n" +
			"  reprise verify ledger release k3f9a2m7qx --reason 'The visit is not in the chart'",
		Args: cobra.MaximumNArgs(1),
		RunE: withStore(f.run),
	}
	cmd.Flags().BoolVar(&f.held, "held", false, "list only the writes that wait for a person")
	cmd.Flags().IntVar(&f.limit, "limit", 50, "list at most `N` attempts; 0 lists all")
	addJSON(cmd, &f.asJSON)
	cmd.AddCommand(
		decisionCommand("release", "Allow another attempt at a held write that is not in the record",
			"The visit is not in the chart", ledger.Release),
		decisionCommand("settle", "Count a held write as done, so that it is not made again",
			"Removed the second copy by hand", ledger.Settle),
		decisionCommand("accept", "Add a held write's excuse to its contract, which settles the write",
			"The application fills this cache itself", ledger.Accept),
	)
	return cmd
}

func (f *verifyLedgerFlags) run(cmd *cobra.Command, state *store.Store, args []string) error {
	var entries []*ledger.Entry
	var err error
	if f.held && len(args) == 0 {
		entries, err = ledger.HeldWrites(cmd.Context(), state)
	} else {
		entries, err = state.Entries(cmd.Context(), ledger.Filter{ID: strings.Join(args, ""), Limit: f.limit})
	}
	if err != nil {
		return err
	}
	if len(args) > 0 && len(entries) == 0 {
		return fmt.Errorf("the ledger has no attempt %q", args[0])
	}
	return printEntries(cmd, f.asJSON, entries)
}

// printEntries leaves out each entry's trace, which only the verifier can read.
func printEntries(cmd *cobra.Command, asJSON bool, entries []*ledger.Entry) error {
	for _, e := range entries {
		e.Trace = ledger.Trace{}
	}
	return printEach(cmd, asJSON, entries, ledgerLine)
}

func ledgerLine(e *ledger.Entry) string {
	line := fmt.Sprintf("%s  %s  %-9s  %s", e.ID, e.Started.Local().Format(time.DateTime), e.State, e.Label)
	if !e.RecheckDue.IsZero() {
		line += "  (a recheck is owed)"
	}
	if e.Note != "" {
		line += "\n    " + e.Note
	}
	if e.State == ledger.Held {
		line += "\n    " + e.Result.Summary()
		if e.Result.Amendment != nil {
			line += "\n    Excuse on offer: " + e.Result.Amendment.String()
		}
	}
	return line
}

func decisionCommand(
	verb, short, example string,
	decide func(context.Context, ledger.Ledger, string, string) error,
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
			entries, err := state.Entries(cmd.Context(), ledger.Filter{ID: args[0]})
			if err != nil {
				return err
			}
			return printEntries(cmd, asJSON, entries)
		}),
	}
	cmd.Flags().StringVar(&reason, "reason", "", "what you found, for the ledger")
	addJSON(cmd, &asJSON)
	return cmd
}
