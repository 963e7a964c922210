package postgres

import (
	"cmp"
	"context"
	_ "embed"
	"fmt"
	"maps"
	"math/big"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/reprise/reprise/verifier/internal/reading"
	"github.com/reprise/reprise/verifier/source"
)

type snapshot struct {
	session
	reading.SQL
	reader   *Reader
	scope    source.Scope
	layout   *layout
	counters source.Sequences
	objects  largeObjects
	rows     rowReader
	versions versionReader
}

func (s *snapshot) prepare(ctx context.Context) (err error) {
	var fingerprint string
	b := &pgx.Batch{}
	forEach(b, fingerprintQuery, []any{&fingerprint}, func() {})
	s.objects.read(b)
	if err := s.preparedBatch(ctx, b); err != nil {
		return err
	}
	if err := s.dropPlans(ctx, fingerprint); err != nil {
		return err
	}
	s.layout = s.reader.layout.Load()
	if s.layout == nil || s.layout.fingerprint != fingerprint {
		if s.layout, err = readLayout(ctx, &s.session, fingerprint); err != nil {
			return fmt.Errorf("reading the catalog: %w", err)
		}
		s.reader.layout.Store(s.layout)
	}
	if err := cmp.Or(s.layout.Admit(s.scope), s.objects.admit(s.scope)); err != nil {
		return err
	}
	return s.readCounters(ctx)
}

func (s *snapshot) Catalog(context.Context) (*source.Catalog, error) {
	if !s.objects.exist {
		return &s.layout.Catalog, nil
	}
	tables := maps.Clone(s.layout.Tables)
	tables[objectsTable.Name] = objectsTable
	return &source.Catalog{Tables: tables}, nil
}

// Stale sees the commits of every database on the server.
func (s *snapshot) Stale(ctx context.Context) (bool, error) {
	var moment string
	conn, err := s.reader.acquire(ctx, func(conn *pgxpool.Conn) error {
		return conn.QueryRow(ctx, "SELECT pg_current_snapshot()::text").Scan(&moment)
	})
	if err != nil {
		return true, err
	}
	conn.Release()
	return moment != s.moment, nil
}

func (s *snapshot) Close() error {
	s.end()
	return nil
}

func (s *snapshot) Sequences() source.Sequences { return s.counters }

// Planning a union takes more than linear time in its length.
const sequencesPerStatement = 25

// readCounters selects from each sequence. pg_sequence_last_value would keep its
// lock until the snapshot ends, and says nothing of a restarted sequence.
func (s *snapshot) readCounters(ctx context.Context) error {
	var covered []sequence
	denied := map[string]string{}
	for _, q := range s.layout.sequences {
		if !s.scope.CoversSequence(q.name, q.owner) {
			continue
		}
		covered = append(covered, q)
		if q.denial != "" {
			denied[q.name] = q.denial
		}
	}
	if err := reading.Refuse(source.Scope{}, denied); err != nil || len(covered) == 0 {
		return err
	}
	s.counters = source.Sequences{}
	b := &pgx.Batch{}
	for chunk := range slices.Chunk(covered, sequencesPerStatement) {
		var selects []string
		for i, q := range chunk {
			selects = append(selects, fmt.Sprintf("SELECT %d, last_value, is_called FROM %s", i, q.sql))
		}
		var i int
		var last int64
		var called bool
		forEach(b, strings.Join(selects, " UNION ALL "), []any{&i, &last, &called}, func() {
			q := chunk[i]
			next := big.NewInt(last)
			if called {
				next.Add(next, big.NewInt(q.step))
			}
			s.counters[q.name] = source.Sequence{Table: q.owner, Next: next, Descending: q.step < 0}
		})
	}
	return s.preparedBatch(ctx, b)
}

func (s *snapshot) Since(ctx context.Context, earlier source.Snapshot) (*source.Diff, error) {
	old, ok := earlier.(*snapshot)
	if !ok || old.reader != s.reader {
		return nil, reading.ErrForeignSnapshot
	}
	diff := &source.Diff{
		Schema:    s.layout.Since(old.layout.Structure, s.scope),
		Sequences: s.counters.Since(old.counters, s.scope),
	}
	// A crash empties unlogged tables and ends no transaction, so the earlier snapshot must answer.
	if err := old.do(ctx, func(*pgx.Conn) error { return nil }); err != nil {
		return nil, err
	}
	if old.moment == s.moment {
		return diff, nil
	}
	c := &comparison{old: old, now: s, diff: diff}
	if err := c.addTables(ctx); err != nil {
		return nil, err
	}
	return diff, c.addLargeObjects(ctx)
}
