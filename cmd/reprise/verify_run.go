package main

import (
	"errors"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/reprise/reprise/internal/atomicfile"
	"github.com/reprise/reprise/runner/store"
	"github.com/reprise/reprise/runner/wording"
	"github.com/reprise/reprise/verifier"
	"github.com/reprise/reprise/verifier/command"
	"github.com/reprise/reprise/verifier/contract"
)

type verifyRunFlags struct {
	writeFlags
	key, recheckFile string
	again            bool
}

func verifyRunCommand() *cobra.Command {
	var f verifyRunFlags
	cmd := &cobra.Command{
		Use:     "run CONTRACT [flags] -- COMMAND...",
		Short:   "Run a command once, and check what it wrote against a contract",
		Example: "  reprise verify run visit.yaml --db sqlite:clinic.db --param mrn=MR-1043 --param note=Cough -- ./add-visit.sh",
		Args:    commandAfter(1),
		RunE:    withStore(f.run),
	}
	f.add(cmd)
	cmd.Flags().
		StringVar(&f.key, "key", "", "your own `KEY` for this write; under it, a confirmed write is never repeated")
	cmd.Flags().BoolVar(&f.again, "again", false, "write again although the same write is done")
	cmd.Flags().
		StringVar(&f.recheckFile, "recheck-file", "", "save a provisional result's state in this `FILE`, such as recheck.json")
	return cmd
}

func (f *verifyRunFlags) run(cmd *cobra.Command, state *store.Store, args []string) error {
	loaded, err := contract.Load(args[0])
	if err != nil {
		return err
	}
	writer, err := f.command(cmd, args[1:])
	if err != nil {
		return err
	}
	if err := writer.Suits(loaded); err != nil {
		return err
	}
	reader, closeReader, err := f.db.need(cmd)
	if err != nil {
		return err
	}
	defer closeReader()
	v := verifier.New(reader, state)
	defer v.Close()
	v.Reopened = func(late *verifier.Rechecked) { say(cmd.ErrOrStderr(), "%s", wording.Reversal(late)) }
	writer.Failed = func(err error) {
		say(cmd.ErrOrStderr(), "The command failed (%v). The database has the last word.", err)
	}
	write := verifier.Write{Contract: loaded, Label: filepath.Base(args[0]), Key: f.key, Again: f.again}
	outcome, err := writer.Verify(cmd.Context(), v, write)
	switch {
	case errors.As(err, new(*command.MaybeWrittenError)):
		return exitError{exitReconcile, err}
	case errors.As(err, new(*verifier.ExistsError)), errors.As(err, new(*verifier.PendingError)),
		errors.As(err, new(*verifier.GoneError)):
		return exitError{exitHalted, err}
	case err != nil:
		return err
	}
	if f.recheckFile != "" && outcome.Skipped == "" && outcome.Provisional {
		if err := atomicfile.Write(f.recheckFile, outcome.Recheck, 0o600); err != nil {
			say(cmd.ErrOrStderr(), "The recheck's state is only in the ledger: %v", err)
		}
	}
	return f.print(cmd, outcome)
}

func (f *verifyRunFlags) print(cmd *cobra.Command, outcome *command.Outcome) error {
	switch {
	case f.asJSON:
		if err := printJSON(cmd, outcome); err != nil {
			return err
		}
	case outcome.Refusal != nil:
		say(cmd.OutOrStdout(), "%s: %s", outcome.Verdict, wording.Error(outcome.Refusal))
	default:
		printVerdict(cmd, outcome.Result)
	}
	return exitForVerdict(outcome.Verdict)
}
