package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/reprise/reprise/internal/atomicfile"
	"github.com/reprise/reprise/verifier"
	"github.com/reprise/reprise/verifier/learn"
)

type verifyLearnFlags struct {
	writeFlags
	out           string
	skip, choices []string
	force         bool
}

func verifyLearnCommand() *cobra.Command {
	var f verifyLearnFlags
	cmd := &cobra.Command{
		Use:     "learn -o CONTRACT [flags] -- COMMAND...",
		Short:   "Run a command once, and learn a contract from what it wrote",
		Example: "  reprise verify learn -o visit.yaml --db sqlite:clinic.db --param mrn=MR-1042 --param note=Fever -- ./add-visit.sh",
		Args:    commandAfter(0),
		RunE:    f.run,
	}
	f.add(cmd)
	cmd.Flags().StringVarP(&f.out, "out", "o", "", "the contract `FILE` to write")
	cmd.Flags().StringArrayVar(&f.skip, "skip", nil, "a `TABLE`, or SCHEMA.*, to leave unread")
	cmd.Flags().
		StringArrayVar(&f.choices, "choice", nil, "the `NAME` of a parameter that the application may store as a code")
	cmd.Flags().BoolVar(&f.force, "force", false, "replace the contract if it exists")
	return cmd
}

// checkOut runs before the command, so that no real write is spent on a contract that cannot be saved.
func (f *verifyLearnFlags) checkOut() error {
	if f.out == "" {
		return errors.New("name the contract to write with -o")
	}
	if info, err := os.Stat(f.out); err == nil && (!f.force || info.IsDir()) {
		return fmt.Errorf("%s exists; choose another name, or replace a file with --force", f.out)
	}
	probe, err := os.CreateTemp(filepath.Dir(f.out), ".reprise-*")
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", f.out, err)
	}
	return errors.Join(probe.Close(), os.Remove(probe.Name()))
}

func (f *verifyLearnFlags) run(cmd *cobra.Command, args []string) error {
	values, err := f.values()
	if err = errors.Join(err, f.checkOut()); err != nil {
		return err
	}
	reader, closeReader, err := f.db.need(cmd)
	if err != nil {
		return err
	}
	defer closeReader()
	var params []learn.Param
	for _, name := range sortedKeys(values) {
		params = append(params, learn.Param{Name: name, Value: values[name], Choice: slices.Contains(f.choices, name)})
	}
	started := false
	contract, err := learn.FromWrite(cmd.Context(), reader, params, f.skip, func() error {
		child := writer(cmd, args, values)
		if err := child.Start(); err != nil {
			return err
		}
		started = true
		return await(cmd, child)
	})
	if err == nil {
		err = atomicfile.Write(f.out, contract.Marshal(), 0o644)
	}
	switch {
	case err != nil && started:
		return exitError{
			exitReconcile,
			fmt.Errorf("no contract was learned, and the command may have written: %w", err),
		}
	case err != nil:
		return err
	case f.asJSON:
		return printJSON(cmd, learned{f.out, contract.Placeholder(), contract.Describe()})
	}
	say(cmd.OutOrStdout(), "%sWrote %s.", contract.Describe(), f.out)
	if contract.Placeholder() {
		say(
			cmd.OutOrStdout(),
			"It is a placeholder: use each parameter under `unmapped` in an effect, or move it to `waived`.",
		)
	}
	return nil
}

// learned is what `verify learn --json` prints.
type learned struct {
	Contract    string `json:"contract"`
	Placeholder bool   `json:"placeholder"`
	verifier.Description
}
