package sqlite

import (
	"context"
	"fmt"
	"sync"

	"github.com/reprise/reprise/verifier/internal/reading"
	"github.com/reprise/reprise/verifier/source"
)

type snapshot struct {
	reading.SQL
	image  *image
	reader *Reader
	scope  source.Scope
	closed sync.Once
}

func (s *snapshot) Catalog(context.Context) (*source.Catalog, error) {
	return &s.image.layout.Catalog, nil
}

func (s *snapshot) Sequences() source.Sequences { return s.image.layout.counters }

func (s *snapshot) Since(ctx context.Context, earlier source.Snapshot) (*source.Diff, error) {
	e, ok := earlier.(*snapshot)
	if !ok || e.reader != s.reader {
		return nil, reading.ErrForeignSnapshot
	}
	old, now := e.image, s.image
	if old == now {
		return &source.Diff{}, nil
	}
	diff := &source.Diff{
		Schema:    now.layout.Since(old.layout.Structure, s.scope),
		Sequences: now.layout.counters.Since(old.layout.counters, s.scope),
	}
	for _, table := range now.layout.Comparable(old.layout.Structure, s.scope) {
		if err := now.addChanges(ctx, diff, old, table); err != nil {
			return nil, fmt.Errorf("comparing %s: %w", table.Name, err)
		}
	}
	return diff, nil
}

func (s *snapshot) Stale(context.Context) (bool, error) {
	s.reader.mu.Lock()
	defer s.reader.mu.Unlock()
	now, err := s.reader.stamp()
	if err != nil {
		return true, cannotRead(s.reader.path, err)
	}
	return !now.equal(s.image.stamp), nil
}

func (s *snapshot) Close() error {
	s.closed.Do(func() { s.reader.release(s.image) })
	return nil
}
