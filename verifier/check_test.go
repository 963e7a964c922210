package verifier_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	. "github.com/reprise/reprise/test/readertest"
	"github.com/reprise/reprise/test/rig/dbrig"
	"github.com/reprise/reprise/verifier"
)

const patient = "version: 1\ntimeout_s: 60\nquiet_ms: 1\nsettle_attempts: 3\n"

func TestCheckWaitsAndSettles(t *testing.T) {
	once := func(sql string) func(int) string {
		return func(n int) string { return strings.Repeat(sql, max(2-n, 0)) }
	}
	onEach(t, func(t *testing.T, fresh func(*testing.T) *bench) {
		for name, c := range map[string]struct {
			save  string
			after func(int) string
			want  string
		}{
			"a slow save":         {"", once(addVisit), "CONFIRMED"},
			"a lock, then a save": {"INSERT INTO tally VALUES ('lock', 1)", once(addVisit + "DELETE FROM tally WHERE n = 1"), "CONFIRMED"},
			"a double submit":     {addVisit, once("INSERT INTO visit (id, patient_id, note) VALUES (2, 1, 'sore throat')"), "REFUTED duplicate"},
			"a growing log":       {addVisit, func(int) string { return "INSERT INTO log VALUES ('us', '', 0)" }, "CONFIRMED"},
			"a restless record":   {addVisit, func(n int) string { return fmt.Sprint("UPDATE visit SET fee = ", n, " WHERE id = 1") }, "UNCERTAIN unsettled"},
		} {
			t.Run(name, func(t *testing.T) {
				b := fresh(t)
				r := b.check(b.between(write(load(t, patient+newVisit+whole+allow("{table: log}"))), c.after), c.save)
				expect(t, r, c.want)
				if r.Receipt.Evidence.Reads > 4 {
					t.Errorf("it read %d times", r.Receipt.Evidence.Reads)
				}
			})
		}
	})
}

func TestAStopBeforeTheSave(t *testing.T) {
	onEach(t, func(t *testing.T, fresh func(*testing.T) *bench) {
		for _, c := range []struct {
			frame, sql string
			safe       bool
		}{
			{whole + allow("{table: log}"), "INSERT INTO log VALUES ('us', 'viewed', 1)", true},
			{whole, "DELETE FROM tally", false},
			{whole, addVisit, false},
			{related, addVisit, false},
			{"", addVisit, false},
		} {
			b := fresh(t)
			w := write(load(t, patient+newVisit+c.frame))
			a := b.begin(w)
			b.run(c.sql)
			reasons, err := a.Peek(t.Context())
			Must(t, err)
			r, err := a.Check(t.Context())
			Must(t, err)
			again, err := b.Begin(t.Context(), w)
			if r.SafeToRetry != c.safe || (len(reasons) == 0) != c.safe || (err == nil) != c.safe ||
				r.Verdict != verifier.Refuted {
				t.Errorf("after %s: %s, %v, then %v", c.sql, outcome(r), reasons, err)
			}
			if err == nil {
				again.Close()
			}
		}
	})
}

func TestLosingTheDatabaseIsUncertain(t *testing.T) {
	server := dbrig.NewPostgres(t)
	b := newBench(t, server.Database(t, ""))
	r := b.around(write(load(t, newVisit+whole)), func() { b.run(addVisit); server.Stop() })
	expect(t, r, "UNCERTAIN unreadable")
}

// BenchmarkManyChanges times a check in whose window a batch job adds rows, each with an audit row.
func BenchmarkManyChanges(b *testing.B) {
	for _, rows := range []int{10, 1000, 10_000} {
		for _, who := range []string{"kim", "us"} {
			b.Run(fmt.Sprint(rows, "-by-", who), func(b *testing.B) {
				bench := newBench(b, dbrig.SQLite(b))
				took := time.Duration(0)
				for b.Loop() {
					bench.use(verifier.NewMemoryLedger())
					bench.run("DELETE FROM visit; DELETE FROM line; DELETE FROM log")
					took += bench.check(
						write(load(b, newVisit+whole+audit)),
						addVisit+fmt.Sprintf(`WITH RECURSIVE n(i) AS (SELECT 1 UNION SELECT i + 1 FROM n WHERE i < %d)
						INSERT INTO line (id, item) SELECT i, 'x' FROM n; INSERT INTO log SELECT '%s', 'line', id FROM line`, rows, who),
					).Took
				}
				b.ReportMetric(float64(took)/float64(b.N), "ns/op")
			})
		}
	}
}
