package fleet

import (
	"encoding/csv"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/reprise/reprise/internal/desktop"
	"github.com/reprise/reprise/practice/clinic"
	"github.com/reprise/reprise/runner/fleet"
	"github.com/reprise/reprise/test/judge"
	"github.com/reprise/reprise/test/rig"
	"github.com/reprise/reprise/test/rig/dbrig"
	"github.com/reprise/reprise/test/rig/user"
)

// site is three desktops at one clinic database, and an office that has the bundle and the lists.
type site struct {
	t      *testing.T
	server *dbrig.Server
	store  *dbrig.DB
	office *user.Nurse
	desks  []*user.Nurse
	// visits are all that have been queued.
	visits []judge.Visit
}

var visitBundle user.Recorded

// recordVisit records the bundle "visit", with its reset.
func recordVisit(t *testing.T) *user.User {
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
	return n.User
}

func newSite(t *testing.T, flags ...string) *site {
	s := &site{t: t, server: dbrig.NewPostgres(t)}
	db := dbrig.Postgres(t)
	s.store = s.server.Database(t, "")
	newUser := func() *user.Nurse {
		n := user.NewNurse(t, db)
		n.Env = append(n.Env, "REPRISE_STORE="+s.store.URL)
		return n
	}
	s.office = newUser()
	visitBundle.Give(s.office.User, "visit", func() *user.User { return recordVisit(t) })
	for range 3 {
		n := newUser()
		n.Clinic.Restart(flags...)
		s.desks = append(s.desks, n)
	}
	return s
}

// add queues a list of visits, two in a row for each patient.
func (s *site) add(name string, count int) {
	s.t.Helper()
	var text strings.Builder
	rows := [][]string{{"mrn", "reason", "date", "type", "follow_up", "note"}}
	for i := range count {
		v := user.Visit
		v.MRN = fmt.Sprint("MR-", 1041+i/2%6)
		v.Reason = fmt.Sprint(name, " ", i)
		p := user.VisitParams(v)
		s.visits = append(s.visits, v)
		rows = append(rows, []string{v.MRN, v.Reason, v.Date, p["type"], "no", v.Note})
	}
	rig.Check(s.t, csv.NewWriter(&text).WriteAll(rows))
	s.office.Write(name+".csv", text.String())
	s.run(fmt.Sprint("Queued ", count), "queue", "add", "visit", "--rows", name+".csv", "--param", "user=nurse")
}

func (s *site) run(want string, args ...string) string {
	s.t.Helper()
	out := s.office.Reprise(args...)
	if out.Code != 0 || !strings.Contains(out.Stdout, want) {
		s.t.Fatalf("%v gave exit %d, and not %q:\n%s%s", args, out.Code, want, out.Stdout, out.Stderr)
	}
	return out.Stdout
}

func (s *site) status() (status fleet.Status) {
	rig.Check(s.t, json.Unmarshal([]byte(s.run("", "queue", "status", "--json")), &status))
	return status
}

// start has each desk, which has no copy of the bundle, drain the queue.
func (s *site) start(flags ...string) (workers []*desktop.Process) {
	for i, n := range s.desks {
		if _, err := os.Stat(filepath.Join(n.Dir, "visit")); err == nil {
			s.t.Fatal("a desk has the bundle")
		}
		args := append([]string{"worker", "--drain", "--name", fmt.Sprint("desk ", i)}, flags...)
		workers = append(workers, n.StartCommand(n.Command(args...)))
	}
	return workers
}

// ended waits for workers, and gives their exit codes.
func (s *site) ended(workers ...*desktop.Process) (codes []int) {
	s.t.Helper()
	for _, p := range workers {
		select {
		case <-p.Done():
			codes = append(codes, p.ExitCode())
		case <-rig.Context(s.t).Done():
			s.t.Fatalf("a worker does not end:\n%s", s.run("", "queue", "status"))
		}
	}
	return codes
}

func (s *site) wantAllDone() {
	s.t.Helper()
	done := 0
	for _, list := range s.status().Lists {
		done += list.Done
	}
	if done != len(s.visits) {
		s.t.Fatalf("want %d done:\n%s", len(s.visits), s.run("", "queue", "status"))
	}
	s.office.WantSaved(s.visits...)
}

// await waits for a query on the store to give a number above zero, and returns that.
func (s *site) await(what, query string, args ...any) (n int) {
	s.t.Helper()
	defer func() {
		if n == 0 {
			s.t.Log(s.office.Reprise("queue", "status").Stdout)
		}
	}()
	rig.Eventually(s.t, what, func() bool {
		return s.store.QueryRowContext(s.t.Context(), query, args...).Scan(&n) == nil && n > 0
	})
	return n
}
