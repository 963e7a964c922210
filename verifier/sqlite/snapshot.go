package sqlite

import (
	"cmp"
	"context"
	"fmt"
	"sync"

	"github.com/reprise/reprise/verifier"
	"github.com/reprise/reprise/verifier/internal/reading"
	"github.com/reprise/reprise/verifier/sqlguard"
)

type snapshot struct {
	image  *image
	reader *Reader
	scope  verifier.Scope
	closed sync.Once
}

func (s *snapshot) Catalog(context.Context) (*verifier.Catalog, error) {
	return &s.image.structure.Catalog, nil
}

func (s *snapshot) Sequences() verifier.Sequences { return s.image.counters }

func (s *snapshot) Find(ctx context.Context, name string, where verifier.Row, limit int) ([]verifier.Row, error) {
	table, err := s.image.structure.Table(name, where)
	if err != nil {
		return nil, err
	}
	clause, args := narrow(where)
	return reading.Collect(s.image.rows(ctx, table, clause, args...), where, limit)
}

func (s *snapshot) Scan(ctx context.Context, name string, each func(verifier.Row) error) error {
	table, err := s.image.structure.Table(name, nil)
	if err != nil {
		return err
	}
	return reading.Each(s.image.rows(ctx, table, ""), each)
}

func (s *snapshot) Query(ctx context.Context, text string, named verifier.Row) ([]verifier.Row, error) {
	query, values, err := reading.Bind(sqlguard.SQLite, text, named)
	if err != nil {
		return nil, err
	}
	var args []any
	for _, value := range values {
		args = append(args, storable(value)[0])
	}
	names, err := s.columnsOf(ctx, query, args)
	if err != nil {
		return nil, err
	}
	return reading.Collect(
		s.image.stream(ctx, names, fmt.Sprintf("SELECT %s FROM (%s)", asStored(names), query), args),
		nil,
		0,
	)
}

func (s *snapshot) columnsOf(ctx context.Context, query string, args []any) ([]string, error) {
	rows, err := s.image.QueryContext(ctx, query, args...)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	names, err := rows.Columns()
	if err != nil {
		return nil, err
	}
	return names, cmp.Or(rows.Err(), reading.Distinct(names))
}

func (s *snapshot) Since(ctx context.Context, earlier verifier.Snapshot) (*verifier.Diff, error) {
	e, ok := earlier.(*snapshot)
	if !ok || e.reader != s.reader {
		return nil, reading.ErrForeignSnapshot
	}
	old, now := e.image, s.image
	if old == now {
		return &verifier.Diff{}, nil
	}
	diff := &verifier.Diff{
		Schema:    now.structure.Since(old.structure, s.scope),
		Sequences: now.counters.Since(old.counters, s.scope),
	}
	for _, table := range now.structure.Comparable(old.structure, s.scope) {
		gone, came, err := changedRows(ctx, table, old, now)
		if err == nil {
			err = reading.Add(diff, table, gone, came)
		}
		if err != nil {
			return nil, fmt.Errorf("comparing %s: %w", table.Name, err)
		}
	}
	return diff, nil
}

func (s *snapshot) Stale(ctx context.Context) (bool, error) {
	s.reader.mu.Lock()
	defer s.reader.mu.Unlock()
	now, err := s.reader.stamp(ctx)
	if err != nil {
		return true, cannotRead(s.reader.path, err)
	}
	return !now.equal(s.image.stamp), nil
}

func (s *snapshot) Close() error {
	s.closed.Do(func() { s.reader.release(s.image) })
	return nil
}
