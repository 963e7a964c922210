package fhir

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/reprise/reprise/internal/words"
	"github.com/reprise/reprise/verifier/internal/document"
	"github.com/reprise/reprise/verifier/internal/reading"
	"github.com/reprise/reprise/verifier/source"
)

// A server stamps a write before it commits it. One that takes longer than this
// to commit, across the taking of a snapshot, is taken to have been there already.
const slowestCommit = 30 * time.Second

type snapshot struct {
	reader *Reader
	server *server
	types  []string // in scope
	moment time.Time
	counts map[string]int
	// known starts as the resources written since the moment, and gains each one that is looked up.
	known map[ref]source.Row
}

// had returns a resource as the snapshot had it, or nil, given the version that it has now.
func (s *snapshot) had(ctx context.Context, now version) (row source.Row, err error) {
	if row, ok := s.known[now.ref]; ok {
		return row, nil
	}
	// Of a type that was not watched, the present is all that can be told.
	watched := s.server.systemHistory || slices.Contains(s.types, now.ref.table())
	if watched && (now.row == nil || !now.written.Before(s.moment)) {
		if now, err = s.server.lastBefore(ctx, s.moment, now); err != nil {
			return nil, err
		}
	}
	s.known[now.ref] = now.row
	return now.row, nil
}

// takeInSearches has the snapshot know the resources of a type that searches have shown since it was taken.
func (s *snapshot) takeInSearches(ctx context.Context, table string) error {
	unread := s.server.shared.unread(s, table)
	for _, v := range unread {
		if _, err := s.had(ctx, v); err != nil {
			return err
		}
	}
	s.server.shared.markRead(s, unread)
	return nil
}

// hadOf gives those of some resources that the snapshot had, as it had them.
func (s *snapshot) hadOf(ctx context.Context, versions map[ref]version) (rows []source.Row, err error) {
	for _, v := range versions {
		row, err := s.had(ctx, v)
		if err != nil {
			return nil, err
		}
		if row != nil {
			rows = append(rows, row)
		}
	}
	return rows, nil
}

// matching returns at least the rows that held where: those that match now, and
// those that have been written since.
func (s *snapshot) matching(ctx context.Context, table string, where source.Row) (rows []source.Row, err error) {
	if err := s.reader.searchable(table); err != nil {
		return nil, err
	}
	candidates, err := s.server.sharedSearch(ctx, table, s.server.narrowing(table, where))
	if err != nil {
		return nil, fmt.Errorf("cannot search %s: %w", table, err)
	}
	w, err := s.server.writesSince(ctx, s.moment, []string{table})
	if err != nil {
		return nil, err
	}
	if err := s.takeInSearches(ctx, table); err != nil {
		return nil, err
	}
	maps.Copy(candidates, w.latest)
	for name, v := range candidates {
		if name.table() != table {
			continue
		}
		if _, err := s.had(ctx, v); err != nil {
			return nil, err
		}
	}
	for _, name := range slices.Sorted(maps.Keys(s.known)) {
		if name.table() == table && s.known[name] != nil {
			rows = append(rows, s.known[name])
		}
	}
	return rows, nil
}

func (s *snapshot) Find(ctx context.Context, table string, where source.Row, limit int) ([]source.Row, error) {
	return reading.Collect(document.Stream(s.matching(ctx, table, where)), where, limit)
}

func (s *snapshot) Scan(ctx context.Context, table string, each func(source.Row) error) error {
	rows, err := s.matching(ctx, table, nil)
	if lost := s.counts[table] - len(rows); err == nil && lost > 0 {
		err = fmt.Errorf("%s lost %s that nothing had read yet", table, words.Count(lost, "resource"))
	}
	return reading.Each(document.Stream(rows, err), each)
}

func (s *snapshot) Catalog(context.Context) (*source.Catalog, error) { return &s.reader.catalog, nil }

func (s *snapshot) Query(context.Context, string, source.Row) ([]source.Row, error) {
	return nil, document.ErrNoQueries
}

// Stale cannot tell for less than the price of a snapshot.
func (s *snapshot) Stale(context.Context) (bool, error) { return true, nil }

func (s *snapshot) Close() error {
	s.server.shared.unsubscribe(s)
	return nil
}

func (s *snapshot) Since(ctx context.Context, earlier source.Snapshot) (*source.Diff, error) {
	old, ok := earlier.(*snapshot)
	if !ok || old.reader != s.reader {
		return nil, reading.ErrForeignSnapshot
	}
	inUse := slices.DeleteFunc(slices.Clone(s.types), func(table string) bool { return s.counts[table] == 0 })
	since, err := s.server.writesSince(ctx, old.moment, inUse)
	if err != nil {
		return nil, err
	}
	c := &comparison{server: s.server, old: old, now: s, since: since, diff: &source.Diff{}}
	for _, table := range s.types {
		if err := c.addType(ctx, s.reader.catalog.Tables[table]); err != nil {
			return nil, err
		}
	}
	if err := c.addRevisions(ctx); err != nil {
		return nil, err
	}
	return c.diff, nil
}
