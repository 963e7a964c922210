package fleet

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riverdatabasesql"

	"github.com/reprise/reprise/replay"
	"github.com/reprise/reprise/runner"
	"github.com/reprise/reprise/verifier"
)

// Desktop runs items, one at a time. A *runner.Runner is one.
type Desktop interface {
	Run(ctx context.Context, item runner.Item) (*runner.Record, error)
	Recheck(ctx context.Context) error
}

// Worker takes items from a queue to one desktop.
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

	// busy is held while the desktop is in use.
	busy    sync.Mutex
	current *claim
	library library
	streak  runner.Streak
	quit    context.CancelCauseFunc
}

// Unfit is why a worker ends when its desktop cannot do the work.
type Unfit struct{ Last *runner.Record }

func (e *Unfit) Error() string { return "this desktop cannot go on: " + e.Last.Reason }

var errDrained = errors.New("the queue is empty")

const (
	// maxTries is how often an item that wrote nothing is run, by whichever workers.
	maxTries = 3
	// poll is how often an idle worker asks for a job, and tend how often any worker sweeps the queue.
	poll = 500 * time.Millisecond
	tend = time.Second
	// courtesy is how long a worker leaves its desktop to a person who is using it.
	courtesy = 10 * time.Second
	// forever is how long a run holds for its fix.
	forever = 100 * 365 * 24 * time.Hour
)

// Run works until the context ends, the queue is drained or the desktop is *Unfit. The item under way is
// finished first; one that waits on a fix goes back to the queue.
func (w *Worker) Run(ctx context.Context) error {
	lasting, release := context.WithCancel(context.WithoutCancel(ctx))
	defer release()
	if err := w.Queue.store.Lease(lasting, w.Lease); err != nil {
		return err
	}
	ctx, w.quit = context.WithCancelCause(ctx)
	defer w.quit(nil)
	w.library = library{w.Queue, map[string]edition{}}
	workers := river.NewWorkers()
	river.AddWorker(
		workers,
		river.WorkFunc(func(_ context.Context, j *river.Job[job]) error { return w.work(ctx, j.Args.Item) }),
	)
	client, err := river.NewClient[*sql.Tx](riverdatabasesql.New(w.Queue.db), &river.Config{
		Queues:            map[string]river.QueueConfig{river.QueueDefault: {MaxWorkers: 1}},
		Workers:           workers,
		JobTimeout:        -1,
		PollOnly:          true,
		FetchPollInterval: poll,
		FetchCooldown:     time.Millisecond,
		Logger:            slog.New(warnings{w.Log.Handler()}),
	})
	if err == nil {
		err = client.Start(lasting)
	}
	if err != nil {
		return fmt.Errorf("the worker cannot start: %w", err)
	}
	w.Log.Info("started", "worker", w.Name, "store", w.Queue.store.Name())
	for tick := time.Tick(tend); ctx.Err() == nil; {
		select {
		case <-ctx.Done():
		case <-tick:
			if err := w.tend(ctx); err != nil && ctx.Err() == nil {
				w.Log.Warn("cannot tend the queue", "error", err)
			}
		}
	}
	err = client.Stop(lasting)
	w.Log.Info("stopped", "reason", context.Cause(ctx))
	if unfit := new(Unfit); errors.As(context.Cause(ctx), &unfit) {
		return unfit
	}
	return err
}

// warnings leaves out River's account of its routine.
type warnings struct{ slog.Handler }

func (warnings) Enabled(_ context.Context, level slog.Level) bool { return level >= slog.LevelWarn }

// tend sweeps the queue and, between items, performs the rechecks that are due.
func (w *Worker) tend(ctx context.Context) error {
	if err := w.Queue.sweep(ctx, w.Lease); err != nil || !w.busy.TryLock() {
		return err
	}
	defer w.busy.Unlock()
	if err := w.Desktop.Recheck(ctx); err != nil || !w.Drain {
		return err
	}
	drained, err := w.Queue.drained(ctx)
	if drained {
		w.quit(errDrained)
	}
	return err
}

// work runs one item, if it is free. An error has River offer it again.
func (w *Worker) work(stopping context.Context, id int64) error {
	w.busy.Lock()
	defer w.busy.Unlock()
	if stopping.Err() != nil {
		return river.JobSnooze(0)
	}
	ctx := context.WithoutCancel(stopping)
	c, err := w.Queue.take(ctx, id, w.Name)
	if c != nil && err == nil {
		err = w.runItem(ctx, stopping, c)
	}
	if err != nil {
		w.Queue.store.Resign() // A sweep then frees the item.
	}
	if errors.As(err, new(*Unfit)) {
		w.quit(err)
	}
	return err
}

func (w *Worker) runItem(ctx, stopping context.Context, c *claim) error {
	bundle, err := w.library.current(ctx, c.bundle)
	if err != nil {
		return err
	}
	w.current = c
	log := w.Log.With("bundle", bundle.Name(), "list", c.list, "row", c.line)
	record, err := w.Desktop.Run(ctx, runner.Item{
		Bundle: bundle, Params: c.params, Key: c.key, Hold: forever, Unattended: stopping.Done(),
		Declared: func(ctx context.Context) ([]verifier.Declared, error) { return w.library.declared(ctx, c) },
	})
	if err != nil {
		log.Warn("the run's evidence is incomplete", "run", record.ID, "error", err)
	}
	// A stop under a bundle that has been fixed meanwhile counts against neither the item nor the desktop.
	fixed, err := w.library.current(ctx, c.bundle)
	outdated := err == nil && record.Outcome == replay.Halted && fixed.Digest() != record.Digest
	disturbed := record.Cause == replay.Person || record.Cause == replay.Locked
	e := endingOf(record, c.tries, outdated || disturbed || stopping.Err() != nil)
	if err := w.Queue.end(ctx, c, e); err != nil {
		return err
	}
	if e.state != Done {
		w.Queue.store.Resign() // An attempt that a fault of the store left open must not look alive.
	}
	log.Info(
		"item",
		"state",
		e.state,
		"outcome",
		record.Outcome,
		"run",
		record.ID,
		"ms",
		record.MS,
		"reason",
		record.Reason,
	)
	if w.Ended != nil {
		w.Ended(record, e.state)
	}
	switch {
	case disturbed:
		select {
		case <-stopping.Done():
		case <-time.After(courtesy):
		}
	case !outdated && w.streak.Ends(record):
		w.quit(&Unfit{record})
	}
	return nil
}

// Holding notes that the item under way waits on a fix. It is for the desktop's Runner.Holding.
func (w *Worker) Holding(r *runner.Record) {
	w.Log.Info(
		"waiting for approval",
		"list",
		w.current.list,
		"row",
		w.current.line,
		"run",
		r.ID,
		"repair",
		r.Repair,
		"reason",
		r.Reason,
	)
	if err := w.Queue.waiting(context.Background(), w.current, r.ID, r.Repair); err != nil {
		w.Log.Warn("cannot note the wait", "error", err)
	}
}

// endingOf decides what becomes of an item. Only one that is proved unwritten goes back to the queue.
func endingOf(r *runner.Record, tries int, excused bool) ending {
	e := ending{Queued, tries, r.ID, r.Reason, r.Attempt}
	switch {
	case r.Outcome == replay.Verified || r.Outcome == replay.Unverified:
		e.state = Done
	case r.Attempt != "": // Its own write is held, or the one that it waits on.
		e.state = Held
	case r.Outcome == replay.Reconcile:
		e.state = Held
		e.reason = r.Reason + " " + r.Next
	case !excused:
		e.tries++
		if e.tries >= maxTries || r.Outcome == replay.Halted && r.OwnFault() {
			e.state = Stopped
		}
	}
	return e
}
