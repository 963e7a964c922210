package store

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/reprise/reprise/internal/sqlrows"
	"github.com/reprise/reprise/runner"
	"github.com/reprise/reprise/verifier"
	"github.com/reprise/reprise/verifier/ledger"
)

// batchTable keeps the lists that have been run.
type batchTable struct {
	batches sqlrows.Documents[runner.Batch]
	runs    sqlrows.Documents[runner.Record]
}

func batchID(b *runner.Batch) string {
	id, _ := json.Marshal([]string{b.Task.Label, b.Name}) // Texts cannot fail.
	return string(id)
}

// Batches lists them all, the latest first.
func (t batchTable) Batches(ctx context.Context) ([]*runner.Batch, error) {
	if err := t.adoptEarlierLists(ctx); err != nil {
		return nil, err
	}
	return t.batches.List(ctx, sqlrows.Query{OrderBy: "updated DESC"})
}

// PutBatch adds a batch or replaces it. Its keys stay.
func (t batchTable) PutBatch(ctx context.Context, b *runner.Batch) error {
	const put = `INSERT INTO batches (data, id, updated) VALUES ($1, $2, $3)
		ON CONFLICT (id) DO UPDATE SET data = excluded.data, updated = excluded.updated`
	return t.batches.Put(ctx, b, nil, put, batchID(b), b.Updated.UnixMicro())
}

// RowKeys gives the ledger's keys of the rows that a batch has had.
func (t batchTable) RowKeys(ctx context.Context, b *runner.Batch, each func(key string) error) error {
	return t.eachKey(ctx, each, "SELECT row_keys FROM batch_rows WHERE batch = $1", batchID(b))
}

// AttemptKeys gives the key of every attempt in the ledger.
func (t batchTable) AttemptKeys(ctx context.Context, each func(key string) error) error {
	return t.eachKey(ctx, each, "SELECT write_key FROM attempts")
}

// eachKey runs a query whose rows are keys with a space between them.
func (t batchTable) eachKey(ctx context.Context, each func(key string) error, query string, args ...any) error {
	var keys string
	var failure error
	give := func() {
		for key := range strings.FieldsSeq(keys) {
			if failure == nil {
				failure = each(key)
			}
		}
	}
	err := sqlrows.ForEach(ctx, t.batches.DB, query, []any{&keys}, give, args...)
	return cmp.Or(err, failure)
}

// keysAtOnce is how many keys are stored together, so that a long list is never in memory whole.
const keysAtOnce = 10_000

// AddRowKeys adds to the keys of the rows that a batch has had.
func (t batchTable) AddRowKeys(ctx context.Context, b *runner.Batch, keys iter.Seq[string]) error {
	var some []string
	add := func() error {
		const statement = "INSERT INTO batch_rows (batch, row_keys) VALUES ($1, $2)"
		if _, err := t.batches.DB.ExecContext(ctx, statement, batchID(b), strings.Join(some, " ")); err != nil {
			return fmt.Errorf("the state in %s cannot be written: %w", t.batches.Store, err)
		}
		some = some[:0]
		return nil
	}
	for key := range keys {
		if len(some) == keysAtOnce {
			if err := add(); err != nil {
				return err
			}
		}
		some = append(some, key)
	}
	if len(some) == 0 {
		return nil
	}
	return add()
}

// adoptEarlierLists finishes the store's fifth migration, once: each list that an earlier release ran gets a batch.
func (t batchTable) adoptEarlierLists(ctx context.Context) error {
	db := t.batches.DB
	err := db.QueryRowContext(ctx, "SELECT 1 FROM settings WHERE name = 'runs_need_batches'").Scan(new(int))
	if errors.Is(err, sql.ErrNoRows) {
		return nil
	}
	if err != nil {
		return err
	}
	found, err := t.earlierLists(ctx)
	if err != nil {
		return err
	}
	const add = `INSERT INTO batches (data, id, updated) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING`
	for id, list := range found {
		if err := t.AddRowKeys(ctx, &list.batch, slices.Values(list.keys)); err != nil {
			return err
		}
		if err := t.batches.Put(ctx, &list.batch, nil, add, id, list.batch.Updated.UnixMicro()); err != nil {
			return err
		}
	}
	_, err = db.ExecContext(ctx, "DELETE FROM settings WHERE name = 'runs_need_batches'")
	return err
}

type earlierList struct {
	batch runner.Batch
	keys  []string
}

// earlierLists groups the attempts by the lists that their runs name, and gives those by their ids.
func (t batchTable) earlierLists(ctx context.Context) (map[string]*earlierList, error) {
	rows, err := t.batches.DB.QueryContext(ctx, "SELECT entry FROM attempts ORDER BY updated")
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	found := map[string]*earlierList{}
	for rows.Next() {
		var text []byte
		var e ledger.Entry
		if err := errors.Join(rows.Scan(&text), json.Unmarshal(text, &e)); err != nil {
			return nil, err
		}
		if !e.KeyedByOrigin() || e.Run == "" {
			continue
		}
		var q sqlrows.Query
		q.Where("id = ?", e.Run)
		runs, err := t.runs.List(ctx, q)
		if err != nil {
			return nil, err
		}
		for _, run := range runs {
			addToList(found, &e, run)
		}
	}
	return found, rows.Err()
}

func addToList(found map[string]*earlierList, e *ledger.Entry, run *runner.Record) {
	name, _ := verifier.ParseRowKey(run.Key)
	if name == "" {
		return
	}
	batch := runner.Batch{Name: name, Task: e.Origin(), KeyedByOrigin: true}
	id := batchID(&batch)
	if found[id] == nil {
		found[id] = &earlierList{batch: batch}
	}
	list := found[id]
	list.batch.Updated = e.Updated
	list.keys = append(list.keys, e.Key)
	shape := slices.Sorted(maps.Keys(run.Params))
	known := slices.ContainsFunc(list.batch.Shapes, func(other []string) bool { return slices.Equal(other, shape) })
	if shape != nil && !known {
		list.batch.Shapes = append(list.batch.Shapes, shape)
	}
}
