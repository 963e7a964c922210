package postgres

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/reprise/reprise/verifier/source"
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

// everEnded takes in every version that some transaction has updated, deleted or locked.
const everEnded = "xmax <> 0"

// A tally is the result of one pass over a heap.
type tally struct {
	rows      int
	recent    []tid // one more than tidsPerStatement when there are too many to list
	rewritten bool
}

// A versionReader finds which row versions one snapshot sees, without reading their values.
type versionReader struct {
	*session
	counts map[uint32]int // rows by heap file, as far as they have been counted
}

// tally counts the rows of each heap, once in a snapshot's life. Given a horizon,
// it lists the versions written since in the same pass. It locks one heap at a time.
func (r versionReader) tally(ctx context.Context, heaps []*relation, horizon string) (map[uint32]tally, error) {
	recent := "NULL::text[]"
	if horizon != "" {
		const listVersions = "(array_agg(ctid) FILTER (WHERE %s))[:%d]::text[]"
		recent = fmt.Sprintf(listVersions, writtenSince(horizon), tidsPerStatement+1)
	}
	tallies := make(map[uint32]tally, len(heaps))
	b := &pgx.Batch{}
	for _, h := range heaps {
		if rows, counted := r.counts[h.file]; counted && horizon == "" {
			tallies[h.file] = tally{rows: rows}
			continue
		}
		var t tally
		query := fmt.Sprintf("SELECT count(*), %s, NOT (%s) FROM ONLY %s", recent, h.sameFile(), h.sql)
		forEach(b, query, []any{&t.rows, &t.recent, &t.rewritten}, func() {
			tallies[h.file] = t
			if !t.rewritten {
				r.counts[h.file] = t.rows
			}
		})
		b.Queue(unlock)
	}
	if b.Len() == 0 {
		return tallies, nil
	}
	return tallies, r.batch(ctx, b)
}

// unseen returns those of some versions that this snapshot cannot see.
func (r versionReader) unseen(ctx context.Context, h *relation, ids []tid) ([]tid, error) {
	if len(ids) == 0 {
		return nil, nil
	}
	seen := map[tid]bool{}
	err := r.tids(ctx, h, "ctid = ANY ('"+array(ids)+"'::tid[])", func(id tid) bool {
		seen[id] = true
		return true
	})
	return slices.DeleteFunc(slices.Clone(ids), func(id tid) bool { return seen[id] }), err
}

func (r versionReader) tids(ctx context.Context, h *relation, condition string, each func(tid) bool) error {
	query := "SELECT ctid FROM ONLY " + h.sql + " WHERE " + condition
	return r.readHeaps(ctx, []*relation{h}, query, nil, func(_ []pgconn.FieldDescription, values [][]byte) bool {
		return each(tid(values[0]))
	})
}

// onlyHere returns the versions that meet a condition and that another snapshot
// cannot see. The candidates are streamed, since they may be most of the table.
func (r versionReader) onlyHere(ctx context.Context, other versionReader, h *relation, where string) ([]tid, error) {
	var found, candidates []tid
	var failure error
	keepUnseen := func() bool {
		var unseen []tid
		unseen, failure = other.unseen(ctx, h, candidates)
		found = append(found, unseen...)
		candidates = candidates[:0]
		if len(found) > source.MaxChanges {
			failure = source.ErrTooManyChanges
		}
		return failure == nil
	}
	err := r.tids(ctx, h, where, func(id tid) bool {
		candidates = append(candidates, id)
		return len(candidates) < tidsPerStatement || keepUnseen()
	})
	if err == nil && failure == nil {
		keepUnseen()
	}
	return found, cmp.Or(failure, err)
}
