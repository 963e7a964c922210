package mysql

import (
	"cmp"
	"context"
	"database/sql"
	"fmt"
	"math/big"
	"slices"
	"strings"
	"time"

	"github.com/reprise/reprise/verifier"
	"github.com/reprise/reprise/verifier/internal/reading"
)

// The server's error numbers.
const (
	tableDenied, columnDenied    = 1142, 1143
	mixedCollations, badCharset  = 1267, 3988
	definitionChangedSinceViewed = 1412
)

type snapshot struct {
	reader *Reader
	scope  verifier.Scope
	conn   *sql.Conn
	began  time.Time
	layout *layout
	// rest is the server's activity just before, if it was at rest.
	rest    *activity
	digests map[string]string // by table
}

// Snapshot opens a transaction and reads the catalog and the counters.
func (r *Reader) Snapshot(ctx context.Context, scope verifier.Scope) (verifier.Snapshot, error) {
	dial, cancel := context.WithTimeout(ctx, reading.ConnectTimeout)
	defer cancel()
	conn, err := r.pool.Conn(dial)
	if err != nil {
		return nil, fmt.Errorf("cannot reach MySQL: %w", reading.Cause(err))
	}
	s := &snapshot{
		reader:  r,
		scope:   scope,
		conn:    conn,
		began:   time.Now(),
		rest:    r.rest(dial),
		digests: map[string]string{},
	}
	if err := s.begin(ctx); err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

func (s *snapshot) begin(ctx context.Context) error {
	statements := []string{
		"SET TRANSACTION ISOLATION LEVEL REPEATABLE READ",
		"START TRANSACTION WITH CONSISTENT SNAPSHOT, READ ONLY",
		"SAVEPOINT clean",
	}
	if !s.reader.mariadb { // MySQL otherwise shows auto-increment counters up to a day old
		statements = slices.Insert(statements, 0, "SET information_schema_stats_expiry = 0")
	}
	for _, statement := range statements {
		if _, err := s.conn.ExecContext(ctx, statement); err != nil {
			return err
		}
	}
	err := s.do(ctx, func() (err error) {
		if s.layout, err = readLayout(ctx, s.conn, s.reader.database); err != nil {
			return err
		}
		s.checkGrants(ctx)
		return s.readSequences(ctx)
	})
	if err != nil {
		return err
	}
	return s.layout.Admit(s.scope)
}

// checkGrants finds tables of which this account sees only part. The catalog hides the other columns.
func (s *snapshot) checkGrants(ctx context.Context) {
	for name, t := range s.layout.tables {
		if _, checked := s.reader.whole.Load(name); checked || s.layout.Unreadable[name] != "" {
			continue
		}
		switch _, err := s.conn.ExecContext(ctx, "SELECT * FROM "+t.sql+" LIMIT 0"); {
		case refusedWith(err, tableDenied, columnDenied):
			s.layout.Unreadable[name] = "this account lacks SELECT on it"
		case err != nil:
			s.layout.Unreadable[name] = err.Error()
		default:
			s.reader.whole.Store(name, true)
		}
	}
}

// readSequences reads MariaDB's. Only the end of a sequence's cache shows, which
// is enough to see that it went back, and not to see that it stood still.
func (s *snapshot) readSequences(ctx context.Context) error {
	for name, quoted := range s.layout.sequences {
		counter := verifier.Sequence{Next: new(big.Int)}
		for _, t := range s.layout.tables {
			draws := slices.ContainsFunc(
				t.Columns,
				func(c verifier.Column) bool { return strings.Contains(c.Default, "nextval("+quoted+")") },
			)
			if draws && (counter.Table == "" || t.Name < counter.Table) {
				counter.Table = t.Name
			}
		}
		var next string
		var cached bool
		err := s.conn.QueryRowContext(ctx, "SELECT next_not_cached_value, increment < 0, cache_size > 1 FROM "+quoted).
			Scan(&next, &counter.Descending, &cached)
		switch {
		case refusedWith(err, tableDenied, columnDenied):
			s.layout.Unreadable[name] = "this account lacks SELECT on it"
		case err != nil:
			return err
		case cached && counter.Table == "":
			s.layout.Unreadable[name] = "it is a cached sequence, whose moves do not show"
		default:
			counter.Next.SetString(next, 10)
			s.layout.counters[name] = counter
		}
	}
	return nil
}

// do runs statements and then lets go of their metadata locks.
func (s *snapshot) do(ctx context.Context, statements func() error) error {
	if time.Since(s.began) > reading.SnapshotLife {
		s.Close()
	}
	err := statements()
	if s.exec("ROLLBACK TO clean") != nil && ctx.Err() == nil {
		return reading.ErrSnapshotLost
	}
	return cmp.Or(ctx.Err(), err)
}

// exec runs even when the caller has given up.
func (s *snapshot) exec(statement string) error {
	ctx, cancel := context.WithTimeout(context.Background(), 2*reading.ConnectTimeout)
	defer cancel()
	_, err := s.conn.ExecContext(ctx, statement)
	return err
}

func (s *snapshot) Close() error {
	_ = s.exec("ROLLBACK") // it fails only when the connection is gone, and the transaction with it
	s.conn.Close()
	return nil
}
