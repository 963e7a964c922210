package verifier

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/reprise/reprise/verifier/verdict"
)

// doneFor is how long a finished write with no caller's key is handed back and not repeated.
const doneFor = 10 * time.Minute

// Verifier checks writes to one system of record, and keeps their ledger.
type Verifier struct {
	reader  Reader
	ledger  Ledger
	indexer indexer
}

// New returns a verifier, which is safe for concurrent use. With a nil reader it only keeps the ledger,
// for writes with no contract.
func New(reader Reader, ledger Ledger) *Verifier {
	return &Verifier{reader: reader, ledger: ledger, indexer: indexer{waiting: make(chan struct{}, mostWaiting)}}
}

// Close waits for the indexes that owed rechecks need. The reader and the ledger are the caller's, to
// close afterwards.
func (v *Verifier) Close() error {
	v.indexer.close()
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
	a := &Attempt{verifier: v, write: w, entry: &Entry{
		ID: strings.ToLower(rand.Text()[:10]), Serial: 1, State: Open, Label: w.Label, Run: w.Run, Started: time.Now(),
	}}
	err := a.identify(ctx)
	if err == nil {
		err = a.enter(ctx)
	}
	if err != nil {
		a.release()
		return nil, err
	}
	return a, nil
}

// identify gives the entry its key: the database, the effects, the values and the caller's key.
func (a *Attempt) identify(ctx context.Context) (err error) {
	v := a.verifier
	w := &a.write
	e := a.entry
	if a.secret, err = v.ledger.Secret(ctx); err != nil {
		return err
	}
	if e.Owner, err = v.ledger.Owner(ctx); err != nil {
		return err
	}
	if c := w.Contract; c != nil {
		identity, err := v.reader.Identity(ctx)
		if err != nil {
			return err
		}
		e.Database = a.secret.keyed(identity)
		e.Effects = c.EffectsDigest()
		e.ContractPath = c.Path
	}
	e.Key = a.secret.keyed(e.Database, cmp.Or(e.Effects, w.Label), w.Params.Identity(), w.Key)
	return nil
}

// enter adds the attempt to the ledger, unless an earlier one for the same write forbids it. The ledger
// is read before the baseline, so that the baseline holds whatever a finished attempt wrote.
func (a *Attempt) enter(ctx context.Context) error {
	for {
		earlier, err := a.verifier.ledger.Entries(ctx, Filter{Key: a.entry.Key})
		if err == nil && a.write.Contract != nil {
			err = a.readBaseline(ctx)
		}
		if err == nil && len(earlier) > 0 {
			a.entry.Serial, err = earlier[0].Serial+1, a.follow(ctx, earlier)
		}
		if err == nil && a.exists != nil {
			err = a.exists
		}
		if err == nil {
			err = a.pending(ctx)
		}
		a.entry.Updated = time.Now()
		if err == nil {
			err = a.verifier.ledger.AddEntry(ctx, a.entry)
		}
		if !errors.Is(err, ErrConflict) {
			return err
		}
		a.release()
	}
}

// follow returns nil when a new attempt may come after the earlier ones, newest first.
func (a *Attempt) follow(ctx context.Context, earlier []*Entry) error {
	if last := earlier[0]; last.State == Open || last.State == Sending {
		alive, err := a.verifier.ledger.Alive(ctx, last.Owner)
		if err != nil {
			return err
		}
		if alive {
			return &HeldError{last}
		}
		a.reconcile(last)
		if err := a.verifier.ledger.UpdateEntry(ctx, last); err != nil {
			return err
		}
	}
	// A recheck may reopen any of them, and a second write that never got out does not undo the first.
	if i := slices.IndexFunc(earlier, func(e *Entry) bool { return e.State == Held }); i >= 0 {
		return &HeldError{earlier[i]}
	}
	i := slices.IndexFunc(earlier, func(e *Entry) bool { return e.State == Done })
	if i >= 0 && !a.write.Again &&
		(a.write.Key != "" || time.Since(earlier[i].Ended) < doneFor && a.stillHolds(earlier[i])) {
		return &DoneError{earlier[i]}
	}
	return nil
}

func (a *Attempt) stillHolds(done *Entry) bool {
	for i, count := range done.Trace.After {
		if now := a.entry.Trace.Before[i]; now != count &&
			(now < count) != (a.write.Contract.Effects[i].Kind == RecordRemoved) {
			return false
		}
	}
	return true
}

// reconcile settles an attempt whose owner has died. Its baseline died with it, so only the effects can
// be counted. That confirms the write only when the contract has no frame.
func (a *Attempt) reconcile(dead *Entry) {
	dead.Updated = time.Now()
	dead.Ended = time.Now()
	if dead.State == Open {
		dead.State = Unwritten
		return
	}
	text, c := "It was cut off after its save was sent, and with no record check nothing says what became of it.", a.write.Contract
	if c != nil && len(dead.Trace.Before) == len(c.Effects) {
		text = "It was cut off after its save was sent. The record is not there as it should be, but may still arrive."
		if a.landed(dead.Trace.Before) {
			if !c.Frame.Guarded() {
				dead.State = Done
				dead.Trace.After = a.entry.Trace.Before
				dead.Result = &Result{Verdict: Confirmed}
				return
			}
			text = "It was cut off after its save was sent. The record is there once, but nothing says what else changed."
		}
	}
	dead.State = Held
	dead.Result = verdict.Doubt(Interrupted, text)
}

// landed reports whether each effect has come about exactly once since an earlier count.
func (a *Attempt) landed(before []int) bool {
	for i := range before {
		e, now := &a.write.Contract.Effects[i], a.entry.Trace.Before[i]
		lines := len(e.Records)
		if e.Each != "" {
			lines *= len(a.write.Params.Lists[e.Each])
		}
		if now != map[EffectKind]int{RecordWritten: before[i] + e.RecordCount(), NewRecords: before[i] + lines, RecordRemoved: before[i] - e.RecordCount(), FieldEquals: 1, EnsureRecord: 1}[e.Kind] {
			return false
		}
	}
	return true
}
