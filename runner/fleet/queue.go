package fleet

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riverdatabasesql"
	"github.com/riverqueue/river/rivermigrate"

	"github.com/reprise/reprise/internal/sqlrows"
	"github.com/reprise/reprise/runner"
)

// Store is a state store that machines share.
type Store interface {
	runner.Store
	// Postgres gives its database, which has the tables items and shared_bundles.
	Postgres() (*sql.DB, error)
	// Lease has this process count as dead once it has been silent for a time.
	Lease(ctx context.Context, lease time.Duration) error
	// Resign leaves whatever this process has under way as if it had died.
	Resign()
}

// State is where an item stands.
type State string

// The states.
const (
	Queued  State = "queued"
	Running State = "running"
	Done    State = "done"
	// Stopped is an item that wrote nothing and will not be tried again by itself.
	Stopped State = "stopped"
	// Held is one that waits for a person, as do the later items for its record.
	Held State = "held"
)

// Queue is the items of a shared store.
type Queue struct {
	store Store
	db    *sql.DB
	jobs  *river.Client[*sql.Tx]
}

// job invites a worker to claim an item.
type job struct {
	Item int64 `json:"item"`
}

func (job) Kind() string { return "reprise_item" }

// Open sets the queue up if it is the first to use it.
func Open(ctx context.Context, store Store) (*Queue, error) {
	db, err := store.Postgres()
	if err != nil {
		return nil, err
	}
	db.SetMaxIdleConns(3) // for the item, for River and for the sweep
	q := &Queue{store: store, db: db}
	quiet := slog.New(slog.DiscardHandler)
	migrator, err := rivermigrate.New(riverdatabasesql.New(db), &rivermigrate.Config{Logger: quiet})
	if err == nil {
		err = q.locked(ctx, "migration", func(*sql.Tx) error {
			_, err := migrator.Migrate(ctx, rivermigrate.DirectionUp, nil)
			return err
		})
	}
	if err != nil {
		return nil, fmt.Errorf("cannot set up the queue in %s: %w", store.Name(), err)
	}
	q.jobs, err = river.NewClient(riverdatabasesql.New(db), &river.Config{Logger: quiet})
	return q, err
}

// The server ends a transaction whose process has frozen, which would else keep its lock for good.
const lock = `SELECT set_config('idle_in_transaction_session_timeout', '30s', true), pg_advisory_xact_lock(1, hashtext($1))`

// locked runs a transaction while no other with the same name runs.
func (q *Queue) locked(ctx context.Context, name string, do func(*sql.Tx) error) error {
	tx, err := q.db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	if _, err = tx.ExecContext(ctx, lock, name); err == nil {
		err = do(tx)
	}
	if err != nil {
		return errors.Join(err, tx.Rollback())
	}
	return tx.Commit()
}

// invite adds a job for each item whose id a statement returns, and counts them.
func (q *Queue) invite(ctx context.Context, tx *sql.Tx, statement string, args ...any) (int, error) {
	jobs, err := sqlrows.Collect(ctx, tx, func(j *job) []any { return []any{&j.Item} }, statement, args...)
	if err != nil || len(jobs) == 0 {
		return 0, err
	}
	params := make([]river.InsertManyParams, len(jobs))
	for i, j := range jobs {
		params[i].Args = j
	}
	_, err = q.jobs.InsertManyFastTx(ctx, tx, params)
	return len(jobs), err
}
