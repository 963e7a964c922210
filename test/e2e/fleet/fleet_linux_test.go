package fleet

import (
	"encoding/json"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/reprise/reprise/practice/records"
	"github.com/reprise/reprise/runner/fleet"
	"github.com/reprise/reprise/test/judge"
	"github.com/reprise/reprise/test/rig"
)

func TestThreeWorkersShareADatabaseAndStillCatchAStrayWrite(t *testing.T) {
	s := newSite(t)
	s.add("monday", 18)
	workers := s.start()
	if codes := s.ended(workers...); slices.Max(codes) != 0 {
		t.Fatalf("the workers' exit codes are %v", codes)
	}
	s.wantAllDone()
	for line := range strings.Lines(workers[0].Output()) {
		if !json.Valid([]byte(line)) {
			t.Errorf("a line of the log is not JSON: %s", line)
		}
	}
	const overlaps = `WITH r AS (SELECT id, data::jsonb #>> '{params,mrn}' AS mrn, started,
			started + (data::jsonb ->> 'ms')::float * 1000 AS ended FROM runs)
		SELECT count(*) FROM r a JOIN r b ON a.id < b.id AND a.started < b.ended AND b.started < a.ended
		WHERE (a.mrn = b.mrn) = $1`
	same := s.store.Text(t, overlaps, true)
	others := s.store.Text(t, overlaps, false)
	if same != "0" || others == "0" {
		t.Errorf("%s pairs of runs overlapped on one patient, and %s on two", same, others)
	}
	all := s.store.Text(t, "SELECT schema_to_xml('public', true, true, '')::text")
	if strings.Contains(all, records.Password) || !strings.Contains(all, "monday 17") {
		t.Error("the store holds the password, or not the items")
	}
	s.run("Queued 0 items", "queue", "add", "visit", "--rows", "monday.csv", "--param", "user=nurse")

	s.desks[0].Clinic.Restart("--fault", "other-table")
	s.add("tuesday", 8)
	s.ended(s.start()...)
	const doneOnFaultyDesk = "SELECT count(*) FROM items WHERE list = 'tuesday' AND worker = 'desk 0' AND state = 'done'"
	if missed := s.store.Text(t, doneOnFaultyDesk); missed != "0" {
		t.Errorf("%s writes with a stray row count as done", missed)
	}
	if !slices.ContainsFunc(s.status().Items, func(i fleet.ItemStatus) bool {
		return i.Worker == "desk 0" && i.State == fleet.Held && strings.Contains(i.Reason, "charge")
	}) {
		t.Errorf("no item is held for the stray row:\n%s", s.run("", "queue", "status"))
	}
}

func TestIdleWorkersRecheckAndReopenAnItem(t *testing.T) {
	s := newSite(t, "--signed-in")
	s.office.Edit("visit/contract.yaml", "version: 1", "version: 1\nrecheck_after_s: 4")
	s.add("monday", 6)
	s.start("--drain=false")
	s.await(
		"every recheck to confirm",
		"SELECT count(*) / 6 FROM attempts WHERE state = 'done' AND recheck_due IS NULL",
	)
	s.wantAllDone()

	s.add("tuesday", 1)
	s.await(
		"the next item to be confirmed for now",
		"SELECT count(*) FROM items WHERE list = 'tuesday' AND state = 'done'",
	)
	s.office.Clinic.DB.Run(t, "UPDATE patient SET mrn = 'MR-0' WHERE id = 12")
	s.await(
		"the late change to hold it",
		"SELECT count(*) FROM items WHERE list = 'tuesday' AND state = 'held' AND reason LIKE '%After the verdict%'",
	)
}

func TestQueueingAListAgainLooksForItsFinishedRows(t *testing.T) {
	s := newSite(t, "--signed-in")
	s.add("monday", 2)
	s.ended(s.start()...)
	again := []string{"queue", "add", "visit", "--rows", "monday.csv", "--param", "user=nurse"}
	s.run("Queued 0 items", again...)

	s.office.Clinic.DB.Run(t, "DELETE FROM visit WHERE reason = 'monday 1'")
	const want = "does not have 1 item that went in before, the first in row 3"
	if out := s.office.Reprise(again...); out.Code != 3 || !strings.Contains(out.Stdout, want) {
		t.Fatalf("after a row had gone, it gave %+v", out)
	}
	s.desks[0].Write("monday.csv", s.office.Read("monday.csv"))
	for _, args := range [][]string{
		{"queue", "pull", "visit"},
		{"run", "visit", "--rows", "monday.csv", "--param", "user=nurse", "--batch", "monday", "--missing"},
	} {
		if out := s.desks[0].Reprise(args...); out.Code != 0 {
			t.Fatalf("%v gave %+v", args, out)
		}
	}
	s.wantAllDone()
}

func TestAKillAFreezeAndARestartLoseAndDoubleNothing(t *testing.T) {
	s := newSite(t, "--signed-in", "--fault", "slow", "--delay", "700ms")
	s.add("monday", 16)
	workers := s.start("--lease", "3s")
	const at = `SELECT i.id FROM items i
		JOIN runs r ON r.data::jsonb #>> '{params,reason}' = i.params::jsonb ->> 'reason'
		JOIN attempts a ON a.entry::jsonb ->> 'run' = r.id
		WHERE i.state = 'running' AND i.worker = $1 AND a.state = $2`
	s.await("a save to be under way", at, "desk 0", "sending")
	rig.Check(t, workers[0].Signal(syscall.SIGKILL))
	frozen := s.await("a form to be under way", at, "desk 1", "open")
	rig.Check(t, workers[1].Signal(syscall.SIGSTOP))
	defer func() { _ = workers[1].Signal(syscall.SIGCONT) }() // It has ended, unless the test failed.
	s.await("the frozen worker to lose its item", "SELECT count(*) FROM items WHERE id = $1 AND worker <> 'desk 1'",
		frozen)
	rig.Check(t, workers[1].Signal(syscall.SIGCONT))
	s.await("another save to be under way", at, "desk 2", "sending")
	s.server.Restart(t)
	if codes := s.ended(workers[1:]...); slices.Max(codes) != 0 {
		t.Fatalf("the workers' exit codes are %v", codes)
	}

	// A person looks up each held write in the application, and says whether it is there.
	held := s.status().Items
	if len(held) == 0 {
		t.Error("the killed worker's write is not held")
	}
	for _, item := range held {
		decision := "release"
		isItsVisit := func(v judge.Visit) bool { return v.Reason == s.visits[item.Row-2].Reason }
		if slices.ContainsFunc(s.office.Clinic.Findings().Visits, isItsVisit) {
			decision = "settle"
		}
		t.Logf("row %d is %s: %s", item.Row, item.State, item.Reason)
		attempt := s.store.Text(t, "SELECT attempt FROM items WHERE line = $1", item.Row)
		s.run("", "verify", "ledger", decision, attempt, "--reason", "looked it up")
	}
	s.ended(s.start()...)
	s.wantAllDone()
}

func TestOneApprovalReleasesEveryWorker(t *testing.T) {
	s := newSite(t, "--signed-in", "--change", "notice-mid-flow")
	s.add("monday", 8)
	workers := s.start()
	s.await("all three to wait", "SELECT count(*) / 3 FROM items WHERE repair <> ''")
	s.run("waits on fix", "queue", "status")

	// One is shut down as it waits, and its item goes back to the queue.
	rig.Check(t, workers[0].Signal(syscall.SIGTERM))
	codes := s.ended(workers[0])
	s.desks[0].Terminal(120, 40, "review").Await("Planned maintenance", "[a] approve").Press("a").Await("Approved fix")
	codes = append(codes, s.ended(workers[1:]...)...)
	if slices.Max(codes) != 0 {
		t.Fatalf("the workers' exit codes are %v", codes)
	}
	s.wantAllDone()
	if proposals := s.store.Text(t, "SELECT count(*) FROM proposals"); proposals != "1" {
		t.Errorf("there are %s proposals", proposals)
	}

	// The folder has not changed, so queueing from it keeps the fix. Once it has, the fix is not dropped unasked.
	s.add("tuesday", 2)
	s.run("", "queue", "pull", "fixed/visit")
	if !strings.Contains(s.office.Read("fixed/visit/flow.yaml"), "if:") {
		t.Error("the shared bundle has lost its fix")
	}
	s.office.Edit("visit/flow.yaml", "steps:", "# edited\nsteps:")
	out := s.office.Reprise("queue", "add", "visit", "--rows", "monday.csv", "--param", "user=nurse")
	const conflict = "has fixes that it lacks; `reprise queue pull` fetches that bundle, and --replace drops its fixes"
	if out.Code != 2 || !strings.Contains(out.Stderr, conflict) {
		t.Errorf("exit %d: %s", out.Code, out.Stderr)
	}
}
