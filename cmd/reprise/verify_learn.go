package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/reprise/reprise/internal/atomicfile"
	"github.com/reprise/reprise/verifier/command"
	"github.com/reprise/reprise/verifier/contract"
)

type verifyLearnFlags struct {
	writeFlags
	options command.LearnOptions
	out     string
	force   bool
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
	cmd.Flags().StringArrayVar(&f.options.Skip, "skip", nil, "a `TABLE`, or SCHEMA.*, to leave unread")
	cmd.Flags().
		StringArrayVar(&f.options.Choices, "choice", nil, "the `NAME` of a parameter that the application may store as a code")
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
	writer, err := f.command(cmd, args)
	if err := errors.Join(err, f.checkOut()); err != nil {
		return err
	}
	reader, closeReader, err := f.db.need(cmd)
	if err != nil {
		return err
	}
	defer closeReader()
	c, err := writer.Learn(cmd.Context(), reader, f.options)
	if errors.As(err, new(*command.MaybeWrittenError)) {
		return notLearned(err)
	}
	if err != nil {
		return err
	}
	if err := atomicfile.Write(f.out, c.Marshal(), 0o644); err != nil {
		return notLearned(err)
	}
	description := c.Describe()
	questions := description.Questions
	if personIsThere() && !f.asJSON {
		description.Questions = nil
	}
	if err := printContract(cmd, learned{f.out, c.Placeholder(), description}, f.asJSON); err != nil || f.asJSON {
		return err
	}
	say(cmd.OutOrStdout(), "Wrote %s.", f.out)
	return askNewQuestions(cmd, f.out, questions)
}

func printContract(cmd *cobra.Command, c learned, asJSON bool) error {
	if asJSON {
		return printJSON(cmd, c)
	}
	say(cmd.OutOrStdout(), "%s", strings.TrimSuffix(c.String(), "\n"))
	if c.Placeholder {
		say(cmd.OutOrStdout(), "It is a placeholder, and refuses to run until it places each parameter.")
	}
	return nil
}

func notLearned(err error) error {
	return exitError{exitReconcile, fmt.Errorf("no contract was learned, and the command may have written: %w", err)}
}

// learned is what `verify learn --json` prints.
type learned struct {
	Contract    string `json:"contract"`
	Placeholder bool   `json:"placeholder"`
	contract.Description
}
