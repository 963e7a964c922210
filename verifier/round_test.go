package verifier_test

import (
	"context"
	"fmt"
	"slices"
	"testing"
	"time"

	. "github.com/reprise/reprise/test/readertest"
	"github.com/reprise/reprise/test/rig/dbrig"
	"github.com/reprise/reprise/verifier"
	"github.com/reprise/reprise/verifier/ledger"
)

// countingLedger counts the entries that are read.
type countingLedger struct {
	verifier.Ledger
	read int
}

func (l *countingLedger) Entries(ctx context.Context, f ledger.Filter) ([]*ledger.Entry, error) {
	entries, err := l.Ledger.Entries(ctx, f)
	l.read += len(entries)
	return entries, err
}

const (
	soon   = "recheck_after_s: 0.000001\n"
	counts = "  - {kind: field_equals, table: tally, match: {name: visits}, field: n, value: {param: n}}\n"
)

// owe makes writes that each add a row and change one that they all share.
func (b *bench) owe(c *verifier.Contract, from, to int) {
	for n := from; n < to; n++ {
		r := b.check(
			write(c, "note", fmt.Sprint("note ", n), "n", fmt.Sprint(n)),
			fmt.Sprintf(
				"INSERT INTO visit (id, patient_id, note) VALUES (%d, 1, 'note %d'); UPDATE tally SET n = %[2]d WHERE name = 'visits'",
				100+n,
				n,
			),
		)
		expect(b.t, r, "CONFIRMED")
	}
}

func TestARoundReadsEachEntryAFewTimes(t *testing.T) {
	for late, want := range map[string]string{"": "CONFIRMED", "DELETE FROM pair": "REFUTED other_table"} {
		const owed = 40
		b := newBench(t, dbrig.SQLite(t))
		ledger := &countingLedger{Ledger: verifier.NewMemoryLedger()}
		b.use(ledger)
		b.owe(load(t, soon+newVisit+counts+whole), 0, owed)
		b.run(late)
		ledger.read = 0
		results, err := b.RecheckDue(t.Context())
		Must(t, err)
		if len(results) != owed || ledger.read > 4*owed {
			t.Errorf("%d rechecks read %d entries", len(results), ledger.read)
		}
		for _, r := range results {
			expect(t, r.Result, want)
		}
	}
}

func TestALateChangeRefutesExactlyTheWritesBeforeIt(t *testing.T) {
	c := load(t, soon+newVisit+counts+whole)
	for i, late := range slices.Repeat([]string{"DELETE FROM log", "UPDATE visit SET fee = 1 WHERE id = 100", "DELETE FROM visit WHERE id = 100", "INSERT INTO log VALUES ('kim', 'x', 0)"}, 3) {
		before := 1 + i%3
		after := i / 3
		restart := i%2 == i/4%2
		b := newBench(t, dbrig.SQLite(t))
		b.owe(c, 0, before)
		b.run(late)
		if restart {
			Must(t, b.Close())
		}
		b.owe(c, before, before+after)
		results, err := b.RecheckDue(t.Context())
		Must(t, err)
		Must(t, b.Close())
		for i, result := range results {
			if (result.Verdict == verifier.Refuted) != (i < before) || len(results) != before+after {
				t.Fatalf("write %d of %d is %s: %s", i, len(results), result.Verdict, result.Summary())
			}
		}
	}
}

func TestARecheckReadsSequences(t *testing.T) {
	db := dbrig.Postgres(t)
	b := newBench(t, db)
	b.run("CREATE SEQUENCE receipt; CREATE TABLE extra (id serial PRIMARY KEY); SELECT setval('extra_id_seq', 50)")
	for i, c := range []struct{ allowed, next, late, want string }{
		{"", "", "SELECT nextval('extra_id_seq')", "CONFIRMED"},
		{"", "", "SELECT nextval('receipt')", "REFUTED sequence_moved"},
		{"", "", "SELECT setval('extra_id_seq', 7)", "REFUTED counter_set_back"},
		{allow("{table: receipt, mode: counter}"), "", "SELECT nextval('receipt')", "CONFIRMED"},
		{"", "SELECT nextval('receipt')", "", "CONFIRMED"},
		{"", "SELECT nextval('receipt')", "SELECT nextval('receipt')", "UNCERTAIN sequence_moved shared_blame"},
	} {
		contract := load(t, later+newVisit+counts+whole+c.allowed)
		b.owe(contract, i, i+1)
		if c.next != "" {
			b.check(write(contract, "n", fmt.Sprint(i)), c.next)
		}
		b.run(c.late)
		expect(t, b.due()[0].Result, c.want)
	}
}

// BenchmarkRound times a round of rechecks that a list of writes has left owed.
func BenchmarkRound(b *testing.B) {
	for _, owed := range []int{100, 1000, 10_000} {
		b.Run(fmt.Sprint(owed), func(b *testing.B) {
			db := dbrig.SQLite(b)
			db.Run(b, "PRAGMA journal_mode = WAL")
			clinic := newBench(b, db)
			clinic.run("CREATE INDEX by_note ON visit (note)")
			clinic.process(b.TempDir(), "")
			clinic.owe(load(b, soon+newVisit+counts+whole), 0, owed)
			start := time.Now()
			results, err := clinic.RecheckDue(b.Context())
			took := time.Since(start)
			Must(b, err)
			Equal(b, len(results), owed)
			for _, r := range results {
				expect(b, r.Result, "CONFIRMED")
			}
			b.ReportMetric(took.Seconds(), "round-s")
			b.ReportMetric(took.Seconds()*1000/float64(owed), "ms/recheck")
			b.ReportMetric(0, "ns/op")
		})
	}
}
