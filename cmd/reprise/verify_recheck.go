package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/reprise/reprise/internal/boundedfile"
	"github.com/reprise/reprise/runner/store"
	"github.com/reprise/reprise/verifier"
)

type verifyRecheckFlags struct {
	db     databaseFlag
	asJSON bool
}

func verifyRecheckCommand() *cobra.Command {
	var f verifyRecheckFlags
	cmd := &cobra.Command{
		Use:     "recheck [FILE]",
		Short:   "Look for writes that landed after a confirmation: every recheck that is due, or a saved one",
		Example: "  reprise verify recheck --db sqlite:clinic.db\n  reprise verify recheck recheck.json --db sqlite:clinic.db",
		Args:    cobra.MaximumNArgs(1),
		RunE:    withStore(f.run),
	}
	f.db.add(cmd)
	addJSON(cmd, &f.asJSON)
	return cmd
}

func (f *verifyRecheckFlags) run(cmd *cobra.Command, state *store.Store, args []string) error {
	reader, closeReader, err := f.db.need(cmd)
	if err != nil {
		return err
	}
	defer closeReader()
	v := verifier.New(reader, state)
	defer v.Close()
	results, failure := recheck(cmd.Context(), v, args)
	if len(results) == 0 && failure == nil {
		say(cmd.ErrOrStderr(), "No recheck is due for this database, and no recent write was copied or removed.")
	}
	for _, r := range results {
		if err := f.print(cmd, r); err != nil {
			return err
		}
		if failure == nil {
			failure = exitForVerdict(r.Verdict)
		}
	}
	return failure
}

func (f *verifyRecheckFlags) print(cmd *cobra.Command, r *verifier.Rechecked) error {
	if f.asJSON {
		return printJSON(cmd, r)
	}
	printVerdict(cmd, r.Result)
	say(cmd.OutOrStdout(), "  %s", r.Aftermath())
	return nil
}

// maxSavedState is thousands of times the size of a usual one.
const maxSavedState = 64 << 20

// recheck performs the recheck that is saved in a file or, with no file, all that are due and a look at recent writes.
func recheck(ctx context.Context, v *verifier.Verifier, files []string) ([]*verifier.Rechecked, error) {
	if len(files) == 0 {
		due, err := v.RecheckDue(ctx)
		if err != nil {
			return due, err
		}
		late, err := v.LookAgain(ctx, time.Time{})
		return append(due, late...), err
	}
	saved, err := boundedfile.Read(files[0], maxSavedState)
	if errors.Is(err, boundedfile.ErrTooLarge) {
		return nil, fmt.Errorf("%w, so it is no recheck's state", err)
	}
	if err != nil {
		return nil, err
	}
	result, err := v.Recheck(ctx, saved)
	if err != nil {
		return nil, err
	}
	return []*verifier.Rechecked{result}, nil
}
