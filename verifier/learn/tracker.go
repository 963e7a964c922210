package learn

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/reprise/reprise/verifier"
)

// Evidence is what a demonstration did to a database, with all that learning needs to know of it.
type Evidence struct {
	Dialect verifier.Dialect `json:"dialect"`
	// Actions holds what changed after each mark.
	Actions []verifier.Diff `json:"actions"`
	// Idle is what changed while the person did nothing, before the first action and after the last.
	Idle   []verifier.Change          `json:"idle,omitempty"`
	Tables map[string]*verifier.Table `json:"tables"`
	// Referred are the rows that changed rows refer to, by table.
	Referred map[string][]verifier.Row `json:"referred,omitempty"`
	// Skipped are the tables that were not read.
	Skipped []string `json:"skipped,omitempty"`

	// crowded is set once colleagues whom nothing names have been sifted out.
	crowded bool
}

// Validate checks evidence that was read from a file.
func (e *Evidence) Validate() error {
	for name, table := range e.Tables {
		if table != nil &&
			slices.ContainsFunc(
				table.ForeignKeys,
				func(fk verifier.ForeignKey) bool { return len(fk.Columns) == 0 || len(fk.References) == 0 },
			) {
			return fmt.Errorf("the table %q has a foreign key with no columns", name)
		}
	}
	return nil
}

// Tracker follows a database through a demonstration.
type Tracker struct {
	reader   verifier.Reader
	scope    verifier.Scope
	last     verifier.Snapshot
	evidence Evidence
}

// Track starts to follow a database, without the tables in skip.
func Track(ctx context.Context, r verifier.Reader, skip ...string) (*Tracker, error) {
	t := &Tracker{reader: r, scope: verifier.Scope{Skip: skip}}
	t.evidence = Evidence{
		Dialect:  r.Dialect(),
		Tables:   map[string]*verifier.Table{},
		Referred: map[string][]verifier.Row{},
		Skipped:  skip,
	}
	var err error
	if t.last, err = r.Snapshot(ctx, t.scope); err != nil {
		return nil, err
	}
	return t, nil
}

// Mark is called just before an action takes effect. It returns what changed since the last mark.
func (t *Tracker) Mark(ctx context.Context) (*verifier.Diff, error) {
	diff, err := t.close(ctx)
	t.evidence.Actions = append(t.evidence.Actions, verifier.Diff{})
	return diff, err
}

// close gives what has changed to the latest action, or before the first to nobody.
func (t *Tracker) close(ctx context.Context) (*verifier.Diff, error) {
	diff, err := t.advance(ctx)
	if err != nil {
		return nil, err
	}
	if n := len(t.evidence.Actions); n > 0 {
		t.evidence.Actions[n-1] = *diff
	} else {
		t.evidence.Idle = diff.Changes
	}
	return diff, nil
}

func (t *Tracker) advance(ctx context.Context) (*verifier.Diff, error) {
	if stale, err := t.last.Stale(ctx); !stale || err != nil {
		return &verifier.Diff{}, err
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

func (t *Tracker) gather(ctx context.Context, now verifier.Snapshot, diff *verifier.Diff) error {
	catalog, err := now.Catalog(ctx)
	for i := 0; err == nil && i < len(diff.Changes); i++ {
		depth := 2
		if i >= mostGathered {
			depth = 0
		}
		err = t.follow(ctx, now, catalog, diff.Changes[i].Table, diff.Changes[i].Row(), depth)
	}
	if err == nil {
		t.evidence.linkByValue(diff.Changes[:min(len(diff.Changes), mostGathered)])
	}
	return err
}

// follow keeps a row's table, and the rows that it refers to.
func (t *Tracker) follow(
	ctx context.Context,
	now verifier.Snapshot,
	catalog *verifier.Catalog,
	name string,
	row verifier.Row,
	depth int,
) error {
	if t.evidence.Tables[name] == nil {
		t.evidence.Tables[name] = withImpliedKeys(catalog, name)
	}
	for _, fk := range t.evidence.Tables[name].ForeignKeys {
		where := verifier.Row{fk.References[0]: row[fk.Columns[0]]}
		if depth == 0 || len(fk.Columns) > 1 || row[fk.Columns[0]].IsNull() || !t.scope.Covers(fk.Table) ||
			slices.ContainsFunc(t.evidence.Referred[fk.Table], func(r verifier.Row) bool { return r.Holds(where) }) {
			continue
		}
		rows, err := now.Find(ctx, fk.Table, where, 1)
		if err == nil && len(rows) == 1 {
			t.evidence.Referred[fk.Table] = append(t.evidence.Referred[fk.Table], rows[0])
			err = t.follow(ctx, now, catalog, fk.Table, rows[0], depth-1)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// lull is how long Finish waits for the last action's write, and then again to see who else is writing.
const lull = 250 * time.Millisecond

// Finish ends the demonstration.
func (t *Tracker) Finish(ctx context.Context) (*Evidence, error) {
	time.Sleep(lull)
	if _, err := t.close(ctx); err != nil {
		return nil, err
	}
	time.Sleep(lull)
	diff, err := t.advance(ctx)
	if err != nil {
		return nil, err
	}
	t.evidence.Idle = append(t.evidence.Idle, diff.Changes...)
	t.evidence.Scrub()
	return &t.evidence, nil
}

// Close ends the tracker. The reader is the caller's.
func (t *Tracker) Close() error { return t.last.Close() }
