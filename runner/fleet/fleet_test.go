package fleet_test

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/internal/sharedpath"
	"github.com/reprise/reprise/replay"
	"github.com/reprise/reprise/runner"
	"github.com/reprise/reprise/runner/fleet"
	"github.com/reprise/reprise/runner/store"
	"github.com/reprise/reprise/runner/worklist"
	"github.com/reprise/reprise/test/rig"
	"github.com/reprise/reprise/test/rig/dbrig"
	"github.com/reprise/reprise/verifier"
)

const flow = `version: 1
window: Shop
params:
  customer: {type: text}
  note: {type: text}
steps:
  - click: {role: row, showing: {param: customer}}
  - type: {param: note}
    into: {role: textbox, label: Note}
  - click: {role: button, name: Save}
    saves: unchecked
`

func open(t testing.TB, url string) (*store.Store, *fleet.Queue) {
	s, err := store.OpenAt(t.Context(), t.TempDir(), url)
	rig.Check(t, err)
	t.Cleanup(func() { _ = s.Close() })
	q, err := fleet.Open(t.Context(), s)
	rig.Check(t, err)
	return s, q
}

// sheet writes a list of notes for some customers in turn.
func sheet(t testing.TB, rows, customers int) string {
	var text strings.Builder
	text.WriteString("customer,note\n")
	for i := range rows {
		fmt.Fprintf(&text, "C-%d,%d\n", i%customers, i)
	}
	path := filepath.Join(t.TempDir(), "notes.csv")
	rig.Check(t, os.WriteFile(path, []byte(text.String()), 0o600))
	return path
}

func add(t testing.TB, q *fleet.Queue, path string) int {
	b, err := bundles.Parse("note", bundles.Files{bundles.FlowFile: []byte(flow)})
	rig.Check(t, err)
	list, err := worklist.Load(path, &b.Flow, worklist.Options{})
	rig.Check(t, err)
	added, err := q.Add(t.Context(), b, list, false)
	rig.Check(t, err)
	return added
}

// desktop stands in for a runner.
type desktop func(context.Context, runner.Item) (*runner.Record, error)

func (d desktop) Run(ctx context.Context, item runner.Item) (*runner.Record, error) {
	record, err := d(ctx, item)
	record.Digest = item.Bundle.Digest()
	return record, err
}

func (desktop) Recheck(context.Context) error { return nil }

// drain runs workers, each with a store of its own as a process has, until the queue is empty.
func drain(t testing.TB, url string, count int, seat func(*store.Store) desktop) {
	var workers []*fleet.Worker
	for range count {
		s, q := open(t, url)
		workers = append(
			workers,
			&fleet.Worker{
				Queue:   q,
				Desktop: seat(s),
				Lease:   time.Minute,
				Drain:   true,
				Log:     slog.New(slog.DiscardHandler),
			},
		)
	}
	var all sync.WaitGroup
	for _, w := range workers {
		all.Go(func() {
			if err := w.Run(rig.Context(t)); err != nil {
				t.Error(err)
			}
		})
	}
	all.Wait()
}

func TestEachRecordsItemsRunInOrderAndOnlyUnwrittenOnesAgain(t *testing.T) {
	url := dbrig.Postgres(t).URL
	_, q := open(t, url)
	path := sheet(t, 60, 5)
	add(t, q, path)
	var mu sync.Mutex
	ran := map[string]string{}
	stops := map[string]runner.Record{
		"0": {
			Outcome: replay.Halted,
			Cause:   replay.Missing,
		},
		"1": {Outcome: replay.Halted, Cause: replay.Rejected},
		"7": {Outcome: replay.Reconcile},
	}
	drain(t, url, 4, func(*store.Store) desktop {
		return func(_ context.Context, item runner.Item) (*runner.Record, error) {
			mu.Lock()
			defer mu.Unlock()
			ran[item.Params["customer"]] += " " + item.Params["note"]
			if stop, ok := stops[item.Params["note"]]; ok {
				return &stop, nil
			}
			return &runner.Record{Outcome: replay.Verified}, nil
		}
	})
	for customer, want := range map[string]string{
		"C-0": " 0 0 0 5 10 15 20 25 30 35 40 45 50 55", "C-1": " 1 6 11 16 21 26 31 36 41 46 51 56", "C-2": " 2 7", "C-4": " 4 9 14 19 24 29 34 39 44 49 54 59",
	} {
		if ran[customer] != want {
			t.Errorf("%s had%s, want%s", customer, ran[customer], want)
		}
	}
	status, err := q.Status(t.Context(), 10)
	rig.Check(t, err)
	if want := (fleet.Tally{Bundle: sharedpath.Address("note"), List: "notes", Queued: 10, Done: 47, Stopped: 2, Held: 1}); status.Lists[0] != want {
		t.Errorf("got %+v, want %+v", status.Lists[0], want)
	}
	if again := add(t, q, path); again != 3 {
		t.Errorf("adding the list again queued %d items, and not the three that had ended unfinished", again)
	}
}

func TestASharedFileIsReplacedOnlyFromWhatWasRead(t *testing.T) {
	s, q := open(t, dbrig.Postgres(t).URL)
	add(t, q, sheet(t, 1, 1))
	path := filepath.Join(sharedpath.Address("note"), bundles.FlowFile)
	rig.Check(t, s.KeepFile(t.Context(), path, []byte(flow), []byte("# first\n"+flow)))
	if s.KeepFile(t.Context(), path, []byte(flow), []byte("# second\n"+flow)) == nil {
		t.Error("the second of two edits overwrote the first")
	}
	if text, err := s.KeptFile(t.Context(), path); err != nil || string(text) != "# first\n"+flow {
		t.Errorf("got %q, %v", text, err)
	}
}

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
			rig.Check(
				b,
				db.QueryRowContext(b.Context(), "SELECT count(*), (max(ended) - min(ended)) / 1e6 FROM items WHERE state = 'done'").
					Scan(&done, &span),
			)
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
	attempt, err := v.Begin(
		ctx,
		verifier.Write{
			Label:  "note",
			Key:    item.Key,
			Params: bundles.NewValues(item.Bundle.Flow.Params, item.Params).Stored(),
		},
	)
	check(err)
	if err != nil {
		return runner.Refusal(err)
	}
	check(attempt.Sending(ctx))
	for range 2 { // Before the quiet period and after it.
		_, err = item.Declared(ctx)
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
