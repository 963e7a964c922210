package fleet

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"time"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riverdatabasesql"
	"github.com/riverqueue/river/rivermigrate"

	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/internal/sharedpath"
	"github.com/reprise/reprise/internal/sqlrows"
	"github.com/reprise/reprise/replay"
	"github.com/reprise/reprise/runner"
	"github.com/reprise/reprise/runner/worklist"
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
	items *itemTable
}

// idleConnections are one each for the item under way, for River and for the sweep.
const idleConnections = 3

// Open sets the queue up if it is the first to use it.
func Open(ctx context.Context, store Store) (*Queue, error) {
	db, err := store.Postgres()
	if err != nil {
		return nil, err
	}
	db.SetMaxIdleConns(idleConnections)
	driver := riverdatabasesql.New(db)
	quiet := slog.New(slog.DiscardHandler)
	jobs, err := river.NewClient(driver, &river.Config{Logger: quiet})
	if err != nil {
		return nil, err
	}
	migrator, err := rivermigrate.New(driver, &rivermigrate.Config{Logger: quiet})
	if err != nil {
		return nil, err
	}
	q := &Queue{store: store, items: &itemTable{db: db, jobs: jobs}}
	err = q.items.locked(ctx, "migration", func(tx *sql.Tx) error {
		if _, err := migrator.Migrate(ctx, rivermigrate.DirectionUp, nil); err != nil {
			return err
		}
		return q.upgrade(ctx, tx)
	})
	if err != nil {
		return nil, fmt.Errorf("cannot set up the queue in %s: %w", store.Name(), err)
	}
	return q, nil
}

// firstReleaseKind is the kind of the first release's jobs, which carry no token.
const firstReleaseKind = "reprise_item"

// upgrade finishes the store's fourth migration, once: each waiting or running item gets a job, in place of
// any from the first release.
func (q *Queue) upgrade(ctx context.Context, tx *sql.Tx) error {
	err := tx.QueryRowContext(ctx, "DELETE FROM settings WHERE name = 'items_need_jobs' RETURNING true").Scan(new(bool))
	if errors.Is(err, sql.ErrNoRows) {
		return nil
	}
	if err != nil {
		return err
	}
	oldJobs := river.NewJobDeleteManyParams().Kinds(firstReleaseKind).First(maxListed)
	for {
		deleted, err := q.items.jobs.JobDeleteManyTx(ctx, tx, oldJobs)
		if err != nil {
			return err
		}
		if len(deleted.Jobs) == 0 {
			break
		}
	}
	const requeue = `WITH waiting AS (
		UPDATE items SET state = 'queued', repair = '', job_token = $1 WHERE state IN ('queued', 'running')
		RETURNING ` + argsColumns + `
	) SELECT * FROM waiting ORDER BY id`
	_, err = q.items.enqueue(ctx, tx, maxTries, requeue, rand.Text())
	return err
}

// Add shares a bundle and queues a list's items, all or none. It counts those that were not there already.
// Replace lets the bundle take the place of a shared one, where the error would else be a *ConflictError.
func (q *Queue) Add(ctx context.Context, b *bundles.Bundle, list *worklist.List, replace bool) (int, error) {
	address := sharedpath.Address(b.Name())
	if _, err := bundles.Parse(address, b.Files); err != nil {
		return 0, fmt.Errorf("a shared bundle must hold every file that it names: %w", err)
	}
	if err := replay.DefaultProfile(b).Admits(b, true); err != nil {
		return 0, err
	}
	source := listSource{list: list, address: address, recordParam: recordParam(&b.Flow)}
	added := 0
	err := q.items.locked(ctx, address, func(tx *sql.Tx) error {
		if err := share(ctx, tx, address, b.Files, replace); err != nil {
			return err
		}
		for first := 0; first < list.Len(); first += chunkSize {
			n, err := q.insert(ctx, tx, source, first, min(first+chunkSize, list.Len()))
			if err != nil {
				return err
			}
			added += n
		}
		if added < chunkSize {
			return nil
		}
		// Until the server does so itself, it plans for an empty table.
		_, err := tx.ExecContext(ctx, "ANALYZE items")
		return err
	})
	if err != nil {
		return 0, err
	}
	return added, nil
}

// An item that stopped, or was left part-way with no write in doubt, is queued again. Any other stays as it is.
const insertItems = `WITH added AS (
	INSERT INTO items (bundle, list, job_token, identity, line, item_key, record, params)
	SELECT $1, $2, $3, * FROM unnest($4::text[], $5::bigint[], $6::text[], $7::text[], $8::text[])
	ON CONFLICT (identity) DO UPDATE
	SET state = 'queued', reason = '', job_token = excluded.job_token, line = excluded.line, params = excluded.params
	WHERE items.state = 'stopped' OR items.state = 'held' AND items.attempt = ''
	RETURNING ` + argsColumns + `
) SELECT * FROM added ORDER BY id`

// insert queues the items from first up to end.
func (q *Queue) insert(ctx context.Context, tx *sql.Tx, source listSource, first, end int) (int, error) {
	var identities, keys, records, values []string
	var rows []int
	for i := first; i < end; i++ {
		item := source.list.Item(i)
		if item.KnownBy != nil { // It was begun with fewer values, and is there as such.
			continue
		}
		encoded, err := json.Marshal(item.Params)
		if err != nil {
			return 0, err
		}
		identities = append(identities, source.identity(item))
		rows = append(rows, source.list.Number(item))
		keys = append(keys, item.Key)
		records = append(records, source.record(item))
		values = append(values, string(encoded))
	}
	args := []any{source.address, source.list.Name, rand.Text(), identities, rows, keys, records, values}
	return q.items.enqueue(ctx, tx, maxTries, insertItems, args...)
}

// Status is the queue at one moment.
type Status struct {
	Lists []ListStatus `json:"lists"`
	// Items are the first of those that are running, held or stopped, in that order.
	Items []ItemStatus `json:"items"`
}

// ListStatus counts one list's items.
type ListStatus struct {
	Bundle  string `json:"bundle"`
	List    string `json:"list"`
	Queued  int    `json:"queued"`
	Running int    `json:"running"`
	Done    int    `json:"done"`
	Stopped int    `json:"stopped"`
	Held    int    `json:"held"`
	// Settled counts those of Done that a person counted as done.
	Settled int `json:"settled,omitempty"`
}

func (s *ListStatus) fields() []any {
	return []any{&s.Bundle, &s.List, &s.Queued, &s.Running, &s.Done, &s.Stopped, &s.Held, &s.Settled}
}

// ItemStatus is one item as it stands.
type ItemStatus struct {
	Bundle string `json:"bundle"`
	List   string `json:"list"`
	Row    int    `json:"row"`
	State  State  `json:"state"`
	Worker string `json:"worker"`
	Run    string `json:"run,omitempty"`
	Reason string `json:"reason,omitempty"`
	// Repair is the fix that it waits on.
	Repair string `json:"repair,omitempty"`
}

func (s *ItemStatus) fields() []any {
	return []any{&s.Bundle, &s.List, &s.Row, &s.State, &s.Worker, &s.Run, &s.Reason, &s.Repair}
}

// Status counts every list, and describes up to limit items.
func (q *Queue) Status(ctx context.Context, limit int) (*Status, error) {
	const count = `SELECT bundle, list,
		count(*) FILTER (WHERE state = 'queued'), count(*) FILTER (WHERE state = 'running'),
		count(*) FILTER (WHERE state = 'done'), count(*) FILTER (WHERE state = 'stopped'),
		count(*) FILTER (WHERE state = 'held'), count(*) FILTER (WHERE state = 'done' AND outcome = 'settled')
		FROM items GROUP BY bundle, list ORDER BY min(id)`
	lists, err := sqlrows.Collect(ctx, q.items.db, (*ListStatus).fields, count)
	if err != nil {
		return nil, err
	}
	const describe = `SELECT bundle, list, line, state, worker, run, reason, repair FROM items
		WHERE state IN ('running', 'held', 'stopped') ORDER BY state <> 'running', state, id LIMIT $1`
	items, err := sqlrows.Collect(ctx, q.items.db, (*ItemStatus).fields, describe, limit)
	if err != nil {
		return nil, err
	}
	// Neither is nil, so that JSON has an empty list for none.
	return &Status{Lists: append([]ListStatus{}, lists...), Items: append([]ItemStatus{}, items...)}, nil
}

// listSource is a list that is being queued for the shared bundle at an address.
type listSource struct {
	list        *worklist.List
	address     string
	recordParam string
}

// recordParam is the first parameter that picks something on screen, or "" for a flow that makes a new record.
func recordParam(flow *bundles.Flow) string {
	for _, name := range flow.AlwaysPicking(bundles.Picking) {
		if flow.Params[name].List == "" && flow.Params[name].Given() {
			return name
		}
	}
	return ""
}

// identity is the same each time that an item is queued.
func (s listSource) identity(item *worklist.Item) string {
	return digest(s.address, item.Key, s.list.Identity(item))
}

// record names what an item writes to. A new record is known by all of its values.
func (s listSource) record(item *worklist.Item) string {
	if s.recordParam == "" {
		return digest(s.address, s.list.Identity(item))
	}
	return digest(s.recordParam, strings.ToLower(strings.TrimSpace(item.Params[s.recordParam])))
}

func digest(parts ...string) string {
	return fmt.Sprintf("%.16x", sha256.Sum256([]byte(strings.Join(parts, "\x00"))))
}
