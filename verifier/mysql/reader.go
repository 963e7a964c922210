package mysql

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net"
	"net/url"
	"slices"
	"sync"

	driver "github.com/go-sql-driver/mysql"

	"github.com/reprise/reprise/internal/passwords"
	"github.com/reprise/reprise/verifier"
	"github.com/reprise/reprise/verifier/internal/reading"
)

// Reader reads the databases that one account sees. Tables of the database in
// its address have bare names.
type Reader struct {
	pool     *sql.DB
	database string
	identity string
	mariadb  bool
	whole    sync.Map // the tables of which this account is known to see every column
}

// Open connects to the database at a mysql:// URL. Its options are tls and socket.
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
	r.pool.SetMaxIdleConns(4)
	if err := r.greet(ctx); err != nil {
		r.Close()
		return nil, fmt.Errorf(
			"cannot use the MySQL database %s at %s: %w",
			config.DBName,
			config.Addr,
			reading.Cause(err),
		)
	}
	return r, nil
}

func configure(address string) (*driver.Config, error) {
	u, err := url.Parse(address)
	if err != nil || len(u.Path) < 2 || u.Host == "" || passwords.Split(address) {
		return nil, errors.New(
			"the address is not like mysql://USER:PASSWORD@HOST:PORT/DATABASE; percent-encode any punctuation in the password",
		)
	}
	config := driver.NewConfig()
	config.User = u.User.Username()
	config.DBName = u.Path[1:]
	config.Passwd, _ = u.User.Password()
	config.Net = "tcp"
	config.Addr = net.JoinHostPort(u.Hostname(), cmp.Or(u.Port(), "3306"))
	config.TLSConfig = "preferred"
	config.Logger = &driver.NopLogger{}
	for option, values := range u.Query() {
		switch option {
		case "tls":
			config.TLSConfig = values[0]
		case "socket":
			config.Net = "unix"
			config.Addr = values[0]
		default:
			return nil, errors.New("the only options of a mysql:// address are tls and socket")
		}
	}
	// The empty sql_mode keeps CHAR unpadded and backquotes as the only quotes for names.
	config.Params = map[string]string{
		"time_zone": "'+00:00'", "sql_mode": "''", "lock_wait_timeout": "1", "sql_select_limit": "18446744073709551615",
		"wait_timeout": fmt.Sprint(reading.SnapshotLife.Seconds()),
	}
	return config, config.Apply(driver.Charset("utf8mb4", ""))
}

func (r *Reader) greet(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, reading.ConnectTimeout)
	defer cancel()
	var readOnly bool
	err := r.pool.QueryRowContext(ctx, "SELECT version() LIKE '%MariaDB%', @@global.read_only NOT IN ('0', 'OFF')").
		Scan(&r.mariadb, &readOnly)
	if err != nil {
		return err
	}
	if readOnly {
		return errors.New("it is read-only, as a replica is, and a replica may lag; connect to the primary")
	}
	server := "@@server_uuid"
	if r.mariadb {
		server = "concat(@@hostname, ':', @@datadir)"
	}
	return r.pool.QueryRowContext(ctx, "SELECT concat('mysql:', "+server+", '/', database())").Scan(&r.identity)
}

// Dialect is MySQL, for MariaDB too.
func (r *Reader) Dialect() verifier.Dialect { return verifier.MySQL }

// Identity is what the server calls itself, and the database's name.
func (r *Reader) Identity(context.Context) (string, error) { return r.identity, nil }

// Close ends the reader's connections.
func (r *Reader) Close() error { return r.pool.Close() }

func refusedWith(err error, numbers ...uint16) bool {
	refusal, ok := errors.AsType[*driver.MySQLError](err)
	return ok && slices.Contains(numbers, refusal.Number)
}
