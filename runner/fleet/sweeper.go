package fleet

import (
	"context"
	"crypto/rand"
	"database/sql"
	"encoding/json"
	"errors"
	"slices"
	"time"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/rivertype"

	"github.com/reprise/reprise/internal/sqlrows"
)

const (
	// sweepGap is the least time between two sweeps, however many workers there are.
	sweepGap = 500 * time.Millisecond
	// maxListed is the most jobs that River lists or deletes in one call.
	maxListed = 10_000
)

// sweeper queues again each item whose worker has died, or whose entry in the ledger has moved on. That repeats
// no write: the next run asks the ledger first, and is held or already done if a save went out.
type sweeper struct {
	items *itemTable
	store Store
	lease time.Duration
}

// sweep does nothing if another worker has just swept.
func (s *sweeper) sweep(ctx context.Context) error {
	const takeTurn = `INSERT INTO settings VALUES ('swept', ` + now + `)
		ON CONFLICT (name) DO UPDATE SET value = excluded.value
		WHERE abs(excluded.value::bigint - settings.value::bigint) > $1 RETURNING true`
	err := s.items.db.QueryRowContext(ctx, takeTurn, sweepGap.Microseconds()).Scan(new(bool))
	if errors.Is(err, sql.ErrNoRows) {
		return nil
	}
	if err != nil {
		return err
	}
	return errors.Join(s.replaceLostJobs(ctx), s.followLedger(ctx))
}

// replaceLostJobs replaces each job that River has as running and that nobody runs.
func (s *sweeper) replaceLostJobs(ctx context.Context) error {
	running := river.NewJobListParams().Queues(riverQueue).States(rivertype.JobStateRunning).First(maxListed)
	listed, err := s.items.jobs.JobList(ctx, running)
	if err != nil {
		return err
	}
	var failures error
	for _, row := range listed.Jobs {
		failures = errors.Join(failures, s.replaceIfLost(ctx, row))
	}
	return failures
}

func (s *sweeper) replaceIfLost(ctx context.Context, row *rivertype.JobRow) error {
	job := &river.Job[itemArgs]{JobRow: row}
	if err := json.Unmarshal(row.EncodedArgs, &job.Args); err != nil {
		return err
	}
	client := row.AttemptedBy[len(row.AttemptedBy)-1]
	alive, err := s.store.Alive(ctx, client)
	if err != nil {
		return err
	}
	if alive {
		if forgotten, err := s.forgotten(ctx, s.items.db, job); err != nil || !forgotten {
			return err
		}
	}
	err = s.items.locked(ctx, job.Args.Record, func(tx *sql.Tx) error { return s.replace(ctx, tx, job, alive) })
	if errors.Is(err, errNotLost) {
		return nil
	}
	return err
}

// rowQuerier is a database or a transaction.
type rowQuerier interface {
	QueryRowContext(ctx context.Context, query string, args ...any) *sql.Row
}

// forgotten reports whether a living worker has had a job for a whole lease without running its item. A
// connection that breaks as River fetches a job, or reports on it, leaves it so.
func (s *sweeper) forgotten(ctx context.Context, db rowQuerier, job *river.Job[itemArgs]) (bool, error) {
	if time.Since(*job.AttemptedAt) < s.lease {
		return false, nil
	}
	const idle = `SELECT NOT EXISTS (SELECT FROM items WHERE id = $1 AND job_token = $2
		AND (state = 'running' OR ended > ` + now + ` - $3))`
	var forgotten bool
	err := db.QueryRowContext(ctx, idle, job.Args.Item, job.Args.Token, s.lease.Microseconds()).Scan(&forgotten)
	return forgotten, err
}

// errNotLost undoes the replacement of a job that has moved on since it was listed.
var errNotLost = errors.New("the job is not lost")

// replace cancels a job, and gives its item another with the same tries left. The lost try does not count.
func (s *sweeper) replace(ctx context.Context, tx *sql.Tx, job *river.Job[itemArgs], alive bool) error {
	current, err := s.items.jobs.JobCancelTx(ctx, tx, job.ID)
	if err != nil {
		return err
	}
	if current.State != rivertype.JobStateRunning || !slices.Equal(current.AttemptedBy, job.AttemptedBy) {
		return errNotLost
	}
	if alive {
		forgotten, err := s.forgotten(ctx, tx, job)
		if err != nil {
			return err
		}
		if !forgotten {
			return errNotLost
		}
	}
	const requeue = `UPDATE items SET state = 'queued', repair = '', job_token = $3,
		ended = CASE WHEN state = 'running' THEN ` + now + ` ELSE ended END
		WHERE id = $1 AND job_token = $2 RETURNING ` + argsColumns
	triesLeft := job.MaxAttempts - job.Attempt + 1
	if _, err := s.items.enqueue(ctx, tx, triesLeft, requeue, job.Args.Item, job.Args.Token, rand.Text()); err != nil {
		return err
	}
	return s.items.enqueueNext(ctx, tx, job.Args.Record)
}

// overtakenItems lists the held items on which a person has decided, and the finished ones that a recheck has
// reopened.
const overtakenItems = `SELECT i.id, record, i.state, ended FROM items i JOIN attempts a ON a.id = attempt
		WHERE i.state = 'held' AND a.state NOT IN ('held', 'sending')
	UNION ALL SELECT i.id, record, i.state, ended FROM items i JOIN attempts a ON a.id = attempt
		WHERE i.state = 'done' AND attempt <> '' AND a.state IN ('held', 'released')
		AND NOT EXISTS (SELECT FROM attempts later
			WHERE later.write_key = a.write_key AND later.serial > a.serial AND later.state = 'done')`

// followLedger queues again each item whose state the ledger has overtaken.
func (s *sweeper) followLedger(ctx context.Context) error {
	type overtaken struct {
		id, ended     int64
		record, state string
	}
	fields := func(o *overtaken) []any { return []any{&o.id, &o.record, &o.state, &o.ended} }
	items, failures := sqlrows.Collect(ctx, s.items.db, fields, overtakenItems)
	const requeue = `UPDATE items SET state = 'queued', ended = ` + now + ` WHERE id = $1 AND state = $2 AND ended = $3`
	for _, item := range items {
		err := s.items.update(ctx, item.record, requeue, item.id, item.state, item.ended)
		failures = errors.Join(failures, err)
	}
	return failures
}
