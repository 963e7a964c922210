package main

import (
	"os"

	"github.com/spf13/cobra"

	"github.com/reprise/reprise/cmd/reprise/internal/demo"
	"github.com/reprise/reprise/repair"
	"github.com/reprise/reprise/runner"
	"github.com/reprise/reprise/runner/store"
	"github.com/reprise/reprise/tui"
)

func demoCommand() *cobra.Command {
	var private, browser bool
	cmd := &cobra.Command{
		Use:   "demo",
		Short: "See the whole story on the practice application",
		Long: "See the whole story on the practice application: a task is recorded, replayed with new data and proved,\n" +
			"a save that only claims to work is caught, and you approve a fix for a changed screen.\n" +
			"With no display, the demo starts one of its own. Without GTK, as on a Mac or Windows, it uses Chrome, Chromium or Edge.",
		Example: "  reprise demo",
		Args:    cobra.NoArgs,
		RunE: withStore(func(cmd *cobra.Command, state *store.Store, _ []string) error {
			out := cmd.OutOrStdout()
			options := demo.Options{
				Runner:   &runner.Runner{Store: state, Home: state.Home(), Progress: progressTo(cmd.ErrOrStderr())},
				Private:  private,
				Browser:  browser,
				Say:      func(text string) { say(out, "%s", text) },
				Show:     func(r *runner.Record) { printRecord(out, r) },
				Describe: func(fix *repair.Proposal) string { return describe(fix, os.Stdout) },
			}
			if tui.IsTerminal(os.Stdin, os.Stdout) {
				options.Review = func(fix string) error { return tui.Review(cmd.Context(), state, tui.Options{Proposal: fix}) }
			}
			return demo.Play(cmd.Context(), options)
		}),
	}
	cmd.Flags().BoolVar(&private, "private", false, "use a hidden display of its own, even when there is a desktop")
	cmd.Flags().BoolVar(&browser, "browser", false, "use a browser, as on machines without GTK")
	return cmd
}
