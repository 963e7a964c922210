package verifier

import (
	"context"
	"slices"

	"github.com/reprise/reprise/verifier/contract"
	"github.com/reprise/reprise/verifier/internal/judge"
	"github.com/reprise/reprise/verifier/internal/recheck"
	"github.com/reprise/reprise/verifier/ledger"
	"github.com/reprise/reprise/verifier/source"
)

// search looks in one snapshot for what an earlier attempt at a write left. The write has a contract.
type search struct {
	record   *ledgerWrite
	snapshot source.Snapshot
	// counts has, for each effect, how many records are as it would leave them. It is nil until they are counted.
	counts []int
	seen   *recheck.SeenRows
}

func newSearch(rec *ledgerWrite, snapshot source.Snapshot) *search {
	return &search{record: rec, snapshot: snapshot, seen: &recheck.SeenRows{Secret: rec.secret, Snapshot: snapshot}}
}

func (s *search) count(ctx context.Context) (err error) {
	if s.counts == nil {
		s.counts, err = countEffects(ctx, s.record.write, s.snapshot)
	}
	return err
}

func countEffects(ctx context.Context, w Write, snapshot source.Snapshot) ([]int, error) {
	survey, err := judge.NewSurvey(ctx, w.Contract, w.Params, snapshot)
	if err != nil {
		return nil, err
	}
	census, err := survey.Count(ctx)
	return census.Counts, err
}

// main is the effect that stands for the write, with its place among the counts.
func (s *search) main() (*contract.Effect, int) {
	c := s.record.write.Contract
	i := recheck.MainEffect(c)
	return &c.Effects[i], i
}

// comparable reports whether some counts of an attempt are for the write's own effects.
func (s *search) comparable(e *ledger.Entry, counts []int) bool {
	return e.Effects == s.record.entry.Effects && len(counts) == len(s.record.write.Contract.Effects)
}

// stands reports whether a finished attempt's record is in the database. One that is known by its key counts although
// someone has edited it, or the contract has changed.
func (s *search) stands(ctx context.Context, done *ledger.Entry) (bool, error) {
	if found, err := recheck.HasRecord(ctx, s.record.secret, s.snapshot, done.Trace.Record); found || err != nil {
		return found, err
	}
	if err := s.count(ctx); err != nil {
		return false, err
	}
	effect, i := s.main()
	removes := effect.Kind == contract.RecordRemoved
	switch known := s.comparable(done, done.Trace.After); {
	case known && removes:
		return s.counts[i] <= done.Trace.After[i], nil
	case known:
		return s.counts[i] >= done.Trace.After[i], nil
	case removes:
		return s.counts[i] == 0, nil
	}
	if s.counts[i] > 0 || done.Trace.Record != nil && done.Trace.Record.Key != nil {
		return s.counts[i] > 0, nil
	}
	return s.asSeen(ctx, done, effect.Table)
}

// asSeen reports whether a table has a row as an attempt left it. That one's contract may have asked for less.
func (s *search) asSeen(ctx context.Context, e *ledger.Entry, table string) (bool, error) {
	for _, change := range e.Trace.Changes {
		if change.Table != table {
			continue
		}
		if holds, err := s.seen.Hold(ctx, change); holds || err != nil {
			return holds, err
		}
	}
	return false, nil
}

// overwritten reports whether a later write of ours has changed the record whose fields a finished attempt set.
func (s *search) overwritten(ctx context.Context, done *ledger.Entry) (bool, error) {
	effect, _ := s.main()
	if !effect.SetsFields() {
		return false, nil
	}
	later, err := s.finishedSince(ctx, done)
	if err != nil {
		return false, err
	}
	for _, own := range done.Trace.Changes {
		changesIt := func(e *ledger.Entry) bool { return slices.ContainsFunc(e.Trace.Changes, own.SameRow) }
		if own.Table == effect.Table && slices.ContainsFunc(later, changesIt) {
			return true, nil
		}
	}
	return false, nil
}

// arrived reports whether something of an attempt that was not confirmed is in the database.
func (s *search) arrived(ctx context.Context, e *ledger.Entry) (bool, error) {
	if !s.comparable(e, e.Trace.Before) {
		return s.stands(ctx, e)
	}
	if found, err := recheck.HasRecord(ctx, s.record.secret, s.snapshot, e.Trace.Record); found || err != nil {
		return found, err
	}
	moved, err := s.movedBy(ctx, e)
	if err != nil {
		return false, err
	}
	_, i := s.main()
	return moved[i] > 0, nil
}

// movedBy counts, for each effect, the records that have come to be as it asks since an attempt began, apart from
// those of later writes with the same values. The attempt's first counts are comparable.
func (s *search) movedBy(ctx context.Context, e *ledger.Entry) ([]int, error) {
	if err := s.count(ctx); err != nil {
		return nil, err
	}
	later, err := s.finishedSince(ctx, e)
	if err != nil {
		return nil, err
	}
	twins := slices.DeleteFunc(later, func(other *ledger.Entry) bool {
		return other.Values != s.record.entry.Values || other.Effects != e.Effects
	})
	moved := make([]int, len(s.counts))
	for i, effect := range s.record.write.Contract.Effects {
		switch effect.Kind {
		case contract.RecordRemoved:
			moved[i] = e.Trace.Before[i] - s.counts[i]
		case contract.RecordWritten:
			moved[i] = s.counts[i] - e.Trace.Before[i] - len(twins)*effect.RecordCount()
		default:
			moved[i] = s.counts[i] - e.Trace.Before[i]
		}
	}
	return moved, nil
}

// finishedSince lists the finished attempts on the database that began after one.
func (s *search) finishedSince(ctx context.Context, e *ledger.Entry) ([]*ledger.Entry, error) {
	filter := ledger.Filter{Database: e.Database, States: []ledger.State{ledger.Done}, UpdatedSince: e.Started}
	later, err := s.record.verifier.ledger.Entries(ctx, filter)
	return slices.DeleteFunc(later, func(other *ledger.Entry) bool { return !other.Started.After(e.Started) }), err
}
