package verifier

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/reprise/reprise/verifier/verdict"
)

// recheckFormat is the version of the saved state and of the index.
const recheckFormat = 1

// recheckState is all that a recheck needs besides its index.
type recheckState struct {
	Format   int       `json:"format"`
	Attempt  string    `json:"correlation_id"`
	Database string    `json:"database"`
	Machine  string    `json:"machine"` // that has the index
	Contract *Contract `json:"contract"`
	Profile  *Profile  `json:"profile,omitempty"`
	Watch    watch     `json:"watch"`
}

// Rechecked is the outcome of a recheck. It is still Provisional when the recheck was not yet due, or
// has to wait for another write's verdict.
type Rechecked struct {
	*Result
	// Ledger names the ledger in which the attempt was reopened. It is empty when none was.
	Ledger string `json:"ledger"`
}

// Aftermath says what became of the attempt.
func (r *Rechecked) Aftermath() string {
	if r.Ledger == "" {
		return "No attempt was reopened."
	}
	return fmt.Sprintf(
		"Attempt %s is reopened in %s, so a retry waits for a person.",
		r.Receipt.CorrelationID,
		r.Ledger,
	)
}

func (v *Verifier) indexPath(id string) string {
	return filepath.Join(v.ledger.IndexDir(), filepath.Base(id))
}

func (v *Verifier) machine(h hasher) string {
	host, _ := os.Hostname() // With no name, the folder alone tells machines apart.
	return h.keyed(host, v.ledger.IndexDir())
}

// owe makes a confirmation provisional, and hands the last snapshot over to be indexed.
func (a *Attempt) owe(r *Result, j *judgement) {
	v := a.verifier
	c := a.write.Contract
	e := a.entry
	r.Recheck = seal(
		a.secret,
		recheckState{
			recheckFormat,
			e.ID,
			e.Database,
			v.machine(a.secret),
			c,
			c.Frame.Guard().Shared,
			j.watch(a.secret),
		},
	)
	r.Provisional = true
	r.Receipt.RecheckDueAt = time.Now().Add(c.RecheckAfter())
	e.RecheckDue = r.Receipt.RecheckDueAt
	e.Trace.Recheck = r.Recheck
	v.indexer.add(
		a.secret,
		&indexed{snapshot: a.latest, taken: e.Trace.Seen, scope: c.Scope(), path: v.indexPath(e.ID)},
	)
	a.latest = nil
}

// RecheckDue performs the rechecks that are due for this database and whose index is on this machine.
// With nothing due it costs one query of the ledger.
func (v *Verifier) RecheckDue(ctx context.Context) ([]*Rechecked, error) {
	due, err := v.ledger.Entries(ctx, Filter{DueBy: time.Now()})
	if err != nil || len(due) == 0 || v.reader == nil {
		return nil, err
	}
	r, err := v.newRound(ctx)
	if err != nil {
		return nil, err
	}
	if r.unread != nil { // It is not known which are this database's, so all stay owed.
		return nil, r.unread
	}
	r.since = slices.MinFunc(due, func(a, b *Entry) int { return a.Started.Compare(b.Started) }).Started
	var results []*Rechecked
	for _, e := range slices.Backward(due) {
		var saved sealed[recheckState]
		if e.Database != r.database ||
			json.Unmarshal(e.Trace.Recheck, &saved) == nil && saved.intact(r.hash) &&
				saved.State.Machine != v.machine(r.hash) {
			continue
		}
		result, err := r.recheck(ctx, e.Trace.Recheck, e.ID)
		if err != nil {
			return results, err
		}
		results = append(results, result)
	}
	return results, nil
}

// Recheck performs the recheck whose state a provisional Result gave. Before it is due, it can refute
// the write but not make it final.
func (v *Verifier) Recheck(ctx context.Context, saved []byte) (*Rechecked, error) {
	r, err := v.newRound(ctx)
	if err != nil {
		return nil, err
	}
	// Even state that cannot be trusted may name its attempt, and holding one repeats nothing.
	var named sealed[struct {
		Attempt string `json:"correlation_id"`
	}]
	_ = json.Unmarshal(saved, &named)
	return r.recheck(ctx, saved, named.State.Attempt)
}

func (r *round) recheck(ctx context.Context, saved []byte, id string) (*Rechecked, error) {
	entries, err := r.ledger.Entries(ctx, Filter{ID: id, Limit: 1})
	if err != nil {
		return nil, err
	}
	if id == "" || len(entries) == 0 {
		result := badState("it belongs to no attempt in " + r.ledger.Name())
		result.Receipt = Receipt{Verdict: Uncertain, Causes: []Cause{BadState}}
		return &Rechecked{Result: result}, nil
	}
	e := entries[0]
	state, result := r.unseal(saved)
	switch {
	case result == nil && e.RecheckDue.IsZero(): // It has been done.
		return r.report(e), nil
	case result == nil:
		if result, err = r.judge(ctx, e, state); err != nil {
			return nil, err
		}
	}
	if result == nil || result.Verdict == Confirmed && time.Now().Before(e.RecheckDue) {
		return r.report(e), nil
	}
	if e.Result != nil {
		evidence := result.Receipt.Evidence
		result.Receipt = e.Result.Receipt
		result.Receipt.Evidence.Frame = evidence.Frame
		result.Receipt.Evidence.Reads = evidence.Reads
	}
	result.Receipt.RecheckDueAt = time.Time{}
	result.Finish()
	if e.RecheckDue.IsZero() { // Nothing is owed, so bad state takes nothing back.
		return &Rechecked{Result: result}, nil
	}
	if result.Verdict != Confirmed {
		e.State = Held
	}
	e.Result = result
	e.Updated = time.Now()
	e.RecheckDue = time.Time{}
	e.Trace.Recheck = nil
	if err := r.ledger.UpdateEntry(ctx, e); errors.Is(err, ErrConflict) {
		return r.recheck(ctx, saved, id)
	} else if err != nil {
		return nil, err
	}
	removeIndex(r.indexPath(id))
	return r.report(e), nil
}

func (r *round) report(e *Entry) *Rechecked {
	if e.State == Held {
		return &Rechecked{e.Standing(), r.ledger.Name()}
	}
	return &Rechecked{Result: e.Standing()}
}

func badState(why string) *Result {
	return verdict.Doubt(BadState, "The recheck's saved state cannot be used: "+why+".")
}

func (r *round) unseal(saved []byte) (*recheckState, *Result) {
	var s sealed[recheckState]
	decoder := json.NewDecoder(bytes.NewReader(saved))
	decoder.DisallowUnknownFields()
	err := decoder.Decode(&s)
	switch {
	case s.State.Format != recheckFormat:
		return nil, badState("it is of another format version")
	case err != nil || !s.intact(r.hash):
		return nil, badState("it has been altered")
	case r.unread != nil:
		return nil, verdict.ReadFailure(r.unread)
	case s.State.Database != r.database:
		return nil, badState("it is for another database")
	}
	s.State.Contract.Frame.Guard().Shared = s.State.Profile
	return &s.State, nil
}
