package runner

import (
	"context"
	"time"

	"github.com/reprise/reprise/replay"
)

// Finished returns a record for an item whose every save the ledger has as done, and otherwise nil. It
// leaves the application alone, and stores nothing. The error is replay.ErrBegun, or one that would refuse the item.
func (r *Runner) Finished(ctx context.Context, item Item) (*Record, error) {
	item = item.merged()
	job, err := r.job(item)
	if err != nil {
		return nil, err
	}
	entry, err := replay.Finished(ctx, job)
	if entry == nil {
		return nil, err
	}
	record := &Record{
		ID:          entry.Run,
		Outcome:     replay.Verified,
		Reason:      "Already done at " + entry.Ended.Local().Format(time.DateTime) + ".",
		Steps:       []replay.StepResult{},
		AlreadyDone: true,
		Profile:     job.Profile,
		Params:      job.Values.Public(),
		Key:         item.Key,
		Saves:       len(item.Bundle.Flow.Saves()),
		Started:     entry.Ended,
	}
	if job.Profile == replay.Demo {
		record.Outcome = replay.Unverified
	}
	if earlier, err := r.Store.Run(ctx, entry.Run); err == nil {
		record.Outputs = earlier.Outputs
		record.Report = earlier.Report
	}
	return record, nil
}
