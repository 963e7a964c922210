package evals

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/reprise/reprise/evals/agent"
	"github.com/reprise/reprise/evals/spending"
	"github.com/reprise/reprise/replay"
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
	if a.Mode == Agent && len(a.Actions) == 0 &&
		(a.Ending == Limited || a.Ending == Failed) { // That says nothing of the agent.
		return unscored("The agent never got to act.")
	}
	return nil
}
