package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/reprise/reprise/evals"
	"github.com/reprise/reprise/evals/claude"
)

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
	case p.Prices.Input == 0 || p.Prices.Output == 0:
		return errors.New("a price of 0 would turn the spending limits off")
	case p.Limits.Tokens < 0 || p.Assumed.Calls < 1 || p.Assumed.Calls > mostAssumed || !share:
		return fmt.Errorf(
			"--max-tokens takes 0 or more, --assume-calls 1 to %d, and --assume-stops 0 to 1",
			mostAssumed,
		)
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
			[]string{"Install and start the guest's server in the virtual machine, after one snapshot of it."},
			steps,
			[]string{"Revert to the snapshot, which is deleted at the end. The machine is never stopped or deleted."},
		)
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
	need(modes[len(modes)-1] != evals.Replay && os.Getenv(keyVariable) == "", keyVariable+", for the agent")
	return gates
}
