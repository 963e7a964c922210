package main

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/reprise/reprise/runner"
	"github.com/reprise/reprise/runner/store"
)

type reportFlags struct {
	identity, out string
	last          int
	json          bool
}

func reportCommand() *cobra.Command {
	var f reportFlags
	cmd := &cobra.Command{
		Use:   "report [RUN]",
		Short: "Show what came of a run, and where its report is",
		Long:  "Show what came of a run, and where its HTML report is. RUN is a run's id or the end of one; the default is the latest.",
		Example: "  reprise report\n  reprise report --list 20\n" +
			"  reprise report k3xw2a --identity key.txt -o report.html",
		Args: cobra.MaximumNArgs(1),
		RunE: withStore(func(cmd *cobra.Command, state *store.Store, args []string) error {
			if f.last > 0 {
				return f.list(cmd, state)
			}
			record, err := state.Run(cmd.Context(), strings.Join(args, ""))
			if err != nil {
				return err
			}
			return f.show(cmd, record)
		}),
	}
	flags := cmd.Flags()
	flags.IntVar(&f.last, "list", 0, "list the latest `N` runs instead")
	flags.StringVarP(&f.out, "output", "o", "", "copy the report to this `FILE`")
	flags.StringVar(&f.identity, "identity", "", "the age key `FILE` that opens an encrypted report")
	addJSON(cmd, &f.json)
	return cmd
}

func (f *reportFlags) list(cmd *cobra.Command, state *store.Store) error {
	records, err := state.Runs(cmd.Context(), f.last)
	if err != nil {
		return err
	}
	return printEach(cmd, f.json, records, func(r *runner.Record) string {
		return fmt.Sprintf("%s  %-10s  %s", r.ID, unfinished(r).Outcome, filepath.Base(r.Bundle))
	})
}

// unfinished words a run that has no outcome.
func unfinished(r *runner.Record) *runner.Record {
	if r.Outcome == "" {
		r.Outcome = "unfinished"
		r.Reason = "The run is under way, or it was killed."
		r.Next = "Running the same command again is safe: it neither loses nor repeats a write."
	}
	return r
}

func (f *reportFlags) show(cmd *cobra.Command, record *runner.Record) error {
	if _, err := os.Stat(record.Report); err != nil {
		record.Report = "" // It was pruned, or it is on another machine.
	}
	if f.out != "" {
		if err := f.copy(record); err != nil {
			return err
		}
		record.Report = f.out
	}
	if f.json {
		return printJSON(cmd, record)
	}
	say(cmd.OutOrStdout(), "Run %s of %s", record.ID, record.Bundle)
	for _, step := range record.Steps {
		progressTo(cmd.OutOrStdout())(step)
	}
	printRecord(cmd.OutOrStdout(), unfinished(record))
	return nil
}

func (f *reportFlags) copy(record *runner.Record) error {
	file, err := os.Open(record.Report)
	if err != nil {
		return fmt.Errorf("run %s has no report on this machine", record.ID)
	}
	defer file.Close()
	var page io.Reader = file
	if strings.HasSuffix(record.Report, runner.Encrypted) {
		if page, err = runner.Decrypt(file, f.identity); err != nil {
			return fmt.Errorf("the report is encrypted, and --identity does not open it: %w", err)
		}
	}
	content, err := io.ReadAll(page)
	if err != nil {
		return err
	}
	return os.WriteFile(f.out, content, 0o600)
}
