package store

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"
	"testing/fstest"
	"time"

	"github.com/gofrs/flock"
	"github.com/pressly/goose/v3"
	"github.com/pressly/goose/v3/lock"
)

//go:embed migrations/*.sql
var migrations embed.FS

const (
	versionTable   = "reprise_version"
	connectTimeout = 10 * time.Second
)

// migrate brings the schema up to date. When it is so already, that costs one query.
func (s *Store) migrate(ctx context.Context) error {
	if err := s.db.PingContext(ctx); err != nil {
		return err
	}
	files, err := fs.Glob(migrations, "migrations/*.sql")
	if err != nil {
		return err
	}
	var applied int
	if s.db.QueryRowContext(ctx, "SELECT count(*) FROM "+versionTable+" WHERE version_id > 0").Scan(&applied) == nil {
		if applied > len(files) {
			return errors.New("a newer version of Reprise has changed it; use that version")
		}
		if applied == len(files) {
			return nil
		}
	}
	dialect := goose.DialectSQLite3
	types := strings.NewReplacer("${BYTES}", "BLOB", "${SERIAL_KEY}", "INTEGER PRIMARY KEY AUTOINCREMENT")
	options := []goose.ProviderOption{goose.WithTableName(versionTable), goose.WithAllowOutofOrder(true)}
	if s.postgres {
		dialect = goose.DialectPostgres
		types = strings.NewReplacer("${BYTES}", "BYTEA", "${SERIAL_KEY}", "BIGSERIAL PRIMARY KEY")
		locker, err := lock.NewPostgresSessionLocker(lock.WithLockTimeout(1, 120))
		if err != nil {
			return err
		}
		options = append(options, goose.WithSessionLocker(locker))
	} else {
		setup := flock.New(filepath.Join(s.home, "state.lock"))
		if _, err := setup.TryLockContext(ctx, 10*time.Millisecond); err != nil {
			return err
		}
		defer setup.Close()
		if _, err := s.db.ExecContext(ctx, "PRAGMA journal_mode = WAL"); err != nil {
			return err
		}
	}
	spelt := fstest.MapFS{}
	for _, name := range files {
		data, err := migrations.ReadFile(name)
		if err != nil {
			return err
		}
		spelt[filepath.Base(name)] = &fstest.MapFile{Data: []byte(types.Replace(string(data)))}
	}
	provider, err := goose.NewProvider(dialect, s.db, spelt, options...)
	if err != nil {
		return err
	}
	if _, err := provider.Up(ctx); err != nil {
		return fmt.Errorf("setting it up: %w", err)
	}
	return nil
}
