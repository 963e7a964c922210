package mysql

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	driver "github.com/go-sql-driver/mysql"

	"github.com/reprise/reprise/internal/dbaddress"
	"github.com/reprise/reprise/verifier/internal/reading"
	"github.com/reprise/reprise/verifier/source"
	"github.com/reprise/reprise/verifier/sqlguard"
)

// Reader reads the databases that one account sees. Tables of the database in
// its address have bare names.
type Reader struct {
	pool     *sql.DB
	database string
	identity string
	mariadb  bool
	whole    sync.Map // the tables of which this account is known to see every column
	// partial refuses a snapshot of the whole database, and is nil for an account that sees all of it.
	partial error
}

// idleConnections serves a baseline, a later snapshot and the polls of both.
const idleConnections = 4

// Open connects to the database at a mysql:// URL. Its options are tls, tls-ca and socket.
func Open(ctx context.Context, address string) (*Reader, error) {
	config, err := configure(address)
	if err != nil {
		return nil, err
	}
	connector, err := driver.NewConnector(config)
	if err != nil {
		return nil, errors.New("the address's tls option must be true, false, preferred or skip-verify")
	}
	r := &Reader{pool: sql.OpenDB(connector), database: config.DBName}
	r.pool.SetMaxIdleConns(idleConnections)
	if err := r.checkServer(ctx); err != nil {
		r.Close()
		if dbaddress.Unproven(err) {
			err = errors.New("it has no TLS certificate that is trusted; " + tlsAdvice)
		}
		return nil, fmt.Errorf("cannot use the MySQL database %s at %s: %w",
			r.database, config.Addr, reading.Cause(err))
	}
	return r, nil
}

// checkServer refuses a replica, and notes the kind of server and the database's identity.
func (r *Reader) checkServer(ctx context.Context) error {
	const query = "SELECT version() LIKE '%MariaDB%', @@global.read_only NOT IN ('0', 'OFF')"
	ctx, cancel := context.WithTimeout(ctx, reading.ConnectTimeout)
	defer cancel()
	var readOnly bool
	if err := r.pool.QueryRowContext(ctx, query).Scan(&r.mariadb, &readOnly); err != nil {
		return err
	}
	if readOnly {
		return errors.New("it is read-only, as a replica is, and a replica may lag; connect to the primary")
	}
	server := "@@server_uuid"
	if r.mariadb {
		server = "concat(@@hostname, ':', @@datadir)"
	}
	// A server that folds the case of names spells the database's in its own way.
	names := "SELECT database(), concat('mysql:', " + server + ", '/', database())"
	if err := r.pool.QueryRowContext(ctx, names).Scan(&r.database, &r.identity); err != nil {
		return err
	}
	return r.checkGrant(ctx)
}

// checkGrant notes whether the account may read every table of the database. The catalog hides those that it may
// not, but the server tells only such an account that a table does not exist.
func (r *Reader) checkGrant(ctx context.Context) error {
	_, err := r.pool.ExecContext(ctx, "SELECT 1 FROM "+quote(r.database)+".reprise_no_such_table LIMIT 0")
	if refusedWith(err, tableDenied) {
		const text = "this account may not see every table of %s, so it cannot show that nothing else changed; " +
			"grant it SELECT ON %[1]s.*"
		r.partial = fmt.Errorf(text, r.database)
	}
	if refusedWith(err, tableDenied, noSuchTable) {
		return nil
	}
	return err
}

// Dialect is MySQL, for MariaDB too.
func (r *Reader) Dialect() source.Dialect { return source.MySQL }

// Identity is what the server calls itself, and the database's name.
func (r *Reader) Identity(context.Context) (string, error) { return r.identity, nil }

// Close ends the reader's connections.
func (r *Reader) Close() error { return r.pool.Close() }

// Snapshot opens a transaction, reads the catalog and the counters, and has the server hash the tables.
func (r *Reader) Snapshot(ctx context.Context, scope source.Scope) (source.Snapshot, error) {
	dial, cancel := context.WithTimeout(ctx, reading.ConnectTimeout)
	defer cancel()
	conn, err := r.pool.Conn(dial)
	if err != nil {
		return nil, fmt.Errorf("cannot reach MySQL: %w", reading.Cause(err))
	}
	s := &snapshot{
		session: &session{conn: conn, began: time.Now()},
		reader:  r,
		scope:   scope,
	}
	if s.activity, err = readActivity(dial, r.pool); err != nil {
		conn.Close()
		return nil, fmt.Errorf("cannot reach MySQL: %w", reading.Cause(err))
	}
	s.atRest = s.activity.atRest(dial, r.pool)
	if err := s.prepare(ctx); err != nil {
		s.end()
		return nil, err
	}
	s.rows = rowReader{session: s.session, layout: s.layout}
	s.SQL = reading.NewSQL(sqlguard.MySQL, s.rows)
	return s, nil
}

// The server's error numbers.
const (
	tableDenied                  = 1142
	columnDenied                 = 1143
	noSuchTable                  = 1146
	mixedCollations              = 1267
	definitionChangedSinceViewed = 1412
	badCharset                   = 3988
)

func refusedWith(err error, numbers ...uint16) bool {
	refusal, ok := errors.AsType[*driver.MySQLError](err)
	return ok && slices.Contains(numbers, refusal.Number)
}
