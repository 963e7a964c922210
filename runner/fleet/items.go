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

	"github.com/reprise/reprise/internal/sqlrows"
	"github.com/reprise/reprise/replay"
)

// Parts of statements on items.
const (
	// now is the store's clock, in microseconds.
	now        = `(extract(epoch FROM clock_timestamp()) * 1e6)::bigint`
	unfinished = `state IN ('queued', 'running', 'held')`
)

// chunkSize is how many items or jobs one statement adds, which bounds its size.
const chunkSize = 5000

// itemTable changes items and their jobs together. A queued item has a job, unless another item for its record
// is in its way. Every change that could clear the way therefore holds the record's lock, and ends with enqueueNext.
type itemTable struct {
	db *sql.DB
	// jobs inserts, lists and cancels jobs. It runs none.
	jobs *river.Client[*sql.Tx]
}

// locked runs a transaction while no other with the same name runs.
func (t *itemTable) locked(ctx context.Context, name string, do func(*sql.Tx) error) error {
	// The server ends a transaction whose process has frozen, which would else keep its lock for good.
	const lock = `SELECT set_config('idle_in_transaction_session_timeout', '30s', true),
		pg_advisory_xact_lock(1, hashtext($1))`
	tx, err := t.db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	if _, err := tx.ExecContext(ctx, lock, name); err != nil {
		return errors.Join(err, tx.Rollback())
	}
	if err := do(tx); err != nil {
		return errors.Join(err, tx.Rollback())
	}
	return tx.Commit()
}

// enqueue gives a job with some tries to each item whose argsColumns a statement returns, and counts them.
func (t *itemTable) enqueue(ctx context.Context, tx *sql.Tx, tries int, statement string, args ...any) (int, error) {
	items, err := sqlrows.Collect(ctx, tx, (*itemArgs).fields, statement, args...)
	if err != nil {
		return 0, err
	}
	options := &river.InsertOpts{Queue: riverQueue, MaxAttempts: tries}
	for chunk := range slices.Chunk(items, chunkSize) {
		jobs := make([]river.InsertManyParams, len(chunk))
		for i, item := range chunk {
			jobs[i] = river.InsertManyParams{Args: item, InsertOpts: options}
		}
		if _, err := t.jobs.InsertManyFastTx(ctx, tx, jobs); err != nil {
			return 0, err
		}
	}
	return len(items), nil
}

// enqueueNext gives a job to a record's first unfinished item, if that is queued and has none. While a later
// item is running it gets none, since the job would end at once and ask for another.
func (t *itemTable) enqueueNext(ctx context.Context, tx *sql.Tx, record string) error {
	const next = `UPDATE items SET job_token = $2
		WHERE id = (SELECT id FROM items WHERE record = $1 AND ` + unfinished + ` ORDER BY id LIMIT 1)
		AND NOT EXISTS (SELECT FROM items WHERE record = $1 AND state = 'running')
		AND state = 'queued' AND job_token = '' RETURNING ` + argsColumns
	_, err := t.enqueue(ctx, tx, maxTries, next, record, rand.Text())
	return err
}

// update runs a statement on one of a record's items, and lets the next one go on.
func (t *itemTable) update(ctx context.Context, record, statement string, args ...any) error {
	return t.locked(ctx, record, func(tx *sql.Tx) error {
		if _, err := tx.ExecContext(ctx, statement, args...); err != nil {
			return err
		}
		return t.enqueueNext(ctx, tx, record)
	})
}

// runningItem is an item while one worker has it.
type runningItem struct {
	job               itemArgs
	bundle, list, key string
	row               int
	params            params
	// began is by the store's clock.
	began int64
}

// params are an item's values, stored as JSON.
type params map[string]string

// Scan implements sql.Scanner.
func (p *params) Scan(value any) error {
	text, _ := value.(string)
	return json.Unmarshal([]byte(text), p)
}

// start notes that a job's item is running. It gives nil when the job has been replaced, or when it is not the
// item's turn. Either way that job is over.
func (t *itemTable) start(ctx context.Context, job itemArgs, worker string) (*runningItem, error) {
	const run = `UPDATE items SET state = 'running', worker = $3, repair = '' WHERE id = $1 AND job_token = $2
		AND NOT EXISTS (SELECT FROM items o WHERE o.record = items.record AND o.` + unfinished + ` AND o.id < items.id)
		AND NOT EXISTS (SELECT FROM items o WHERE o.record = items.record AND o.state = 'running' AND o.id > items.id)
		RETURNING bundle, list, item_key, line, params, ` + now
	const wait = `UPDATE items SET state = 'queued', job_token = '' WHERE id = $1 AND job_token = $2`
	item := &runningItem{job: job}
	err := t.locked(ctx, job.Record, func(tx *sql.Tx) error {
		row := tx.QueryRowContext(ctx, run, job.Item, job.Token, worker)
		err := row.Scan(&item.bundle, &item.list, &item.key, &item.row, &item.params, &item.began)
		if !errors.Is(err, sql.ErrNoRows) {
			return err
		}
		item = nil
		if _, err := tx.ExecContext(ctx, wait, job.Item, job.Token); err != nil {
			return err
		}
		return t.enqueueNext(ctx, tx, job.Record)
	})
	return item, err
}

// ending is what a run leaves on its item.
type ending struct {
	state       State
	run, reason string
	outcome     replay.Outcome
	// attempt is the ledger's entry for its last save, whose later fate the item follows.
	attempt string
}

// end notes what came of a run. An item that is queued again keeps its job, for River to retry. A worker whose
// job has been replaced has no say, unless it finished the write after all.
func (t *itemTable) end(ctx context.Context, job itemArgs, e ending) error {
	const end = `UPDATE items SET state = $3, run = $4, reason = $5, attempt = $6, outcome = $7, repair = '',
		ended = ` + now + `,
		job_token = CASE WHEN $3 = 'queued' THEN job_token ELSE '' END
		WHERE id = $1 AND (job_token = $2 OR $3 = 'done' AND state <> 'running')`
	return t.update(
		ctx,
		job.Record,
		end,
		job.Item,
		job.Token,
		string(e.state),
		e.run,
		e.reason,
		e.attempt,
		string(e.outcome),
	)
}

// putBack queues again an item that was started and not run. It keeps its job.
func (t *itemTable) putBack(ctx context.Context, job itemArgs) error {
	const requeue = `UPDATE items SET state = 'queued' WHERE id = $1 AND job_token = $2`
	return t.update(ctx, job.Record, requeue, job.Item, job.Token)
}

// noteFix notes the fix on which an item's run is holding.
func (t *itemTable) noteFix(ctx context.Context, job itemArgs, run, proposal string) error {
	const note = `UPDATE items SET run = $3, repair = $4 WHERE id = $1 AND job_token = $2`
	_, err := t.db.ExecContext(ctx, note, job.Item, job.Token, run, proposal)
	return err
}

// otherWrite is the write of an item on another record.
type otherWrite struct {
	bundle string
	params params
}

// lateSave is how long after its item was held a worker that was given up for dead may yet wake and save.
const lateSave = time.Hour

// overlapping lists the other items that have been running at any time since one began, or may yet save late.
func (t *itemTable) overlapping(ctx context.Context, item *runningItem) ([]otherWrite, error) {
	const others = `SELECT bundle, params FROM items
		WHERE record <> $1 AND (state = 'running' OR ended > 0 AND ended >= $2 OR state = 'held' AND ended >= $3)`
	fields := func(w *otherWrite) []any { return []any{&w.bundle, &w.params} }
	return sqlrows.Collect(ctx, t.db, fields, others, item.job.Record, item.began, item.began-lateSave.Microseconds())
}

// drained reports whether nothing is left but what waits for a person to settle a write.
func (t *itemTable) drained(ctx context.Context) (bool, error) {
	const query = `SELECT NOT EXISTS (SELECT FROM items WHERE state = 'running')
		AND NOT EXISTS (SELECT FROM items i WHERE state = 'queued'
			AND NOT EXISTS (SELECT FROM items h WHERE h.record = i.record AND h.state = 'held' AND h.id < i.id))`
	var drained bool
	err := t.db.QueryRowContext(ctx, query).Scan(&drained)
	return drained, err
}
