package fleet_test

import (
	"context"
	"fmt"
	"testing"
	"time"

	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/replay"
	"github.com/reprise/reprise/runner"
	"github.com/reprise/reprise/runner/store"
	"github.com/reprise/reprise/test/rig"
	"github.com/reprise/reprise/test/rig/dbrig"
	"github.com/reprise/reprise/verifier"
)

func BenchmarkQueueAdd(b *testing.B) {
	for _, rows := range []int{400, 100_000} {
		b.Run(fmt.Sprint(rows), func(b *testing.B) {
			_, q := open(b, dbrig.NewPostgres(b, "fsync=on").Database(b, "").URL)
			path := sheet(b, rows, rows/4)
			b.ResetTimer()
			if added := add(b, q, path); added != rows {
				b.Fatalf("%d items were queued", added)
			}
		})
	}
}

// BenchmarkQueueDrain has workers with no desktop make the calls on the store that a run makes, with no pause.
func BenchmarkQueueDrain(b *testing.B) {
	const items = 2000
	for _, workers := range []int{1, 10, 100} {
		b.Run(fmt.Sprint(workers), func(b *testing.B) {
			db := dbrig.NewPostgres(b, "fsync=on", "synchronous_commit=on", "max_connections=700").Database(b, "")
			_, q := open(b, db.URL)
			add(b, q, sheet(b, items, items))
			drain(b, db.URL, workers, func(s *store.Store) desktop {
				v := verifier.New(nil, s)
				return func(ctx context.Context, item runner.Item) (*runner.Record, error) {
					return simulate(ctx, b, s, v, item), nil
				}
			})
			var done, span float64
			const measure = "SELECT count(*), (max(ended) - min(ended)) / 1e6 FROM items WHERE state = 'done'"
			rig.Check(b, db.QueryRowContext(b.Context(), measure).Scan(&done, &span))
			if done != items {
				b.Fatalf("%v items are done", done)
			}
			b.ReportMetric(1000*span/items, "ms/item")
			b.ReportMetric(items/span, "items/s")
		})
	}
}

func simulate(
	ctx context.Context,
	b *testing.B,
	s *store.Store,
	v *verifier.Verifier,
	item runner.Item,
) *runner.Record {
	check := func(err error) {
		if err != nil {
			b.Error(err)
		}
	}
	record := &runner.Record{
		ID:      runner.NewID(time.Now()),
		Bundle:  item.Bundle.Address(),
		Params:  item.Params,
		Started: time.Now(),
		Steps:   make([]replay.StepResult, 8),
	}
	_, err := v.RecheckDue(ctx)
	check(err)
	_, err = s.LastRun(ctx, record.Bundle)
	check(err)
	check(s.PutRun(ctx, record))
	values := bundles.NewValues(item.Bundle.Flow.Params, item.Params)
	attempt, err := v.Begin(ctx, verifier.Write{Label: "note", Key: item.Write.Key, Params: values.Stored()})
	check(err)
	if err != nil {
		return runner.Refusal(err)
	}
	check(attempt.Sending(ctx))
	for range 2 { // Before the quiet period and after it.
		_, err = item.Write.Declared(ctx)
		check(err)
	}
	_, err = attempt.Check(ctx)
	check(err)
	_, err = s.Proposals(ctx, record.Bundle, "canary")
	check(err)
	record.Outcome = replay.Unverified
	record.Attempt = attempt.ID()
	check(s.PutRun(ctx, record))
	return record
}
