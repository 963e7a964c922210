package verifier

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/reprise/reprise/verifier/internal/judge"
	"github.com/reprise/reprise/verifier/internal/recheck"
	"github.com/reprise/reprise/verifier/ledger"
	"github.com/reprise/reprise/verifier/source"
)

// Write is a write that is about to be made.
type Write struct {
	// Contract is nil for a flow with no record check. The ledger still keeps it from running twice.
	Contract *Contract
	Params   Params
	// Label names the write for people. With no contract it also stands for the effects in the
	// ledger's key, so it must then be the same from run to run.
	Label string
	// Run is the caller's own id, kept in the ledger.
	Run string
	// Key is the caller's key. Under one, a finished write is done for good, not for ten minutes.
	Key string
	// Again asks for a second write although the first is done. It never overrides a hold.
	Again bool
	// Made says that a person has made the write already, so there is nothing for it to wait on.
	Made bool
	// Declared lists the other writes that overlap this one and are judged separately. It is called
	// after each read of the store.
	Declared func(ctx context.Context) ([]Declared, error)
}

// Declared is somebody else's write, whose effects are no finding against ours.
type Declared struct {
	Contract *Contract
	Params   Params
}

// Verifier checks writes to one system of record, and keeps their ledger.
type Verifier struct {
	reader   source.Reader
	ledger   ledger.Ledger
	rechecks *recheck.Checker
}

// New returns a verifier, which is safe for concurrent use. With a nil reader it only keeps the ledger,
// for writes with no contract.
func New(reader source.Reader, l ledger.Ledger) *Verifier {
	return &Verifier{reader: reader, ledger: l, rechecks: recheck.New(reader, l)}
}

// Close waits for the indexes that owed rechecks need. The reader and the ledger are the caller's, to
// close afterwards.
func (v *Verifier) Close() error {
	v.rechecks.Close()
	return nil
}

// Begin reads the baseline and records the attempt. The error is a *DoneError, *HeldError,
// *ExistsError or *PendingError when the write must not be made, and otherwise says why it cannot be checked.
func (v *Verifier) Begin(ctx context.Context, w Write) (*Attempt, error) {
	if w.Contract != nil {
		if err := w.Contract.Admits(v.reader, w.Params); err != nil {
			return nil, err
		}
	}
	rec, err := v.newRecord(ctx, newAttemptID(), w)
	if err != nil {
		return nil, err
	}
	for {
		attempt, err := v.tryBegin(ctx, rec)
		// A conflict says that another process got to the ledger first, so what was read is out of date.
		if !errors.Is(err, ledger.ErrConflict) {
			return attempt, err
		}
	}
}

// tryBegin reads the ledger before the baseline, so that the baseline holds whatever a finished attempt wrote.
func (v *Verifier) tryBegin(ctx context.Context, rec *ledgerWrite) (*Attempt, error) {
	earlier, err := v.ledger.Entries(ctx, ledger.Filter{Key: rec.entry.Key})
	if err != nil {
		return nil, err
	}
	base, err := readBaseline(ctx, rec)
	if err != nil {
		return nil, err
	}
	if err := v.enter(ctx, rec, base, earlier); err != nil {
		base.close()
		return nil, err
	}
	return newAttempt(rec, base), nil
}

// enter adds an attempt to the ledger, unless the write must not be made.
func (v *Verifier) enter(ctx context.Context, rec *ledgerWrite, base *baseline, earlier []*ledger.Entry) error {
	guard := repeatGuard{ledger: v.ledger, write: rec.write, counts: base.counts}
	if err := guard.allow(ctx, earlier); err != nil {
		return err
	}
	if base.unagreed != nil { // Only now, so that a finished write stays finished.
		return base.unagreed
	}
	if found := base.existing; found != nil {
		return &ExistsError{Table: found.Table, Row: found.Row, Differs: found.Differs}
	}
	if err := v.checkPendingCodes(ctx, rec, base.unknownCodes); err != nil {
		return err
	}
	if len(earlier) > 0 {
		rec.entry.Serial = earlier[0].Serial + 1
	}
	rec.entry.Trace.Before = base.counts
	rec.entry.Updated = time.Now()
	return v.ledger.AddEntry(ctx, rec.entry)
}

// checkPendingCodes gives a *PendingError when accepting a held write would give a code that this one lacks.
func (v *Verifier) checkPendingCodes(ctx context.Context, rec *ledgerWrite, unknown []judge.Choice) error {
	if len(unknown) == 0 || rec.write.Made {
		return nil
	}
	held, err := v.ledger.Entries(ctx, ledger.Filter{Database: rec.entry.Database, States: []ledger.State{ledger.Held}})
	if err != nil {
		return err
	}
	for _, e := range held {
		if e.Effects != rec.entry.Effects || e.Amendment() == nil {
			continue
		}
		for _, coding := range e.Amendment().Codes {
			if slices.Contains(unknown, judge.Choice{Column: coding.Column, Text: coding.Choice}) {
				return &PendingError{e}
			}
		}
	}
	return nil
}

// Finished returns the entry by which a write under a caller's key is done, or nil. The error is a *HeldError
// while an attempt's save is in doubt. It only reads the ledger.
func (v *Verifier) Finished(ctx context.Context, w Write) (*ledger.Entry, error) {
	rec, err := v.newRecord(ctx, "", w)
	if err != nil || w.Key == "" {
		return nil, err
	}
	earlier, err := v.ledger.Entries(ctx, ledger.Filter{Key: rec.entry.Key})
	if err != nil {
		return nil, err
	}
	if inDoubt := newestIn(earlier, ledger.Held, ledger.Sending); inDoubt != nil {
		return nil, &HeldError{inDoubt}
	}
	return newestIn(earlier, ledger.Done), nil
}

// CheckBatch judges the observed writes of one window together. Of two writes that a single row would
// satisfy, the first gets it.
func (v *Verifier) CheckBatch(ctx context.Context, window Window, writes []Observed) *Batch {
	b := &Batch{verifier: v, window: window, writes: writes}
	b.group, b.failure = judgeWindow(ctx, window, writes)
	return b
}

// RecheckDue performs the rechecks that are due for this database and whose index is on this machine.
// With nothing due it costs one query of the ledger.
func (v *Verifier) RecheckDue(ctx context.Context) ([]*Rechecked, error) {
	return v.rechecks.RunDue(ctx)
}

// Recheck performs the recheck whose state a provisional Result gave. Before it is due, it can refute
// the write but not make it final.
func (v *Verifier) Recheck(ctx context.Context, saved []byte) (*Rechecked, error) {
	return v.rechecks.Run(ctx, saved)
}

// newRecord makes a write's entry, not yet in the ledger. Its key stands for the database, the effects,
// the values and the caller's key.
func (v *Verifier) newRecord(ctx context.Context, id string, w Write) (*ledgerWrite, error) {
	e := &ledger.Entry{ID: id, Serial: 1, State: ledger.Open, Label: w.Label, Run: w.Run, Started: time.Now()}
	secret, err := v.ledger.Secret(ctx)
	if err != nil {
		return nil, err
	}
	rec := &ledgerWrite{verifier: v, write: w, entry: e, secret: secret}
	if e.Owner, err = v.ledger.Owner(ctx); err != nil {
		return nil, err
	}
	if c := w.Contract; c != nil {
		identity, err := v.reader.Identity(ctx)
		if err != nil {
			return nil, err
		}
		e.Database = rec.secret.Keyed(identity)
		e.Effects = c.EffectsDigest()
		e.ContractPath = c.Path
	}
	e.Key = rec.secret.Keyed(e.Database, cmp.Or(e.Effects, w.Label), w.Params.Identity(), w.Key)
	return rec, nil
}

// attemptIDLength gives 50 random bits, and is short enough for a person to type.
const attemptIDLength = 10

func newAttemptID() string { return strings.ToLower(rand.Text()[:attemptIDLength]) }
