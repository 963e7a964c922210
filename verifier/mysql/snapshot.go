package mysql

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"strings"

	driver "github.com/go-sql-driver/mysql"

	"github.com/reprise/reprise/internal/sqlrows"
	"github.com/reprise/reprise/verifier/internal/reading"
	"github.com/reprise/reprise/verifier/source"
)

// tablesPerStatement keeps round trips few, and a statement's metadata locks brief.
const tablesPerStatement = 25

type snapshot struct {
	*session
	reading.SQL
	reader *Reader
	scope  source.Scope
	layout *layout
	rows   rowReader
	// atRest is the server's activity just before, if it was at rest.
	atRest  *activity
	digests map[string]string // by table
}

func (s *snapshot) prepare(ctx context.Context) error {
	if err := s.begin(ctx, s.reader.mariadb); err != nil {
		return err
	}
	err := s.do(ctx, func() (err error) {
		if s.layout, err = readLayout(ctx, s.conn, s.reader.database); err != nil {
			return err
		}
		s.layout.checkGrants(ctx, &s.reader.whole)
		return s.layout.readSequences(ctx)
	})
	if err != nil {
		return err
	}
	return s.layout.Admit(s.scope)
}

func (s *snapshot) Catalog(context.Context) (*source.Catalog, error) { return &s.layout.Catalog, nil }

func (s *snapshot) Sequences() source.Sequences { return s.layout.counters }

func (s *snapshot) Since(ctx context.Context, earlier source.Snapshot) (*source.Diff, error) {
	old, ok := earlier.(*snapshot)
	if !ok || old.reader != s.reader {
		return nil, reading.ErrForeignSnapshot
	}
	diff := &source.Diff{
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
		if err := s.compareRows(ctx, diff, old, t); err != nil {
			return nil, fmt.Errorf("comparing %s: %w", t.Name, err)
		}
	}
	return diff, nil
}

// compareRows streams a table from both snapshots, and adds the rows that differ.
func (s *snapshot) compareRows(ctx context.Context, diff *source.Diff, old *snapshot, t *source.Table) error {
	gone, came, err := reading.Subtract(t, old.rows.ofTable(ctx, t.Name, nil), s.rows.ofTable(ctx, t.Name, nil))
	if refusedWith(err, definitionChangedSinceViewed) {
		diff.Schema = append(diff.Schema, reading.Rewritten(t.Name))
		return nil
	}
	if err != nil {
		return err
	}
	return reading.Add(diff, t, gone, came)
}

// digest has the server sum the hashes of each table's rows, once in a snapshot's life. A table is left
// out when the sum would not be exact, and is then compared row by row.
func (s *snapshot) digest(ctx context.Context, tables []*source.Table) (map[string]string, error) {
	tables = slices.DeleteFunc(slices.Clone(tables), func(t *source.Table) bool {
		return s.digests[t.Name] != "" || len(s.layout.tables[t.Name].lossy) > 0
	})
	for chunk := range slices.Chunk(tables, tablesPerStatement) {
		var selects []string
		for i, described := range chunk {
			t := s.layout.tables[described.Name]
			selects = append(selects, fmt.Sprintf("SELECT %d, count(*), %s FROM %s", i, t.sumOfHashes(), t.sql))
		}
		var i int
		var rows string
		var sum sql.NullString
		err := s.do(ctx, func() error {
			return sqlrows.ForEach(ctx, s.conn, strings.Join(selects, " UNION ALL "), []any{&i, &rows, &sum}, func() {
				if !strings.HasPrefix(sum.String, "-") {
					s.digests[chunk[i].Name] = rows + " " + sum.String
				}
			})
		})
		// After a refusal, reading the rows says which table the server refuses, and why.
		if _, refused := errors.AsType[*driver.MySQLError](err); err != nil && !refused {
			return nil, err
		}
	}
	return s.digests, nil
}

// Stale can tell only on MariaDB, and only while nothing at all is written on the server.
func (s *snapshot) Stale(ctx context.Context) (bool, error) {
	if s.atRest == nil {
		return true, nil
	}
	now, err := readActivity(ctx, s.reader.pool)
	if len(s.layout.sequences) == 0 {
		now.log = s.atRest.log
	}
	return now != *s.atRest, err
}

func (s *snapshot) Close() error {
	s.end()
	return nil
}
