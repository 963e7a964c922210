package fleet

import (
	"encoding/csv"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/internal/desktop"
	"github.com/reprise/reprise/practice/clinic"
	"github.com/reprise/reprise/runner/fleet"
	"github.com/reprise/reprise/test/judge"
	"github.com/reprise/reprise/test/rig"
	"github.com/reprise/reprise/test/rig/dbrig"
	"github.com/reprise/reprise/test/rig/user"
)

// ward is three desktops at one clinic database, and an office that has the bundle and the lists.
type ward struct {
	t      *testing.T
	server *dbrig.Server
	store  *dbrig.DB
	office *user.Nurse
	desks  []*user.Nurse
	// visits are all that have been queued.
	visits []judge.Visit
}

var (
	recording sync.Mutex
	recorded  bundles.Files
)

func visitBundle(t *testing.T) bundles.Files {
	recording.Lock()
	defer recording.Unlock()
	if recorded == nil {
		n := user.NewNurse(t, dbrig.Postgres(t))
		n.RecordVisit()
		p := n.Person(clinic.Name)
		p.Click("{role: row, showing: MR-1044}")
		p.Button("New visit")
		p.See("{role: textbox, label: Reason}")
		n.Record("visit", clinic.Name, []string{"--part", "reset"}, func(p *user.Person) {
			p.Button("Cancel")
			p.See("{role: button, name: New visit}")
		})
		n.Clinic.Stop()
		var err error
		recorded, err = bundles.ReadFiles(filepath.Join(n.Dir, "visit"))
		rig.Check(t, err)
	}
	return recorded
}

func newWard(t *testing.T, flags ...string) *ward {
	w := &ward{t: t, server: dbrig.NewPostgres(t)}
	db := dbrig.Postgres(t)
	w.store = w.server.Database(t, "")
	seat := func() *user.Nurse {
		n := user.NewNurse(t, db)
		n.Env = append(n.Env, "REPRISE_STORE="+w.store.URL)
		return n
	}
	w.office = seat()
	rig.Check(t, visitBundle(t).Write(filepath.Join(w.office.Dir, "visit")))
	for range 3 {
		n := seat()
		n.Clinic.Restart(flags...)
		w.desks = append(w.desks, n)
	}
	return w
}

// add queues a list of visits, two in a row for each patient.
func (w *ward) add(name string, count int) {
	w.t.Helper()
	var text strings.Builder
	rows := [][]string{{"mrn", "reason", "date", "type", "follow_up", "note"}}
	for i := range count {
		v := user.Visit
		v.MRN = fmt.Sprint("MR-", 1041+i/2%6)
		v.Reason = fmt.Sprint(name, " ", i)
		p := user.VisitParams(v)
		w.visits = append(w.visits, v)
		rows = append(rows, []string{v.MRN, v.Reason, v.Date, p["type"], "no", v.Note})
	}
	rig.Check(w.t, csv.NewWriter(&text).WriteAll(rows))
	w.office.Write(name+".csv", text.String())
	w.run(fmt.Sprint("Queued ", count), "queue", "add", "visit", "--rows", name+".csv", "--param", "user=nurse")
}

func (w *ward) run(want string, args ...string) string {
	w.t.Helper()
	out := w.office.Reprise(args...)
	if out.Code != 0 || !strings.Contains(out.Stdout, want) {
		w.t.Fatalf("%v gave exit %d, and not %q:\n%s%s", args, out.Code, want, out.Stdout, out.Stderr)
	}
	return out.Stdout
}

func (w *ward) status() (s fleet.Status) {
	rig.Check(w.t, json.Unmarshal([]byte(w.run("", "queue", "status", "--json")), &s))
	return s
}

// start has each desk, which has no copy of the bundle, drain the queue.
func (w *ward) start(flags ...string) (workers []*desktop.Process) {
	for i, n := range w.desks {
		if _, err := os.Stat(filepath.Join(n.Dir, "visit")); err == nil {
			w.t.Fatal("a desk has the bundle")
		}
		workers = append(
			workers,
			n.StartCommand(
				n.Command(append([]string{"worker", "--drain", "--name", fmt.Sprint("desk ", i)}, flags...)...),
			),
		)
	}
	return workers
}

// ended waits for workers, and gives their exit codes.
func (w *ward) ended(workers ...*desktop.Process) (codes []int) {
	w.t.Helper()
	for _, p := range workers {
		select {
		case <-p.Done():
			codes = append(codes, p.ExitCode())
		case <-rig.Context(w.t).Done():
			w.t.Fatalf("a worker does not end:\n%s", w.run("", "queue", "status"))
		}
	}
	return codes
}

func (w *ward) wantAllDone() {
	w.t.Helper()
	done := 0
	for _, list := range w.status().Lists {
		done += list.Done
	}
	if done != len(w.visits) {
		w.t.Fatalf("want %d done:\n%s", len(w.visits), w.run("", "queue", "status"))
	}
	w.office.WantSaved(w.visits...)
}

// await waits for a query on the store to give a number above zero, and returns that.
func (w *ward) await(what, query string, args ...any) (n int) {
	w.t.Helper()
	defer func() {
		if n == 0 {
			w.t.Log(w.office.Reprise("queue", "status").Stdout)
		}
	}()
	rig.Eventually(
		w.t,
		what,
		func() bool { return w.store.QueryRowContext(w.t.Context(), query, args...).Scan(&n) == nil && n > 0 },
	)
	return n
}
