package fhir

import (
	"context"
	"maps"
	"slices"

	"github.com/reprise/reprise/internal/words"
	"github.com/reprise/reprise/verifier"
	"github.com/reprise/reprise/verifier/internal/reading"
)

func (s *snapshot) Since(ctx context.Context, earlier verifier.Snapshot) (*verifier.Diff, error) {
	old, ok := earlier.(*snapshot)
	if !ok || old.reader != s.reader {
		return nil, reading.ErrForeignSnapshot
	}
	inUse := slices.DeleteFunc(slices.Clone(s.types), func(table string) bool { return s.counts[table] == 0 })
	w, err := s.reader.windowSince(ctx, old.moment, inUse)
	if err != nil {
		return nil, err
	}
	diff := &verifier.Diff{}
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

func (s *snapshot) compare(ctx context.Context, diff *verifier.Diff, old *snapshot, table string, w window) error {
	var before, after []verifier.Row
	for name, v := range w.latest {
		if name.table() != table {
			continue
		}
		for side, rows := range map[*snapshot]*[]verifier.Row{old: &before, s: &after} {
			if row, err := side.had(ctx, v); err != nil {
				return err
			} else if row != nil {
				*rows = append(*rows, row)
			}
		}
	}
	if !s.reader.systemHistory {
		deleted, err := s.deletions(ctx, diff, old, table, w, old.counts[table]-len(before)+len(after)-s.counts[table])
		if err != nil {
			return err
		}
		before = append(before, deleted...)
	}
	return reading.Add(diff, s.reader.catalog.Tables[table], before, after)
}

// deletions looks for the resources that a type's count says are missing, among
// those that the earlier snapshot knew. The rest can only be reported by number.
func (s *snapshot) deletions(ctx context.Context, diff *verifier.Diff, old *snapshot, table string, w window, missing int) (deleted []verifier.Row, err error) {
	for _, name := range slices.Sorted(maps.Keys(old.known)) {
		_, written := w.latest[name]
		if len(deleted) >= missing || name.table() != table || old.known[name] == nil || written || s.known[name] != nil {
			continue
		}
		if _, err := s.reader.client.Get(ctx, s.reader.client.Base.JoinPath(string(name))); gone(err) {
			deleted = append(deleted, old.known[name])
		} else if err != nil {
			return nil, err
		}
	}
	if unnamed := missing - len(deleted); unnamed > 0 {
		diff.Schema = append(diff.Schema, verifier.SchemaChange{Object: table, What: "lost " + words.Count(unnamed, "resource")})
	} else if unnamed < 0 {
		diff.Schema = append(diff.Schema, verifier.SchemaChange{Object: table, What: "gained " + words.Count(-unnamed, "resource") + " that a search by date does not show"})
	}
	return deleted, nil
}
