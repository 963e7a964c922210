package main

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/reprise/reprise/internal/atomicfile"
	"github.com/reprise/reprise/internal/words"
	"github.com/reprise/reprise/runner/store"
	"github.com/reprise/reprise/verifier"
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

// verifiedRun is what `verify run --json` prints.
type verifiedRun struct {
	*verifier.Result
	// Skipped says why the command was not run: already_done or held.
	Skipped string `json:"skipped,omitempty"`
}

func (f *verifyRunFlags) run(cmd *cobra.Command, state *store.Store, args []string) error {
	contract, err := verifier.Load(args[0])
	if err != nil {
		return err
	}
	values, err := f.values()
	if err != nil {
		return err
	}
	known := slices.Concat(contract.Params(), contract.Waived, contract.Unmapped)
	for _, name := range sortedKeys(values) {
		if !slices.Contains(known, name) {
			return fmt.Errorf(
				"the contract has no parameter %q, so it would go unchecked; the nearest is %q",
				name,
				words.Nearest(name, known),
			)
		}
	}
	reader, closeReader, err := f.db.need(cmd)
	if err != nil {
		return err
	}
	defer closeReader()
	v := verifier.New(reader, state)
	defer v.Close()
	attempt, err := v.Begin(
		cmd.Context(),
		verifier.Write{
			Contract: contract,
			Params:   verifier.Params{Values: values},
			Label:    filepath.Base(args[0]),
			Key:      f.key,
			Again:    f.again,
		},
	)
	if err != nil {
		return f.notRun(cmd, err)
	}
	defer attempt.Close()
	if err := attempt.Sending(cmd.Context()); err != nil {
		return fmt.Errorf("the command was not run: %w", err)
	}
	check := attempt.Check
	child := writer(cmd, args[1:], values)
	if err = child.Start(); err != nil {
		check = attempt.CheckUnsaved
	} else {
		err = await(cmd, child)
	}
	if err != nil { // A client that fails may have written all the same.
		say(cmd.ErrOrStderr(), "The command failed (%v). The database has the last word.", err)
	}
	result, err := check(cmd.Context())
	if err != nil {
		return exitError{exitReconcile, err}
	}
	if f.recheckFile != "" && result.Provisional {
		if err := atomicfile.Write(f.recheckFile, result.Recheck, 0o600); err != nil {
			say(cmd.ErrOrStderr(), "The recheck's state is only in the ledger: %v", err)
		}
	}
	return f.print(cmd, verifiedRun{Result: result}, "")
}

// notRun reports why Begin would not start the write.
func (f *verifyRunFlags) notRun(cmd *cobra.Command, err error) error {
	if done, ok := errors.AsType[*verifier.DoneError](err); ok {
		return f.print(cmd, verifiedRun{done.Entry.Standing(), "already_done"}, err.Error())
	}
	if held, ok := errors.AsType[*verifier.HeldError](err); ok {
		return f.print(cmd, verifiedRun{held.Entry.Standing(), "held"}, err.Error())
	}
	if errors.As(err, new(*verifier.ExistsError)) || errors.As(err, new(*verifier.PendingError)) {
		return exitError{exitHalted, err}
	}
	return err
}

func (f *verifyRunFlags) print(cmd *cobra.Command, run verifiedRun, instead string) error {
	switch {
	case f.asJSON:
		if err := printJSON(cmd, run); err != nil {
			return err
		}
	case instead != "":
		say(cmd.OutOrStdout(), "%s: %s", run.Verdict, instead)
	default:
		printVerdict(cmd, run.Result)
	}
	return exitForVerdict(run.Verdict)
}
