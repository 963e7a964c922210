package verifier

import (
	"context"
	"slices"

	"github.com/reprise/reprise/verifier/contract"
	"github.com/reprise/reprise/verifier/internal/judge"
	"github.com/reprise/reprise/verifier/ledger"
	"github.com/reprise/reprise/verifier/verdict"
)

// reconciler says what has become of an attempt that ended with no verdict on its write. No owner is at work on it.
type reconciler struct {
	entry *ledger.Entry
	// search is nil when the database cannot tell.
	search *search
}

// run reports whether it has changed the entry.
func (r reconciler) run(ctx context.Context) (changed bool, err error) {
	e := r.entry
	switch {
	case e.State == ledger.Open:
		e.State = ledger.Unwritten
		return true, nil
	case e.State == ledger.Sending && r.search == nil:
		r.hold(verdict.Doubt(verdict.Interrupted, cutOff+", and with no record check nothing says what became of it."))
		return true, nil
	case r.search == nil || e.Decision == ledger.Forced:
		return false, nil
	case e.State == ledger.Sending:
		return true, r.judgeOrCount(ctx, cutOff)
	case e.State == ledger.Held && undecided(e.Result) && e.Trace.Unsaved:
		return r.clearIfUnchanged(ctx)
	case e.State == ledger.Held && undecided(e.Result):
		return r.lookIfArrived(ctx, "Its check ended with no verdict")
	case e.State == ledger.Released:
		return r.lookIfArrived(ctx, "It was released")
	}
	return false, nil
}

const cutOff = "It was cut off after its save was sent"

// undecided reports whether a check ended before it could tell, and found nothing against the write.
func undecided(r *Result) bool {
	against := func(reason verdict.Reason) bool {
		early := []verdict.Cause{verdict.Interrupted, verdict.Unreadable, verdict.NotWritten}
		return !slices.Contains(early, reason.Cause)
	}
	return r != nil && !slices.ContainsFunc(r.Reasons, against)
}

// clearIfUnchanged makes the look that an attempt with no save could not make at its end.
func (r reconciler) clearIfUnchanged(ctx context.Context) (changed bool, err error) {
	if j := r.sinceBaseline(ctx, false); j != nil && !j.Result().SafeToRetry {
		r.hold(j.Result().WithoutValues())
		return true, nil
	}
	arrived, err := r.search.arrived(ctx, r.entry)
	if arrived || err != nil {
		return r.lookIfArrived(ctx, "Its check ended with no verdict")
	}
	r.entry.State = ledger.Unwritten
	return true, nil
}

func (r reconciler) lookIfArrived(ctx context.Context, story string) (changed bool, err error) {
	arrived, err := r.search.arrived(ctx, r.entry)
	known := r.entry.State == ledger.Held && verdict.PresenceIn(r.entry.Result) != verdict.Unknown
	switch {
	case err != nil:
		return false, err
	case !arrived && (known || r.entry.State == ledger.Released):
		return false, nil
	}
	return true, r.judgeOrCount(ctx, story)
}

// judgeOrCount confirms the write if the database can still show all that changed. Otherwise only its effects can be
// counted, which confirms it only when the contract has no frame.
func (r reconciler) judgeOrCount(ctx context.Context, story string) error {
	w := r.search.record.write
	j := r.sinceBaseline(ctx, true)
	if j != nil && j.Clean() && !w.Unseen && r.confirm(ctx, j) {
		return nil
	}
	if !r.search.comparable(r.entry, r.entry.Trace.Before) {
		return r.holdUncounted(ctx, story)
	}
	moved, err := r.search.movedBy(ctx, r.entry)
	if err != nil {
		return err
	}
	result := r.counted(story, moved)
	if verdict.PresenceIn(result) == verdict.Absent && (j == nil || !j.Untouched()) {
		// Counting finds only a record that is right.
		result = verdict.Doubt(
			verdict.Interrupted,
			story+". No record with its values is there, but a wrong one may be.",
		)
	}
	if verdict.PresenceIn(result) != verdict.There || w.Contract.Frame.Guarded() || w.Unseen {
		r.hold(result)
		return nil
	}
	r.entry.Trace.After = r.search.counts
	r.finish(&Result{Verdict: Confirmed, Receipt: result.Receipt})
	return nil
}

// holdUncounted holds an attempt that was made under another contract, or none.
func (r reconciler) holdUncounted(ctx context.Context, story string) error {
	there, err := r.search.stands(ctx, r.entry)
	if there {
		r.hold(verdict.Doubt(verdict.Interrupted, story+". A record with its values is there."))
	} else {
		r.hold(verdict.Doubt(verdict.Interrupted, story+". No record with its values is there."))
	}
	return err
}

// sinceBaseline judges what has changed against the index of the attempt's baseline. It gives nil when it cannot.
func (r reconciler) sinceBaseline(ctx context.Context, sent bool) *judge.Judgement {
	s := r.search
	w := s.record.write
	if r.entry.Database != s.record.entry.Database {
		return nil
	}
	window, err := s.record.verifier.baselines.Since(ctx, s.record.secret, r.entry, w.Contract.Scope(), s.snapshot)
	if err != nil {
		return nil
	}
	writes := []judge.Write{{Contract: w.Contract, Params: w.Params, Sent: sent}}
	j, err := judge.Together(ctx, window, writes).Judgement(0)
	if err != nil {
		return nil
	}
	return j
}

// confirm ends the attempt with a judgement that found nothing against it, and reports whether it could.
func (r reconciler) confirm(ctx context.Context, j *judge.Judgement) bool {
	s := r.search
	w := s.record.write
	r.entry.Effects = s.record.entry.Effects
	r.entry.Trace.Seen = s.record.entry.Started
	earlier := *s.record
	earlier.entry = r.entry
	result := earlier.judged(ctx, j, s.snapshot)
	if w.Contract.RecheckAfterS > 0 { // Its index is made in the background, of a snapshot of its own.
		snapshot, err := s.record.verifier.reader.Snapshot(ctx, w.Contract.Scope())
		if err != nil {
			return false
		}
		earlier.scheduleRecheck(result, j, snapshot)
	}
	earlier.finish(result, 1)
	r.finish(result)
	return true
}

// counted is the result for a write of which only the records can be counted.
func (r reconciler) counted(story string, moved []int) *Result {
	w := r.search.record.write
	var evidence []verdict.EffectEvidence
	var fewer, more bool
	for i := range w.Contract.Effects {
		e := &w.Contract.Effects[i]
		found := moved[i]
		if e.SetsFields() {
			found = r.search.counts[i]
		}
		expected := expectedRecords(e, w.Params)
		fewer = fewer || found < expected && !e.Optional
		more = more || found > expected
		evidence = append(evidence,
			verdict.EffectEvidence{Kind: e.Kind, Table: e.Table, Expected: expected, Found: max(found, 0)})
	}
	result := verdict.Doubt(verdict.Interrupted, story+".")
	result.Receipt.Evidence.Effects = evidence
	add := func(cause verdict.Cause, text string) {
		result.Reasons = append(result.Reasons, verdict.Reason{Cause: cause, Text: text})
	}
	_, main := r.search.main()
	switch {
	case evidence[main].Found > evidence[main].Expected:
		add(verdict.Duplicate, "The record is there more than once.")
	case evidence[main].Found == 0:
		add(verdict.NotWritten, "Nothing has been written, but it may still arrive.")
	case fewer || more:
		add(verdict.WrongValue, "The record is there, but not as it should be.")
	default:
		add(verdict.Interrupted, "The record is there once, but nothing proves the rest.")
	}
	return result
}

// expectedRecords is how many records come to fit an effect.
func expectedRecords(e *contract.Effect, params Params) int {
	switch {
	case e.Kind != contract.NewRecords:
		return e.RecordCount()
	case e.Each != "":
		return len(e.Records) * len(params.Lists[e.Each])
	}
	return len(e.Records)
}

func (r reconciler) hold(result *Result) {
	r.finish(result)
	r.entry.State = ledger.Held
}

func (r reconciler) finish(result *Result) {
	result.Receipt.CorrelationID = r.entry.ID
	result.Finish()
	r.entry.State = ledger.Done
	r.entry.SetResult(result)
	r.entry.Note = ""
}
