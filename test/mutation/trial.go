package mutation

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/reprise/reprise/verifier"
	"github.com/reprise/reprise/verifier/source"
	"github.com/reprise/reprise/verifier/verdict"
)

// Watch is a database just before a save.
type Watch struct {
	reader  source.Reader
	before  source.Snapshot
	scope   source.Scope
	started time.Time
}

// Begin is called before the save, with the scope of its contract.
func Begin(ctx context.Context, reader source.Reader, scope source.Scope) (*Watch, error) {
	started := time.Now()
	before, err := reader.Snapshot(ctx, scope)
	return &Watch{reader: reader, before: before, scope: scope, started: started}, err
}

// Close ends the watch. The reader is the caller's.
func (w *Watch) Close() error { return w.before.Close() }

// Report is what a contract made of a save's mutations.
type Report struct {
	// Stopped are those that were not confirmed, and Passed the others.
	Stopped, Passed []Mutation
}

// Missed lists the mutations that had to be stopped, and passed.
func (r Report) Missed() []Mutation {
	return slices.DeleteFunc(slices.Clone(r.Passed), func(m Mutation) bool { return !m.MustStop() })
}

// Try is called after the save, with its values and its contract, or several for a task that saves more than
// once. It is an error if the real save is not confirmed.
func (w *Watch) Try(ctx context.Context, params verifier.Params, contracts ...*verifier.Contract) (Report, error) {
	after, err := w.reader.Snapshot(ctx, w.scope)
	if err != nil {
		return Report{}, err
	}
	defer after.Close()
	diff, err := after.Since(ctx, w.before)
	if err != nil {
		return Report{}, err
	}
	m := &mutator{before: w.before, changes: diff.Changes, entered: texts(params)}
	if m.catalog, err = after.Catalog(ctx); err != nil {
		return Report{}, err
	}
	if err := m.readSamples(ctx); err != nil {
		return Report{}, err
	}
	var writes []verifier.Observed
	for _, c := range contracts {
		final := *c
		final.RecheckAfterS = 0
		writes = append(writes, verifier.Observed{Contract: &final, Params: params, Started: w.started})
	}
	real, objection, err := w.judge(ctx, &view{Snapshot: after, diff: diff}, writes)
	if err != nil {
		return Report{}, err
	}
	if objection != nil {
		return Report{}, fmt.Errorf("the real save is %s: %s", objection.Verdict, objection.Summary())
	}
	var report Report
	for _, one := range m.all() {
		one.Bookkeeping = !isEffect(m.catalog, diff.Changes[one.change], real)
		_, objection, err := w.judge(ctx, newView(after, diff, one), writes)
		switch {
		case err != nil:
			return Report{}, fmt.Errorf("%s: %w", one, err)
		case objection == nil:
			report.Passed = append(report.Passed, one)
		default:
			report.Stopped = append(report.Stopped, one)
		}
	}
	return report, nil
}

// judge gives the changed rows as the judge saw them, or else the first result that is no confirmation.
func (w *Watch) judge(
	ctx context.Context,
	after *view,
	writes []verifier.Observed,
) (rows []verdict.ChangedRow, objection *verifier.Result, err error) {
	v := verifier.New(w.reader, verifier.NewMemoryLedger())
	defer v.Close()
	window := verifier.Window{Before: w.before, After: after, Keep: func() source.Snapshot { return after }}
	batch := v.CheckBatch(ctx, window, writes)
	for i := range writes {
		result, err := batch.Conclude(ctx, i)
		switch {
		case err != nil:
			return nil, nil, err
		case slices.Contains(result.Receipt.Causes, verdict.Unreadable):
			return nil, nil, fmt.Errorf("the judge failed: %s", result.Summary())
		case result.Verdict != verifier.Confirmed:
			return nil, result, nil
		}
		rows = append(rows, result.Rows...)
	}
	return rows, nil, nil
}

func isEffect(catalog *source.Catalog, c source.Change, judged []verdict.ChangedRow) bool {
	key := c.Row().Key(catalog.Table(c.Table).Key)
	return slices.ContainsFunc(judged, func(row verdict.ChangedRow) bool {
		return row.Role == verdict.RoleEffect && row.Table == c.Table && row.Key == key
	})
}

func texts(params verifier.Params) []string {
	rows := []source.Row{params.Values}
	for _, items := range params.Lists {
		rows = append(rows, items...)
	}
	var all []string
	for _, row := range rows {
		for _, v := range row {
			all = append(all, v.Text)
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(all)))
}
