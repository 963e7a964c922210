package fhir

import (
	"context"
	"errors"
	"slices"

	"github.com/reprise/reprise/internal/words"
	"github.com/reprise/reprise/verifier/internal/reading"
	"github.com/reprise/reprise/verifier/source"
)

// mostReads is how many resources are asked after one by one. Beyond that, a search is cheaper.
const mostReads = 20

// A comparison finds the resources that differ between two snapshots.
type comparison struct {
	server   *server
	old, now *snapshot
	// since is what has been written since the earlier snapshot's moment, up to the present.
	since writes
	diff  *source.Diff
}

func (c *comparison) addType(ctx context.Context, described *source.Table) error {
	table := described.Name
	if err := errors.Join(c.old.takeInSearches(ctx, table), c.now.takeInSearches(ctx, table)); err != nil {
		return err
	}
	written := c.written(table)
	before, err := c.old.hadOf(ctx, written)
	if err != nil {
		return err
	}
	after, err := c.now.hadOf(ctx, written)
	if err != nil {
		return err
	}
	if !c.server.systemHistory {
		missing := c.old.counts[table] - len(before) + len(after) - c.now.counts[table]
		deleted, err := c.findDeleted(ctx, table, written, missing)
		if err != nil {
			return err
		}
		c.addUnnamed(table, missing-len(deleted))
		before = append(before, deleted...)
	}
	return reading.Add(c.diff, described, before, after)
}

// written gives the resources of a type that may differ: those that have been written since, and those that the
// later snapshot knows to be recent, which may have been deleted after it.
func (c *comparison) written(table string) map[ref]version {
	written := map[ref]version{}
	for name, row := range c.now.known {
		if name.table() != table || row == nil {
			continue
		}
		if at, _ := lastUpdated(row); !at.Before(c.old.moment) { // It was checked when it was read.
			written[name] = version{name, row, at}
		}
	}
	for name, v := range c.since.latest {
		if name.table() == table {
			written[name] = v
		}
	}
	return written
}

// findDeleted looks for the resources that a type's count says are missing, among those that the earlier snapshot knew.
func (c *comparison) findDeleted(
	ctx context.Context, table string, written map[ref]version, missing int,
) (deleted []source.Row, err error) {
	if missing <= 0 {
		return nil, nil
	}
	var suspects []ref
	for name, row := range c.old.known {
		_, compared := written[name]
		if name.table() == table && row != nil && !compared && c.now.known[name] == nil {
			suspects = append(suspects, name)
		}
	}
	if len(suspects) > mostReads {
		alive, err := c.server.search(ctx, table, nil)
		if err != nil {
			return nil, err
		}
		suspects = slices.DeleteFunc(suspects, func(name ref) bool { return alive[name].row != nil })
	}
	slices.Sort(suspects)
	for _, name := range suspects {
		isDeleted, err := c.server.deleted(ctx, name)
		if err != nil {
			return nil, err
		}
		if isDeleted {
			deleted = append(deleted, c.old.known[name])
		}
	}
	if len(deleted) > missing { // Some went after the later snapshot, and nothing says which.
		return nil, nil
	}
	return deleted, nil
}

// addUnnamed reports by number the resources that a type's count has lost, or gained, with no trace of which.
func (c *comparison) addUnnamed(table string, lost int) {
	change := source.SchemaChange{Object: table}
	switch {
	case lost == 0:
		return
	case lost > 0:
		change.What = "lost " + words.Count(lost, "resource")
	default:
		change.What = "gained " + words.Count(-lost, "resource") + " that a search by date does not show"
	}
	c.diff.Schema = append(c.diff.Schema, change)
}

// addRevisions gives each update the versions that it stands for.
func (c *comparison) addRevisions(ctx context.Context) (err error) {
	for i, change := range c.diff.Changes {
		if change.Inserted() || change.Deleted() {
			continue
		}
		if c.diff.Changes[i].Revisions, err = c.server.revisions(ctx, change); err != nil {
			return err
		}
	}
	return nil
}
