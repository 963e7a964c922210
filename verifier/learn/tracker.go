package learn

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/reprise/reprise/verifier/source"
)

// Tracker follows a database through a demonstration.
type Tracker struct {
	reader  source.Reader
	scope   source.Scope
	last    source.Snapshot
	capture Capture
}

// Track starts to follow a database, without the tables in skip.
func Track(ctx context.Context, r source.Reader, skip ...string) (*Tracker, error) {
	t := &Tracker{reader: r, scope: source.Scope{Skip: skip}}
	t.capture = Capture{
		Dialect:  r.Dialect(),
		Tables:   map[string]*source.Table{},
		Referred: map[string][]source.Row{},
		Skipped:  skip,

		Period:    source.Period{From: time.Now()},
		History:   map[string]*Sample{},
		Referring: map[string][]string{},
	}
	var err error
	if t.last, err = r.Snapshot(ctx, t.scope); err != nil {
		return nil, err
	}
	return t, nil
}

// Mark is called just before an action takes effect. It returns what changed since the last mark.
func (t *Tracker) Mark(ctx context.Context) (*source.Diff, error) {
	diff, err := t.endAction(ctx)
	t.capture.Actions = append(t.capture.Actions, source.Diff{})
	return diff, err
}

// endAction gives what has changed to the latest action, or before the first to nobody.
func (t *Tracker) endAction(ctx context.Context) (*source.Diff, error) {
	diff, err := t.advance(ctx)
	if err != nil {
		return nil, err
	}
	if n := len(t.capture.Actions); n > 0 {
		t.capture.Actions[n-1] = *diff
	} else {
		t.capture.Idle = diff.Changes
	}
	return diff, nil
}

func (t *Tracker) advance(ctx context.Context) (*source.Diff, error) {
	if stale, err := t.last.Stale(ctx); !stale || err != nil {
		return &source.Diff{}, err
	}
	now, err := t.reader.Snapshot(ctx, t.scope)
	if err != nil {
		return nil, err
	}
	diff, err := now.Since(ctx, t.last)
	if err == nil {
		err = t.gather(ctx, now, diff)
	}
	earlier := t.last
	t.last = now
	return diff, errors.Join(err, earlier.Close())
}

// mostGathered bounds the look-ups for one action. A save touches tens of rows; more are other people's.
const mostGathered = 500

func (t *Tracker) gather(ctx context.Context, now source.Snapshot, diff *source.Diff) error {
	catalog, err := now.Catalog(ctx)
	if err != nil {
		return err
	}
	for i, c := range diff.Changes {
		depth := farthestLink
		if i >= mostGathered {
			depth = 0
		}
		if err := t.follow(ctx, now, catalog, c.Table, c.Row(), depth); err != nil {
			return err
		}
	}
	return nil
}

// follow keeps a row's table, and the rows that it refers to through at most depth foreign keys.
func (t *Tracker) follow(
	ctx context.Context,
	now source.Snapshot,
	catalog *source.Catalog,
	table string,
	row source.Row,
	depth int,
) error {
	if t.capture.Tables[table] == nil {
		t.capture.Tables[table] = catalog.Table(table)
	}
	if depth == 0 {
		return nil
	}
	for _, fk := range t.capture.Tables[table].ForeignKeys {
		key := row[fk.Columns[0]]
		where := source.Row{fk.References[0]: key}
		kept := slices.ContainsFunc(t.capture.Referred[fk.Table], func(r source.Row) bool { return r.Holds(where) })
		if kept || len(fk.Columns) > 1 || key.IsNull() || !t.scope.Covers(fk.Table) {
			continue
		}
		rows, err := now.Find(ctx, fk.Table, where, 1)
		if err != nil {
			return err
		}
		if len(rows) != 1 {
			continue
		}
		t.capture.Referred[fk.Table] = append(t.capture.Referred[fk.Table], rows[0])
		if err := t.follow(ctx, now, catalog, fk.Table, rows[0], depth-1); err != nil {
			return err
		}
	}
	return nil
}

// lull is how long Finish waits for the last action's write, and then again to see who else is writing.
const lull = 250 * time.Millisecond

// awaitChange waits, for at most some time, until the database differs from what it was at the last mark.
func (t *Tracker) awaitChange(ctx context.Context, limit time.Duration) error {
	for deadline := time.Now().Add(limit); time.Now().Before(deadline); time.Sleep(lull) {
		if stale, err := t.last.Stale(ctx); stale || err != nil {
			return err
		}
	}
	return nil
}

// End takes in the demonstration's last changes. Finish does so too, unless it has been done.
func (t *Tracker) End(ctx context.Context) error {
	if !t.capture.Period.To.IsZero() {
		return nil
	}
	time.Sleep(lull)
	if _, err := t.endAction(ctx); err != nil {
		return err
	}
	time.Sleep(lull)
	diff, err := t.advance(ctx)
	if err != nil {
		return err
	}
	t.capture.Idle = append(t.capture.Idle, diff.Changes...)
	t.capture.Period.To = time.Now()
	return nil
}

// Finish ends the demonstration, and samples the rows that were there before it. The texts are those that were
// typed, picked or clicked. With any, the capture keeps rows that hold them, and fewer that bear on nothing.
func (t *Tracker) Finish(ctx context.Context, texts ...string) (*Capture, error) {
	if err := t.End(ctx); err != nil {
		return nil, err
	}
	catalog, err := t.last.Catalog(ctx)
	if err != nil {
		return nil, err
	}
	s := sampler{
		probe:    probe{t.last, t.capture.Dialect},
		catalog:  catalog,
		scope:    t.scope,
		capture:  &t.capture,
		texts:    texts,
		deadline: time.Now().Add(samplingTime),
		read:     map[string]*Sample{},
		limits:   map[string]int{},
	}
	s.run(ctx)
	t.capture.hideTokens(texts)
	t.capture.Scrub()
	return &t.capture, nil
}

// Close ends the tracker. The reader is the caller's.
func (t *Tracker) Close() error { return t.last.Close() }
