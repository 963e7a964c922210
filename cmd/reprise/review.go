package main

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/reprise/reprise/runner"
	"github.com/reprise/reprise/runner/store"
	"github.com/reprise/reprise/tui"
)

type reviewFlags struct {
	db       databaseFlag
	pictures picturesFlag
	json     bool
}

func reviewCommand() *cobra.Command {
	var f reviewFlags
	cmd := &cobra.Command{
		Use:   "review",
		Short: "Decide on fixes, held writes and bookkeeping",
		Long: "Open the inbox: fixes to approve, writes to reconcile and bookkeeping to accept. It updates as runs stop.\n" +
			"With --db it also performs the rechecks that fall due, and looks before it releases.\n" +
			"With no terminal it prints the inbox and decides nothing.",
		Example: "  reprise review\n  reprise review --pictures blocks\n  reprise review --json",
		Args:    cobra.NoArgs,
		RunE:    withStore(f.run),
	}
	f.pictures.add(cmd)
	f.db.addForEach(cmd)
	addJSON(cmd, &f.json)
	return cmd
}

func (f *reviewFlags) run(cmd *cobra.Command, state *store.Store, _ []string) error {
	ctx := cmd.Context()
	if err := f.pictures.check(); err != nil {
		return err
	}
	reader, closeReader, err := f.db.open(ctx)
	if err != nil {
		return err
	}
	defer closeReader()
	r := &runner.Runner{Store: state, Database: reader, Addresses: f.db.byApp}
	defer r.Close()
	stop, err := tui.KeepRechecking(ctx, r.Recheck)
	if err != nil {
		return err
	}
	defer stop()
	if f.json || !tui.IsTerminal(os.Stdin, os.Stdout) {
		return f.list(cmd, state)
	}
	return tui.Review(ctx, state, tui.Options{Pictures: tui.Pictures(f.pictures), Release: r.Release})
}

func (f *reviewFlags) list(cmd *cobra.Command, state *store.Store) error {
	inbox, err := tui.Load(cmd.Context(), state)
	if err != nil {
		return err
	}
	if !f.json {
		say(cmd.ErrOrStderr(),
			"There is no terminal, so this only lists the inbox. Run `reprise review` in one to decide.")
		say(cmd.OutOrStdout(), "%s.", inbox)
	}
	return printEach(cmd, f.json, inbox, func(item tui.Item) string {
		return fmt.Sprintf("%-11s  %s  %s: %s", item.Kind, item.ID, item.Flow, item.Summary)
	})
}
