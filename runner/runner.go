package runner

import (
	"context"
	"errors"
	"io"
	"time"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/internal/sharedpath"
	"github.com/reprise/reprise/replay"
	"github.com/reprise/reprise/verifier"
	"github.com/reprise/reprise/verifier/ledger"
)

// Runner runs items on one display, one at a time.
type Runner struct {
	Store Store
	// Home is the state folder, which holds the reports.
	Home string
	// Database is the application's own. It may be nil.
	Database verifier.Reader
	// Progress, if set, is told of each step as it ends.
	Progress func(replay.StepResult)
	// Holding, if set, is told when a run begins to wait at a stop. It can then be reached through package hold.
	Holding func(*Record)
	// Calling, if set, is told when a step waits for a person.
	Calling func(reason string)
	// Reversed, if set, is told of an earlier write that no longer stands.
	Reversed func(*verifier.Rechecked)
	// Open gives the backend for a flow. The default is the one that the flow names.
	Open func(context.Context, *bundles.Flow) (backends.Backend, error)

	verifier *verifier.Verifier
	display  display
	app      appTracker
	// looked is when it last looked at recent writes again.
	looked time.Time
	expiry expiry
}

// Run runs one item. The record is never nil. An error is a fault in keeping the evidence, and leaves
// the record's outcome true.
func (r *Runner) Run(ctx context.Context, item Item) (*Record, error) {
	s, err := r.prepare(ctx, item, time.Now())
	if err != nil {
		return Refusal(err), nil
	}
	record := s.record
	observer := newObserver(ctx, r, record, s.job)
	s.job.Observer = observer
	failure := s.run(ctx)
	r.app.ended(record)

	ctx = context.WithoutCancel(ctx)
	observer.close(ctx)
	record.MS = replay.Milliseconds(time.Since(record.Started))
	err = s.evidence.write(record, observer.report(item.Bundle.Name()))
	return record, errors.Join(failure, err, r.Store.PutRun(ctx, record.stored()), r.expiry.apply(ctx, r.Home, r.Store))
}

// prepare does all that can refuse an item, cheapest first, and then stores its run as under way.
func (r *Runner) prepare(ctx context.Context, item Item, started time.Time) (*session, error) {
	job, err := r.job(item)
	if err != nil {
		return nil, err
	}
	if err := errors.Join(item.check(), r.expiry.plan(started)); err != nil {
		return nil, err
	}
	if err := r.recheckDue(ctx); err != nil {
		return nil, err
	}
	record := newRecord(item, job.Values, started)
	evidence, err := newEvidence(r.Home, record.ID, job.Profile)
	if err != nil {
		return nil, err
	}
	launched, err := r.attach(ctx, &item.Bundle.Flow)
	if err != nil {
		return nil, err
	}
	last, err := r.lastRun(ctx, record.Bundle)
	job.ID = record.ID
	job.Backend = r.display.backend
	job.Start = r.app.start(last, &item.Bundle.Flow, record.Params, launched)
	job.Start.Saves = record.Saves
	if err := errors.Join(err, r.Store.PutRun(ctx, record.stored())); err != nil {
		return nil, err
	}
	return &session{runner: r, item: item, job: job, record: record, evidence: evidence}, nil
}

// job checks an item's values and its profile. The job has no backend yet.
func (r *Runner) job(item Item) (replay.Job, error) {
	values, err := Bind(&item.Bundle.Flow, item.Params)
	if err != nil {
		return replay.Job{}, err
	}
	job := replay.Job{
		Bundle:   item.Bundle,
		Values:   values,
		Verifier: r.checker(),
		Database: r.Database,
		Profile:  item.profile(),
		Write:    item.Write,
		Calling:  r.Calling,
	}
	return job, job.Profile.Admits(item.Bundle, r.Database != nil)
}

// lastRun gives a bundle's latest run, or nil. A shared bundle's may be another desktop's, so it gets a
// record that tells nothing of this one.
func (r *Runner) lastRun(ctx context.Context, bundle string) (*Record, error) {
	if sharedpath.Is(bundle) {
		return &Record{}, nil
	}
	return r.Store.LastRun(ctx, bundle)
}

func (r *Runner) attach(ctx context.Context, flow *bundles.Flow) (launched bool, err error) {
	return r.display.attach(ctx, flow, r.Open)
}

func (r *Runner) checker() *verifier.Verifier {
	if r.verifier == nil {
		r.verifier = verifier.New(r.Database, r.Store)
		r.verifier.Reopened = func(late *verifier.Rechecked) { r.reversed(late) }
	}
	return r.verifier
}

// Recheck performs the rechecks that are due for the database, and now and then looks for late copies and removals
// of recent writes.
func (r *Runner) Recheck(ctx context.Context) error {
	if err := r.recheckDue(ctx); err != nil || time.Since(r.looked) < lookEvery {
		return err
	}
	return r.LookAgain(ctx, time.Time{})
}

// lookEvery is the least time between two such looks.
const lookEvery = 10 * time.Second

// recheckDue comes before each item, so that a write which was refuted late is held before anyone retries it.
func (r *Runner) recheckDue(ctx context.Context) error {
	if r.Database == nil {
		return nil
	}
	results, err := r.checker().RecheckDue(ctx)
	r.reversed(results...)
	return err
}

// LookAgain is [verifier.Verifier.LookAgain], and tells Reversed what it finds.
func (r *Runner) LookAgain(ctx context.Context, since time.Time) error {
	r.looked = time.Now()
	results, err := r.checker().LookAgain(ctx, since)
	r.reversed(results...)
	return err
}

func (r *Runner) reversed(results ...*verifier.Rechecked) {
	for _, result := range results {
		if r.Reversed != nil && result.Verdict != verifier.Confirmed && result.Verdict != verifier.Settled {
			r.Reversed(result)
		}
	}
}

// Inquire begins an inquiry, which the caller closes.
func (r *Runner) Inquire() *Inquiry { return &Inquiry{runner: r, lookout: r.checker().Lookout()} }

// Finished is [Inquiry.Finished] for one item.
func (r *Runner) Finished(ctx context.Context, item Item) (*Record, error) {
	q := r.Inquire()
	defer q.Close()
	return q.Finished(ctx, item)
}

// Release is [verifier.Verifier.Release], with the values of the attempt's run where those are stored.
func (r *Runner) Release(ctx context.Context, attempt, reason string) error {
	v := verifier.New(r.Database, r.Store) // A recheck may be using the runner's own meanwhile.
	defer v.Close()
	return v.Release(ctx, attempt, reason, writeOf(ctx, r.Store, attempt))
}

// EnteredByHand puts in the ledger that a person has made a run's first save themselves, so that
// running the item again does not repeat it.
func (r *Runner) EnteredByHand(ctx context.Context, b *bundles.Bundle, run *Record, params map[string]string) error {
	if len(b.Flow.Saves()) == 0 {
		return nil
	}
	job := replay.Job{
		Bundle:  b,
		Values:  bundles.NewValues(b.Flow.Params, params),
		Profile: run.Profile,
		ID:      run.ID,
		Write:   replay.WriteOptions{Key: run.Key},
	}
	write := job.LedgerWrite(0)
	write.Made = true
	attempt, err := r.checker().Begin(ctx, write)
	if barsRepeat(err) {
		return nil
	}
	if err != nil {
		return err
	}
	if err := errors.Join(attempt.Sending(ctx), attempt.Close()); err != nil {
		return err
	}
	return ledger.Settle(ctx, r.Store, attempt.ID(), "entered by hand while a fix was taught")
}

// barsRepeat reports whether an error from Begin keeps a write from being entered again.
func barsRepeat(err error) bool {
	return errors.As(err, new(*verifier.DoneError)) ||
		errors.As(err, new(*verifier.GoneError)) ||
		errors.As(err, new(*verifier.ExistsError)) ||
		errors.As(err, new(*verifier.HeldError))
}

// Keep stores a file as an item's evidence is stored, in a folder of its own, and returns its path.
func (r *Runner) Keep(item Item, name string, write func(io.Writer) error) (string, error) {
	e, err := newEvidence(r.Home, NewID(time.Now()), item.profile())
	if err != nil {
		return "", err
	}
	return e.put(name, write)
}

// Close lets go of the display. The store and the database are the caller's.
func (r *Runner) Close() error {
	var err error
	if r.verifier != nil {
		err = r.verifier.Close()
		r.verifier = nil
	}
	return errors.Join(err, r.display.close())
}
