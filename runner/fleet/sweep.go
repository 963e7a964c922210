package fleet

import (
	"context"
	"database/sql"
	"errors"
	"time"

	"github.com/reprise/reprise/internal/sqlrows"
)

// astray is an item whose state has been overtaken.
type astray struct {
	id, serial   int64
	record       string
	state, owner string
}

// findAstray lists the items that are running, the held ones on which a person has decided, and the
// finished ones that a recheck has reopened.
const findAstray = `SELECT id, claims, record, state, owner FROM items WHERE state = 'running'
	UNION ALL SELECT i.id, claims, record, i.state, '' FROM items i JOIN attempts a ON a.id = attempt
		WHERE i.state = 'held' AND a.state NOT IN ('held', 'sending')
	UNION ALL SELECT i.id, claims, record, i.state, '' FROM items i JOIN attempts a ON a.id = attempt
		WHERE i.state = 'done' AND attempt <> '' AND a.state IN ('held', 'released')
		AND NOT EXISTS (SELECT FROM attempts later WHERE later.write_key = a.write_key AND later.serial > a.serial AND later.state = 'done')`

// A job whose worker died before it claimed the item would else wait for River's rescuer.
const dropLostJobs = `WITH lost AS (
	DELETE FROM river_job j USING items i WHERE j.state = 'running' AND j.attempted_at < now() - make_interval(secs => $1)
	AND i.id = (j.args->>'item')::bigint AND i.state <> 'running' RETURNING i.id, i.state
) SELECT DISTINCT id FROM lost WHERE state = 'queued'`

// takeTurn lets one worker sweep for all, twice a second at most.
const takeTurn = `INSERT INTO settings VALUES ('swept', ` + now + `) ON CONFLICT (name) DO UPDATE SET value = excluded.value
	WHERE abs(excluded.value::bigint - settings.value::bigint) > 500000 RETURNING true`

// sweep queues again each item whose worker has died or whose entry in the ledger has moved on. That
// repeats no write: the next run asks the ledger first, and is held or already done if a save went out.
func (q *Queue) sweep(ctx context.Context, lease time.Duration) error {
	if err := q.db.QueryRowContext(ctx, takeTurn).Scan(new(bool)); errors.Is(err, sql.ErrNoRows) {
		return nil
	} else if err != nil {
		return err
	}
	items, err := sqlrows.Collect(
		ctx,
		q.db,
		func(a *astray) []any { return []any{&a.id, &a.serial, &a.record, &a.state, &a.owner} },
		findAstray,
	)
	for _, a := range items {
		if State(a.state) == Running {
			if alive, failure := q.store.Alive(ctx, a.owner); alive || failure != nil {
				err = errors.Join(err, failure)
				continue
			}
		}
		err = errors.Join(
			err,
			q.move(
				ctx,
				a.record,
				"UPDATE items SET state = 'queued', repair = '', ended = "+now+" WHERE id = $1 AND claims = $2 AND state = $3",
				a.id,
				a.serial,
				a.state,
			),
		)
	}
	return errors.Join(err, q.locked(ctx, "sweep", func(tx *sql.Tx) error {
		_, err := q.invite(ctx, tx, dropLostJobs, lease.Seconds())
		return err
	}))
}

// drained reports whether nothing is left but what waits for a person to settle a write.
func (q *Queue) drained(ctx context.Context) (drained bool, err error) {
	err = q.db.QueryRowContext(ctx, `SELECT NOT EXISTS (SELECT FROM items WHERE state = 'running')
		AND NOT EXISTS (SELECT FROM items i WHERE state = 'queued' AND NOT EXISTS (SELECT FROM items h WHERE h.record = i.record AND h.state = 'held' AND h.id < i.id))`).Scan(&drained)
	return drained, err
}
