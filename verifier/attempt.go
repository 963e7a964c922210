package verifier

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/reprise/reprise/verifier/verdict"
)

// Attempt is one write, from its baseline to its verdict. One goroutine uses it at a time.
type Attempt struct {
	verifier *Verifier
	write    Write
	entry    *Entry
	secret   hasher
	baseline Snapshot
	// latest is the snapshot that was last judged.
	latest Snapshot
	reads  int
	// obstacle, exists and guesses were found at the baseline.
	obstacle error
	exists   *ExistsError
	guesses  []*guess
}

// ID names the attempt in the ledger, and is its receipt's correlation id.
func (a *Attempt) ID() string { return a.entry.ID }

// Sending records on disk that the save is about to go out. After an error it must not be sent.
func (a *Attempt) Sending(ctx context.Context) error {
	if a.obstacle != nil {
		return a.obstacle
	}
	if _, err := a.verifier.ledger.Owner(ctx); err != nil { // A restart of the store drops the sign of life.
		return err
	}
	return a.move(ctx, Sending)
}

func (a *Attempt) move(ctx context.Context, state State) error {
	next := *a.entry
	next.State = state
	next.Updated = time.Now()
	if state != Sending {
		next.Ended = next.Updated
	}
	ctx = context.WithoutCancel(ctx)
	err := a.verifier.ledger.UpdateEntry(ctx, &next)
	if errors.Is(err, ErrConflict) && state != Sending {
		err = a.reclaim(ctx, &next)
	}
	if err == nil {
		*a.entry = next
	}
	return err
}

// reclaim records the verdict of an owner that was taken for dead, unless a person has decided meanwhile.
func (a *Attempt) reclaim(ctx context.Context, next *Entry) error {
	stored, err := a.verifier.ledger.Entries(ctx, Filter{ID: next.ID})
	if err != nil || len(stored) == 0 || stored[0].Note != "" {
		return cmp.Or(err, ErrConflict)
	}
	next.Revision = stored[0].Revision
	return a.verifier.ledger.UpdateEntry(ctx, next)
}

// Check gives the verdict and ends the attempt. After Sending it waits for the effects, and then for a
// quiet period in which a second write would show. Without, it only checks that nothing was written.
// When the context ends it still gives a result.
func (a *Attempt) Check(ctx context.Context) (*Result, error) {
	sent := a.entry.State == Sending
	return a.conclude(ctx, sent, sent)
}

// CheckUnsaved is Check for a caller who knows that no save took effect, although something was sent.
func (a *Attempt) CheckUnsaved(ctx context.Context) (*Result, error) {
	return a.conclude(ctx, false, true)
}

// Peek lists what has changed so far beyond bookkeeping, and leaves the attempt open.
func (a *Attempt) Peek(ctx context.Context) ([]Reason, error) {
	if a.write.Contract == nil {
		return nil, nil
	}
	j, err := a.read(ctx, false)
	if err != nil {
		return nil, err
	}
	return j.chief(), nil
}

// Close ends an attempt that was not checked: safe to retry if no save was sent, and else held.
func (a *Attempt) Close() error {
	defer a.release()
	switch a.entry.State {
	case Open:
		return a.move(context.Background(), Unwritten)
	case Sending:
		a.entry.Result = verdict.Doubt(Interrupted, "Its save was sent, and nothing says what became of it.")
		return a.move(context.Background(), Held)
	}
	return nil
}

func (a *Attempt) release() {
	for _, s := range []Snapshot{a.baseline, a.latest} {
		if s != nil {
			_ = s.Close() // It only read.
		}
	}
	a.baseline = nil
	a.latest = nil
}
