package verifier

import (
	"context"
	"slices"
	"time"

	"github.com/reprise/reprise/verifier/contract"
	"github.com/reprise/reprise/verifier/internal/recheck"
	"github.com/reprise/reprise/verifier/ledger"
)

// doneFor is how long a finished write with no caller's key is handed back and not repeated.
const doneFor = 10 * time.Minute

// repeatGuard decides whether a write may be made, given the earlier attempts at the same write.
type repeatGuard struct {
	ledger ledger.Ledger
	write  Write
	entry  *ledger.Entry
	// search is nil for a write with no contract.
	search *search
}

func newRepeatGuard(rec *ledgerWrite, base *baseline) repeatGuard {
	g := repeatGuard{ledger: rec.verifier.ledger, write: rec.write, entry: rec.entry}
	if rec.write.Contract != nil {
		g.search = newSearch(rec, base.snapshot)
		g.search.counts = base.counts
	}
	return g
}

// allow returns nil when a new attempt may come after the earlier ones, which are newest first.
func (g repeatGuard) allow(ctx context.Context, all []*ledger.Entry) error {
	earlier, err := g.concerning(ctx, all)
	if err != nil {
		return err
	}
	last := newestIn(earlier, ledger.Sending, ledger.Done, ledger.Held, ledger.Released)
	// Asking again for a write that was left in doubt asks for that one, and not for yet another.
	wasDone := last != nil && last.State == ledger.Done
	for _, e := range earlier {
		if err := g.bringUpToDate(ctx, e, e == last); err != nil {
			return err
		}
	}
	// All of them count: a recheck may reopen any, and a second write that never got out does not undo the first.
	if held := newestIn(earlier, ledger.Held); held != nil {
		return &HeldError{held}
	}
	done := newestIn(earlier, ledger.Done)
	if done == nil || g.write.Again && (wasDone || done != last) {
		return nil
	}
	return g.afterDone(ctx, done)
}

// concerning leaves out the attempts on another database of which this one shows nothing. A list's row is the same
// row on any.
func (g repeatGuard) concerning(ctx context.Context, all []*ledger.Entry) (earlier []*ledger.Entry, err error) {
	for _, e := range all {
		concerns := g.search == nil || g.entry.List != "" || e.Database == "" || e.Database == g.entry.Database
		if !concerns && g.sameValues(e) && (e.State == ledger.Done || e.State == ledger.Held) {
			if concerns, err = g.search.stands(ctx, e); err != nil {
				return nil, err
			}
		}
		if concerns {
			earlier = append(earlier, e)
		}
	}
	return earlier, nil
}

func (g repeatGuard) sameValues(e *ledger.Entry) bool {
	return e.KeyedByOrigin() || e.Values == g.entry.Values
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

// bringUpToDate ends an attempt whose owner has died, and looks for what has become of the last one that sent its
// save. While an owner is at work, it gives a *HeldError.
func (g repeatGuard) bringUpToDate(ctx context.Context, e *ledger.Entry, last bool) error {
	if !e.State.Ended() {
		alive, err := g.ledger.Alive(ctx, e.Owner)
		if err != nil {
			return err
		}
		if alive {
			return &HeldError{e}
		}
	}
	r := reconciler{entry: e}
	if last && g.sameValues(e) {
		r.search = g.search
	}
	if changed, err := r.run(ctx); !changed || err != nil {
		return err
	}
	e.Updated = time.Now()
	e.Ended = e.Updated
	return g.ledger.UpdateEntry(ctx, e)
}

// afterDone returns nil when the write is a new one that has a finished one's values, and not that one over again.
func (g repeatGuard) afterDone(ctx context.Context, done *ledger.Entry) error {
	keyed := g.write.Key != ""
	switch {
	case !g.sameValues(done):
		return &KeyError{done}
	case !keyed && time.Since(done.Ended) >= doneFor:
		return nil
	case g.search == nil || done.Settled() || recheck.MayGo(g.write.Contract):
		return &DoneError{done}
	}
	if effect, _ := g.search.main(); keyed && g.entry.List == "" && effect.Kind != contract.RecordWritten {
		return &DoneError{done} // Values that were set may since have been set again.
	}
	stands, err := g.search.stands(ctx, done)
	if err == nil && !stands && keyed {
		stands, err = g.search.overwritten(ctx, done)
	}
	switch {
	case err != nil:
		return err
	case stands:
		return &DoneError{done}
	case keyed:
		return &GoneError{done}
	}
	return nil
}
