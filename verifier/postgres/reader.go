package postgres

import (
	"context"
	"errors"
	"fmt"
	"net"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgconn/ctxwatch"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/reprise/reprise/internal/dbaddress"
	"github.com/reprise/reprise/verifier/internal/reading"
	"github.com/reprise/reprise/verifier/source"
	"github.com/reprise/reprise/verifier/sqlguard"
)

const (
	maxConnections = 64 // one for each open snapshot
	oldestServer   = 13
	// cancelGrace is how long the server has to act on a request to cancel, before the connection is dropped.
	cancelGrace = 2 * time.Second
)

var (
	errStandby = errors.New("it is a standby, which may lag and so cannot prove that nothing was written; " +
		"connect to the primary")
	errSubscriber = errors.New("it subscribes to another database, and such a copy may lag or lack tables; " +
		"connect to the one that the application writes to")
)

// Reader reads one database.
type Reader struct {
	pool     *pgxpool.Pool
	identity string
	layout   atomic.Pointer[layout] // the last one read
}

// Open connects to the database at a postgres:// URL.
func Open(ctx context.Context, url string) (*Reader, error) {
	url, err := dbaddress.Postgres(url)
	if err != nil {
		return nil, err
	}
	config, err := pgxpool.ParseConfig(url)
	if err != nil {
		return nil, dbaddress.ErrPostgres
	}
	config.MaxConns = maxConnections
	conn := config.ConnConfig
	conn.DefaultQueryExecMode = pgx.QueryExecModeExec
	conn.RuntimeParams["application_name"] = "reprise"
	conn.RuntimeParams["client_encoding"] = "UTF8"
	if conn.ConnectTimeout == 0 {
		conn.ConnectTimeout = reading.ConnectTimeout
	}
	// Cancelling the statement, and not the connection, keeps the snapshot.
	conn.BuildContextWatcherHandler = func(c *pgconn.PgConn) ctxwatch.Handler {
		return &pgconn.CancelRequestContextWatcherHandler{Conn: c, DeadlineDelay: cancelGrace}
	}
	r := &Reader{}
	if r.pool, err = pgxpool.NewWithConfig(context.WithoutCancel(ctx), config); err != nil {
		return nil, err
	}
	if err := r.checkServer(ctx); err != nil {
		r.Close()
		server := net.JoinHostPort(conn.Host, strconv.Itoa(int(conn.Port)))
		return nil, fmt.Errorf("cannot use the PostgreSQL database %s at %s: %w", conn.Database, server, plain(err))
	}
	return r, nil
}

// checkServer refuses a server that cannot be read exactly, and notes the database's identity.
func (r *Reader) checkServer(ctx context.Context) error {
	const query = `SELECT current_setting('server_version_num')::int / 10000, pg_is_in_recovery(),
		EXISTS (SELECT FROM pg_subscription JOIN pg_database d ON d.oid = subdbid
			WHERE subenabled AND datname = current_database()),
		'postgresql:' || system_identifier || '/' || current_database() FROM pg_control_system()`
	var version int
	var standby, subscriber bool
	err := r.pool.QueryRow(ctx, query).Scan(&version, &standby, &subscriber, &r.identity)
	switch {
	case err != nil:
		return err
	case version < oldestServer:
		return fmt.Errorf("it runs PostgreSQL %d, and %d or later is needed", version, oldestServer)
	case standby:
		return errStandby
	case subscriber:
		return errSubscriber
	}
	return nil
}

// plain cuts a failure to connect down to its cause, on one line.
func plain(err error) error {
	if _, connecting := errors.AsType[*pgconn.ConnectError](err); !connecting {
		return err
	}
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok {
		return errors.New(refusal.Message)
	}
	if dbaddress.Unproven(err) {
		return errors.New("it has no TLS certificate that is trusted; " + dbaddress.PostgresAdvice)
	}
	return reading.Cause(err)
}

// Dialect is PostgreSQL.
func (r *Reader) Dialect() source.Dialect { return source.PostgreSQL }

// Identity is the cluster's system identifier and the database's name.
func (r *Reader) Identity(context.Context) (string, error) { return r.identity, nil }

// Close ends the reader's connections, each once its snapshot is closed.
func (r *Reader) Close() error {
	if r.pool.Stat().AcquiredConns() > 0 {
		go r.pool.Close() // it waits for them
	} else {
		r.pool.Close()
	}
	return nil
}

// acquire takes a connection and runs its first statement. Idle connections do
// not survive the server's restart, so a dead one gets the pool replaced.
func (r *Reader) acquire(ctx context.Context, first func(*pgxpool.Conn) error) (*pgxpool.Conn, error) {
	ctx, cancel := context.WithTimeout(ctx, 2*reading.ConnectTimeout)
	defer cancel()
	for retried := false; ; retried = true {
		conn, err := r.pool.Acquire(ctx)
		if err != nil {
			return nil, fmt.Errorf("cannot reach PostgreSQL: %w", plain(err))
		}
		if err = first(conn); err == nil {
			return conn, nil
		}
		dead := conn.Conn().IsClosed()
		conn.Release()
		if retried || !dead {
			return nil, err
		}
		r.pool.Reset()
	}
}

// Snapshot opens a transaction, and reads the catalog and the sequences in it.
func (r *Reader) Snapshot(ctx context.Context, scope source.Scope) (source.Snapshot, error) {
	s := &snapshot{reader: r, scope: scope}
	if err := s.begin(ctx, r); err != nil {
		return nil, err
	}
	if err := s.prepare(ctx); err != nil {
		s.end()
		return nil, err
	}
	s.rows = rowReader{session: &s.session, layout: s.layout}
	s.versions = versionReader{session: &s.session, counts: map[uint32]int{}}
	s.SQL = reading.NewSQL(sqlguard.PostgreSQL, s.rows)
	return s, nil
}
