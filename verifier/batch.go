package verifier

import (
	"context"
	"time"

	"github.com/reprise/reprise/verifier/internal/judge"
	"github.com/reprise/reprise/verifier/ledger"
	"github.com/reprise/reprise/verifier/source"
	"github.com/reprise/reprise/verifier/verdict"
)

// Observed is a write that somebody else made, and that nothing could have stopped.
type Observed struct {
	Contract *Contract
	Params   Params
	Label    string
	Started  time.Time
	// Refused says that the application turned it down, so only bookkeeping may have changed.
	Refused bool
	// Doubt, when set, is why its effects are not known. Its contract then has only a frame.
	Doubt string
}

func (w Observed) sent() bool { return !w.Refused && w.Doubt == "" }

// Window is two snapshots between which some writes began and ended.
type Window struct {
	Before, After source.Snapshot
	// Keep gives a further handle on After, which the verifier closes when a recheck's index is made.
	Keep func() source.Snapshot
	// Failure is why there are no snapshots.
	Failure error
}

// Batch is the observed writes of one window, judged together. A change is no finding against one write
// only if it is another's effect, or counts against another.
type Batch struct {
	verifier *Verifier
	window   Window
	writes   []Observed
	// group is nil when there is a failure, which says why the window could not be read.
	group   *judge.Group
	failure error
}

func judgeWindow(ctx context.Context, window Window, observed []Observed) (*judge.Group, error) {
	if window.Failure != nil {
		return nil, window.Failure
	}
	diff, err := window.After.Since(ctx, window.Before)
	if err != nil {
		return nil, err
	}
	writes := make([]judge.Write, len(observed))
	period := source.Period{From: time.Now(), To: time.Now()}
	for i, w := range observed {
		if !w.Started.IsZero() && w.Started.Before(period.From) {
			period.From = w.Started
		}
		writes[i] = judge.Write{Contract: w.Contract, Params: w.Params, Sent: w.sent()}
	}
	group := judge.Together(
		ctx,
		judge.Window{Before: window.Before, After: window.After, Diff: diff, Period: period},
		writes,
	)
	group.AssignFaults(ctx)
	return group, nil
}

func (b *Batch) judgement(i int) (*judge.Judgement, error) {
	if b.failure != nil {
		return nil, b.failure
	}
	return b.group.Judgement(i)
}

// Waiting reports whether a write's effects are incomplete and may yet arrive, and whether none of them
// has, so that a later window can judge the whole write.
func (b *Batch) Waiting(i int) (waiting, untouched bool) {
	j, err := b.judgement(i)
	if err != nil || !j.OnlyIncomplete() {
		return false, false
	}
	return true, j.Untouched()
}

// Conclude gives one write's verdict, and puts it in the ledger.
func (b *Batch) Conclude(ctx context.Context, i int) (*Result, error) {
	w := b.writes[i]
	id := newAttemptID()
	// The write has been made whatever the ledger says, so it gets a key that no other has.
	rec, err := b.verifier.newRecord(ctx, id, Write{Contract: w.Contract, Params: w.Params, Label: w.Label, Key: id})
	if err != nil {
		return nil, err
	}
	e := rec.entry
	e.Trace = ledger.Trace{Seen: e.Started, Observed: true}
	e.Started = w.Started

	result := b.result(ctx, rec, i)
	rec.finish(result, 1)
	e.State = stateAfter(result)
	e.Updated = time.Now()
	e.Ended = e.Updated
	return result, b.verifier.ledger.AddEntry(ctx, e)
}

func (b *Batch) result(ctx context.Context, rec *ledgerWrite, i int) *Result {
	w := b.writes[i]
	j, err := b.judgement(i)
	switch {
	case err != nil && w.Doubt != "":
		return verdict.Doubt(verdict.Unchecked, w.Doubt)
	case err != nil:
		return notJudged(ctx, err)
	}
	snapshot := b.window.Keep()
	result := rec.judged(ctx, j, snapshot)
	rec.scheduleRecheck(result, j, snapshot)
	switch {
	case w.Doubt != "" && !w.Refused: // A refused write has no effects to be in doubt of.
		result.Verdict = Uncertain
		result.SafeToRetry = false
		result.Reasons = append([]verdict.Reason{{Cause: verdict.Unchecked, Text: w.Doubt}}, j.Reasons()...)
	case b.group.SharesBlame(i):
		const text = "That may be the doing of another write that ran at the same time."
		result.Verdict = Uncertain
		result.Reasons = append(result.Reasons, verdict.Reason{Cause: verdict.SharedBlame, Text: text})
	}
	return result
}
