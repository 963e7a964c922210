package mysql

import (
	"context"
	"fmt"

	"github.com/reprise/reprise/verifier"
	"github.com/reprise/reprise/verifier/internal/reading"
	"github.com/reprise/reprise/verifier/sqlguard"
)

func (s *snapshot) Catalog(context.Context) (*verifier.Catalog, error) { return &s.layout.Catalog, nil }

func (s *snapshot) Sequences() verifier.Sequences { return s.layout.counters }

func (s *snapshot) Find(ctx context.Context, name string, where verifier.Row, limit int) ([]verifier.Row, error) {
	if _, err := s.layout.Table(name, where); err != nil {
		return nil, err
	}
	found, err := reading.Collect(s.rows(ctx, s.layout.tables[name], where), where, limit)
	// The server refuses to compare a column with text that its character set cannot hold.
	if err != nil && !refusedWith(err, mixedCollations, badCharset) {
		return nil, fmt.Errorf("reading %s: %w", name, err)
	}
	return found, nil
}

func (s *snapshot) Scan(ctx context.Context, name string, each func(verifier.Row) error) error {
	if _, err := s.layout.Table(name, nil); err != nil {
		return err
	}
	return reading.Each(s.rows(ctx, s.layout.tables[name], nil), each)
}

func (s *snapshot) Query(ctx context.Context, text string, named verifier.Row) ([]verifier.Row, error) {
	query, values, err := reading.Bind(sqlguard.MySQL, text, named)
	if err != nil {
		return nil, err
	}
	var args []any
	for _, v := range values {
		args = append(args, argument(v.Kind, v))
	}
	return reading.Collect(s.stream(ctx, nil, query, args), nil, 0)
}

func (s *snapshot) Since(ctx context.Context, earlier verifier.Snapshot) (*verifier.Diff, error) {
	old, ok := earlier.(*snapshot)
	if !ok || old.reader != s.reader {
		return nil, reading.ErrForeignSnapshot
	}
	diff := &verifier.Diff{
		Schema:    s.layout.Since(old.layout.Structure, s.scope),
		Sequences: s.layout.counters.Since(old.layout.counters, s.scope),
	}
	if old == s {
		return diff, nil
	}
	tables := s.layout.Comparable(old.layout.Structure, s.scope)
	before, after, err := reading.Both(
		func() (map[string]string, error) { return old.digest(ctx, tables) },
		func() (map[string]string, error) { return s.digest(ctx, tables) })
	if err != nil {
		return nil, err
	}
	for _, t := range tables {
		if before[t.Name] != "" && before[t.Name] == after[t.Name] {
			continue
		}
		gone, came, err := reading.Subtract(
			t,
			old.rows(ctx, old.layout.tables[t.Name], nil),
			s.rows(ctx, s.layout.tables[t.Name], nil),
		)
		if refusedWith(err, definitionChangedSinceViewed) {
			diff.Schema = append(diff.Schema, reading.Rewritten(t.Name))
			continue
		} else if err == nil {
			err = reading.Add(diff, t, gone, came)
		}
		if err != nil {
			return nil, fmt.Errorf("comparing %s: %w", t.Name, err)
		}
	}
	return diff, nil
}
