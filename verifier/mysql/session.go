package mysql

import (
	"cmp"
	"context"
	"database/sql"
	"slices"
	"time"

	"github.com/reprise/reprise/verifier/internal/reading"
)

// A session is the transaction that holds a snapshot.
type session struct {
	conn  *sql.Conn
	began time.Time
}

func (s *session) begin(ctx context.Context, mariadb bool) error {
	statements := []string{
		"SET TRANSACTION ISOLATION LEVEL REPEATABLE READ",
		"START TRANSACTION WITH CONSISTENT SNAPSHOT, READ ONLY",
		"SAVEPOINT clean",
	}
	if !mariadb { // MySQL otherwise shows auto-increment counters up to a day old
		statements = slices.Insert(statements, 0, "SET information_schema_stats_expiry = 0")
	}
	for _, statement := range statements {
		if _, err := s.conn.ExecContext(ctx, statement); err != nil {
			return err
		}
	}
	return nil
}

// do runs statements and then lets go of their metadata locks.
func (s *session) do(ctx context.Context, statements func() error) error {
	if time.Since(s.began) > reading.SnapshotLife {
		s.end()
	}
	err := statements()
	if s.exec("ROLLBACK TO clean") != nil && ctx.Err() == nil {
		return reading.ErrSnapshotLost
	}
	return cmp.Or(ctx.Err(), err)
}

// exec runs even when the caller has given up.
func (s *session) exec(statement string) error {
	ctx, cancel := context.WithTimeout(context.Background(), 2*reading.ConnectTimeout)
	defer cancel()
	_, err := s.conn.ExecContext(ctx, statement)
	return err
}

func (s *session) end() {
	_ = s.exec("ROLLBACK") // it fails only when the connection is gone, and the transaction with it
	s.conn.Close()
}
