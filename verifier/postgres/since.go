package postgres

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/reprise/reprise/verifier"
	"github.com/reprise/reprise/verifier/internal/reading"
)

func (s *snapshot) Since(ctx context.Context, earlier verifier.Snapshot) (*verifier.Diff, error) {
	old, ok := earlier.(*snapshot)
	if !ok || old.reader != s.reader {
		return nil, reading.ErrForeignSnapshot
	}
	diff := &verifier.Diff{
		Schema:    s.layout.Since(old.layout.Structure, s.scope),
		Sequences: s.counters.Since(old.counters, s.scope),
	}
	// A crash empties unlogged tables and ends no transaction, so the earlier snapshot must answer.
	if err := old.do(ctx, func(*pgx.Conn) error { return nil }); err != nil {
		return nil, err
	}
	if old.moment == s.moment {
		return diff, nil
	}
	var tables []*table
	var heaps []*relation
	for _, described := range s.layout.Comparable(old.layout.Structure, s.scope) {
		t := s.layout.tables[described.Name]
		if slices.EqualFunc(
			t.heaps,
			old.layout.tables[t.Name].heaps,
			func(a, b *relation) bool { return a.file == b.file && a.sql == b.sql },
		) {
			tables = append(tables, t)
			heaps = append(heaps, t.heaps...)
		} else {
			diff.Schema = append(diff.Schema, reading.Rewritten(t.Name))
		}
	}
	before, after, err := reading.Both(
		func() (map[uint32]tally, error) { return old.tally(ctx, heaps, "") },
		func() (map[uint32]tally, error) { return s.tally(ctx, heaps, old.horizon) })
	if err != nil {
		return nil, err
	}
	for _, t := range tables {
		err := comparison{old, s, before, after}.add(ctx, diff, t)
		if errors.Is(err, errRewritten) {
			diff.Schema = append(diff.Schema, reading.Rewritten(t.Name))
		} else if err != nil {
			return nil, fmt.Errorf("comparing %s: %w", t.Name, err)
		}
	}
	return diff, s.addObjects(ctx, diff, old)
}

// A comparison is two snapshots and what one pass over the heaps found in each.
type comparison struct {
	old, now      *snapshot
	before, after map[uint32]tally
}

// add puts a table's changed rows into a diff. A row that moved between
// partitions pairs up with itself.
func (c comparison) add(ctx context.Context, diff *verifier.Diff, t *table) error {
	var gone, came []verifier.Row
	for _, h := range t.heaps {
		wentIDs, cameIDs, err := c.versions(ctx, h)
		if err == nil {
			gone, err = c.old.appendRows(ctx, gone, h, wentIDs)
		}
		if err == nil {
			came, err = c.now.appendRows(ctx, came, h, cameIDs)
		}
		if err != nil {
			return err
		}
	}
	return reading.Add(diff, t.Table, gone, came)
}

// versions finds the row versions of a heap that only one snapshot sees.
func (c comparison) versions(ctx context.Context, h *relation) (went, came []tid, err error) {
	before, after := c.before[h.file], c.after[h.file]
	if before.rewritten || after.rewritten {
		return nil, nil, errRewritten
	}
	if len(after.recent) <= tidsPerStatement {
		came, err = c.old.unseen(ctx, h, after.recent)
	} else {
		came, err = c.now.onlyHere(ctx, c.old, h, writtenSince(c.old.horizon))
	}
	if err != nil {
		return nil, nil, err
	}
	// A version that went has an xmax. That is nearly always a recent transaction,
	// but it may be a multixact, which has no age. The count says when all are found.
	missing := before.rows + len(came) - after.rows
	for _, condition := range []string{endedSince(c.old.horizon), "xmax <> 0"} {
		if len(went) < missing && err == nil {
			went, err = c.old.onlyHere(ctx, c.now, h, condition)
		}
	}
	if err == nil && len(went) != missing {
		err = fmt.Errorf(
			"its row counts do not add up (%d before, %d new, %d gone, %d after)",
			before.rows,
			len(came),
			len(went),
			after.rows,
		)
	}
	return went, came, err
}

func (s *snapshot) appendRows(
	ctx context.Context,
	rows []verifier.Row,
	h *relation,
	ids []tid,
) ([]verifier.Row, error) {
	if len(rows)+len(ids) > verifier.MaxChanges {
		return nil, verifier.ErrTooManyChanges
	}
	for chunk := range slices.Chunk(ids, tidsPerStatement) {
		found, err := reading.Collect(
			s.rows(ctx, h.table, "ONLY "+h.sql, []*relation{h}, "ctid = ANY ($1::tid[])", []byte(array(chunk))),
			nil,
			0,
		)
		if err != nil {
			return nil, err
		}
		rows = append(rows, found...)
	}
	return rows, nil
}
