package verifier

import (
	"context"
	"slices"
)

// Finished returns the entry by which a write under a caller's key is done, or nil. The error is a *HeldError
// while an attempt's save is in doubt. It only reads the ledger.
func (v *Verifier) Finished(ctx context.Context, w Write) (*Entry, error) {
	a := &Attempt{verifier: v, write: w, entry: &Entry{}}
	if err := a.identify(ctx); err != nil || w.Key == "" {
		return nil, err
	}
	earlier, err := v.ledger.Entries(ctx, Filter{Key: a.entry.Key})
	if i := slices.IndexFunc(earlier, func(e *Entry) bool { return e.State == Held || e.State == Sending }); i >= 0 {
		return nil, &HeldError{earlier[i]}
	}
	i := slices.IndexFunc(earlier, func(e *Entry) bool { return e.State == Done })
	if i < 0 {
		return nil, err
	}
	return earlier[i], nil
}
