package driver

import (
	"context"
	"errors"
	"time"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/replay/target"
)

const (
	// growthTime is how soon a list that has been scrolled to its end gains rows, or says that it is busy.
	growthTime = 300 * time.Millisecond
	// largestBatch is the most rows that lists are known to load at a time.
	largestBatch = 1024
)

// errLoaded asks for another look, since a list was scrolled to its end.
var errLoaded = errors.New("the list is still loading its rows")

// lists brings in the rows that a list loads only when it is scrolled to its end. Until then, a row that is not
// there may yet come, and so may a second one like it.
type lists struct {
	backend backends.Backend
	view    *view
	// whole is how many rows each list had when it stopped growing.
	whole map[backends.Ref]int
	// deadlines are when each list must have stopped.
	deadlines map[backends.Ref]time.Time
}

func newLists(b backends.Backend, v *view) *lists {
	return &lists{backend: b, view: v, whole: map[backends.Ref]int{}, deadlines: map[backends.Ref]time.Time{}}
}

// anyLength doubts every list, as a missing row must.
func anyLength(int) bool { return true }

// batchLength doubts a list that is as long as batches of rows usually are. To scroll every list to its end and
// back would cost each item half a second.
func batchLength(rows int) bool {
	return rows <= largestBatch && (rows%10 == 0 || rows%25 == 0 || rows%32 == 0)
}

// complete loads the rest of a list in which a target picks a row by its value, if its length is in doubt. Its
// error is errLoaded when it has scrolled one.
func (l *lists) complete(ctx context.Context, screen *target.Screen, t *bundles.Target, doubts func(int) bool) error {
	for t != nil && t.Role != backends.RoleRow {
		t = t.Within
	}
	if t == nil || t.Showing == nil && len(t.Params()) == 0 || t.PerItem || t.Selected || screen.Inferred {
		return nil
	}
	for i := range screen.Nodes {
		n := &screen.Nodes[i]
		if n.Role != backends.RoleTable || l.whole[n.Ref] == n.Rows || !doubts(n.Rows) {
			continue
		}
		rows := screen.ChildrenWith(i, backends.RoleRow)
		if len(rows) < n.Rows && !screen.Visible(i).Empty() && hasColumn(screen, t.Column) {
			return l.load(ctx, *n, t)
		}
	}
	return nil
}

func (l *lists) load(ctx context.Context, list backends.Node, row *bundles.Target) error {
	if l.deadlines[list.Ref].IsZero() {
		l.deadlines[list.Ref] = time.Now().Add(resolveLimit / 2)
	}
	for rows := list.Rows; rows > 0 && rows != l.whole[list.Ref]; rows = l.awaitGrowth(ctx, list.Ref, rows) {
		if time.Now().After(l.deadlines[list.Ref]) {
			return Stopf(NoRecord, row, "The list has %d rows and goes on loading more; search it first.", rows)
		}
		l.view.invalidate()
		if err := l.backend.Reveal(ctx, list.Ref, rows-1); err != nil {
			return err
		}
		l.whole[list.Ref] = rows
	}
	return errLoaded
}

// awaitGrowth gives a list's length once that has changed, or will not. It is zero for a list that has gone.
func (l *lists) awaitGrowth(ctx context.Context, list backends.Ref, before int) (rows int) {
	began := time.Now()
	l.view.poll(ctx, stepTimeout, func(screen *target.Screen) bool {
		rows = 0
		if i := screen.Find(list); i >= 0 {
			rows = screen.Nodes[i].Rows
		}
		return rows != before || time.Since(began) >= growthTime && !working(l.backend, screen, began)
	})
	return rows
}
