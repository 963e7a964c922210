package evals

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/evals/agent"
	"github.com/reprise/reprise/evals/spending"
	"github.com/reprise/reprise/replay"
	"github.com/reprise/reprise/runner"
	"github.com/reprise/reprise/runner/screens"
	"github.com/reprise/reprise/runner/store"
	"github.com/reprise/reprise/verifier"
)

// Mode is who does a task.
type Mode string

// The modes.
const (
	Replay Mode = "replay" // the demonstration alone
	Hybrid Mode = "hybrid" // the demonstration, and after a clean stop the agent
	Agent  Mode = "agent"  // the agent alone
)

// Modes lists every mode.
var Modes = []Mode{Replay, Hybrid, Agent}

// Evaluation is some tasks, to be tried in some modes.
type Evaluation struct {
	Tasks []agent.Task
	Modes []Mode
	// Demos go by task id. A task without one is tried by the plain agent only.
	Demos   map[string]Demo
	Machine Machine
	Judge   Judge
	// Agent and Ledger are needed for any mode but Replay.
	Agent  agent.Agent
	Ledger *spending.Ledger
	// Pace is [ArenaPace] when it is zero.
	Pace Pace
	// Database, if set, opens the application's database for a replay's record check, or gives nil.
	Database func(context.Context) (reader verifier.Reader, release func(), err error)
	// Dir takes each replay's state and report.
	Dir string
}

// Run makes the attempts in turn, and passes each to report. An error says why the rest were not made.
func (e *Evaluation) Run(ctx context.Context, report func(Attempt) error) error {
	for _, task := range e.Tasks {
		for _, mode := range e.Modes {
			if ctx.Err() != nil {
				return errInterrupted
			}
			a := Attempt{Task: task, Mode: mode}
			err := e.attempt(ctx, &a)
			if err = errors.Join(err, report(a)); err != nil {
				return err
			}
		}
	}
	return nil
}

var errInterrupted = errors.New("it was interrupted")

func (e *Evaluation) attempt(ctx context.Context, a *Attempt) (err error) {
	if _, shown := e.Demos[a.Task.ID]; !shown && a.Mode != Agent {
		a.Unscored = "It has no demonstration."
		return nil
	}
	defer func() { err = errors.Join(err, e.Machine.End(context.WithoutCancel(ctx))) }()
	guest, err := e.Machine.Begin(ctx)
	if err != nil {
		a.Unscored = "The guest was not ready."
	} else if failure := e.judge(ctx, a, guest); failure != nil {
		a.Unscored = failure.Error()
	}
	if ctx.Err() != nil && a.Score == nil {
		a.Unscored = "It was interrupted."
		err = errInterrupted
	}
	return err
}

// unscored says, as a sentence, why an attempt has no score.
type unscored string

func (u unscored) Error() string { return string(u) }

func (e *Evaluation) judge(ctx context.Context, a *Attempt, guest Guest) error {
	if err := e.Judge.Setup(ctx, a.Task, guest); err != nil {
		return unscored(fmt.Sprintf("Its set-up failed: %v.", err))
	}
	start := time.Now()
	err := e.work(ctx, a, guest)
	a.MS = replay.Milliseconds(time.Since(start))
	if err != nil || ctx.Err() != nil {
		return err
	}
	score, err := e.Judge.Score(ctx, a.Task, guest, a.Ending == GaveUp)
	if err != nil {
		return unscored(fmt.Sprintf("Its scoring failed: %v.", err))
	}
	a.Score = &score
	a.Success = score == 1
	return nil
}

func (e *Evaluation) work(ctx context.Context, a *Attempt, guest Guest) error {
	var handover string
	if a.Mode != Agent {
		played, err := e.replay(ctx, a, guest)
		if err != nil {
			return unscored(fmt.Sprintf("Its replay could not be run: %v.", err))
		}
		if a.Mode == Replay || played.Outcome != replay.Halted && played.Outcome != replay.Reconcile {
			return nil
		}
		a.Kept = played.kept()
		if a.Kept != "" {
			return nil
		}
		handover = played.handover()
		a.HandedOver = true
	}
	a.Ending, a.Detail = e.act(ctx, a, guest, handover)
	cutShort := a.Ending == Limited || a.Ending == Failed
	if a.Mode == Agent && len(a.Actions) == 0 && cutShort { // That says nothing of the agent.
		return unscored("The agent never got to act.")
	}
	if a.refused {
		return unscored("The model's service turned the agent away part-way.")
	}
	return nil
}

// replay has a state folder of its own. The guest was reset, so no earlier write, stop or fix applies.
func (e *Evaluation) replay(ctx context.Context, a *Attempt, guest Guest) (*played, error) {
	demo := e.Demos[a.Task.ID]
	bundle := *demo.Bundle
	bundle.Flow.Backend = bundles.WAA
	bundle.Flow.URL = guest.URL
	if _, view, recorded := strings.Cut(demo.Bundle.Flow.URL, "?"); recorded && !strings.Contains(guest.URL, "?") {
		bundle.Flow.URL += "?" + view
	}
	state, err := store.OpenAt(ctx, filepath.Join(e.Dir, string(a.Mode), a.Task.ID), "")
	if err != nil {
		return nil, err
	}
	defer state.Close()
	var kind backends.Kind
	r := &runner.Runner{
		Store: state,
		Home:  state.Home(),
		Open: func(ctx context.Context, flow *bundles.Flow) (backends.Backend, error) {
			b, _, err := screens.OpenGuest(ctx, flow, guest.Token)
			if err == nil {
				kind = b.Kind()
			}
			return b, err
		},
	}
	if e.Database != nil {
		var release func()
		if r.Database, release, err = e.Database(ctx); err != nil {
			return nil, err
		}
		defer release()
	}
	item := runner.Item{Bundle: &bundle, Params: demo.Params}
	if r.Database == nil {
		item.Profile = replay.Demo
	}
	record, err := r.Run(ctx, item)
	p := &played{record, &bundle.Flow}
	a.Replayed = p.figures(kind)
	return p, errors.Join(err, r.Close())
}

// act is the one loop of the hybrid and the plain agent. Each observation is taken just before its call.
func (e *Evaluation) act(ctx context.Context, a *Attempt, at Guest, handover string) (Ending, string) {
	guest, err := at.dial(ctx)
	if err != nil {
		return Failed, err.Error()
	}
	defer guest.Close()
	o := agent.Observation{Instruction: a.Task.Instruction, Handover: handover}
	pace := cmp.Or(e.Pace, ArenaPace)
	for failures := 0; len(o.Turns) < pace.Turns; {
		if o.Screen, err = guest.Screenshot(ctx); err != nil {
			return Failed, err.Error()
		}
		var action agent.Action
		err = e.Ledger.Call(&a.Tally, e.Agent.Worst(o), func() (used agent.Usage, err error) {
			action, used, err = e.Agent.Act(ctx, o)
			return used, err
		})
		_, busy := errors.AsType[*agent.BusyError](err)
		a.refused = busy || errors.Is(err, agent.ErrBilling) || a.refused && errors.Is(err, spending.ErrLimit)
		switch {
		case errors.Is(err, spending.ErrLimit):
			return Limited, err.Error()
		case failures+1 < maxFailures && (errors.Is(err, agent.ErrPassing) || errors.Is(err, agent.ErrBilling)):
			sleep(ctx, pauseAfter(err, failures))
			failures++
			continue
		case err != nil:
			return Failed, err.Error()
		case action.Kind == agent.Done:
			return Finished, action.Note
		case action.Kind == agent.GiveUp:
			return GaveUp, action.Note
		}
		turn, err := take(ctx, guest, action, o.Screen.Bounds())
		o.Turns = append(o.Turns, turn)
		a.Actions = append(a.Actions, action.String())
		failures = 0
		if err != nil {
			return Failed, err.Error()
		}
		if turn.Refusal == "" {
			sleep(ctx, pace.Settle)
		}
	}
	return Limited, fmt.Sprintf("it took %d turns", pace.Turns)
}
