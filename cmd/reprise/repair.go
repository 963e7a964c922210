package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/reprise/reprise/repair"
	"github.com/reprise/reprise/runner/store"
	"github.com/reprise/reprise/tui"
)

// repairFlags are shared by the repair verbs.
type repairFlags struct {
	json, all bool
	reason    string
}

func repairCommand() *cobra.Command {
	var f repairFlags
	cmd := group(
		"repair",
		"List, approve, reject and revert fixes",
		"  reprise repair list\n  reprise repair approve 7f3a",
	)
	cmd.PersistentFlags().BoolVar(&f.json, "json", false, "print the result as JSON")
	list := &cobra.Command{
		Use:     "list [BUNDLE]",
		Short:   "List the fixes that wait for a decision",
		Example: "  reprise repair list\n  reprise repair list visit --all --json",
		Args:    cobra.MaximumNArgs(1),
		RunE:    withStore(f.list),
	}
	list.Flags().BoolVar(&f.all, "all", false, "list the decided ones too")
	show := &cobra.Command{
		Use:     "show ID",
		Short:   "Show a fix: the stop, the screens, the change and its checks",
		Example: "  reprise repair show 7f3a",
		Args:    oneArgument,
		RunE:    f.onProposal(f.show),
	}
	approve := &cobra.Command{
		Use:     "approve ID",
		Short:   "Show a fix and ask whether to write it into its bundle",
		Example: "  reprise repair approve 7f3a",
		Long: "Show a fix and ask whether to write it into its bundle. It needs a terminal, and no flag skips the question.\n" +
			"To approve routine fixes in advance, see `reprise repair policy`.",
		Args: oneArgument,
		RunE: f.onProposal(f.approve),
	}
	reject := &cobra.Command{
		Use:     "reject ID",
		Short:   "Close a fix without applying it",
		Example: "  reprise repair reject 7f3a --reason 'that is the wrong button'",
		Args:    oneArgument,
		RunE: f.onProposal(func(cmd *cobra.Command, office repair.Office, p *repair.Proposal) error {
			p, err := office.Reject(cmd.Context(), p.ID, repair.Person(), f.reason)
			return f.decided(cmd, p, err, "is rejected.")
		}),
	}
	revert := &cobra.Command{
		Use:     "revert ID",
		Short:   "Take an approved fix out of its bundle",
		Example: "  reprise repair revert 7f3a --reason 'the update was withdrawn'",
		Args:    oneArgument,
		RunE: f.onProposal(func(cmd *cobra.Command, office repair.Office, p *repair.Proposal) error {
			p, err := office.Revert(cmd.Context(), p.ID, repair.Person(), f.reason)
			return f.decided(cmd, p, err, "is out of its bundle again.")
		}),
	}
	for _, verb := range []*cobra.Command{reject, revert} {
		verb.Flags().StringVar(&f.reason, "reason", "", "why, for the record")
	}
	cmd.AddCommand(list, show, approve, reject, revert, f.policyCommand())
	return cmd
}

func (f *repairFlags) onProposal(
	run func(*cobra.Command, repair.Office, *repair.Proposal) error,
) func(*cobra.Command, []string) error {
	return withStore(func(cmd *cobra.Command, state *store.Store, args []string) error {
		if args[0] == "" {
			return repair.ErrNoProposal
		}
		p, err := state.Proposal(cmd.Context(), args[0])
		if err != nil {
			return err
		}
		return run(cmd, repair.Office{Store: state}, p)
	})
}

func (f *repairFlags) list(cmd *cobra.Command, state *store.Store, args []string) (err error) {
	bundle, states := "", []repair.State{repair.Pending, repair.Unbanded}
	if f.all {
		states = nil
	}
	if len(args) == 1 {
		if bundle, err = filepath.Abs(args[0]); err != nil {
			return err
		}
	}
	proposals, err := state.Proposals(cmd.Context(), bundle, states...)
	if err != nil {
		return err
	}
	if len(proposals) == 0 {
		say(cmd.ErrOrStderr(), "There are no fixes to list.")
	}
	return printEach(cmd, f.json, proposals, func(p *repair.Proposal) string {
		return fmt.Sprintf("%s  %-10s  %s: %s", p.ID, p.State, filepath.Base(p.Bundle), p.Summary())
	})
}

// describe fits a proposal to the terminal that it is shown on, if any.
func describe(p *repair.Proposal, on *os.File) string {
	width, _, err := term.GetSize(int(on.Fd()))
	if err != nil || width == 0 {
		width = 100
	}
	return tui.Describe(p, max(width, 40))
}

func (f *repairFlags) show(cmd *cobra.Command, _ repair.Office, p *repair.Proposal) error {
	return printEach(
		cmd,
		f.json,
		[]*repair.Proposal{p},
		func(p *repair.Proposal) string { return describe(p, os.Stdout) },
	)
}

func (f *repairFlags) approve(cmd *cobra.Command, office repair.Office, p *repair.Proposal) error {
	if !tui.IsTerminal(os.Stdin, os.Stderr) {
		return errors.New("only a person at a terminal approves a fix, and there is no terminal")
	}
	if err := p.Approvable(); err != nil {
		return err
	}
	say(os.Stderr, "%s\n", describe(p, os.Stderr))
	yes, err := tui.Confirm(cmd.Context(), os.Stdin, os.Stderr, "Write this fix into the bundle?")
	if err != nil {
		return err
	}
	if !yes {
		return fmt.Errorf("fix %s was not approved; nothing has changed", p.ID)
	}
	p, err = office.Approve(cmd.Context(), p, repair.Person())
	return f.decided(
		cmd,
		p,
		err,
		fmt.Sprintf("is in its bundle. If it fails in its first %d runs, it is taken out again.", repair.CanaryRuns),
	)
}

func (f *repairFlags) decided(cmd *cobra.Command, p *repair.Proposal, err error, outcome string) error {
	if err != nil {
		return err
	}
	return printEach(
		cmd,
		f.json,
		[]*repair.Proposal{p},
		func(p *repair.Proposal) string { return "Fix " + p.ID + " " + outcome },
	)
}
