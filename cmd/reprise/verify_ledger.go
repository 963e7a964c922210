package main

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/reprise/reprise/replay"
	"github.com/reprise/reprise/runner"
	"github.com/reprise/reprise/runner/store"
	"github.com/reprise/reprise/runner/wording"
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
		releaseCommand(),
		decisionCommand("settle", "Count a held write as done, so that it is not made again",
			"Removed the second copy by hand", inLedger(ledger.Settle)),
		acceptCommand(),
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
	var printed []printedEntry
	for _, e := range entries {
		e.Trace = ledger.Trace{}
		printed = append(printed, printedEntry{e, e.Settled()})
	}
	return printEach(cmd, asJSON, printed, ledgerLine)
}

type printedEntry struct {
	*ledger.Entry
	Settled bool `json:"settled,omitempty"`
}

func ledgerLine(e printedEntry) string {
	state := string(e.State)
	if e.Settled {
		state = string(replay.Settled)
	}
	line := fmt.Sprintf("%s  %s  %-9s  %s", e.ID, e.Started.Local().Format(time.DateTime), state, e.Label)
	if !e.RecheckDue.IsZero() {
		line += "  (a recheck is owed)"
	}
	if e.Note != "" {
		line += "\n    " + e.Note
	}
	if e.State == ledger.Held {
		line += "\n    " + e.Result.Summary() + "\n    " + wording.Advice(e.ID, e.Result)
		if e.Result.Amendment != nil {
			line += "\n    Excuse on offer: " + e.Result.Amendment.String() + "." + wording.WiderOffers(e.Result)
		}
	}
	return line
}

func acceptCommand() *cobra.Command {
	var form int
	accept := func(ctx context.Context, state *store.Store, id, reason string) error {
		return ledger.AcceptForm(ctx, state, id, form, reason)
	}
	cmd := decisionCommand("accept", "Add a held write's excuse to its contract, which settles the write",
		"The application fills this cache itself", accept)
	cmd.Flags().
		IntVar(&form, "form", 1, "the `NUMBER` of the excuse's form: 1 is the narrowest, and the others are wider")
	return cmd
}

func releaseCommand() *cobra.Command {
	var db databaseFlag
	var force bool
	release := func(ctx context.Context, state *store.Store, id, reason string) error {
		if force {
			return ledger.ForceRelease(ctx, state, id, reason)
		}
		reader, closeReader, err := db.open(ctx)
		if err != nil {
			return err
		}
		defer closeReader()
		return (&runner.Runner{Store: state, Database: reader}).Release(ctx, id, reason)
	}
	cmd := decisionCommand("release", "Look for a held write's record, and allow another attempt if it is not there",
		"The visit is not in the chart", release)
	db.add(cmd)
	cmd.Flags().BoolVar(&force, "force", false, "allow another attempt whatever the database has")
	return cmd
}

// decision is what a person does with a held write.
type decision func(ctx context.Context, state *store.Store, id, reason string) error

func inLedger(decide func(context.Context, ledger.Ledger, string, string) error) decision {
	return func(ctx context.Context, state *store.Store, id, reason string) error {
		return decide(ctx, state, id, reason)
	}
}

func decisionCommand(verb, short, example string, decide decision) *cobra.Command {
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
