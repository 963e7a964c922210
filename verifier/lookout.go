package verifier

import (
	"context"
	"errors"

	"github.com/reprise/reprise/verifier/internal/digest"
	"github.com/reprise/reprise/verifier/internal/recheck"
	"github.com/reprise/reprise/verifier/ledger"
	"github.com/reprise/reprise/verifier/verdict"
)

// Lookout looks for finished writes in the database as it was at one moment. One goroutine uses it at a time.
type Lookout struct {
	verifier *Verifier
	// searches has a snapshot for each contract that was asked about.
	searches map[*Contract]*search
}

// Finds reports whether the database has what a finished attempt at a write left. With no contract, one that lets
// the record go, or an attempt that a person has settled, there is nothing to look for.
func (l *Lookout) Finds(ctx context.Context, w Write, done *ledger.Entry) (bool, error) {
	if w.Contract == nil || done.Settled() || recheck.MayGo(w.Contract) {
		return true, nil
	}
	s, err := l.search(ctx, w)
	if err != nil {
		return false, err
	}
	if stands, err := s.stands(ctx, done); stands || err != nil {
		return stands, err
	}
	return s.overwritten(ctx, done)
}

// checkAbsent gives a *ThereError when a held attempt has left something that another would add to.
func (l *Lookout) checkAbsent(ctx context.Context, held *ledger.Entry, w *Write) error {
	there, looked, err := l.look(ctx, held, w)
	if !looked {
		there = verdict.PresenceIn(held.Result).Written()
	}
	if there && err == nil {
		return &ThereError{Entry: held, Looked: looked}
	}
	return err
}

func (l *Lookout) look(ctx context.Context, held *ledger.Entry, w *Write) (there, looked bool, err error) {
	v := l.verifier
	if v.reader == nil {
		return false, false, nil
	}
	secret, unread := v.secret(ctx)
	identity, err := v.reader.Identity(ctx)
	if err := errors.Join(unread, err); err != nil || digest.Secret(secret).Keyed(identity) != held.Database {
		return false, false, err
	}
	if w != nil && w.Contract != nil {
		s, err := l.search(ctx, *w)
		if err != nil {
			return false, false, err
		}
		there, err = s.arrived(ctx, held)
		return there, true, err
	}
	if held.Trace.Record == nil {
		return false, false, nil
	}
	snapshot, err := v.reader.Snapshot(ctx, recheck.ScopeToFind(v.reader.Dialect(), held))
	if err != nil {
		return false, false, err
	}
	defer closeSnapshot(snapshot)
	return !recheck.IsGone(ctx, secret, v.reader.Dialect(), snapshot, held.Trace.Record), true, nil
}

func (l *Lookout) search(ctx context.Context, w Write) (*search, error) {
	if err := w.Contract.Admits(l.verifier.reader, w.Params); err != nil {
		return nil, err
	}
	rec, err := l.verifier.newRecord(ctx, "", w)
	if err != nil {
		return nil, err
	}
	if l.searches[w.Contract] == nil {
		snapshot, err := l.verifier.reader.Snapshot(ctx, w.Contract.Scope())
		if err != nil {
			return nil, err
		}
		l.searches[w.Contract] = newSearch(rec, snapshot)
	}
	s := *l.searches[w.Contract]
	s.record = rec
	return &s, nil
}

// Close ends its snapshots.
func (l *Lookout) Close() {
	for _, s := range l.searches {
		closeSnapshot(s.snapshot)
	}
	clear(l.searches)
}
