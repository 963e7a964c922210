package verifier

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/reprise/reprise/verifier/verdict"
)

const (
	// staleEvery is how often a check asks whether anything has been committed.
	staleEvery = 5 * time.Millisecond
	// lastLook bounds the one reading that an interrupted check still makes.
	lastLook = time.Minute
)

func (a *Attempt) read(ctx context.Context, sent bool) (*judgement, error) {
	a.entry.Trace.Seen = time.Now()
	now, err := a.verifier.reader.Snapshot(ctx, a.write.Contract.Scope())
	if err != nil {
		return nil, err
	}
	a.reads++
	if a.latest != nil {
		_ = a.latest.Close()
	}
	a.latest = now
	diff, err := now.Since(ctx, a.baseline)
	if err != nil {
		return nil, err
	}
	var declared []Declared
	if a.write.Declared != nil {
		if declared, err = a.write.Declared(ctx); err != nil {
			return nil, err
		}
	}
	p := &panel{a.baseline, now, diff, make([][]bool, len(declared)+1)}
	for seat, other := range declared {
		j, _ := p.judge(ctx, seat, other, true) // One that cannot be judged excuses nothing.
		p.claims[seat] = j.claimed(false)
	}
	return p.judge(ctx, len(declared), Declared{a.write.Contract, a.write.Params}, sent)
}

// changed waits until something has been committed since the latest snapshot, or until a moment.
func (a *Attempt) changed(ctx context.Context, until time.Time) (bool, error) {
	for time.Now().Before(until) {
		select {
		case <-ctx.Done():
			return false, ctx.Err()
		case <-time.After(staleEvery):
		}
		if stale, err := a.latest.Stale(ctx); stale || err != nil {
			return stale, err
		}
	}
	return false, nil
}

// watch reads until the effects are there or overdue, and then until a quiet period changes nothing.
func (a *Attempt) watch(ctx context.Context, sent, quiet bool, r *Result) (*judgement, error) {
	c := a.write.Contract
	deadline := time.Now().Add(c.Timeout())
	j, err := a.read(ctx, sent)
	for again := true; err == nil && again && j.waiting > 0; {
		// A store that is always changing gets a rest as long as its last reading took.
		time.Sleep(min(time.Since(a.entry.Trace.Seen), time.Until(deadline)))
		if again, err = a.changed(ctx, deadline); again && err == nil {
			j, err = a.read(ctx, sent)
		}
	}
	for try := 0; err == nil && quiet; try++ {
		if try == c.MostReadings() {
			j.find(Unsettled, "", nil, nil, unsettled)
			break
		}
		rest := max(c.Quiet()-time.Since(a.entry.Trace.Seen), 0) // Judging the last reading was part of the wait.
		select {
		case <-ctx.Done():
			return j, ctx.Err()
		case <-time.After(rest):
			r.Quiet += rest
		}
		var stale bool
		stale, err = a.latest.Stale(ctx)
		if !stale {
			break
		}
		before := j.gist()
		if j, err = a.read(ctx, sent); err == nil && j.gist() == before {
			break
		}
	}
	return j, err
}

func (a *Attempt) conclude(ctx context.Context, sent, quiet bool) (*Result, error) {
	if a.entry.State != Open && a.entry.State != Sending {
		return nil, errors.New("the attempt has ended already")
	}
	defer a.release()
	start, r := time.Now(), &Result{Reasons: []Reason{}}
	if !sent { // Whether it is safe to try again is worth a moment, even after Ctrl-C.
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(context.WithoutCancel(ctx), lastLook)
		defer cancel()
	}
	switch {
	case a.write.Contract != nil:
		j, err := a.watch(ctx, sent, quiet, r)
		a.weigh(ctx, r, j, err, sent)
	case sent:
		r.Verdict = Unverified
	default:
		r.Verdict = Refuted
		r.SafeToRetry = true
		r.Reasons = []Reason{{Cause: NotSent, Text: "No save was sent."}}
	}
	r.Took = time.Since(start)
	a.sign(r)
	a.entry.Result = r
	return r, a.move(ctx, stateAfter(r))
}

// state is where a result leaves its attempt.
func stateAfter(r *Result) State {
	if r.Verdict == Confirmed || r.Verdict == Unverified {
		return Done
	} else if r.SafeToRetry {
		return Unwritten
	}
	return Held
}

// weigh turns a judgement into a verdict.
func (a *Attempt) weigh(ctx context.Context, r *Result, j *judgement, failure error, sent bool) {
	doubt := func(cause Cause, text string) {
		r.Verdict = Uncertain
		r.Reasons = verdict.Doubt(cause, text).Reasons
	}
	if failure != nil {
		r.Verdict = Uncertain
		r.Reasons = verdict.ReadFailure(failure).Reasons
		if ctx.Err() != nil {
			doubt(Interrupted, "The check was interrupted after the save was sent.")
		}
		return
	}
	r.Rows = j.rows()
	r.Receipt.Evidence = j.evidence
	a.entry.Trace.Changes = j.sightings(a.secret)
	a.entry.Trace.Sequences = j.sequencesSeen()
	switch {
	case !sent && len(j.reasons) == 0:
		r.Verdict = Refuted
		r.SafeToRetry = true
		r.Reasons = []Reason{{Cause: NotSent, Text: "No save took effect, and nothing but bookkeeping changed."}}
	case len(j.reasons) == 0:
		r.Verdict = Confirmed
		a.entry.Trace.After = a.recount(ctx)
		if j.contract.RecheckAfterS > 0 {
			a.owe(r, j)
		}
	case j.untouched():
		doubt(
			NotWritten,
			"The save was sent, but nothing was written within "+j.contract.Timeout().String()+". It may still arrive.",
		)
	default:
		r.Verdict = Uncertain
		r.Reasons = j.chief()
		r.Excuse = j.narrowestExcuse(sent)
		if slices.ContainsFunc(j.reasons, func(reason Reason) bool { return reason.Cause.Refutes() }) {
			r.Verdict = Refuted
		}
	}
}

// recount counts the effects' records as a later Begin will, which then knows whether they still hold.
func (a *Attempt) recount(ctx context.Context) []int {
	j, err := newJudgement(ctx, a.write.Contract, a.write.Params, a.latest, a.latest, &Diff{})
	if err != nil {
		return nil
	}
	counts, _, _ := j.census(ctx) // With no counts the write is taken to hold, which repeats nothing.
	return counts
}

// sign fills in the receipt.
func (a *Attempt) sign(r *Result) {
	receipt := &r.Receipt
	receipt.CorrelationID = a.entry.ID
	receipt.Database = a.entry.Database
	receipt.Write = a.entry.Key
	receipt.From = a.entry.Started
	receipt.Evidence.Reads = a.reads
	r.Finish()
	if c := a.write.Contract; c != nil {
		receipt.Contract = c.Digest()
		receipt.Dialect = a.verifier.reader.Dialect()
		receipt.NotChecked = c.Describe().NotCovered
	} else {
		receipt.NotChecked = []string{"There is no contract, so nothing was checked."}
	}
}
