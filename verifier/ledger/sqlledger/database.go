package sqlledger

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing/fstest"
	"time"

	"github.com/gofrs/flock"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"
	"github.com/pressly/goose/v3/lock"
	_ "modernc.org/sqlite" // the driver

	"github.com/reprise/reprise/internal/dbaddress"
	"github.com/reprise/reprise/internal/sqlrows"
)

//go:embed migrations/*.sql
var migrations embed.FS

const (
	versionTable = "reprise_version"
	// format is the version of the ledger's own tables. A migration that older code must not write past stores a
	// higher one as the setting ledger_format.
	format = "2"

	// With synchronous FULL, an entry is on disk when its statement returns. With secure_delete, what is
	// removed does not stay in the file's free pages.
	sqliteOptions = "_pragma=busy_timeout(30000)&_pragma=synchronous(FULL)&_pragma=foreign_keys(1)" +
		"&_pragma=secure_delete(1)&_txlock=immediate"

	connectTimeout = 10 * time.Second
	// longestOutage is how long a ledger with a lease waits for its server to come back.
	longestOutage  = 2 * time.Minute
	reconnectEvery = 250 * time.Millisecond

	// While another process migrates, SQLite's lock is tried every 10 ms, and PostgreSQL's each second for two minutes.
	fileLockEvery    = 10 * time.Millisecond
	sessionLockEvery = 1
	sessionLockTries = 120
)

var errNewer = errors.New("a newer version of Reprise has changed it; use that version")

// database is a pool of connections to SQLite or PostgreSQL.
type database struct {
	*sql.DB
	name      string
	dir       string
	connector *connector // nil for SQLite
}

func openDatabase(config Config) (*database, error) {
	dir, err := filepath.Abs(config.Dir)
	if err != nil {
		return nil, err
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, fmt.Errorf("cannot make the ledger's folder: %w", err)
	}
	if config.URL != "" {
		return openPostgres(config.URL, dir)
	}
	return openSQLite(config.Path, dir)
}

func openSQLite(path, dir string) (*database, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	if err := checkNotEmptied(path); err != nil {
		return nil, err
	}
	// SQLite gives its journal the database's mode. A file that exists is left unopened, since closing
	// it would drop this process's locks on it.
	if f, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600); err == nil {
		f.Close()
	} else if !errors.Is(err, os.ErrExist) {
		return nil, fmt.Errorf("cannot make the state store: %w", err)
	}
	address := url.URL{Path: filepath.ToSlash(path)}
	pool, err := sql.Open("sqlite", "file:"+address.EscapedPath()+"?"+sqliteOptions)
	if err != nil {
		return nil, err
	}
	return &database{DB: pool, name: path, dir: dir}, nil
}

func openPostgres(address, dir string) (*database, error) {
	address, err := dbaddress.Postgres(address)
	if err != nil || !strings.HasPrefix(address, "postgres") {
		return nil, ErrAddress
	}
	config, err := pgx.ParseConfig(address)
	if err != nil {
		return nil, ErrAddress // The parser's message may quote the password.
	}
	if config.ConnectTimeout == 0 {
		config.ConnectTimeout = connectTimeout
	}
	// Each reuse is tested, so that a restart of the server costs no caller an error.
	alwaysPing := stdlib.OptionShouldPing(func(context.Context, stdlib.ShouldPingParams) bool { return true })
	c := &connector{Connector: stdlib.GetConnector(*config, alwaysPing)}
	name := fmt.Sprintf("postgres://%s:%d/%s", config.Host, config.Port, config.Database)
	return &database{DB: sql.OpenDB(c), name: name, dir: dir, connector: c}, nil
}

func (db *database) isPostgres() bool { return db.connector != nil }

func (db *database) waitOutOutages() {
	if db.isPostgres() {
		db.connector.retries.Store(true)
	}
}

// migrate applies the ledger's migrations, and the further ones if there are any. A database that has them all is
// only read.
func (db *database) migrate(ctx context.Context, further *sqlrows.Migrations) error {
	err := db.PingContext(ctx)
	if err != nil && dbaddress.Unproven(err) {
		return fmt.Errorf("%w; %s", err, dbaddress.PostgresAdvice)
	}
	if err != nil {
		return err
	}
	files, err := db.migrationFiles(further)
	if err != nil {
		return err
	}
	applied := db.appliedVersions(ctx)
	if further != nil && len(applied) > len(files) {
		return errNewer
	}
	if further == nil && db.hasOtherFormat(ctx) {
		return errNewer
	}
	for name := range files {
		version, err := goose.NumericComponent(name)
		if err != nil {
			return err
		}
		if !slices.Contains(applied, version) {
			return db.apply(ctx, files)
		}
	}
	return nil
}

// migrationFiles gathers the migrations, with this database's types in them.
func (db *database) migrationFiles(further *sqlrows.Migrations) (fstest.MapFS, error) {
	own, err := fs.Sub(migrations, "migrations")
	if err != nil {
		return nil, err
	}
	folders := []fs.FS{own}
	if further != nil {
		folders = append(folders, further.Files)
	}
	types := strings.NewReplacer("${BYTES}", "BLOB", "${SERIAL_KEY}", "INTEGER PRIMARY KEY AUTOINCREMENT")
	if db.isPostgres() {
		types = strings.NewReplacer("${BYTES}", "BYTEA", "${SERIAL_KEY}", "BIGSERIAL PRIMARY KEY")
	}
	files := fstest.MapFS{}
	for _, folder := range folders {
		names, err := fs.Glob(folder, "*.sql")
		if err != nil {
			return nil, err
		}
		for _, name := range names {
			data, err := fs.ReadFile(folder, name)
			if err != nil {
				return nil, err
			}
			files[name] = &fstest.MapFile{Data: []byte(types.Replace(string(data)))}
		}
	}
	return files, nil
}

// appliedVersions gives none for a database that is not set up. Setting it up meets any other failure again.
func (db *database) appliedVersions(ctx context.Context) []int64 {
	const query = "SELECT version_id FROM " + versionTable + " WHERE version_id > 0"
	versions, _ := sqlrows.Collect(ctx, db, func(version *int64) []any { return []any{version} }, query)
	return versions
}

func (db *database) hasOtherFormat(ctx context.Context) bool {
	var stored string
	err := db.QueryRowContext(ctx, "SELECT value FROM settings WHERE name = 'ledger_format'").Scan(&stored)
	return err == nil && stored != format
}

// apply runs the missing migrations under a lock, since several processes may start at once.
func (db *database) apply(ctx context.Context, files fs.FS) error {
	if db.isPostgres() {
		locker, err := lock.NewPostgresSessionLocker(lock.WithLockTimeout(sessionLockEvery, sessionLockTries))
		if err != nil {
			return err
		}
		return db.up(ctx, goose.DialectPostgres, files, goose.WithSessionLocker(locker))
	}
	setup := flock.New(filepath.Join(db.dir, "state.lock"))
	if _, err := setup.TryLockContext(ctx, fileLockEvery); err != nil {
		return err
	}
	defer setup.Close()
	if _, err := db.ExecContext(ctx, "PRAGMA journal_mode = WAL"); err != nil {
		return err
	}
	return db.up(ctx, goose.DialectSQLite3, files)
}

func (db *database) up(ctx context.Context, dialect goose.Dialect, files fs.FS, options ...goose.ProviderOption) error {
	options = append(options,
		goose.WithTableName(versionTable),
		goose.WithAllowOutofOrder(true),
		goose.WithDisableGlobalRegistry(true), // A program that uses this package may have migrations of its own.
	)
	provider, err := goose.NewProvider(dialect, db.DB, files, options...)
	if err != nil {
		return err
	}
	if _, err := provider.Up(ctx); err != nil {
		return fmt.Errorf("setting it up: %w", err)
	}
	return nil
}

// connector opens connections to PostgreSQL.
type connector struct {
	driver.Connector
	// retries has it keep trying through an outage.
	retries atomic.Bool
}

func (c *connector) Connect(ctx context.Context) (driver.Conn, error) {
	start := time.Now()
	for {
		conn, err := c.Connector.Connect(ctx)
		if err == nil || !c.retries.Load() || time.Since(start) > longestOutage {
			return conn, err
		}
		select {
		case <-ctx.Done():
			return nil, err
		case <-time.After(reconnectEvery):
		}
	}
}
