package main

import (
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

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
	results, err := recheck(cmd, v, args)
	if len(results) == 0 && err == nil {
		say(cmd.ErrOrStderr(), "No recheck is due for this database.")
	}
	for _, r := range results {
		if f.asJSON {
			if err := printJSON(cmd, r); err != nil {
				return err
			}
		} else {
			printVerdict(cmd, r.Result)
			say(cmd.OutOrStdout(), "  %s", r.Aftermath())
		}
		if err == nil {
			err = exitForVerdict(r.Verdict)
		}
	}
	return err
}

// maxSavedState is thousands of times the size of a usual one.
const maxSavedState = 64 << 20

func recheck(cmd *cobra.Command, v *verifier.Verifier, files []string) ([]*verifier.Rechecked, error) {
	if len(files) == 0 {
		return v.RecheckDue(cmd.Context())
	}
	file, err := os.Open(files[0])
	if err != nil {
		return nil, err
	}
	defer file.Close()
	saved, err := io.ReadAll(io.LimitReader(file, maxSavedState+1))
	if len(saved) > maxSavedState {
		err = fmt.Errorf("%s is larger than %d MB, so it is no recheck's state", files[0], maxSavedState>>20)
	}
	if err != nil {
		return nil, err
	}
	result, err := v.Recheck(cmd.Context(), saved)
	if err != nil {
		return nil, err
	}
	return []*verifier.Rechecked{result}, nil
}
