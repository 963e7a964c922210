package postgres

import (
	"cmp"
	"context"
	"fmt"
	"maps"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/reprise/reprise/verifier"
	"github.com/reprise/reprise/verifier/internal/reading"
	"github.com/reprise/reprise/verifier/sqlguard"
)

type snapshot struct {
	session
	reader   *Reader
	scope    verifier.Scope
	layout   *layout
	counters verifier.Sequences
	objects  largeObjects
	counts   map[uint32]int // rows by heap file, as far as they have been counted
}

// Snapshot opens a transaction, and reads the catalog and the sequences in it.
func (r *Reader) Snapshot(ctx context.Context, scope verifier.Scope) (verifier.Snapshot, error) {
	s := &snapshot{reader: r, scope: scope, counts: map[uint32]int{}}
	if err := s.begin(ctx, r); err != nil {
		return nil, err
	}
	if err := s.prepare(ctx); err != nil {
		s.end()
		return nil, err
	}
	return s, nil
}

func (s *snapshot) prepare(ctx context.Context) (err error) {
	var fingerprint string
	b := &pgx.Batch{}
	forEach(b, fingerprintQuery, []any{&fingerprint}, func() {})
	s.objects.survey(b)
	if err := s.routine(ctx, b); err != nil {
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

func (s *snapshot) Catalog(context.Context) (*verifier.Catalog, error) {
	if !s.objects.exist {
		return &s.layout.Catalog, nil
	}
	tables := maps.Clone(s.layout.Tables)
	tables[objectsTable.Name] = objectsTable
	return &verifier.Catalog{Tables: tables}, nil
}

// matching streams at least the rows of a table that hold where.
func (s *snapshot) matching(ctx context.Context, name string, where verifier.Row) (reading.Rows, error) {
	if name == objectsTable.Name {
		return s.objectRows(ctx, "true"), nil
	}
	if _, err := s.layout.Table(name, where); err != nil {
		return nil, err
	}
	t := s.layout.tables[name]
	condition, args := t.narrow(where)
	return s.rows(ctx, t, t.from, t.heaps, condition, args...), nil
}

func (s *snapshot) Find(ctx context.Context, table string, where verifier.Row, limit int) ([]verifier.Row, error) {
	rows, err := s.matching(ctx, table, where)
	if err != nil {
		return nil, err
	}
	found, err := reading.Collect(rows, where, limit)
	if err != nil && !unfitArgument(err) {
		return nil, fmt.Errorf("reading %s: %w", table, err)
	}
	return found, nil
}

func (s *snapshot) Scan(ctx context.Context, table string, each func(verifier.Row) error) error {
	rows, err := s.matching(ctx, table, nil)
	if err != nil {
		return err
	}
	return reading.Each(rows, each)
}

func (s *snapshot) Query(ctx context.Context, text string, named verifier.Row) ([]verifier.Row, error) {
	query, values, err := reading.Bind(sqlguard.PostgreSQL, text, named)
	if err != nil {
		return nil, err
	}
	var args [][]byte
	for _, v := range values {
		args = append(args, argument(v.Kind, v))
	}
	return reading.Collect(s.query(ctx, query, args), nil, 0)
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
