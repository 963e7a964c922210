package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/reprise/reprise/backends/waa"
	"github.com/reprise/reprise/evals"
	"github.com/reprise/reprise/evals/claude"
	"github.com/reprise/reprise/evals/parallels"
	"github.com/reprise/reprise/runner"
	"github.com/reprise/reprise/runner/screens"
)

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
	e.Agent = claude.New(os.Getenv(keyVariable), os.Getenv("ANTHROPIC_BASE_URL"), f.plan.Model)
	if f.plan.Environment == arenaEnv {
		guest, err := waa.Dial(ctx, f.url, os.Getenv(waa.TokenVariable))
		if err != nil {
			return err
		}
		defer guest.Close()
		lock, err := screens.Lock(evaluated(guest.Display()))
		if err != nil {
			return err
		}
		defer lock.Close()
		e.Machine = evals.Guest{URL: f.url, Token: os.Getenv(waa.TokenVariable)}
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
