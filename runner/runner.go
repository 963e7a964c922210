package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"time"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/internal/sharedpath"
	"github.com/reprise/reprise/replay"
	"github.com/reprise/reprise/runner/screens"
	"github.com/reprise/reprise/verifier"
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
	// Reversed, if set, is told of an earlier write that its recheck did not confirm.
	Reversed func(*verifier.Rechecked)
	// Open gives the backend for a flow. The default is the one that the flow names.
	Open func(context.Context, *bundles.Flow) (backends.Backend, error)

	verifier *verifier.Verifier
	backend  backends.Backend
	where    string
	lock     io.Closer
	standing standing
}

// Item is one piece of work.
type Item struct {
	Bundle *bundles.Bundle
	Params map[string]string
	// Profile is the bundle's default when empty.
	Profile replay.Profile
	// Write says how the saves are made.
	Write replay.WriteOptions
	// Key and Again are as in replay.Job.
	Key   string
	Again bool
	// Hold is how long to wait at a stop for its fix to be approved. With zero the run ends there.
	Hold time.Duration
	// Unattended, if set, has the run hold only for a fix that it has proposed, and only until this is closed.
	Unattended <-chan struct{}
	// Declared is as in verifier.Write.
	Declared func(context.Context) ([]verifier.Declared, error)
	// Rehearse stops just before the first save.
	Rehearse bool
	// Unaided leaves a stop as it is, for someone else to teach the fix.
	Unaided bool
	// Resumes is an earlier run to go on with, after its last confirmed save.
	Resumes *Record
}

// Run runs one item. The record is never nil. An error is a fault in keeping the evidence, and leaves
// the record's outcome true.
func (r *Runner) Run(ctx context.Context, item Item) (*Record, error) {
	started := time.Now()
	item = item.merged()
	job, evidence, err := r.prepare(ctx, item, started)
	if err != nil {
		return Refusal(err), nil
	}
	dir := item.Bundle.Address()
	record := &Record{
		ID: job.ID, Bundle: dir, Digest: item.Bundle.Digest(), Profile: job.Profile,
		Params: job.Values.Public(), Key: item.Key, Saves: job.SavesDone, Started: started,
	}
	last, err := r.Store.LastRun(ctx, dir)
	if sharedpath.Is(dir) { // Its last run may be another desktop's, so nothing is known of this one.
		last = &Record{}
	}
	job.PickUp = last != nil && (last.Outcome == replay.Halted || last.Outcome == replay.Rehearsed) &&
		maps.Equal(last.Params, record.Params)
	r.standing.recall(last, &item.Bundle.Flow)
	job.Unsettled = r.standing.unsettled && !job.Starting
	job.Abandoned = r.standing.abandoned && !job.Starting
	if err = errors.Join(err, r.Store.PutRun(ctx, record.stored())); err != nil {
		return Refusal(err), nil
	}
	watcher := &observer{runner: r, record: record, saves: len(item.Bundle.Flow.Saves()), album: newAlbum(job.Backend)}
	job.Observer = watcher
	watcher.aside(func() { watcher.album.warmUp(ctx) })
	failure := (&session{Runner: r, job: job, record: record, hold: item.Hold, unattended: item.Unattended, unaided: item.Unaided}).run(
		ctx,
	)
	r.standing.note(record)

	ctx = context.WithoutCancel(ctx)
	watcher.close(ctx)
	record.MS = replay.Milliseconds(time.Since(started))
	err = evidence.write(record, watcher.report(item.Bundle.Name()))
	return record, errors.Join(failure, err, r.Store.PutRun(ctx, record.stored()))
}

// prepare does all that can refuse an item, cheapest first.
func (r *Runner) prepare(ctx context.Context, item Item, started time.Time) (replay.Job, *evidence, error) {
	job, err := r.job(item)
	job.ID = NewID(started)
	if err != nil {
		return job, nil, err
	}
	if item.Rehearse && len(item.Bundle.Flow.Saves()) == 0 {
		return job, nil, errors.New("no step is marked as a save, so a rehearsal would not know where to stop")
	}
	if earlier := item.Resumes; earlier != nil {
		if earlier.Saves >= max(len(item.Bundle.Flow.Saves()), 1) {
			return job, nil, fmt.Errorf("run %s made all of its saves, so there is nothing to resume", earlier.ID)
		}
		job.ID = earlier.ID
		job.SavesDone = earlier.Saves
	}
	if err := r.Recheck(ctx); err != nil {
		return job, nil, err
	}
	evidence, err := newEvidence(r.Home, job.ID, job.Profile)
	if err != nil {
		return job, nil, err
	}
	if job.Starting, err = r.attach(ctx, &item.Bundle.Flow); err != nil {
		return job, nil, err
	}
	job.Backend = r.backend
	return job, evidence, nil
}

func (r *Runner) attach(ctx context.Context, flow *bundles.Flow) (launched bool, err error) {
	// One runner may serve several flows, and a backend that was opened for one URL must not drive another's.
	where := fmt.Sprint(flow.Backend, " ", flow.URL)
	if r.backend != nil && where != r.where {
		err = errors.Join(r.backend.Close(), r.lock.Close())
		r.backend = nil
		if err != nil {
			return false, err
		}
	}
	r.where = where
	if r.backend == nil {
		open := r.Open
		if open == nil {
			open = screens.Open
		}
		backend, err := open(ctx, flow)
		if err != nil {
			return false, err
		}
		if r.lock, err = screens.Lock(backend); err != nil {
			return false, errors.Join(err, backend.Close())
		}
		r.backend = backend
	}
	_, launched, err = screens.Attach(ctx, r.backend, flow)
	return launched, err
}

// Close lets go of the display. The store and the database are the caller's.
func (r *Runner) Close() error {
	var err error
	if r.verifier != nil {
		err = r.verifier.Close()
	}
	if r.backend != nil {
		err = errors.Join(err, r.backend.Close(), r.lock.Close())
	}
	r.verifier = nil
	r.backend = nil
	return err
}

// job checks an item's values and its profile.
func (r *Runner) job(item Item) (job replay.Job, err error) {
	job = replay.Job{
		Bundle: item.Bundle, Profile: item.profile(), Key: item.Key, Again: item.Again,
		Rehearse: item.Rehearse, Calling: r.Calling, Database: r.Database, Declared: item.Declared,
	}
	if job.Values, err = item.Bundle.Flow.Bind(item.Params, os.Getenv); err != nil {
		return job, err
	}
	job.Verifier = r.checker()
	return job, job.Profile.Admits(item.Bundle, r.Database != nil)
}

func (item Item) profile() replay.Profile {
	return cmp.Or(item.Profile, replay.DefaultProfile(item.Bundle))
}
