package postgres

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/reprise/reprise/verifier/internal/reading"
	"github.com/reprise/reprise/verifier/source"
)

// A comparison finds the rows that differ between two snapshots.
type comparison struct {
	old, now *snapshot
	diff     *source.Diff
	// before and after are what one pass over the heaps found in each snapshot, by heap file.
	before, after map[uint32]tally
}

func (c *comparison) addTables(ctx context.Context) (err error) {
	sameHeap := func(a, b *relation) bool { return a.file == b.file && a.sql == b.sql }
	var tables []*table
	var heaps []*relation
	for _, described := range c.now.layout.Comparable(c.old.layout.Structure, c.now.scope) {
		t := c.now.layout.tables[described.Name]
		if !slices.EqualFunc(t.heaps, c.old.layout.tables[t.Name].heaps, sameHeap) {
			c.diff.Schema = append(c.diff.Schema, reading.Rewritten(t.Name))
			continue
		}
		tables = append(tables, t)
		heaps = append(heaps, t.heaps...)
	}
	c.before, c.after, err = reading.Both(
		func() (map[uint32]tally, error) { return c.old.versions.tally(ctx, heaps, "") },
		func() (map[uint32]tally, error) { return c.now.versions.tally(ctx, heaps, c.old.horizon) })
	if err != nil {
		return err
	}
	for _, t := range tables {
		err := c.addTable(ctx, t)
		if errors.Is(err, errRewritten) {
			c.diff.Schema = append(c.diff.Schema, reading.Rewritten(t.Name))
		} else if err != nil {
			return fmt.Errorf("comparing %s: %w", t.Name, err)
		}
	}
	return nil
}

// addTable adds a table's changed rows. A row that moved between partitions pairs up with itself.
func (c *comparison) addTable(ctx context.Context, t *table) error {
	var gone, came []source.Row
	for _, h := range t.heaps {
		cameIDs, err := c.newVersions(ctx, h)
		if err != nil {
			return err
		}
		goneIDs, err := c.goneVersions(ctx, h, len(cameIDs))
		if err != nil {
			return err
		}
		if gone, err = c.old.rows.appendVersions(ctx, gone, h, goneIDs); err != nil {
			return err
		}
		if came, err = c.now.rows.appendVersions(ctx, came, h, cameIDs); err != nil {
			return err
		}
	}
	return reading.Add(c.diff, t.Table, gone, came)
}

// newVersions finds the row versions of a heap that only the later snapshot sees.
func (c *comparison) newVersions(ctx context.Context, h *relation) ([]tid, error) {
	after := c.after[h.file]
	switch {
	case c.before[h.file].rewritten || after.rewritten:
		return nil, errRewritten
	case len(after.recent) <= tidsPerStatement:
		return c.old.versions.unseen(ctx, h, after.recent)
	}
	return c.now.versions.onlyHere(ctx, c.old.versions, h, writtenSince(c.old.horizon))
}

// goneVersions finds those that only the earlier snapshot sees, given how many are new.
//
// A version that went has an xmax. That is nearly always a recent transaction, but it may be a multixact, which
// has no age. The counts say when all are found.
func (c *comparison) goneVersions(ctx context.Context, h *relation, came int) (gone []tid, err error) {
	before := c.before[h.file].rows
	after := c.after[h.file].rows
	missing := before + came - after
	for _, condition := range []string{endedSince(c.old.horizon), everEnded} {
		if len(gone) >= missing {
			break
		}
		if gone, err = c.old.versions.onlyHere(ctx, c.now.versions, h, condition); err != nil {
			return nil, err
		}
	}
	if len(gone) != missing {
		const mismatch = "its row counts do not add up (%d before, %d new, %d gone, %d after)"
		return nil, fmt.Errorf(mismatch, before, came, len(gone), after)
	}
	return gone, nil
}

// addLargeObjects hashes the objects whose pages were touched, or all of them when this account cannot see pages.
func (c *comparison) addLargeObjects(ctx context.Context) error {
	exist := c.now.objects.exist || c.old.objects.exist
	if !exist || !c.now.scope.Covers(objectsTable.Name) {
		return nil
	}
	condition := "true"
	if c.now.objects.pagesVisible && c.old.objects.pagesVisible {
		ended, err := c.old.rows.largeObjectIDs(ctx, everEnded)
		if err != nil {
			return err
		}
		written, err := c.now.rows.largeObjectIDs(ctx, writtenSince(c.old.horizon))
		if err != nil {
			return err
		}
		condition = "oid = ANY ('{" + strings.Join(slices.Concat([]string{"0"}, ended, written), ",") + "}')"
	}
	before := c.old.rows.largeObjects(ctx, condition)
	after := c.now.rows.largeObjects(ctx, condition)
	gone, came, err := reading.Subtract(objectsTable, before, after)
	if err != nil {
		return fmt.Errorf("comparing large objects: %w", err)
	}
	return reading.Add(c.diff, objectsTable, gone, came)
}
