package postgres

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/reprise/reprise/verifier/internal/reading"
)

// The settings give each type one spelling. With row_security off, a policy
// fails a read instead of hiding rows. lock_timeout is below the default
// deadlock_timeout, so in a deadlock the reader gives way to the application.
var begin = fmt.Sprintf(`BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY;
	SET LOCAL TimeZone = 'UTC'; SET LOCAL DateStyle = 'ISO, YMD'; SET LOCAL IntervalStyle = 'postgres';
	SET LOCAL extra_float_digits = 3; SET LOCAL bytea_output = 'hex'; SET LOCAL standard_conforming_strings = on;
	SET LOCAL row_security = off; SET LOCAL jit = off; SET LOCAL cursor_tuple_fraction = 1;
	SET LOCAL lock_timeout = '900ms'; SET LOCAL idle_in_transaction_session_timeout = %d;
	SAVEPOINT clean;
	SELECT pg_current_snapshot(), pg_snapshot_xmin(pg_current_snapshot())::xid, pg_is_in_recovery(), pg_backend_pid()`,
	reading.SnapshotLife.Milliseconds())

const unlock = "ROLLBACK TO clean"

// A session is the transaction that holds a snapshot.
type session struct {
	conn  *pgxpool.Conn
	began time.Time
	// moment is the same in two sessions only if no transaction ended between them.
	moment string
	// horizon is the oldest transaction that had not ended.
	horizon string
	// direct is false behind a pooler, which gives a client a process id of its own making.
	direct bool
}

func (s *session) begin(ctx context.Context, r *Reader) (err error) {
	s.began = time.Now()
	s.conn, err = r.acquire(ctx, func(conn *pgxpool.Conn) error {
		results, err := conn.Conn().PgConn().Exec(ctx, begin).ReadAll()
		if err != nil {
			return err
		}
		row := results[len(results)-1].Rows[0]
		s.moment = string(row[0])
		s.horizon = string(row[1])
		s.direct = string(row[3]) == fmt.Sprint(conn.Conn().PgConn().PID())
		if string(row[2]) == "t" {
			return errStandby
		}
		return nil
	})
	return err
}

// do runs statements and then lets go of whatever they locked.
func (s *session) do(ctx context.Context, statements func(*pgx.Conn) error) error {
	if time.Since(s.began) > reading.SnapshotLife {
		s.end()
	}
	if s.conn == nil {
		return reading.ErrSnapshotLost
	}
	err := statements(s.conn.Conn())
	if s.exec(unlock) != nil {
		s.end()
		return reading.ErrSnapshotLost
	}
	if err != nil && ctx.Err() != nil {
		return ctx.Err()
	}
	return err
}

// batch sends statements in one round trip.
func (s *session) batch(ctx context.Context, b *pgx.Batch) error {
	return s.do(ctx, func(conn *pgx.Conn) error { return conn.SendBatch(ctx, b).Close() })
}

// readHeaps streams a query's rows, and then fails if a heap that it read is not the one that the snapshot knew.
// TRUNCATE and rewrites show every snapshot the new file.
func (s *session) readHeaps(ctx context.Context, heaps []*relation, query string, args [][]byte, each rowFunc) error {
	var checks []string
	for _, h := range heaps {
		checks = append(checks, h.sameFile())
	}
	allSame := "SELECT true = ALL (ARRAY[" + strings.Join(checks, ", ") + "])"
	return s.do(ctx, func(conn *pgx.Conn) error {
		if err := fetch(ctx, conn, query, args, each); err != nil {
			return err
		}
		var same bool
		if err := conn.QueryRow(ctx, allSame).Scan(&same); err != nil {
			return err
		}
		if !same {
			return errRewritten
		}
		return nil
	})
}

// exec runs even when the caller has given up.
func (s *session) exec(statement string) error {
	ctx, cancel := context.WithTimeout(context.Background(), 2*reading.ConnectTimeout)
	defer cancel()
	return s.conn.Conn().PgConn().Exec(ctx, statement).Close()
}

func (s *session) end() {
	if s.conn != nil {
		_ = s.exec("ROLLBACK") // on failure the pool drops the connection, which ends it too
		s.conn.Release()
		s.conn = nil
	}
}

// forEach queues a query that scans each row into fields and calls each.
func forEach(b *pgx.Batch, query string, fields []any, each func()) {
	b.Queue(query).Query(func(rows pgx.Rows) error {
		_, err := pgx.ForEachRow(rows, fields, func() error {
			each()
			return nil
		})
		return err
	})
}

var errRewritten = errors.New("it was truncated or rewritten after the snapshot")

// preparedBatch sends statements that every snapshot repeats. Planning them costs three
// times as much as running them, so a direct connection keeps them prepared. The
// server plans again after DDL and checks privileges on each run.
func (s *session) preparedBatch(ctx context.Context, b *pgx.Batch) error {
	return s.do(ctx, func(conn *pgx.Conn) error {
		for i := 0; s.direct && i < b.Len(); i++ {
			query := b.QueuedQueries[i].SQL
			if _, err := conn.Prepare(ctx, query, query); err != nil {
				return err
			}
		}
		return conn.SendBatch(ctx, b).Close()
	})
}

// dropPlans drops what a connection prepared for another catalog, so that plans
// do not pile up in the server as sequences come and go.
func (s *session) dropPlans(ctx context.Context, fingerprint string) error {
	const key = "catalog"
	notes := s.conn.Conn().PgConn().CustomData()
	last, noted := notes[key]
	notes[key] = fingerprint
	if !s.direct || !noted || last == fingerprint {
		return nil
	}
	return s.do(ctx, func(conn *pgx.Conn) error {
		// If this is cut short, the driver has forgotten statements that the server still has.
		err := conn.DeallocateAll(ctx)
		if err != nil {
			_ = conn.Close(ctx)
		}
		return err
	})
}

// A cursor lets a reading stop early, at the cost of a round trip for this many rows.
const rowsPerFetch = 5000

// A rowFunc takes a row as text, and reports whether it wants more.
type rowFunc func(fields []pgconn.FieldDescription, values [][]byte) bool

// fetch streams a query's rows.
func fetch(ctx context.Context, conn *pgx.Conn, query string, args [][]byte, each rowFunc) error {
	raw := conn.PgConn()
	declare := "DECLARE reading NO SCROLL CURSOR FOR " + query
	if _, err := raw.ExecParams(ctx, declare, args, nil, nil, nil).Close(); err != nil {
		return err
	}
	for wanted := true; wanted; {
		result := raw.ExecParams(ctx, fmt.Sprintf("FETCH %d FROM reading", rowsPerFetch), nil, nil, nil, nil)
		for wanted && result.NextRow() {
			wanted = each(result.FieldDescriptions(), result.Values())
		}
		if tag, err := result.Close(); err != nil || tag.RowsAffected() < rowsPerFetch {
			return err
		}
	}
	return nil
}
