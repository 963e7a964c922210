package postgres

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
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
	SELECT pg_current_snapshot(), pg_snapshot_xmin(pg_current_snapshot())::xid, pg_is_in_recovery(), pg_backend_pid()`, reading.SnapshotLife.Milliseconds())

// unlock ends a statement's locks, its cursor and its failure, and keeps the snapshot.
const unlock = "ROLLBACK TO clean"

// A session is the transaction that holds a snapshot.
type session struct {
	conn  *pgxpool.Conn
	began time.Time
	// moment is the same in two sessions only if no transaction ended between them.
	moment string
	// horizon is the oldest transaction that had not ended.
	horizon string
	// direct is false behind a pooler, which greets a client with a process id of its own making.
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
		_, err := pgx.ForEachRow(rows, fields, func() error { each(); return nil })
		return err
	})
}

var errRewritten = errors.New("it was truncated or rewritten after the snapshot")
