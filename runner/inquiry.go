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
	runner  *Runner
	lookout *verifier.Lookout
}

// Close ends its reading of the database.
func (q *Inquiry) Close() { q.lookout.Close() }

// Write is what the ledger knows an item's first save by. The item's flow has one.
func (q *Inquiry) Write(item Item) verifier.Write {
	job := replay.Job{
		Bundle:  item.Bundle,
		Values:  bundles.NewValues(item.Bundle.Flow.Params, item.Params),
		Profile: item.profile(),
		Write:   item.Write,
	}
	return job.LedgerWrite(0)
}

// Keys is [verifier.Verifier.Keys] for an item's first save. They serve as well where no database is at hand.
func (q *Inquiry) Keys(ctx context.Context, item Item) ([]string, error) {
	return q.runner.checker().Keys(ctx, q.Write(item))
}

// Begun reports whether an item's first save is done, or may be.
func (q *Inquiry) Begun(ctx context.Context, item Item) (bool, error) {
	entry, err := q.runner.checker().Finished(ctx, q.Write(item))
	if errors.As(err, new(*verifier.HeldError)) {
		return true, nil
	}
	return entry != nil, err
}

// Finished returns a record for an item whose every save the ledger has as done, and otherwise nil. If the database
// does not have what was saved, the record is halted. The error is replay.ErrBegun, or one that would refuse the item.
func (q *Inquiry) Finished(ctx context.Context, item Item) (*Record, error) {
	job, err := q.runner.job(item)
	if err != nil {
		return nil, err
	}
	saves, err := replay.FinishedSaves(ctx, job)
	if saves == nil {
		return nil, err
	}
	last := saves[len(saves)-1]
	record := &Record{
		ID:          last.Run,
		Outcome:     replay.FinishedOutcome(job, saves),
		Reason:      wording.AlreadyDone(saves),
		Steps:       []replay.StepResult{},
		AlreadyDone: true,
		Profile:     job.Profile,
		Params:      job.Values.Public(),
		Key:         item.Write.Key,
		Attempt:     last.ID,
		Saves:       len(saves),
		Started:     last.Ended,
	}
	if earlier, err := q.runner.Store.Run(ctx, last.Run); err == nil {
		record.Outputs = earlier.Outputs
		record.Report = earlier.Report
	}
	return record, q.lookFor(ctx, job, saves, record)
}

// Gone reports whether the ledger has an item's first save as done, and the database lacks it. It needs no secrets.
func (q *Inquiry) Gone(ctx context.Context, item Item) (bool, error) {
	w := q.Write(item)
	done, err := q.runner.checker().Finished(ctx, w)
	if errors.As(err, new(*verifier.HeldError)) {
		return false, nil
	}
	if done == nil {
		return false, err
	}
	there, err := q.lookout.Finds(ctx, w, done)
	return !there && err == nil, err
}

// lookFor halts the record of a finished item if the database lacks a save of it.
func (q *Inquiry) lookFor(ctx context.Context, job replay.Job, saves []*ledger.Entry, record *Record) error {
	found := 0
	for i, entry := range saves {
		there, err := q.lookout.Finds(ctx, job.LedgerWrite(i), entry)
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
	_, err := q.runner.checker().Finished(ctx, q.Write(item))
	held, ok := errors.AsType[*verifier.HeldError](err)
	if !ok || held.Running() || !slices.Contains(held.Entry.Result.Receipt.Causes, verdict.RemovedLater) {
		return ""
	}
	return held.Entry.ID
}

// writeOf gives an attempt's write, from its run's values and its bundle as that is now. It is nil when those are not
// to be had.
func writeOf(ctx context.Context, store Store, attempt string) *verifier.Write {
	entries, err := store.Entries(ctx, ledger.Filter{ID: attempt, Limit: 1})
	if err != nil || len(entries) == 0 || entries[0].Run == "" {
		return nil
	}
	run, err := store.Run(ctx, entries[0].Run)
	if err != nil || run.Params == nil {
		return nil
	}
	bundle, err := bundles.Open(ctx, store, run.Bundle)
	if err != nil {
		return nil
	}
	job := replay.Job{
		Bundle:  bundle,
		Values:  bundles.NewValues(bundle.Flow.Params, run.Params),
		Profile: run.Profile,
		Write:   replay.WriteOptions{Key: run.Key},
	}
	for save := range bundle.Flow.Saves() {
		w := job.LedgerWrite(save)
		if w.Label == entries[0].Label && w.Contract != nil && w.Contract.EffectsDigest() == entries[0].Effects {
			return &w
		}
	}
	return nil
}
