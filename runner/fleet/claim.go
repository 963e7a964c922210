package fleet

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"time"

	"github.com/reprise/reprise/internal/sqlrows"
)

// claim is an item while one worker has it.
type claim struct {
	id, serial                int64
	bundle, list, key, record string
	line, tries               int
	params                    params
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

const (
	now        = `(extract(epoch FROM clock_timestamp()) * 1e6)::bigint`
	unfinished = `state IN ('queued', 'running', 'held')`
)

// The items for one record run one at a time, in the order in which they were queued.
const takeItem = `UPDATE items SET state = 'running', claims = claims + 1, owner = $2, worker = $3, repair = ''
	WHERE id = $1 AND state = 'queued'
	AND NOT EXISTS (SELECT FROM items o WHERE o.record = items.record AND o.` + unfinished + ` AND o.id < items.id)
	AND NOT EXISTS (SELECT FROM items o WHERE o.record = items.record AND o.state = 'running')
	RETURNING claims, bundle, list, item_key, line, tries, params, ` + now

// take gives nil when the item is not free. The end of the item in its way then invites a worker again.
func (q *Queue) take(ctx context.Context, id int64, worker string) (*claim, error) {
	c := &claim{id: id}
	owner, err := q.store.Owner(ctx)
	if err == nil {
		err = q.db.QueryRowContext(ctx, "SELECT record FROM items WHERE id = $1 AND state = 'queued'", id).
			Scan(&c.record)
	}
	if err == nil {
		err = q.locked(ctx, c.record, func(tx *sql.Tx) error {
			return tx.QueryRowContext(ctx, takeItem, id, owner, worker).
				Scan(&c.serial, &c.bundle, &c.list, &c.key, &c.line, &c.tries, &c.params, &c.began)
		})
	}
	if errors.Is(err, sql.ErrNoRows) {
		return nil, nil
	}
	return c, err
}

// ending is what becomes of a claimed item.
type ending struct {
	state State
	tries int
	// attempt is the ledger's entry for its last save, whose later fate the item follows.
	run, reason, attempt string
}

// A worker that has lost its claim has no say, unless it finished the write after all.
const endItem = `UPDATE items SET state = $3, tries = $4, run = $5, reason = $6, attempt = $7, repair = '', ended = ` + now + `
	WHERE id = $1 AND (claims = $2 AND state = 'running' OR $3 = 'done' AND state <> 'running')`

func (q *Queue) end(ctx context.Context, c *claim, e ending) error {
	return q.move(ctx, c.record, endItem, c.id, c.serial, string(e.state), e.tries, e.run, e.reason, e.attempt)
}

// move changes an item's state, and invites a worker to the first unfinished item for its record.
func (q *Queue) move(ctx context.Context, record, statement string, args ...any) error {
	return q.locked(ctx, record, func(tx *sql.Tx) error {
		_, err := tx.ExecContext(ctx, statement, args...)
		if err == nil {
			_, err = q.invite(
				ctx,
				tx,
				`SELECT id FROM (SELECT id, state FROM items WHERE record = $1 AND `+unfinished+` ORDER BY id LIMIT 1) head
				WHERE state = 'queued'`,
				record,
			)
		}
		return err
	})
}

// waiting notes the fix on which an item's run is holding.
func (q *Queue) waiting(ctx context.Context, c *claim, run, repair string) error {
	_, err := q.db.ExecContext(
		ctx,
		"UPDATE items SET run = $3, repair = $4 WHERE id = $1 AND claims = $2",
		c.id,
		c.serial,
		run,
		repair,
	)
	return err
}

// overlapping lists the other items that have been running at any time since one was claimed, and those
// held within the hour before, since a worker that was given up for dead may yet wake and save.
func (q *Queue) overlapping(ctx context.Context, c *claim) ([]claim, error) {
	return sqlrows.Collect(
		ctx,
		q.db,
		func(o *claim) []any { return []any{&o.bundle, &o.params} },
		`SELECT bundle, params FROM items
		WHERE record <> $1 AND (state = 'running' OR ended > 0 AND ended >= $2 OR state = 'held' AND ended >= $3)`,
		c.record,
		c.began,
		c.began-time.Hour.Microseconds(),
	)
}
