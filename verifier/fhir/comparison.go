package fhir

import (
	"context"
	"errors"
	"slices"

	"github.com/reprise/reprise/internal/words"
	"github.com/reprise/reprise/verifier/internal/reading"
	"github.com/reprise/reprise/verifier/source"
)

func (s *snapshot) Since(ctx context.Context, earlier source.Snapshot) (*source.Diff, error) {
	old, ok := earlier.(*snapshot)
	if !ok || old.reader != s.reader {
		return nil, reading.ErrForeignSnapshot
	}
	inUse := slices.DeleteFunc(slices.Clone(s.types), func(table string) bool { return s.counts[table] == 0 })
	w, err := s.reader.windowSince(ctx, old.moment, inUse)
	if err != nil {
		return nil, err
	}
	diff := &source.Diff{}
	for _, table := range s.types {
		if err := s.compare(ctx, diff, old, table, w); err != nil {
			return nil, err
		}
	}
	for i, c := range diff.Changes {
		if !c.Inserted() && !c.Deleted() {
			if diff.Changes[i].Revisions, err = s.reader.revisions(ctx, c); err != nil {
				return nil, err
			}
		}
	}
	return diff, nil
}

func (s *snapshot) compare(ctx context.Context, diff *source.Diff, old *snapshot, table string, w window) error {
	if err := errors.Join(old.absorb(ctx, table), s.absorb(ctx, table)); err != nil {
		return err
	}
	written := s.writtenSince(old, table, w)
	var before, after []source.Row
	for _, v := range written {
		for side, rows := range map[*snapshot]*[]source.Row{old: &before, s: &after} {
			if row, err := side.had(ctx, v); err != nil {
				return err
			} else if row != nil {
				*rows = append(*rows, row)
			}
		}
	}
	if !s.reader.systemHistory {
		deleted, err := s.deletions(
			ctx,
			diff,
			old,
			table,
			written,
			old.counts[table]-len(before)+len(after)-s.counts[table],
		)
		if err != nil {
			return err
		}
		before = append(before, deleted...)
	}
	return reading.Add(diff, s.reader.catalog.Tables[table], before, after)
}

// writtenSince gives the resources of a type that may differ from an earlier snapshot's: those in the
// window, and those that this one knows to be recent, which may have been deleted since.
func (s *snapshot) writtenSince(old *snapshot, table string, w window) map[ref]version {
	written := map[ref]version{}
	for name, row := range s.known {
		if name.table() == table && row != nil {
			if at, _ := lastUpdated(row); !at.Before(old.moment) { // It was checked when it was read.
				written[name] = version{name, row, at}
			}
		}
	}
	for name, v := range w.latest {
		if name.table() == table {
			written[name] = v
		}
	}
	return written
}

// mostReads is how many resources are asked after one by one. Beyond that, a search is cheaper.
const mostReads = 20

// deletions looks for the resources that a type's count says are missing, among
// those that the earlier snapshot knew. The rest can only be reported by number.
func (s *snapshot) deletions(
	ctx context.Context,
	diff *source.Diff,
	old *snapshot,
	table string,
	written map[ref]version,
	missing int,
) (deleted []source.Row, err error) {
	var suspects []ref
	for name, row := range old.known {
		if _, compared := written[name]; missing > 0 && name.table() == table && row != nil && !compared &&
			s.known[name] == nil {
			suspects = append(suspects, name)
		}
	}
	if len(suspects) > mostReads {
		alive, err := s.reader.search(ctx, table, nil)
		if err != nil {
			return nil, err
		}
		suspects = slices.DeleteFunc(suspects, func(name ref) bool { return alive[name].row != nil })
	}
	for _, name := range slices.Sorted(slices.Values(suspects)) {
		if went, err := s.reader.deleted(ctx, name); err != nil {
			return nil, err
		} else if went {
			deleted = append(deleted, old.known[name])
		}
	}
	if len(deleted) > max(missing, 0) { // Some went after this snapshot, and nothing says which.
		deleted = nil
	}
	if unnamed := missing - len(deleted); unnamed > 0 {
		diff.Schema = append(
			diff.Schema,
			source.SchemaChange{Object: table, What: "lost " + words.Count(unnamed, "resource")},
		)
	} else if unnamed < 0 {
		diff.Schema = append(
			diff.Schema,
			source.SchemaChange{
				Object: table,
				What:   "gained " + words.Count(-unnamed, "resource") + " that a search by date does not show",
			},
		)
	}
	return deleted, nil
}
