package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/reprise/reprise/internal/person"
	"github.com/reprise/reprise/repair"
	"github.com/reprise/reprise/repair/approval"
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
	cmd := group("repair", "List, approve, reject and revert fixes",
		"  reprise repair list\n  reprise repair approve 7f3a")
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
		RunE: f.onProposal(func(cmd *cobra.Command, proposals approval.Proposals, p *repair.Proposal) error {
			p, err := proposals.Reject(cmd.Context(), p.ID, person.Name(), f.reason)
			return f.decided(cmd, p, err, "is rejected.")
		}),
	}
	revert := &cobra.Command{
		Use:     "revert ID",
		Short:   "Take an approved fix out of its bundle",
		Example: "  reprise repair revert 7f3a --reason 'the update was withdrawn'",
		Args:    oneArgument,
		RunE: f.onProposal(func(cmd *cobra.Command, proposals approval.Proposals, p *repair.Proposal) error {
			p, err := proposals.Revert(cmd.Context(), p.ID, person.Name(), f.reason)
			return f.decided(cmd, p, err, "is out of its bundle again.")
		}),
	}
	for _, verb := range []*cobra.Command{reject, revert} {
		verb.Flags().StringVar(&f.reason, "reason", "", "why, for the record")
	}
	cmd.AddCommand(list, show, approve, reject, revert, policyCommand(&f.json))
	return cmd
}

func (f *repairFlags) onProposal(
	run func(*cobra.Command, approval.Proposals, *repair.Proposal) error,
) func(*cobra.Command, []string) error {
	return withStore(func(cmd *cobra.Command, state *store.Store, args []string) error {
		if args[0] == "" {
			return repair.ErrNoProposal
		}
		p, err := state.Proposal(cmd.Context(), args[0])
		if err != nil {
			return err
		}
		return run(cmd, approval.Proposals{Store: state}, p)
	})
}

func (f *repairFlags) list(cmd *cobra.Command, state *store.Store, args []string) (err error) {
	var states []repair.State
	if !f.all {
		states = []repair.State{repair.Pending, repair.NeedsBand}
	}
	var bundle string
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
	const usualWidth, leastWidth = 100, 40
	width, _, err := term.GetSize(int(on.Fd()))
	if err != nil || width == 0 {
		width = usualWidth
	}
	return tui.Describe(p, max(width, leastWidth))
}

func (f *repairFlags) show(cmd *cobra.Command, _ approval.Proposals, p *repair.Proposal) error {
	return printRepair(cmd, f.json, p, describe(p, os.Stdout))
}

func (f *repairFlags) approve(cmd *cobra.Command, proposals approval.Proposals, p *repair.Proposal) error {
	if !tui.IsTerminal(os.Stdin, os.Stderr) {
		return errors.New("only a person at a terminal approves a fix, and there is no terminal")
	}
	if err := approval.Approvable(p); err != nil {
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
	p, err = proposals.Approve(cmd.Context(), p, person.Name())
	outcome := fmt.Sprintf("is in its bundle. If it fails in its first %d runs, it is taken out again.",
		approval.CanaryRuns)
	return f.decided(cmd, p, err, outcome)
}

func (f *repairFlags) decided(cmd *cobra.Command, p *repair.Proposal, err error, outcome string) error {
	if err != nil {
		return err
	}
	return printRepair(cmd, f.json, p, "Fix "+p.ID+" "+outcome)
}

// printRepair prints a repair verb's one result, as JSON or as text.
func printRepair[T any](cmd *cobra.Command, asJSON bool, result T, text string) error {
	return printEach(cmd, asJSON, []T{result}, func(T) string { return text })
}
