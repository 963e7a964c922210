package mutation

import (
	"context"
	"maps"
	"slices"

	"github.com/reprise/reprise/verifier/source"
)

// view is the snapshot that would have followed a save with one change replaced by others. A query still sees
// the real one.
type view struct {
	source.Snapshot
	diff *source.Diff
	// table is where the two differ: it has the rows in extra, and lacks those in missing.
	table          string
	extra, missing []source.Row
}

func newView(after source.Snapshot, real *source.Diff, m Mutation) *view {
	diff := *real
	diff.Changes = slices.Concat(real.Changes[:m.change], m.instead, real.Changes[m.change+1:])
	undone := real.Changes[m.change]
	v := &view{Snapshot: after, diff: &diff, table: m.Table, extra: rows(undone.Before), missing: rows(undone.After)}
	for _, c := range m.instead {
		v.extra = append(v.extra, rows(c.After)...)
		if left, found := without(v.extra, c.Before); found {
			v.extra = left
		} else {
			v.missing = append(v.missing, rows(c.Before)...)
		}
	}
	return v
}

// without takes one copy of a row out of some, and reports whether there was one.
func without(all []source.Row, row source.Row) ([]source.Row, bool) {
	i := slices.IndexFunc(all, func(other source.Row) bool { return row != nil && maps.Equal(other, row) })
	if i < 0 {
		return all, false
	}
	return slices.Concat(all[:i], all[i+1:]), true
}

func (v *view) Since(context.Context, source.Snapshot) (*source.Diff, error) { return v.diff, nil }

func (v *view) Find(ctx context.Context, table string, where source.Row, limit int) ([]source.Row, error) {
	if table != v.table {
		return v.Snapshot.Find(ctx, table, where, limit)
	}
	found, err := v.Snapshot.Find(ctx, table, where, 0)
	for _, row := range v.missing {
		found, _ = without(found, row)
	}
	for _, row := range v.extra {
		if row.Holds(where) {
			found = append(found, row)
		}
	}
	if limit > 0 {
		found = found[:min(limit, len(found))]
	}
	return found, err
}

func (v *view) Scan(ctx context.Context, table string, each func(source.Row) error) error {
	if table != v.table {
		return v.Snapshot.Scan(ctx, table, each)
	}
	found, err := v.Find(ctx, table, nil, 0)
	for i := 0; i < len(found) && err == nil; i++ {
		err = each(found[i])
	}
	return err
}

// Close leaves the real snapshot open, for the next view.
func (v *view) Close() error { return nil }
