package verifier

import (
	"context"
	"slices"
	"time"

	"github.com/reprise/reprise/verifier/contract"
	"github.com/reprise/reprise/verifier/ledger"
	"github.com/reprise/reprise/verifier/verdict"
)

// doneFor is how long a finished write with no caller's key is handed back and not repeated.
const doneFor = 10 * time.Minute

// repeatGuard decides whether a write may be made, given the earlier attempts at the same write.
type repeatGuard struct {
	ledger ledger.Ledger
	write  Write
	// counts has, for each effect, how many records are now as it would leave them.
	counts []int
}

// allow returns nil when a new attempt may come after the earlier ones, which are newest first.
func (g repeatGuard) allow(ctx context.Context, earlier []*ledger.Entry) error {
	if len(earlier) == 0 {
		return nil
	}
	if last := earlier[0]; !last.State.Ended() {
		if err := g.takeOver(ctx, last); err != nil {
			return err
		}
	}
	// All of them count: a recheck may reopen any, and a second write that never got out does not undo the first.
	if held := newestIn(earlier, ledger.Held); held != nil {
		return &HeldError{held}
	}
	if done := newestIn(earlier, ledger.Done); done != nil && g.isRepeatOf(done) {
		return &DoneError{done}
	}
	return nil
}

// newestIn gives the first entry that is in one of some states, or nil.
func newestIn(entries []*ledger.Entry, states ...ledger.State) *ledger.Entry {
	for _, e := range entries {
		if slices.Contains(states, e.State) {
			return e
		}
	}
	return nil
}

// isRepeatOf reports whether the write is a finished one over again, and not a new one with the same values.
func (g repeatGuard) isRepeatOf(done *ledger.Entry) bool {
	switch {
	case g.write.Again:
		return false
	case g.write.Key != "":
		return true
	}
	return time.Since(done.Ended) < doneFor && !g.undone(done)
}

// undone reports whether an effect of a finished write has since been taken back.
func (g repeatGuard) undone(done *ledger.Entry) bool {
	for i, then := range done.Trace.After {
		removes := g.write.Contract.Effects[i].Kind == contract.RecordRemoved
		if removes && g.counts[i] > then || !removes && g.counts[i] < then {
			return true
		}
	}
	return false
}

// takeOver ends an attempt that its owner left unfinished. While the owner lives, it gives a *HeldError.
func (g repeatGuard) takeOver(ctx context.Context, unfinished *ledger.Entry) error {
	alive, err := g.ledger.Alive(ctx, unfinished.Owner)
	if err != nil {
		return err
	}
	if alive {
		return &HeldError{unfinished}
	}
	g.reconcile(unfinished)
	return g.ledger.UpdateEntry(ctx, unfinished)
}

// reconcile says what became of an attempt whose owner has died. Its baseline died with it, so only the
// effects can be counted. That confirms the write only when the contract has no frame.
func (g repeatGuard) reconcile(dead *ledger.Entry) {
	dead.Updated = time.Now()
	dead.Ended = dead.Updated
	hold := func(why string) {
		dead.State = ledger.Held
		dead.Result = verdict.Doubt(verdict.Interrupted, "It was cut off after its save was sent"+why)
	}
	switch c := g.write.Contract; {
	case dead.State == ledger.Open:
		dead.State = ledger.Unwritten
	case c == nil || len(dead.Trace.Before) != len(c.Effects):
		hold(", and with no record check nothing says what became of it.")
	case !g.landedOnce(dead.Trace.Before):
		hold(". The record is not there as it should be, but may still arrive.")
	case c.Frame.Guarded():
		hold(". The record is there once, but nothing says what else changed.")
	default:
		dead.State = ledger.Done
		dead.Trace.After = g.counts
		dead.Result = &Result{Verdict: Confirmed}
	}
}

// landedOnce reports whether each effect has come about exactly once since some earlier counts.
func (g repeatGuard) landedOnce(before []int) bool {
	for i, e := range g.write.Contract.Effects {
		if g.counts[i] != g.countAfter(e, before[i]) {
			return false
		}
	}
	return true
}

// countAfter is how many records fit an effect once it has come about.
func (g repeatGuard) countAfter(e contract.Effect, before int) int {
	switch {
	case e.SetsFields():
		return 1
	case e.Kind == contract.RecordRemoved:
		return before - e.RecordCount()
	case e.Kind == contract.RecordWritten:
		return before + e.RecordCount()
	case e.Each != "":
		return before + len(e.Records)*len(g.write.Params.Lists[e.Each])
	}
	return before + len(e.Records)
}
