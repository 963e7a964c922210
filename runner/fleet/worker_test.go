package fleet_test

import (
	"context"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riverdatabasesql"

	"github.com/reprise/reprise/replay"
	"github.com/reprise/reprise/replay/driver"
	"github.com/reprise/reprise/runner"
	"github.com/reprise/reprise/runner/fleet"
	"github.com/reprise/reprise/runner/store"
	"github.com/reprise/reprise/test/rig"
	"github.com/reprise/reprise/test/rig/dbrig"
)

// shortLease is the least that the command line takes.
const shortLease = 2 * time.Second

func verified() *runner.Record { return &runner.Record{Outcome: replay.Verified} }
func halted() *runner.Record   { return &runner.Record{Outcome: replay.Halted, Cause: driver.Missing} }

// scripted is a desktop on which the test ends each run.
type scripted struct {
	t       *testing.T
	began   chan struct{}
	results chan *runner.Record
	// idle counts the times that its worker tended the queue with no item under way.
	idle atomic.Int32
}

func newScripted(t *testing.T) *scripted {
	return &scripted{t: t, began: make(chan struct{}, 10), results: make(chan *runner.Record)}
}

func (d *scripted) Run(_ context.Context, item runner.Item) (*runner.Record, error) {
	d.began <- struct{}{}
	record := verified()
	select {
	case record = <-d.results:
	case <-d.t.Context().Done():
	}
	record.Digest = item.Bundle.Digest()
	return record, nil
}

func (d *scripted) Recheck(context.Context) error {
	d.idle.Add(1)
	return nil
}

func (d *scripted) awaitRun() {
	d.t.Helper()
	select {
	case <-d.began:
	case <-rig.Context(d.t).Done():
		d.t.Fatal("no run begins")
	}
}

// awaitIdle waits until the worker has had some chances to take an item, and fails the test if it took one.
func (d *scripted) awaitIdle(times int32) {
	d.t.Helper()
	until := d.idle.Load() + times
	rig.Eventually(d.t, "the worker to idle", func() bool { return d.idle.Load() >= until || len(d.began) > 0 })
	if len(d.began) > 0 {
		d.t.Fatal("an item was run that another worker has")
	}
}

// oneItem makes a queue that holds one item.
func oneItem(t *testing.T) (url string, s *store.Store, q *fleet.Queue) {
	url = dbrig.Postgres(t).URL
	s, q = open(t, url)
	add(t, q, sheet(t, 1, 1))
	return url, s, q
}

func TestOneWorkerKeepsTheFilesOrder(t *testing.T) {
	t.Parallel()
	url := dbrig.Postgres(t).URL
	_, q := open(t, url)
	add(t, q, listFile(t, "customer,note\nA,1\nA,2\nB,3\nA,4\nC,5\nB,6\n"))
	var ran []string
	drain(t, url, 1, func(*store.Store) desktop {
		return func(_ context.Context, item runner.Item) (*runner.Record, error) {
			ran = append(ran, item.Params["note"])
			return verified(), nil
		}
	})
	if want := []string{"1", "2", "3", "4", "5", "6"}; !slices.Equal(ran, want) {
		t.Errorf("the items ran as %v", ran)
	}
}

func TestASlowWorkerKeepsItsItemPastItsLease(t *testing.T) {
	t.Parallel()
	url, _, q := oneItem(t)
	slow := newScripted(t)
	first := newWorker(q, slow)
	first.Lease = shortLease
	waitFirst := start(rig.Context(t), t, first)
	slow.awaitRun()

	_, otherQueue := open(t, url)
	other := newScripted(t)
	second := newWorker(otherQueue, other)
	second.Lease = shortLease
	waitSecond := start(rig.Context(t), t, second)
	other.awaitIdle(4)
	slow.results <- verified()
	waitFirst()
	waitSecond()
	wantCounts(t, q, fleet.ListStatus{Done: 1})
}

func TestAnItemThatIsTakenOverKeepsItsTriesAndIgnoresItsFirstWorker(t *testing.T) {
	t.Parallel()
	url, s, q := oneItem(t)
	frozen := newScripted(t)
	ctx, stopFirst := context.WithCancel(rig.Context(t))
	defer stopFirst()
	waitFirst := start(ctx, t, newWorker(q, frozen))
	frozen.awaitRun()
	frozen.results <- halted()
	frozen.awaitRun()
	s.Resign() // To the others it has died in the item's second try.

	_, otherQueue := open(t, url)
	successor := newScripted(t)
	waitSecond := start(rig.Context(t), t, newWorker(otherQueue, successor))
	successor.awaitRun()
	frozen.results <- halted()
	frozen.awaitIdle(2)
	wantCounts(t, q, fleet.ListStatus{Running: 1})
	stopFirst()
	waitFirst()

	successor.results <- halted()
	successor.awaitRun()
	successor.results <- halted()
	waitSecond()
	wantCounts(t, q, fleet.ListStatus{Stopped: 1})
}

type itemJob struct{}

func (itemJob) Kind() string { return "reprise_run_item" }

func TestAJobThatALivingWorkerNeverStartsGoesToAnother(t *testing.T) {
	t.Parallel()
	url, s, q := oneItem(t)
	owner, err := s.Owner(t.Context())
	rig.Check(t, err)
	db, err := s.Postgres()
	rig.Check(t, err)
	ctx, stopFetching := context.WithCancel(t.Context())
	defer stopFetching()
	workers := river.NewWorkers()
	river.AddWorker(workers, river.WorkFunc(func(context.Context, *river.Job[itemJob]) error {
		stopFetching()
		<-t.Context().Done()
		return nil
	}))
	client, err := river.NewClient(riverdatabasesql.New(db), &river.Config{
		ID:         owner,
		Queues:     map[string]river.QueueConfig{"items": {MaxWorkers: 1}},
		Workers:    workers,
		JobTimeout: -1,
	})
	rig.Check(t, err)
	rig.Check(t, client.Start(ctx))
	t.Cleanup(func() { <-client.Stopped() })
	rig.Eventually(t, "the job to be fetched", func() bool { return ctx.Err() != nil })

	_, otherQueue := open(t, url)
	w := newWorker(otherQueue, desktop(func(context.Context, runner.Item) (*runner.Record, error) {
		return verified(), nil
	}))
	w.Lease = shortLease
	start(rig.Context(t), t, w)()
	wantCounts(t, q, fleet.ListStatus{Done: 1})
}

func TestAStopUnderAnOutdatedBundleUsesUpNoTry(t *testing.T) {
	t.Parallel()
	url, _, q := oneItem(t)
	runs := 0
	drain(t, url, 1, func(*store.Store) desktop {
		return func(context.Context, runner.Item) (*runner.Record, error) {
			runs++
			if runs > 5 {
				return verified(), nil
			}
			record := halted()
			record.Digest = "before the fix"
			return record, nil
		}
	})
	wantCounts(t, q, fleet.ListStatus{Done: 1})
}

func TestARunThatPanicsHoldsItsItem(t *testing.T) {
	t.Parallel()
	url, _, q := oneItem(t)
	drain(t, url, 1, func(*store.Store) desktop {
		return func(context.Context, runner.Item) (*runner.Record, error) { panic("a fault") }
	})
	wantCounts(t, q, fleet.ListStatus{Held: 1})
}

func TestAPanicAfterTheRunHoldsItsItemToo(t *testing.T) {
	t.Parallel()
	url, _, q := oneItem(t)
	ctx := rig.Context(t)
	_, own := open(t, url)
	w := newWorker(own, noRecord{})
	w.Drain = true
	start(ctx, t, w)()
	wantCounts(t, q, fleet.ListStatus{Held: 1})
}

// noRecord is a desktop that breaks its promise to give a record.
type noRecord struct{}

func (noRecord) Run(context.Context, runner.Item) (*runner.Record, error) { return nil, nil }
func (noRecord) Recheck(context.Context) error                            { return nil }

func TestAnItemAheadOfARunningOneWaitsWithoutAJob(t *testing.T) {
	t.Parallel()
	url := dbrig.Postgres(t).URL
	s, q := open(t, url)
	twoForOneRecord := sheet(t, 2, 1)
	add(t, q, twoForOneRecord)
	busy := newScripted(t)
	ctx, stop := context.WithCancel(rig.Context(t))
	defer stop()
	start(ctx, t, newWorker(q, busy))
	busy.awaitRun()
	busy.results <- &runner.Record{Outcome: replay.Halted, Cause: driver.Rejected}
	busy.awaitRun()

	_, other := open(t, url)
	start(ctx, t, newWorker(other, desktop(func(context.Context, runner.Item) (*runner.Record, error) {
		return verified(), nil
	})))
	add(t, q, twoForOneRecord) // This queues the stopped first item again.
	db, err := s.Postgres()
	rig.Check(t, err)
	count := func(condition string) (n int) {
		rig.Check(t, db.QueryRowContext(ctx, "SELECT count(*) FROM items WHERE "+condition).Scan(&n))
		return n
	}
	rig.Eventually(t, "it to give up its job", func() bool { return count("state = 'queued' AND job_token = ''") == 1 })

	busy.results <- verified()
	go func() { // Either worker may take the first item.
		select {
		case busy.results <- verified():
		case <-ctx.Done():
		}
	}()
	rig.Eventually(t, "both to be done", func() bool { return count("state = 'done'") == 2 })
}
