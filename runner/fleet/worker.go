package fleet

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"log/slog"
	"runtime/debug"
	"sync"
	"time"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riverdatabasesql"

	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/replay"
	"github.com/reprise/reprise/runner"
	"github.com/reprise/reprise/runner/worklist/retry"
	"github.com/reprise/reprise/verifier"
)

// Desktop runs items, one at a time. A *runner.Runner is one.
type Desktop interface {
	Run(ctx context.Context, item runner.Item) (*runner.Record, error)
	Recheck(ctx context.Context) error
}

// Worker takes items from a queue to one desktop.
//
// It works in sessions. Each has one name in the store, and one River client of that name. An item that is not
// done ends the session, since an attempt that a fault of the store left open must not look alive.
type Worker struct {
	Queue   *Queue
	Desktop Desktop
	// Name tells a person which desktop this is.
	Name string
	// Lease is how long the worker may be silent before its item is given to another.
	Lease time.Duration
	// Drain ends the worker when the queue is empty.
	Drain bool
	Log   *slog.Logger
	// Ended, if set, is told of each item that ran, and of the state that it was left in.
	Ended func(*runner.Record, State)

	sweeper sweeper
	quit    context.CancelCauseFunc

	// busy is held while the desktop is in use, and guards the fields below.
	busy    sync.Mutex
	current *runningItem
	bundles bundleCache
	streak  runner.Streak
}

// UnfitError is why a worker ends when its desktop cannot do the work.
type UnfitError struct {
	// Last is the run that showed it.
	Last *runner.Record
}

func (e *UnfitError) Error() string { return "this desktop cannot go on: " + e.Last.Reason }

// Why a worker or a session ends, when nothing is wrong with it.
var (
	errDrained   = errors.New("the queue is empty")
	errNotDone   = errors.New("an item is not done")
	errDisturbed = errors.New("a person is using the desktop")
)

const (
	// pollInterval is how often an idle worker asks for a job, and tendInterval how often any worker sweeps.
	pollInterval = 500 * time.Millisecond
	tendInterval = time.Second
	// disturbedRest is how long a worker leaves its desktop to a person who is using it.
	disturbedRest = 10 * time.Second
	// forever is how long a run holds for its fix.
	forever = 100 * 365 * 24 * time.Hour
	// noTimeout lets a job run for any time, and keeps River's rescuer off it until it is cancelled.
	noTimeout = -1
)

// Run works until the context ends, the queue is drained or the desktop is unfit, which gives an *UnfitError.
// The item under way is finished first; one that waits on a fix goes back to the queue.
func (w *Worker) Run(ctx context.Context) error {
	store := w.Queue.store
	leased, endLease := context.WithCancel(context.WithoutCancel(ctx))
	defer endLease()
	if err := store.Lease(leased, w.Lease); err != nil {
		return err
	}
	ctx, w.quit = context.WithCancelCause(ctx)
	defer w.quit(nil)
	w.sweeper = sweeper{items: w.Queue.items, store: store, lease: w.Lease}
	w.bundles = bundleCache{db: w.Queue.items.db, store: store, parsed: map[string]cachedBundle{}}

	s, err := w.startSession(ctx)
	if err != nil && ctx.Err() == nil {
		return fmt.Errorf("the worker cannot start: %w", err)
	}
	w.Log.Info("started", "worker", w.Name, "store", store.Name())
	tend := time.Tick(tendInterval)
	for s != nil {
		w.attend(ctx, s, tend)
		s = w.nextSession(ctx)
	}
	cause := context.Cause(ctx)
	w.Log.Info("stopped", "reason", cause)
	if unfit, ok := errors.AsType[*UnfitError](cause); ok {
		return unfit
	}
	return nil
}

// session is a River client at work. It fetches no job once its context has ended.
type session struct {
	ctx    context.Context
	end    context.CancelCauseFunc
	client *river.Client[*sql.Tx]
}

func (w *Worker) startSession(ctx context.Context) (*session, error) {
	owner, err := w.Queue.store.Owner(ctx)
	if err != nil {
		return nil, err
	}
	s := &session{}
	workers := river.NewWorkers()
	river.AddWorker(workers, river.WorkFunc(func(_ context.Context, job *river.Job[itemArgs]) error {
		return w.work(ctx, s, job)
	}))
	s.client, err = river.NewClient(riverdatabasesql.New(w.Queue.items.db), &river.Config{
		ID:                   owner,
		Queues:               map[string]river.QueueConfig{riverQueue: {MaxWorkers: 1}},
		Workers:              workers,
		JobTimeout:           noTimeout,
		RescueStuckJobsAfter: w.Lease,
		RetryPolicy:          noBackoff{},
		PollOnly:             true,
		FetchPollInterval:    pollInterval,
		FetchCooldown:        river.FetchCooldownMin,
		Logger:               slog.New(warningsOnly{w.Log.Handler()}),
	})
	if err != nil {
		return nil, err
	}
	s.ctx, s.end = context.WithCancelCause(ctx)
	if err := s.client.Start(s.ctx); err != nil {
		s.end(err)
		return nil, err
	}
	return s, nil
}

// nextSession starts a session as soon as the store allows. It gives nil once the context has ended.
func (w *Worker) nextSession(ctx context.Context) *session {
	for ctx.Err() == nil {
		s, err := w.startSession(ctx)
		if err == nil {
			return s
		}
		w.warn(ctx, "cannot reach the queue", err)
		sleep(ctx, pollInterval)
	}
	return nil
}

// attend tends the queue until a session has ended, and River has recorded the result of its last job.
func (w *Worker) attend(ctx context.Context, s *session, tend <-chan time.Time) {
	for s.ctx.Err() == nil {
		select {
		case <-s.ctx.Done():
		case <-tend:
			w.warn(ctx, "cannot tend the queue", w.tend(ctx))
		}
	}
	<-s.client.Stopped()
	if ctx.Err() != nil {
		return
	}
	w.Queue.store.Resign()
	if errors.Is(context.Cause(s.ctx), errDisturbed) {
		sleep(ctx, disturbedRest)
	}
}

// warn logs an error, if there is one and the worker's own end is not its cause.
func (w *Worker) warn(ctx context.Context, message string, err error) {
	if err != nil && ctx.Err() == nil {
		w.Log.Warn(message, "error", err)
	}
}

func sleep(ctx context.Context, d time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(d):
	}
}

// tend sweeps the queue and, between items, performs the rechecks that are due.
func (w *Worker) tend(ctx context.Context) error {
	if err := w.sweeper.sweep(ctx); err != nil {
		return err
	}
	if !w.busy.TryLock() {
		return nil
	}
	defer w.busy.Unlock()
	if err := w.Desktop.Recheck(ctx); err != nil {
		return err
	}
	if !w.Drain {
		return nil
	}
	drained, err := w.Queue.items.drained(ctx)
	if drained {
		w.quit(errDrained)
	}
	return err
}

// work does one job, and returns its result to River. The context is the worker's.
func (w *Worker) work(ctx context.Context, s *session, job *river.Job[itemArgs]) error {
	w.busy.Lock()
	defer w.busy.Unlock()
	if s.ctx.Err() != nil {
		return river.JobSnooze(0)
	}
	decision, err := w.runJob(ctx, job)
	if errors.As(err, new(*UnfitError)) {
		w.quit(err)
		return river.JobSnooze(0)
	}
	if err != nil { // A fault of the store uses up none of the item's tries.
		w.warn(ctx, "cannot reach the queue", err)
		s.end(err)
		return river.JobSnooze(tendInterval)
	}
	switch {
	case decision.Disturbed:
		s.end(errDisturbed)
	case decision.Action != retry.Finish:
		s.end(errNotDone)
	}
	return jobResult(decision.Action)
}

// runJob runs a job's item, if it is its turn. The end of the worker's context only ends a wait for a fix.
func (w *Worker) runJob(worker context.Context, job *river.Job[itemArgs]) (decision retry.Decision, err error) {
	ctx := context.WithoutCancel(worker)
	// River would retry a job that panics, and then discard it with its item still running.
	defer func() {
		if fault := recover(); fault != nil {
			w.Log.Error("a fault in Reprise", "error", fault, "stack", string(debug.Stack()))
			run := &runner.Record{Outcome: replay.Reconcile, Reason: fmt.Sprintf("Reprise failed: %v.", fault)}
			decision = retry.Decision{Action: retry.Hold}
			err = w.finish(ctx, w.Log, job.Args, run, decision)
		}
	}()
	// Owner takes the session's lock again, if a restart of the store has dropped it.
	if _, err := w.Queue.store.Owner(ctx); err != nil {
		return retry.Decision{}, err
	}
	item, err := w.Queue.items.start(ctx, job.Args, w.Name)
	if err != nil || item == nil {
		return retry.Decision{Action: retry.Finish}, err
	}
	bundle, err := w.bundles.current(ctx, item.bundle)
	if err != nil {
		return retry.Decision{}, errors.Join(err, w.Queue.items.putBack(ctx, job.Args))
	}
	log := w.Log.With("bundle", bundle.Name(), "list", item.list, "row", item.row)
	run, err := w.runItem(ctx, item, bundle, worker.Done())
	if err != nil {
		log.Warn("the run's evidence is incomplete", "run", run.ID, "error", err)
	}

	latest, _ := w.bundles.current(ctx, item.bundle) // One that cannot be read excuses no stop.
	decision = retry.Decide(run, retry.Try{
		Bundle:      latest,
		Last:        job.Attempt >= job.MaxAttempts,
		Interrupted: worker.Err() != nil,
	})
	return decision, w.finish(ctx, log, job.Args, run, decision)
}

// finish notes what came of an item's run, and gives up on a desktop that stops too often.
func (w *Worker) finish(
	ctx context.Context,
	log *slog.Logger,
	job itemArgs,
	run *runner.Record,
	decision retry.Decision,
) error {
	end := endingOf(run, decision.Action)
	if err := w.Queue.items.end(ctx, job, end); err != nil {
		return err
	}
	log.Info("item", "state", end.state, "outcome", run.Outcome, "run", run.ID, "ms", run.MS, "reason", run.Reason)
	if w.Ended != nil {
		w.Ended(run, end.state)
	}
	if !decision.Disturbed && !decision.Outdated && w.streak.Ends(run) {
		w.quit(&UnfitError{run})
	}
	return nil
}

// runItem runs an item on the desktop. It holds for a fix until stopping is closed.
func (w *Worker) runItem(
	ctx context.Context,
	item *runningItem,
	bundle *bundles.Bundle,
	stopping <-chan struct{},
) (*runner.Record, error) {
	declared := func(ctx context.Context) ([]verifier.Declared, error) {
		others, err := w.Queue.items.overlapping(ctx, item)
		if err != nil {
			return nil, err
		}
		return w.bundles.declare(ctx, others, item.bundle)
	}
	w.current = item
	return w.Desktop.Run(ctx, runner.Item{
		Bundle:     bundle,
		Params:     item.params,
		Write:      replay.WriteOptions{Key: item.key, Declared: declared},
		Hold:       forever,
		Unattended: stopping,
	})
}

// Holding notes that the item under way waits on a fix. It is for the desktop's Runner.Holding.
func (w *Worker) Holding(run *runner.Record) {
	item := w.current
	log := w.Log.With("list", item.list, "row", item.row)
	log.Info("waiting for approval", "run", run.ID, "repair", run.Repair, "reason", run.Reason)
	if err := w.Queue.items.noteFix(context.Background(), item.job, run.ID, run.Repair); err != nil {
		w.Log.Warn("cannot note the wait", "error", err)
	}
}

func endingOf(run *runner.Record, action retry.Action) ending {
	e := ending{run: run.ID, reason: run.Reason, outcome: run.Outcome, attempt: run.Attempt}
	switch action {
	case retry.Finish:
		e.state = Done
	case retry.GiveUp:
		e.state = Stopped
	case retry.Again, retry.Excuse:
		e.state = Queued
	case retry.Hold:
		e.state = Held
		if run.Attempt == "" { // No decision in the ledger frees it, so it says what does.
			e.reason += " " + run.Next
		}
	}
	return e
}
