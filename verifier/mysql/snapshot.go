package mysql

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"maps"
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
	// activity is the server's just before, and atRest is set when nothing else was under way then.
	activity activity
	atRest   bool
	digests  map[string]string // by table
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
	if err := s.layout.Admit(s.scope); err != nil {
		return err
	}
	if s.scope.Tables == nil && s.reader.partial != nil {
		return s.reader.partial
	}
	s.digests, err = s.digest(ctx, s.layout.Comparable(s.layout.Structure, s.scope))
	return err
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
	replaced, err := old.replaced(ctx, tables)
	if err != nil {
		return nil, err
	}
	for _, t := range tables {
		before, after := old.digests[t.Name], s.digests[t.Name]
		if slices.Contains(replaced, t.Name) {
			diff.Schema = append(diff.Schema, reading.Rewritten(t.Name))
			continue
		}
		if before != "" && before == after && len(s.layout.tables[t.Name].lossy) == 0 {
			continue
		}
		if err := s.compareRows(ctx, diff, old, t); err != nil {
			return nil, fmt.Errorf("comparing %s: %w", t.Name, err)
		}
	}
	return diff, nil
}

// replaced names the tables whose rows the snapshot no longer sees as it did. A snapshot is not kept from a
// partition that is dropped or exchanged, nor from a table that takes another's name.
func (s *snapshot) replaced(ctx context.Context, tables []*source.Table) (names []string, err error) {
	now, err := readActivity(ctx, s.reader.pool)
	if err != nil || now.definitions == s.activity.definitions {
		return nil, err
	}
	digests, err := s.digest(ctx, tables)
	for _, t := range tables {
		then, hashed := s.digests[t.Name]
		if hashed && then != digests[t.Name] {
			names = append(names, t.Name)
		}
	}
	return names, err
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

// digest has the server sum the hashes of each table's rows. A table is left out when the sum would not be exact,
// or when the server refuses it, and is then compared row by row.
func (s *snapshot) digest(ctx context.Context, tables []*source.Table) (map[string]string, error) {
	digests := map[string]string{}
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
					digests[chunk[i].Name] = rows + " " + sum.String
				}
			})
		})
		if _, refused := errors.AsType[*driver.MySQLError](err); err != nil && !refused {
			return nil, err
		}
		for i := 0; err != nil && len(chunk) > 1 && i < len(chunk); i++ { // One table spoils the whole statement.
			alone, err := s.digest(ctx, chunk[i:i+1])
			if err != nil {
				return nil, err
			}
			maps.Copy(digests, alone)
		}
	}
	return digests, nil
}

// Stale can tell only on MariaDB, and only while nothing at all is written on the server.
func (s *snapshot) Stale(ctx context.Context) (bool, error) {
	if !s.atRest {
		return true, nil
	}
	now, err := readActivity(ctx, s.reader.pool)
	if len(s.layout.sequences) == 0 {
		now.log = s.activity.log
	}
	return now != s.activity, err
}

func (s *snapshot) Close() error {
	s.end()
	return nil
}
