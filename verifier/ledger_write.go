package verifier

import (
	"context"

	"github.com/reprise/reprise/verifier/internal/digest"
	"github.com/reprise/reprise/verifier/internal/judge"
	"github.com/reprise/reprise/verifier/internal/recheck"
	"github.com/reprise/reprise/verifier/ledger"
	"github.com/reprise/reprise/verifier/source"
	"github.com/reprise/reprise/verifier/verdict"
)

// ledgerWrite is one write and its entry in the ledger. An Attempt has one, and so has each write of a Batch.
type ledgerWrite struct {
	verifier *Verifier
	write    Write
	entry    *ledger.Entry
	secret   digest.Secret
}

// adoptAcceptedCodes takes in the codes that a person has accepted since the contract was loaded, as they
// may in the middle of a list. It reports whether there are any.
func (r *ledgerWrite) adoptAcceptedCodes(ctx context.Context) bool {
	current := r.entry.CurrentContract(ctx, r.verifier.ledger)
	if current == nil || len(current.Codes) <= len(r.write.Contract.Codes) {
		return false
	}
	adopted := *r.write.Contract
	adopted.Codes = current.Codes
	r.write.Contract = &adopted
	return true
}

// judged gives a judgement's result, and notes in the entry what later attempts and rechecks need of it.
func (r *ledgerWrite) judged(ctx context.Context, j *judge.Judgement, snapshot source.Snapshot) *Result {
	result := j.Result()
	recheck.NoteSeen(&r.entry.Trace, r.secret, j)
	if result.Verdict == Confirmed {
		// With no counts, the write is taken to stand for as long as any record fits it.
		r.entry.Trace.After, _ = countEffects(ctx, r.write, snapshot)
	}
	if !r.entry.Trace.Observed {
		r.entry.Trace.Record = r.verifier.rechecks.Describe(ctx, r.secret, r.write.Contract, j, snapshot)
	}
	return result
}

// scheduleRecheck makes a confirmation provisional, if its contract asks for that. It takes over the snapshot.
func (r *ledgerWrite) scheduleRecheck(result *Result, j *judge.Judgement, snapshot source.Snapshot) {
	if result.Verdict != Confirmed || r.write.Contract.RecheckAfterS <= 0 {
		closeSnapshot(snapshot)
		return
	}
	r.verifier.rechecks.Schedule(r.secret, recheck.Confirmed{
		Entry:    r.entry,
		Contract: r.write.Contract,
		Subjects: j.Subjects(),
		Snapshot: snapshot,
	})
	result.Provisional = true
	result.Recheck = r.entry.Trace.Recheck
	result.Receipt.RecheckDueAt = r.entry.RecheckDue
}

// finish completes a result's receipt, and puts the result in the entry.
func (r *ledgerWrite) finish(result *Result, reads int) {
	receipt := &result.Receipt
	receipt.CorrelationID = r.entry.ID
	receipt.Database = r.entry.Database
	receipt.Write = r.entry.Key
	receipt.From = r.entry.Started
	receipt.Commits = r.entry.Commits
	receipt.Evidence.Reads = reads
	if c := r.write.Contract; c != nil {
		receipt.Contract = c.Digest()
		receipt.Dialect = r.verifier.reader.Dialect()
		if receipt.NotChecked == nil { // Nothing was judged.
			receipt.NotChecked = c.Describe().NotCovered
		}
	} else {
		receipt.NotChecked = []string{"There is no contract, so nothing was checked."}
	}
	result.Finish()
	r.entry.Result = result.WithoutValues()
}

// notJudged is the result of a check that failed, or was interrupted.
func notJudged(ctx context.Context, failure error) *Result {
	if ctx.Err() != nil {
		return verdict.Doubt(verdict.Interrupted, "The check was interrupted after the save was sent.")
	}
	return verdict.ReadFailure(failure)
}

// stateAfter is where a result leaves its attempt.
func stateAfter(result *Result) ledger.State {
	switch {
	case result.Verdict == Confirmed || result.Verdict == Unverified:
		return ledger.Done
	case result.SafeToRetry:
		return ledger.Unwritten
	}
	return ledger.Held
}
