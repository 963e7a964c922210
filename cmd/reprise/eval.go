package main

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/reprise/reprise/evals"
	"github.com/reprise/reprise/evals/claude"
	"github.com/reprise/reprise/evals/spending"
	"github.com/reprise/reprise/runner/store"
)

type evalFlags struct {
	plan                     evals.Plan
	tasks, suite, demos, out string
	url, vm, binary          string
	modes                    []string
	judge                    evals.Commands
	db                       databaseFlag
	live, billingFixed, json bool
}

func evalCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "eval",
		Short:   "Measure replay against a computer-use agent",
		Example: "  reprise eval waa --tasks 154",
	}
	cmd.AddCommand(evalWAACommand(), evalGuestCommand())
	return cmd
}

func evalWAACommand() *cobra.Command {
	var f evalFlags
	cmd := &cobra.Command{
		Use:   "waa",
		Short: "Evaluate on Windows Agent Arena, or on a machine in Parallels",
		Long: "Evaluate replay, a hybrid of replay and agent, and a plain agent on the same tasks.\n" +
			"Without --live it only prints the plan and its cost.\n\n" +
			"Exit codes: 0 every task was tried, whatever its score, 2 refused, 3 ended early.",
		Example: "  reprise eval waa --tasks 154\n" +
			"  reprise eval waa --live --tasks test_all.json --demos demos --mode all --url http://20.20.20.21:5000 \\\n" +
			"    --setup 'python host.py setup' --score 'python host.py score'",
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return f.run(cmd) },
	}
	flags, p := cmd.Flags(), &f.plan
	p.Limits = spending.DefaultLimits
	p.Assumed = evals.DefaultAssumptions
	p.Prices = spending.Prices{Input: 3 * spending.Dollar, Output: 15 * spending.Dollar}
	flags.SortFlags = false
	flags.BoolVar(&f.live, "live", false, "run the tasks")
	flags.StringVar(&p.Environment, "env", arenaEnv, "waa, or parallels for a local virtual machine")
	flags.StringVar(&f.tasks, "tasks", "", "an index `FILE` such as test_all.json, or a number: the first N tasks")
	flags.StringVar(&f.suite, "suite", "", "the index `FILE` from which --tasks N takes its tasks")
	flags.StringSliceVar(
		&f.modes,
		"mode",
		[]string{string(evals.Replay)},
		"`MODES`: replay, hybrid or agent, several with commas, or all",
	)
	flags.StringVar(&f.demos, "demos", "", "the `FOLDER` with a bundle ID, and its values in ID.json, for each task")
	flags.StringVar(&f.url, "url", "", "the `URL` of the guest's server")
	flags.StringVar(&f.judge.SetupCommand, "setup", "", "a shell `COMMAND` that sets up the task in the file $WAA_TASK")
	flags.StringVar(
		&f.judge.ScoreCommand,
		"score",
		"",
		"a shell `COMMAND` whose last line is the task's score, from 0 to 1",
	)
	flags.StringVar(&f.vm, "vm", "", "with --env parallels, the machine's `NAME` or UUID")
	flags.StringVar(&f.binary, "guest-binary", "", "with --env parallels, the `FILE` reprise.exe to install there")
	f.db.add(cmd)
	flags.StringVar(&f.out, "out", "", "a new `FOLDER` for the results (default in the state folder)")
	flags.StringVar(&p.Model, "model", claude.DefaultModel, "the agent's `MODEL`; another needs its own prices")
	flags.Var(&p.Prices.Input, "price-in", "the price of a million tokens of input")
	flags.Var(&p.Prices.Output, "price-out", "the price of a million tokens of output")
	flags.Var(&p.Limits.Run, "max-run", "the most that this evaluation may spend")
	flags.Var(&p.Limits.Total, "max-total", "the most that all evaluations together may spend")
	flags.IntVar(&p.Limits.Tokens, "max-tokens", p.Limits.Tokens, "the most tokens for one task")
	flags.BoolVar(&f.billingFixed, "billing-fixed", false, "allow calls again after billing errors")
	flags.IntVar(&p.Assumed.Calls, "assume-calls", p.Assumed.Calls, "for the estimate, an agent's calls on one task")
	flags.Float64Var(
		&p.Assumed.Stops,
		"assume-stops",
		p.Assumed.Stops,
		"for the estimate, the share of replays that are handed over",
	)
	addJSON(cmd, &f.json)
	return cmd
}

const (
	arenaEnv, parallelsEnv = "waa", "parallels"
	parallelsVariable      = "REPRISE_PARALLELS"
	keyVariable            = "ANTHROPIC_API_KEY"
)

func (f *evalFlags) run(cmd *cobra.Command) error {
	p := &f.plan
	if err := f.check(cmd); err != nil {
		return err
	}
	e := &evals.Evaluation{Modes: p.Modes, Judge: f.judge, Database: f.db.open}
	e.Ledger = &spending.Ledger{
		Path:   filepath.Join(store.Home(), "evals", "spending.json"),
		Limits: p.Limits,
		Prices: p.Prices,
	}
	account, err := e.Ledger.Read()
	if err = errors.Join(err, f.load(e)); err != nil {
		return err
	}
	p.Spent = *account.Spent
	p.Steps = f.steps(e)
	p.Gates = f.gates(e)
	p.Estimate()
	switch {
	case f.live && len(p.Gates) > 0:
		return fmt.Errorf("--live is refused without:\n  %s", strings.Join(p.Gates, "\n  "))
	case f.live:
		return f.runLive(cmd, e)
	case f.json:
		return printJSON(cmd, p)
	}
	say(cmd.OutOrStdout(), "%s", p)
	return nil
}
