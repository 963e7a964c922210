package postgres

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/reprise/reprise/verifier"
)

// A tid is where a row version lies in its heap, such as (12,3). While two
// snapshots are held, a tid that both can see is the same version in both.
type tid string

const tidsPerStatement = 5000

func array(ids []tid) string {
	var b strings.Builder
	for _, id := range ids {
		b.WriteString(`,"` + string(id) + `"`)
	}
	return "{" + strings.TrimPrefix(b.String(), ",") + "}"
}

// writtenSince takes in every version that a snapshot with this horizon cannot
// see, savepoints' included. Ages, unlike ids, compare rightly across wraparound.
func writtenSince(horizon string) string {
	return fmt.Sprintf("age(xmin) <= (SELECT age('%s'::xid)) AND age(xmin) >= 0", horizon)
}

func endedSince(horizon string) string {
	return fmt.Sprintf("age(xmax) <= (SELECT age('%s'::xid))", horizon)
}

// A tally is the result of one pass over a heap.
type tally struct {
	rows      int
	recent    []tid // one more than tidsPerStatement when there are too many to list
	rewritten bool
}

// tally counts the rows of each heap, once in a snapshot's life. Given a horizon,
// it lists the versions written since in the same pass. It locks one heap at a time.
func (s *snapshot) tally(ctx context.Context, heaps []*relation, horizon string) (map[uint32]tally, error) {
	recent := "NULL::text[]"
	if horizon != "" {
		recent = fmt.Sprintf(
			"(array_agg(ctid) FILTER (WHERE %s))[:%d]::text[]",
			writtenSince(horizon),
			tidsPerStatement+1,
		)
	}
	tallies := make(map[uint32]tally, len(heaps))
	b := &pgx.Batch{}
	for _, h := range heaps {
		if rows, counted := s.counts[h.file]; counted && horizon == "" {
			tallies[h.file] = tally{rows: rows}
			continue
		}
		var t tally
		forEach(
			b,
			fmt.Sprintf("SELECT count(*), %s, NOT (%s) FROM ONLY %s", recent, h.sameFile(), h.sql),
			[]any{&t.rows, &t.recent, &t.rewritten},
			func() {
				tallies[h.file] = t
				if !t.rewritten {
					s.counts[h.file] = t.rows
				}
			},
		)
		b.Queue(unlock)
	}
	if b.Len() == 0 {
		return tallies, nil
	}
	return tallies, s.batch(ctx, b)
}

// unseen returns those of some versions that this snapshot cannot see.
func (s *snapshot) unseen(ctx context.Context, h *relation, ids []tid) (unseen []tid, err error) {
	if len(ids) == 0 {
		return nil, nil
	}
	seen := map[tid]bool{}
	err = s.tids(ctx, h, "ctid = ANY ('"+array(ids)+"'::tid[])", func(id tid) bool {
		seen[id] = true
		return true
	})
	return slices.DeleteFunc(slices.Clone(ids), func(id tid) bool { return seen[id] }), err
}

func (s *snapshot) tids(ctx context.Context, h *relation, condition string, each func(tid) bool) error {
	return s.do(ctx, func(conn *pgx.Conn) error {
		err := fetch(
			ctx,
			conn,
			"SELECT ctid FROM ONLY "+h.sql+" WHERE "+condition,
			nil,
			func(_ []pgconn.FieldDescription, values [][]byte) bool {
				return each(tid(values[0]))
			},
		)
		if err != nil {
			return err
		}
		return intact(ctx, conn, []*relation{h})
	})
}

// onlyHere returns the versions that meet a condition and that another snapshot
// cannot see. The candidates are streamed, since they may be most of the table.
func (s *snapshot) onlyHere(
	ctx context.Context,
	other *snapshot,
	h *relation,
	condition string,
) (found []tid, err error) {
	var candidates []tid
	var failure error
	sift := func() bool {
		var unseen []tid
		unseen, failure = other.unseen(ctx, h, candidates)
		found = append(found, unseen...)
		candidates = candidates[:0]
		if len(found) > verifier.MaxChanges {
			failure = verifier.ErrTooManyChanges
		}
		return failure == nil
	}
	err = s.tids(ctx, h, condition, func(id tid) bool {
		candidates = append(candidates, id)
		return len(candidates) < tidsPerStatement || sift()
	})
	if err == nil && failure == nil {
		sift()
	}
	return found, cmp.Or(failure, err)
}
