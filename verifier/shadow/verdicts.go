package shadow

import (
	"context"
	"slices"
	"time"

	"github.com/reprise/reprise/verifier/ledger"
	"github.com/reprise/reprise/verifier/verdict"
)

// verdicts copies into the journal what the ledger says of each write. The ledger is written first, so after a
// crash the journal can only be behind it, and catches up in the same way as after a recheck.
type verdicts struct {
	ledger   ledger.Ledger
	journal  *journal
	listener func(Record)
}

func (v *verdicts) record(r Record, result *verdict.Result) {
	r = r.with(result)
	v.journal.replace(r)
	v.listener(r)
}

// catchUp records the rechecks that the ledger has done.
func (v *verdicts) catchUp(ctx context.Context) error {
	now := time.Now()
	due := func(r Record) bool { return r.owesRecheck() && !r.Receipt.RecheckDueAt.After(now) }
	for _, r := range v.journal.where(due) {
		entries, err := v.ledger.Entries(ctx, ledger.Filter{ID: r.Receipt.CorrelationID, Limit: 1})
		if err != nil {
			return err
		}
		if len(entries) == 1 && entries[0].RecheckDue.IsZero() {
			v.record(r, entries[0].CurrentResult())
		}
	}
	return nil
}

// recover records the verdicts that the ledger has for some pending writes, and gives the rest.
func (v *verdicts) recover(ctx context.Context, pending []Record) (unjudged []Record, err error) {
	if len(pending) == 0 {
		return nil, nil
	}
	entries, err := v.ledger.Entries(ctx, ledger.Filter{UpdatedSince: pending[0].At})
	if err != nil {
		return pending, err
	}
	// A pending record has no attempt's id yet. Where a coarse clock gives two writes the same start, neither is
	// taken for the other.
	for _, r := range pending {
		twins := v.journal.where(func(other Record) bool { return other.At.Equal(r.At) })
		i := slices.IndexFunc(entries, func(e *ledger.Entry) bool { return e.Started.Equal(r.At) })
		if i < 0 || len(twins) > 1 {
			unjudged = append(unjudged, r)
			continue
		}
		v.record(r, entries[i].CurrentResult())
	}
	return unjudged, nil
}

// nextRecheck is when the first recheck that is owed falls due, or zero.
func (v *verdicts) nextRecheck() (due time.Time) {
	for _, r := range v.journal.where(Record.owesRecheck) {
		if due.IsZero() || r.Receipt.RecheckDueAt.Before(due) {
			due = r.Receipt.RecheckDueAt
		}
	}
	return due
}
