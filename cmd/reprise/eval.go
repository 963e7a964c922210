package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/reprise/reprise/backends/waa"
	"github.com/reprise/reprise/evals"
	"github.com/reprise/reprise/evals/claude"
	"github.com/reprise/reprise/evals/parallels"
	"github.com/reprise/reprise/evals/spending"
	"github.com/reprise/reprise/internal/environ"
	"github.com/reprise/reprise/runner"
	"github.com/reprise/reprise/runner/screens"
	"github.com/reprise/reprise/runner/store"
)

type evalFlags struct {
	plan                     evals.Plan
	tasks, suite, demos, out string
	url, vm, binary          string
	modes                    []string
	judge                    evals.Commands
	pace                     evals.Pace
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
	flags.StringSliceVar(&f.modes, "mode", []string{string(evals.Replay)},
		"`MODES`: replay, hybrid or agent, several with commas, or all")
	flags.StringVar(&f.demos, "demos", "", "the `FOLDER` with a bundle ID, and its values in ID.json, for each task")
	flags.StringVar(&f.url, "url", "", "the `URL` of the guest's server")
	flags.StringVar(&f.judge.SetupCommand, "setup", "", "a shell `COMMAND` that sets up the task in the file $WAA_TASK")
	flags.StringVar(&f.judge.ScoreCommand, "score", "",
		"a shell `COMMAND` whose last line is the task's score, from 0 to 1")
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
	flags.IntVar(&f.pace.Turns, "max-turns", evals.ArenaPace.Turns, "the most actions of an agent on one task")
	flags.DurationVar(&f.pace.Settle, "settle", evals.ArenaPace.Settle, "how long the screen gets after each of them")
	flags.BoolVar(&f.billingFixed, "billing-fixed", false, "allow calls again after billing errors")
	flags.IntVar(&p.Assumed.Calls, "assume-calls", p.Assumed.Calls, "for the estimate, an agent's calls on one task")
	flags.Float64Var(&p.Assumed.Stops, "assume-stops", p.Assumed.Stops,
		"for the estimate, the share of replays that are handed over")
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
	e := &evals.Evaluation{Modes: p.Modes, Judge: f.judge, Database: f.db.open, Pace: f.pace}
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

// mostAssumed is far above any benchmark's tasks, or an agent's calls on one.
const mostAssumed = 100_000

func (f *evalFlags) check(cmd *cobra.Command) error {
	p, given := &f.plan, cmd.Flags().Changed
	for _, mode := range evals.Modes {
		if slices.Contains(f.modes, string(mode)) || slices.Contains(f.modes, "all") {
			p.Modes = append(p.Modes, mode)
		}
	}
	unknown := func(mode string) bool { return mode != "all" && !slices.Contains(evals.Modes, evals.Mode(mode)) }
	switch share := p.Assumed.Stops >= 0 && p.Assumed.Stops <= 1; {
	case len(p.Modes) == 0 || slices.ContainsFunc(f.modes, unknown):
		return errors.New("--mode takes replay, hybrid, agent or all")
	case p.Environment != arenaEnv && p.Environment != parallelsEnv:
		return errors.New("--env takes waa or parallels")
	case p.Model != claude.DefaultModel && (!given("price-in") || !given("price-out")):
		return errors.New("the limits rest on the model's prices, so another --model needs --price-in and --price-out")
	case f.pace.Turns < 1 || f.pace.Settle < 0:
		return errors.New("--max-turns takes 1 or more, and --settle a time such as 3s")
	case p.Prices.Input == 0 || p.Prices.Output == 0:
		return errors.New("a price of 0 would turn the spending limits off")
	case p.Limits.Tokens < 0 || p.Assumed.Calls < 1 || p.Assumed.Calls > mostAssumed || !share:
		return fmt.Errorf("--max-tokens takes 0 or more, --assume-calls 1 to %d, and --assume-stops 0 to 1",
			mostAssumed)
	}
	return nil
}

// load reads the tasks and their demonstrations. An estimate needs only their number.
func (f *evalFlags) load(e *evals.Evaluation) (err error) {
	count, notNumber := strconv.Atoi(f.tasks)
	if notNumber == nil && (count < 1 || count > mostAssumed) {
		return fmt.Errorf("--tasks takes a file, or a number from 1 to %d", mostAssumed)
	} else if notNumber != nil && f.tasks != "" {
		f.suite = f.tasks
		count = 0
	}
	switch {
	case f.suite != "":
		e.Tasks, err = evals.LoadTasks(f.suite)
	case f.plan.Environment == parallelsEnv:
		e.Judge = evals.Builtin{}
		e.Tasks, e.Demos, err = evals.Builtin{}.Tasks()
	default:
		f.plan.Tasks = cmp.Or(count, evals.ArenaTasks)
		return nil
	}
	if err != nil {
		return err
	}
	f.plan.Tasks = min(cmp.Or(count, len(e.Tasks)), len(e.Tasks))
	e.Tasks = e.Tasks[:f.plan.Tasks]
	if f.demos != "" {
		e.Demos, err = evals.LoadDemos(f.demos, e.Tasks)
	}
	return err
}

func (f *evalFlags) steps(e *evals.Evaluation) []string {
	work := "Replay its demonstration (replay), hand a clean stop to the agent (hybrid), or let the agent do it all (agent)."
	steps := []string{"Set the task up with the --setup command.", work, "Have the --score command judge it."}
	if e.Judge == (evals.Builtin{}) {
		steps = []string{"Start Notepad or Calculator.", work, "Check the result inside the guest."}
	}
	if f.plan.Environment == parallelsEnv {
		steps = slices.Concat(
			[]string{"Install and start the guest's server in the virtual machine, after one snapshot of it."}, steps,
			[]string{"Revert to the snapshot, which is deleted at the end. The machine is never stopped or deleted."})
	}
	return steps
}

// gates lists what a live run lacks.
func (f *evalFlags) gates(e *evals.Evaluation) []string {
	gates := []string{}
	need := func(lacking bool, what string) {
		if lacking {
			gates = append(gates, what)
		}
	}
	local, modes := f.plan.Environment == parallelsEnv, f.plan.Modes
	binary, err := os.Stat(f.binary)
	need(
		local && os.Getenv(parallelsVariable) != "1",
		parallelsVariable+"=1, which allows it to change and revert a virtual machine",
	)
	need(local && f.vm == "", "--vm, the virtual machine")
	need(local && (err != nil || binary.IsDir()), "--guest-binary, the file reprise.exe for that machine")
	need(!local && f.url == "", "--url, the guest's server")
	need(len(e.Tasks) == 0, "--tasks FILE or --suite FILE, such as the benchmark's test_all.json")
	need(
		e.Judge != (evals.Builtin{}) && (f.judge.SetupCommand == "" || f.judge.ScoreCommand == ""),
		"--setup and --score, the environment's own commands",
	)
	need(modes[0] != evals.Agent && len(e.Demos) == 0, "--demos, with a bundle for at least one task")
	key, err := environ.Secret(keyVariable) // A live run reports the error.
	need(modes[len(modes)-1] != evals.Replay && key == "" && err == nil, keyVariable+", for the agent")
	return gates
}

// evaluated is a machine as the thing that one evaluation has to itself.
type evaluated string

func (e evaluated) Display() string { return string(e) + " for an evaluation" }

func (f *evalFlags) runLive(cmd *cobra.Command, e *evals.Evaluation) (err error) {
	ctx := cmd.Context()
	id := runner.NewID(time.Now())
	if e.Dir, err = filepath.Abs(cmp.Or(f.out, filepath.Join(filepath.Dir(e.Ledger.Path), id))); err != nil {
		return err
	}
	if earlier, _ := os.ReadDir(e.Dir); len(earlier) > 0 {
		return fmt.Errorf("%s is not empty; give --out a new folder", e.Dir)
	}
	if f.billingFixed {
		if err := e.Ledger.BillingFixed(); err != nil {
			return err
		}
	}
	var secrets environ.Secrets
	key := secrets.Get(keyVariable)
	token := secrets.Get(waa.TokenVariable)
	if secrets.Err != nil {
		return secrets.Err
	}
	e.Agent = claude.New(key, os.Getenv("ANTHROPIC_BASE_URL"), f.plan.Model)
	if f.plan.Environment == arenaEnv {
		guest, err := waa.Dial(ctx, f.url, token)
		if err != nil {
			return err
		}
		defer guest.Close()
		lock, err := screens.Lock(evaluated(guest.Display()))
		if err != nil {
			return err
		}
		defer lock.Close()
		e.Machine = evals.Guest{URL: f.url, Token: token}
		return f.evaluate(cmd, e, func() error { return nil })
	}
	vm, err := parallels.Find(ctx, f.vm, f.binary)
	if err != nil {
		return err
	}
	lock, err := screens.Lock(evaluated(vm.ID))
	if err != nil {
		return err
	}
	defer lock.Close()
	if err := vm.Prepare(ctx, "reprise-"+id); err != nil {
		return err
	}
	say(cmd.ErrOrStderr(), "Took a snapshot. Should this process be killed, go back to it with: %s", vm.Undo())
	e.Machine = vm
	return f.evaluate(cmd, e, func() error { return vm.Close(ctx) })
}

// evaluate writes the results after each attempt, so that a crash loses none, and calls release at the end.
func (f *evalFlags) evaluate(cmd *cobra.Command, e *evals.Evaluation, release func() error) error {
	results := evals.NewResults(&f.plan, e.Dir)
	early := results.Write()
	if early == nil {
		early = e.Run(cmd.Context(), func(a evals.Attempt) error {
			say(cmd.ErrOrStderr(), "%s, %s: %s\n  %s", a.Task.ID, a.Mode, a.Verdict(), strings.Join(a.Lines(), "\n  "))
			results.Add(a)
			return results.Write()
		})
	}
	early = errors.Join(early, release())
	if early != nil {
		results.Ended = early.Error()
		early = exitError{exitHalted, fmt.Errorf("the evaluation ended early: %w", early)}
	}
	early = cmp.Or(early, fault(results.Write()))
	if f.json {
		return cmp.Or(early, printJSON(cmd, results))
	}
	evals.WriteTable(cmd.OutOrStdout(), results.Table())
	say(cmd.OutOrStdout(), "\n%s\nReport: %s", results.Caveat, results.ReportPath())
	return early
}
