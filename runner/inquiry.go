package runner

import (
	"context"
	"errors"
	"slices"

	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/replay"
	"github.com/reprise/reprise/runner/wording"
	"github.com/reprise/reprise/verifier"
	"github.com/reprise/reprise/verifier/ledger"
	"github.com/reprise/reprise/verifier/verdict"
)

// Inquiry says how items stand, by the ledger and by the database as it was at one moment. It leaves the application
// alone, and stores nothing.
type Inquiry struct {
	runner   *Runner
	lookouts map[*verifier.Verifier]*verifier.Lookout
}

// Close ends its reading of the database.
func (q *Inquiry) Close() {
	for _, lookout := range q.lookouts {
		lookout.Close()
	}
}

func (q *Inquiry) finds(ctx context.Context, job replay.Job, w verifier.Write, done *ledger.Entry) (bool, error) {
	if q.lookouts[job.Verifier] == nil {
		q.lookouts[job.Verifier] = job.Verifier.Lookout()
	}
	return q.lookouts[job.Verifier].Finds(ctx, w, done)
}

// firstJob is an item's job in the first of its applications that saves. It needs no secrets.
func (q *Inquiry) firstJob(ctx context.Context, item Item) (replay.Job, error) {
	return q.runner.job(
		ctx,
		item,
		firstWriting(item.Bundle).Way().App,
		bundles.NewValues(item.Bundle.Flow.Params, item.Params),
	)
}

// firstWriting gives the first way through a bundle that saves, or else its first.
func firstWriting(b *bundles.Bundle) *bundles.Bundle {
	for app := range b.Flow.Apps() {
		for _, way := range b.EachWay(app) {
			if way.Flow.Writes() {
				return way
			}
		}
	}
	return b.EachWay(0)[0]
}

// Write is what the ledger knows an item's first save by, on the first way that has one.
func (q *Inquiry) Write(item Item) verifier.Write {
	job := replay.Job{
		Bundle:  firstWriting(item.Bundle),
		Values:  bundles.NewValues(item.Bundle.Flow.Params, item.Params),
		Profile: item.profile(),
		Write:   item.Write,
	}
	w := job.LedgerWrite(0)
	if w.Given != nil {
		w.Params = *w.Given
	}
	return w
}

// Keys is [verifier.Verifier.Keys] for an item's first save. They serve as well where no database is at hand.
func (q *Inquiry) Keys(ctx context.Context, item Item) ([]string, error) {
	return q.runner.databases().own().verifier.Keys(ctx, q.Write(item))
}

// firstSave finds an item's first save in the ledger, on whichever way it was made. The error may be a
// [*verifier.HeldError].
func (q *Inquiry) firstSave(ctx context.Context, item Item) (replay.Job, verifier.Write, *ledger.Entry, error) {
	job, err := q.firstJob(ctx, item)
	if err != nil {
		return job, verifier.Write{}, nil, err
	}
	for _, w := range job.FirstWrites() {
		if done, err := job.Verifier.Finished(ctx, w); done != nil || err != nil {
			return job, w, done, err
		}
	}
	return job, verifier.Write{}, nil, nil
}

// Attempt gives the one by which an item's first save is done or in doubt, or nil.
func (q *Inquiry) Attempt(ctx context.Context, item Item) (*ledger.Entry, error) {
	_, _, entry, err := q.firstSave(ctx, item)
	if held, ok := errors.AsType[*verifier.HeldError](err); ok {
		return held.Entry, nil
	}
	return entry, err
}

// Begun reports whether an item's first save is done, or may be.
func (q *Inquiry) Begun(ctx context.Context, item Item) (bool, error) {
	_, _, entry, err := q.firstSave(ctx, item)
	if errors.As(err, new(*verifier.HeldError)) {
		return true, nil
	}
	return entry != nil, err
}

// Finished returns a record for an item whose every save the ledger has as done, and otherwise nil. If the database
// does not have what was saved, the record is halted. The error is replay.ErrBegun, or one that would refuse the item.
func (q *Inquiry) Finished(ctx context.Context, item Item) (*Record, error) {
	jobs, err := q.runner.jobs(ctx, item)
	if err != nil {
		return nil, err
	}
	done, err := finishedSaves(ctx, jobs)
	if done == nil {
		return nil, err
	}
	var saves []*ledger.Entry
	for _, save := range done {
		saves = append(saves, save.entry)
	}
	last := saves[len(saves)-1]
	record := &Record{
		ID:          last.Run,
		Outcome:     replay.FinishedOutcome(jobs[0], saves),
		Reason:      wording.AlreadyDone(saves),
		Steps:       []replay.StepResult{},
		AlreadyDone: true,
		Profile:     jobs[0].Profile,
		Params:      jobs[0].Values.Public(),
		Key:         item.Write.Key,
		Attempt:     last.ID,
		Saves:       len(saves),
		Started:     last.Ended,
	}
	if earlier, err := q.runner.Store.Run(ctx, last.Run); err == nil {
		record.Outputs = earlier.Outputs
		record.Shown = earlier.Shown
		record.Report = earlier.Report
	}
	return record, q.lookFor(ctx, done, record)
}

// doneSave is one of a job's saves, counted from zero, with the attempt that made it.
type doneSave struct {
	job   replay.Job
	save  int
	entry *ledger.Entry
}

// finishedSaves lists the saves in all of an item's applications, if none is left to make.
func finishedSaves(ctx context.Context, jobs []replay.Job) ([]doneSave, error) {
	var done []doneSave
	left := false
	for _, job := range jobs {
		on, entries, err := replay.FinishedWay(ctx, job)
		if err != nil {
			return nil, err
		}
		left = left || entries == nil && len(job.FirstWrites()) > 0
		for save, entry := range entries {
			done = append(done, doneSave{on, save, entry})
		}
	}
	if left && done != nil {
		return nil, replay.ErrBegun
	}
	return done, nil
}

// Gone reports whether the ledger has an item's first save as done, and the database lacks it. It needs no secrets.
func (q *Inquiry) Gone(ctx context.Context, item Item) (bool, error) {
	job, w, done, err := q.firstSave(ctx, item)
	if errors.As(err, new(*verifier.HeldError)) {
		return false, nil
	}
	if done == nil {
		return false, err
	}
	there, err := q.finds(ctx, job, w, done)
	return !there && err == nil, err
}

// lookFor halts the record of a finished item if the database lacks a save of it.
func (q *Inquiry) lookFor(ctx context.Context, saves []doneSave, record *Record) error {
	found := 0
	for _, done := range saves {
		done.job.Found = record.found()
		there, err := q.finds(ctx, done.job, done.job.LedgerWrite(done.save), done.entry)
		if err != nil {
			return err
		}
		if there {
			found++
		}
	}
	if found < len(saves) {
		record.Outcome = replay.Halted
		record.Missing = found == 0
		record.AlreadyDone = false
		record.Reason, record.Next = wording.NotFound(record.Started, record.Missing)
	}
	return nil
}

// Removed gives the id of the attempt by which an item is held because its record has gone, or "".
func (q *Inquiry) Removed(ctx context.Context, item Item) string {
	_, _, _, err := q.firstSave(ctx, item)
	held, ok := errors.AsType[*verifier.HeldError](err)
	if !ok || held.Running() || !slices.Contains(held.Entry.Result.Receipt.Causes, verdict.RemovedLater) {
		return ""
	}
	return held.Entry.ID
}

// writeOf gives an attempt's write and its verifier, from its run's values and its bundle as that is now. They are nil
// when those are not to be had.
func (q *Inquiry) writeOf(ctx context.Context, attempt string) (*verifier.Verifier, *verifier.Write) {
	store := q.runner.Store
	entries, err := store.Entries(ctx, ledger.Filter{ID: attempt, Limit: 1})
	if err != nil || len(entries) == 0 || entries[0].Run == "" {
		return nil, nil
	}
	run, err := store.Run(ctx, entries[0].Run)
	if err != nil || run.Params == nil {
		return nil, nil
	}
	bundle, err := bundles.Open(ctx, store, run.Bundle)
	if err != nil {
		return nil, nil
	}
	for _, way := range bundle.Flow.Ways() {
		along, _ := bundle.Along(way.Route) // It is one of the flow's.
		job, err := q.runner.jobOf(ctx, run, along, run.Params)
		for save := 0; err == nil && save < len(way.Saves()); save++ {
			w := job.LedgerWrite(save)
			if w.Label == entries[0].Label && w.Contract != nil && w.Contract.EffectsDigest() == entries[0].Effects {
				return job.Verifier, &w
			}
		}
	}
	return nil, nil
}
