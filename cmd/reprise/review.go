package main

import (
	"context"
	"fmt"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"github.com/reprise/reprise/runner"
	"github.com/reprise/reprise/runner/store"
	"github.com/reprise/reprise/tui"
)

func reviewCommand() *cobra.Command {
	var pictures string
	var asJSON bool
	var db databaseFlag
	cmd := &cobra.Command{
		Use:   "review",
		Short: "Decide on fixes, held writes and bookkeeping",
		Long: "Open the inbox: fixes to approve, writes to reconcile and bookkeeping to accept. It updates as runs stop.\n" +
			"With --db it also performs the rechecks that fall due. With no terminal it prints the inbox and decides nothing.",
		Example: "  reprise review\n  reprise review --pictures blocks\n  reprise review --json",
		Args:    cobra.NoArgs,
		RunE: withStore(func(cmd *cobra.Command, state *store.Store, _ []string) error {
			if !slices.Contains(tui.Ways, tui.Pictures(pictures)) {
				return fmt.Errorf("--pictures takes one of %v", tui.Ways)
			}
			stop, err := recheckMeanwhile(cmd.Context(), state, db)
			if err != nil {
				return err
			}
			defer stop()
			if !asJSON && tui.IsTerminal(os.Stdin, os.Stdout) {
				return tui.Review(cmd.Context(), state, tui.Options{Pictures: tui.Pictures(pictures)})
			}
			inbox, err := tui.Load(cmd.Context(), state)
			if err != nil {
				return err
			}
			if !asJSON {
				say(
					cmd.ErrOrStderr(),
					"There is no terminal, so this only lists the inbox. Run `reprise review` in one to decide.",
				)
				say(cmd.OutOrStdout(), "%s.", inbox)
			}
			return printEach(cmd, asJSON, inbox, func(item tui.Item) string {
				return fmt.Sprintf("%-11s  %s  %s: %s", item.Kind, item.ID, item.Flow, item.Summary)
			})
		}),
	}
	cmd.Flags().
		StringVar(&pictures, "pictures", string(tui.Auto), "how to draw screens: auto, kitty, sixel, blocks or none")
	db.add(cmd)
	addJSON(cmd, &asJSON)
	return cmd
}

// recheckMeanwhile performs the rechecks that are due for a database, now and until it is stopped, so
// that a write which is refuted late reaches the inbox.
func recheckMeanwhile(ctx context.Context, state *store.Store, db databaseFlag) (stop func(), err error) {
	reader, closeReader, err := db.open(ctx)
	if err != nil {
		return nil, err
	}
	r := &runner.Runner{Store: state, Database: reader}
	ctx, cancel := context.WithCancel(ctx)
	var rechecking sync.WaitGroup
	stop = func() { cancel(); rechecking.Wait(); _ = r.Close(); closeReader() }
	if err := r.Recheck(ctx); err != nil {
		stop()
		return nil, err
	}
	rechecking.Go(func() {
		for tick := time.Tick(2 * time.Second); ; {
			select {
			case <-ctx.Done():
				return
			case <-tick:
				_ = r.Recheck(ctx) // It stays owed, and is tried again.
			}
		}
	})
	return stop, nil
}
