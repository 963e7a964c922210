package store_test

import (
	"context"
	"database/sql"
	"encoding/json"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riverdatabasesql"
	"github.com/riverqueue/river/rivermigrate"

	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/internal/sharedpath"
	"github.com/reprise/reprise/replay"
	"github.com/reprise/reprise/runner"
	"github.com/reprise/reprise/runner/fleet"
	"github.com/reprise/reprise/runner/store"
	"github.com/reprise/reprise/runner/worklist"
	"github.com/reprise/reprise/test/rig"
	"github.com/reprise/reprise/test/rig/dbrig"
	"github.com/reprise/reprise/verifier/ledger"
)

// keptItems reads every column of items that the fourth migration keeps.
const keptItems = `SELECT string_agg(concat_ws('|', id, identity, bundle, list, line, item_key, record, params, state,
	worker, ended, run, reason, repair, attempt), chr(10) ORDER BY id) FROM items`

type releasedJob struct {
	Item int64 `json:"item"`
}

func (releasedJob) Kind() string { return "reprise_item" }

// releasedQueue restores a store of the first release, with its jobs for the items that wait.
func releasedQueue(t *testing.T) (*dbrig.DB, *river.Client[*sql.Tx]) {
	dump, err := os.ReadFile("testdata/release1_queue.sql")
	rig.Check(t, err)
	db := dbrig.Postgres(t)
	_, err = db.ExecContext(t.Context(), string(dump))
	rig.Check(t, err)
	driver := riverdatabasesql.New(db.DB)
	migrator, err := rivermigrate.New(driver, nil)
	rig.Check(t, err)
	_, err = migrator.Migrate(t.Context(), rivermigrate.DirectionUp, nil)
	rig.Check(t, err)
	jobs, err := river.NewClient(driver, &river.Config{})
	rig.Check(t, err)
	for _, item := range []int64{7, 8, 9} {
		_, err = jobs.Insert(t.Context(), releasedJob{item}, nil)
		rig.Check(t, err)
	}
	return db, jobs
}

// obligingDesktop verifies each item, and notes its visit's reason.
type obligingDesktop struct{ ran []string }

func (d *obligingDesktop) Run(_ context.Context, item runner.Item) (*runner.Record, error) {
	d.ran = append(d.ran, item.Params["reason"])
	return &runner.Record{Outcome: replay.Verified}, nil
}

func (*obligingDesktop) Recheck(context.Context) error { return nil }

func wantDrained(t *testing.T, q *fleet.Queue, want ...string) {
	t.Helper()
	desktop := &obligingDesktop{}
	w := &fleet.Worker{Queue: q, Desktop: desktop, Lease: time.Minute, Drain: true, Log: slog.New(slog.DiscardHandler)}
	rig.Check(t, w.Run(rig.Context(t)))
	if !slices.Equal(desktop.ran, want) {
		t.Errorf("the worker ran %q, want %q", desktop.ran, want)
	}
}

// addMonday queues the store's first list again.
func addMonday(t *testing.T, s *store.Store, q *fleet.Queue) int {
	files, err := s.SharedFiles(t.Context(), sharedpath.Address("visit"))
	rig.Check(t, err)
	bundle, err := bundles.Parse("visit", files)
	rig.Check(t, err)
	text := "mrn,reason,date,type,follow_up,note\n"
	for i, mrn := range []string{"MR-1041", "MR-9999"} {
		text += fmt.Sprintf("%s,monday %d,2027-03-04,Vaccination,no,Seen\n", mrn, i+1)
	}
	path := filepath.Join(t.TempDir(), "monday.csv")
	rig.Check(t, os.WriteFile(path, []byte(text), 0o600))
	list, err := worklist.Load(
		t.Context(),
		path,
		&bundle.Flow,
		worklist.Options{Params: map[string]string{"user": "nurse"}},
	)
	rig.Check(t, err)
	added, err := q.Add(t.Context(), bundle, list, false)
	rig.Check(t, err)
	return added
}

func TestTheFirstReleasesQueueOpensWholeAndGoesOn(t *testing.T) {
	db, jobs := releasedQueue(t)
	before := db.Text(t, keptItems)
	s, err := store.OpenAt(t.Context(), t.TempDir(), db.URL)
	rig.Check(t, err)
	defer s.Close()
	if diff := cmp.Diff(before, db.Text(t, keptItems)); diff != "" {
		t.Errorf("the migration changed the items: %s", diff)
	}
	var q *fleet.Queue
	for range 2 { // The second finds nothing left to do.
		q, err = fleet.Open(t.Context(), s)
		rig.Check(t, err)
	}
	listed, err := jobs.JobList(t.Context(), river.NewJobListParams())
	rig.Check(t, err)
	if len(listed.Jobs) != 6 {
		t.Errorf("there are %d jobs for four waiting items and two that were running", len(listed.Jobs))
	}

	// The status is what the release printed, but that the two running items are queued again.
	printed, err := os.ReadFile("testdata/release1_queue_status.json")
	rig.Check(t, err)
	var want fleet.Status
	rig.Check(t, json.Unmarshal(printed, &want))
	want.Lists[2].Queued += want.Lists[2].Running
	want.Lists[2].Running = 0
	want.Items = want.Items[2:]
	got, err := q.Status(t.Context(), 10)
	rig.Check(t, err)
	if diff := cmp.Diff(&want, got); diff != "" {
		t.Errorf("the status differs: %s", diff)
	}
	if state, err := s.ProposalState(t.Context(), "c301663f"); err != nil || !state.Open() {
		t.Errorf("the fix that an item waited on is %q: %v", state, err)
	}

	wantDrained(t, q, "wednesday 1", "wednesday 2", "wednesday 3", "wednesday 4", "wednesday 5")
	rig.Check(t, ledger.Release(t.Context(), s, "dxfv35gntk", "it is not there"))
	wantDrained(t, q, "tuesday 1", "tuesday 2")
	if added := addMonday(t, s, q); added != 1 {
		t.Errorf("adding a list again queued %d items, and not only the one that had stopped", added)
	}
	wantDrained(t, q, "monday 2")
}

func TestTheQueuesMigrationRunsOnSQLite(t *testing.T) {
	dump, err := os.ReadFile("testdata/release1.sql")
	rig.Check(t, err)
	home := t.TempDir()
	db, err := sql.Open("sqlite", filepath.Join(home, "state.db"))
	rig.Check(t, err)
	defer db.Close()
	// A queue needs PostgreSQL, so the release put no item here.
	const item = `INSERT INTO items (identity, bundle, list, line, item_key, record, params, state, claims, tries, owner)
		VALUES ('i', 'b', 'monday', 2, 'k', 'r', '{}', 'held', 2, 1, 'o')`
	_, err = db.ExecContext(t.Context(), string(dump)+item)
	rig.Check(t, err)
	s, err := store.OpenAt(t.Context(), home, "")
	rig.Check(t, err)
	defer s.Close()
	var got string
	row := db.QueryRowContext(t.Context(), "SELECT concat_ws('|', list, line, state, job_token) FROM items")
	rig.Check(t, row.Scan(&got))
	if got != "monday|2|held|" {
		t.Errorf("the item is now %q", got)
	}
}
