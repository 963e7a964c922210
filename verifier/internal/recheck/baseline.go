package recheck

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/reprise/reprise/verifier/internal/digest"
	"github.com/reprise/reprise/verifier/internal/judge"
	"github.com/reprise/reprise/verifier/ledger"
	"github.com/reprise/reprise/verifier/source"
)

const (
	// mostBaselineRows bounds the database whose baselines are indexed, since each process reads it whole once.
	mostBaselineRows = 100_000
	// staysLarge is how long a database that had more is not read again, and keepBaseline how long an index is kept.
	staysLarge   = 24 * time.Hour
	keepBaseline = 7 * 24 * time.Hour

	// nextItemWithin is how long a baseline stays open after its verdict, for the next index to be made from its own.
	nextItemWithin = 2 * time.Second

	baselinePrefix = "before-"
	largePrefix    = "large-"
)

// Baselines keeps an index of the database as it was before each write, for as long as the write has no verdict. A
// write whose check was cut off can then be judged all the same. It is safe for concurrent use.
type Baselines struct {
	reader  source.Reader
	ledger  ledger.Ledger
	indexer *indexer
	swept   sync.Once
}

// NewBaselines keeps none unless the ledger outlives the process and the reader is of a SQL database.
func NewBaselines(reader source.Reader, l ledger.Ledger) *Baselines {
	return &Baselines{reader: reader, ledger: l, indexer: newIndexer()}
}

// Close waits for the indexes that are still needed.
func (b *Baselines) Close() { b.indexer.close() }

func (b *Baselines) path(prefix, name string) string { return indexPath(b.ledger, prefix+name) }

// Keep indexes the database as it is now for an attempt, in the background. Calling drop says that the index is no
// longer needed. A failure only leaves a write that is cut off to a person.
func (b *Baselines) Keep(ctx context.Context, secret digest.Secret, e *ledger.Entry, scope source.Scope) (drop func()) {
	large := b.path(largePrefix, e.Database)
	_, durable := b.ledger.(ledger.Durable)
	if !durable || !b.reader.Dialect().IsSQL() || youngerThan(large, staysLarge) {
		return func() {}
	}
	b.swept.Do(func() { b.sweep(ctx) })
	taken := time.Now()
	snapshot, err := b.reader.Snapshot(ctx, scope)
	if err != nil {
		return func() {}
	}
	next := &indexed{snapshot: snapshot, taken: taken, scope: scope, path: b.path(baselinePrefix, e.ID)}
	next.proceed = func(rows int) error {
		if rows > mostBaselineRows {
			return errors.Join(errTooManyRows, os.WriteFile(large, nil, 0o600))
		}
		if next.dropped.Load() && b.indexer.closing.Load() {
			return context.Canceled
		}
		return nil
	}
	b.indexer.add(secret, next)
	return func() {
		next.drop()
		b.indexer.forgetAfter(nextItemWithin, next)
	}
}

func youngerThan(path string, age time.Duration) bool {
	info, err := os.Stat(path)
	return err == nil && time.Since(info.ModTime()) < age
}

// sweep removes the indexes that processes left behind and that no attempt needs.
func (b *Baselines) sweep(ctx context.Context) {
	files, _ := os.ReadDir(b.ledger.IndexDir()) // There is no folder before the first index.
	for _, file := range files {
		name, isBaseline := strings.CutPrefix(file.Name(), baselinePrefix)
		if !isBaseline || filepath.Ext(name) != rowsFile {
			continue
		}
		id := strings.TrimSuffix(name, rowsFile)
		entries, err := b.ledger.Entries(ctx, ledger.Filter{ID: id})
		if err != nil {
			return
		}
		if len(entries) == 0 || !mayNeedBaseline(entries[0]) {
			removeIndex(b.path(baselinePrefix, id))
		}
	}
}

func mayNeedBaseline(e *ledger.Entry) bool {
	decided := e.State == ledger.Done || e.State == ledger.Unwritten
	return !decided && time.Since(e.Started) < keepBaseline
}

// Since gives the window from an attempt's baseline to a snapshot, less what our finished writes have done meanwhile.
// A value that is no longer in the database is a hash, and so fits nothing that a contract asks for.
func (b *Baselines) Since(
	ctx context.Context,
	secret digest.Secret,
	e *ledger.Entry,
	scope source.Scope,
	now source.Snapshot,
) (judge.Window, error) {
	b.indexer.drain()
	w := owedWrite{entry: e, scope: scope, path: b.path(baselinePrefix, e.ID)}
	var err error
	if w.index, err = readIndex(secret, w.path); err != nil {
		return judge.Window{}, err
	}
	if err := w.index.matches(w.path + rowsFile); err != nil {
		return judge.Window{}, err
	}
	moved, err := diffWithIndex(ctx, secret, now, w)
	if err != nil {
		return judge.Window{}, err
	}
	if len(w.index.schemaChanges(moved.now)) > 0 {
		return judge.Window{}, errors.New("the database's structure has changed")
	}
	finished := ledger.Filter{Database: e.Database, UpdatedSince: e.Started, States: []ledger.State{ledger.Done}}
	later, err := readAttempts(ctx, b.ledger, finished, nil)
	if err != nil {
		return judge.Window{}, err
	}
	left := &unexplained{diff: moved, ours: later.ourWrites(e.Effects)}
	if err := left.moveTo(w.index, w.path+logFile, e.Started); err != nil {
		return judge.Window{}, err
	}
	diff := left.changes(w.index, scope)
	period := source.Period{From: e.Started, To: time.Now()}
	return judge.Window{Before: rewound{now, diff}, After: now, Diff: diff, Period: period}, nil
}

// rewound is a snapshot with some changes taken back.
type rewound struct {
	source.Snapshot
	diff *source.Diff
}

func (r rewound) Find(ctx context.Context, table string, where source.Row, limit int) ([]source.Row, error) {
	rows, err := r.Snapshot.Find(ctx, table, where, 0)
	if err != nil {
		return nil, err
	}
	for _, c := range r.diff.Changes {
		if c.Table != table {
			continue
		}
		if i := slices.IndexFunc(rows, func(row source.Row) bool { return row.Key(nil) == c.After.Key(nil) }); i >= 0 {
			rows = slices.Delete(rows, i, i+1)
		}
		if c.Before != nil && c.Before.Holds(where) {
			rows = append(rows, c.Before)
		}
	}
	if limit > 0 && len(rows) > limit {
		rows = rows[:limit]
	}
	return rows, nil
}

func (r rewound) Scan(ctx context.Context, table string, each func(source.Row) error) error {
	rows, err := r.Find(ctx, table, nil, 0)
	for _, row := range rows {
		if err := each(row); err != nil {
			return err
		}
	}
	return err
}

func (rewound) Query(context.Context, string, source.Row) ([]source.Row, error) {
	return nil, errors.New("an index answers no query")
}
