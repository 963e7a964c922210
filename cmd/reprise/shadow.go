package main

import (
	"context"
	"errors"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/reprise/reprise/internal/words"
	"github.com/reprise/reprise/runner/report"
	"github.com/reprise/reprise/verifier/shadow"
)

type shadowFlags struct {
	db          databaseFlag
	config, out string
	asJSON      bool
}

func shadowCommand() *cobra.Command {
	var f shadowFlags
	cmd := &cobra.Command{
		Use:     "shadow --config FILE --out DIR",
		Short:   "Stand between an existing agent and its application, and check each write",
		Example: "  reprise shadow --config shadow.yaml --out shadow-report --db fhir+http://127.0.0.1:8080/fhir",
		Args:    cobra.NoArgs,
		RunE:    f.run,
	}
	f.db.add(cmd)
	cmd.Flags().StringVar(&f.config, "config", "", "the `FILE` that names the application and its routes")
	cmd.Flags().
		StringVar(&f.out, "out", "", "the `DIR` for report.html and report.json; an earlier start's is carried on")
	addJSON(cmd, &f.asJSON)
	return cmd
}

func (f *shadowFlags) run(cmd *cobra.Command, _ []string) error {
	if f.config == "" || f.out == "" {
		return errors.New("usage: " + cmd.UseLine())
	}
	config, err := shadow.Load(f.config)
	if err != nil {
		return err
	}
	reader, closeReader, err := f.db.need(cmd)
	if err != nil {
		return err
	}
	defer closeReader()
	progress := cmd.ErrOrStderr()
	proxy, err := shadow.Open(cmd.Context(), config, reader, shadow.Options{
		Dir:    f.out,
		HTML:   report.WriteShadow,
		Notice: func(text string) { say(progress, "%s", text) },
		Verdict: func(r shadow.Record) {
			if r.Outcome.Flagged() {
				say(progress, "Write %d, %s: %s. %s", r.Number, r.Request, r.Outcome, r.Summary())
			}
		},
	})
	if err != nil {
		return err
	}
	say(progress, "Listening at %s in front of %s. Ctrl-C ends it.", proxy.URL(), config.Upstream)
	defer context.AfterFunc(cmd.Context(), func() { say(progress, "Checking the last writes.") })()
	if err := proxy.Serve(cmd.Context()); err != nil {
		return fault(err)
	}
	final := proxy.Report()
	if err := f.print(cmd, final); err != nil {
		return err
	}
	if final.Flagged() > 0 {
		return exitError{code: exitReconcile}
	}
	return nil
}

func (f *shadowFlags) print(cmd *cobra.Command, r *shadow.Report) error {
	if f.asJSON {
		return printJSON(cmd, r)
	}
	out := cmd.OutOrStdout()
	page := filepath.Join(f.out, "report.html")
	say(out, "%s, %d flagged. Report: %s", words.Count(len(r.Writes), "write"), r.Flagged(), page)
	if r.Owed > 0 {
		say(out, "The next start with this --out performs the %s still owed.", words.Count(r.Owed, "recheck"))
	}
	return nil
}
