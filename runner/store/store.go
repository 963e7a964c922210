package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"
	_ "modernc.org/sqlite" // the driver

	"github.com/reprise/reprise/internal/home"
	"github.com/reprise/reprise/internal/passwords"
)

// Store is an open state store. It is safe for concurrent use.
type Store struct {
	db        *sql.DB
	home      string
	name      string
	postgres  bool
	presence  presence
	connector connector
}

// Home is the state folder.
func Home() string { return home.Dir() }

// Open opens the store that the environment names, setting it up if need be.
func Open(ctx context.Context) (*Store, error) {
	return OpenAt(ctx, Home(), os.Getenv("REPRISE_STORE"))
}

// OpenAt opens the SQLite store in a folder or, when address is not empty, a PostgreSQL one.
func OpenAt(ctx context.Context, home, address string) (*Store, error) {
	home, err := filepath.Abs(home)
	if err == nil {
		err = os.MkdirAll(home, 0o700)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot make the state folder (REPRISE_HOME): %w", err)
	}
	s := &Store{home: home, postgres: address != ""}
	if s.postgres {
		err = s.openPostgres(address)
	} else {
		err = s.openSQLite()
	}
	if err != nil {
		return nil, err
	}
	if err := s.migrate(ctx); err != nil {
		s.db.Close()
		return nil, fmt.Errorf("cannot open the state store %s: %w", s.name, err)
	}
	return s, nil
}

func (s *Store) openSQLite() error {
	s.name = filepath.Join(s.home, "state.db")
	// SQLite gives its journal the database's mode. A file that exists is left unopened, since closing
	// it would drop this process's locks on it.
	if f, err := os.OpenFile(s.name, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600); err == nil {
		f.Close()
	} else if !errors.Is(err, os.ErrExist) {
		return fmt.Errorf("cannot make the state store: %w", err)
	}
	path := url.URL{Path: filepath.ToSlash(s.name)}
	var err error
	s.db, err = sql.Open(
		"sqlite",
		"file:"+path.EscapedPath()+"?_pragma=busy_timeout(30000)&_pragma=synchronous(FULL)&_pragma=foreign_keys(1)&_txlock=immediate",
	)
	return err
}

func (s *Store) openPostgres(address string) error {
	config, err := pgx.ParseConfig(address)
	if err != nil || !strings.HasPrefix(address, "postgres") || passwords.Split(address) {
		// The parser's message may quote the password.
		return errors.New(
			"REPRISE_STORE is not a PostgreSQL address such as postgres://user@host/database; percent-encode any punctuation in the password",
		)
	}
	if config.ConnectTimeout == 0 {
		config.ConnectTimeout = connectTimeout
	}
	s.name = fmt.Sprintf("postgres://%s:%d/%s", config.Host, config.Port, config.Database)
	// Each reuse is tested, so that a restart of the server costs no caller an error.
	s.connector.Connector = stdlib.GetConnector(
		*config,
		stdlib.OptionShouldPing(func(context.Context, stdlib.ShouldPingParams) bool { return true }),
	)
	s.db = sql.OpenDB(&s.connector)
	return nil
}

// Name says where the store is, with no credential.
func (s *Store) Name() string { return s.name }

// Home is the store's folder on this machine.
func (s *Store) Home() string { return s.home }

// Close gives up this process's attempts and closes the store.
func (s *Store) Close() error { return errors.Join(s.presence.end(), s.db.Close()) }
