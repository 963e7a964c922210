package fleet_test

import (
	"cmp"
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
	"github.com/reprise/reprise/replay/driver"
	"github.com/reprise/reprise/runner"
	"github.com/reprise/reprise/runner/fleet"
	"github.com/reprise/reprise/runner/store"
	"github.com/reprise/reprise/runner/worklist"
	"github.com/reprise/reprise/test/rig"
	"github.com/reprise/reprise/test/rig/dbrig"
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
	return listFile(t, text.String())
}

func listFile(t testing.TB, text string) string {
	path := filepath.Join(t.TempDir(), "notes.csv")
	rig.Check(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

func add(t testing.TB, q *fleet.Queue, path string) int {
	b, err := bundles.Parse("note", bundles.Files{bundles.FlowFile: []byte(flow)})
	rig.Check(t, err)
	list, err := worklist.Load(t.Context(), path, &b.Flow, worklist.Options{})
	rig.Check(t, err)
	added, err := q.Add(t.Context(), b, list, false)
	rig.Check(t, err)
	return added
}

// desktop stands in for a runner.
type desktop func(context.Context, runner.Item) (*runner.Record, error)

func (d desktop) Run(ctx context.Context, item runner.Item) (*runner.Record, error) {
	record, err := d(ctx, item)
	record.Digest = cmp.Or(record.Digest, item.Bundle.Digest())
	return record, err
}

func (desktop) Recheck(context.Context) error { return nil }

func newWorker(q *fleet.Queue, d fleet.Desktop) *fleet.Worker {
	return &fleet.Worker{Queue: q, Desktop: d, Lease: time.Minute, Drain: true, Log: slog.New(slog.DiscardHandler)}
}

// start runs a worker in the background, and gives a function that waits for it to end.
func start(ctx context.Context, t testing.TB, w *fleet.Worker) (wait func()) {
	var running sync.WaitGroup
	running.Go(func() {
		if err := w.Run(ctx); err != nil {
			t.Error(err)
		}
	})
	t.Cleanup(running.Wait)
	return running.Wait
}

// drain runs workers, each with a store of its own as a process has, until the queue is empty.
func drain(t testing.TB, url string, count int, newDesktop func(*store.Store) desktop) {
	var workers []*fleet.Worker
	for range count {
		s, q := open(t, url)
		workers = append(workers, newWorker(q, newDesktop(s)))
	}
	var waits []func()
	for _, w := range workers {
		waits = append(waits, start(rig.Context(t), t, w))
	}
	for _, wait := range waits {
		wait()
	}
}

// wantCounts fails the test unless the one list has these counts.
func wantCounts(t *testing.T, q *fleet.Queue, want fleet.ListStatus) {
	t.Helper()
	want.Bundle = sharedpath.Address("note")
	want.List = "notes"
	status, err := q.Status(t.Context(), 10)
	rig.Check(t, err)
	if status.Lists[0] != want {
		t.Errorf("got %+v, want %+v", status.Lists[0], want)
	}
}

func TestEachRecordsItemsRunInOrderAndOnlyUnwrittenOnesAgain(t *testing.T) {
	url := dbrig.Postgres(t).URL
	_, q := open(t, url)
	path := sheet(t, 60, 5)
	add(t, q, path)
	var mu sync.Mutex
	ran := map[string]string{}
	stops := map[string]runner.Record{
		"0": {Outcome: replay.Halted, Cause: driver.Missing},
		"1": {Outcome: replay.Halted, Cause: driver.Rejected},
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
	wanted := map[string]string{
		"C-0": " 0 0 0 5 10 15 20 25 30 35 40 45 50 55",
		"C-1": " 1 6 11 16 21 26 31 36 41 46 51 56",
		"C-2": " 2 7",
		"C-4": " 4 9 14 19 24 29 34 39 44 49 54 59",
	}
	for customer, want := range wanted {
		if ran[customer] != want {
			t.Errorf("%s had%s, want%s", customer, ran[customer], want)
		}
	}
	wantCounts(t, q, fleet.ListStatus{Queued: 10, Done: 47, Stopped: 2, Held: 1})
	if again := add(t, q, path); again != 3 {
		t.Errorf("adding the list again queued %d items, and not the three that had ended unfinished", again)
	}
}

func TestASharedFileIsReplacedOnlyFromWhatWasRead(t *testing.T) {
	s, q := open(t, dbrig.Postgres(t).URL)
	add(t, q, sheet(t, 1, 1))
	path := filepath.Join(sharedpath.Address("note"), bundles.FlowFile)
	rig.Check(t, s.ReplaceFile(t.Context(), path, []byte(flow), []byte("# first\n"+flow)))
	if s.ReplaceFile(t.Context(), path, []byte(flow), []byte("# second\n"+flow)) == nil {
		t.Error("the second of two edits overwrote the first")
	}
	if text, err := s.ReadFile(t.Context(), path); err != nil || string(text) != "# first\n"+flow {
		t.Errorf("got %q, %v", text, err)
	}
}
