package verifier_test

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	. "github.com/reprise/reprise/test/readertest"
	"github.com/reprise/reprise/test/rig/dbrig"
	"github.com/reprise/reprise/verifier"
	"github.com/reprise/reprise/verifier/ledger"
)

const later = "recheck_after_s: 300\n"

var books = allow("{table: log}", "{table: patient, mode: columns, columns: [status]}",
	"{table: tally, mode: counter, columns: [n]}", "{table: session, mode: own_rows, owner: made_by}") + authors

func TestARecheckAppliesTheFrameAfterARestart(t *testing.T) {
	onEach(t, func(t *testing.T, fresh func(*testing.T) *bench) {
		for _, c := range [][3]string{
			{whole, "", "CONFIRMED"},
			{
				whole,
				"INSERT INTO log VALUES ('kim', 'x', 0); UPDATE patient SET status = 'x' WHERE id = 1; " +
					"UPDATE tally SET n = 77; DELETE FROM session WHERE made_by = 'us'",
				"CONFIRMED",
			},
			{whole, "UPDATE patient SET phone = '1', changed_at = 'now' WHERE id = 2", "CONFIRMED"},
			{whole, "INSERT INTO visit (id, patient_id, note) VALUES (2, 1, 'sore throat')", "REFUTED duplicate"},
			{whole, "UPDATE patient SET status = 'x' WHERE id = 2", "REFUTED other_table"},
			{whole, "DELETE FROM pair", "REFUTED other_table"},
			{whole, "DELETE FROM visit WHERE id = 1", "REFUTED other_row"},
			{whole, "CREATE TABLE extra (x TEXT)", "REFUTED schema_changed"},
			{related, "INSERT INTO visit (id, patient_id, note) VALUES (2, 2, 'x'); DELETE FROM pair", "CONFIRMED"},
			{related, "INSERT INTO visit (id, patient_id, note) VALUES (2, 1, 'sore throat')", "REFUTED duplicate"},
			{related, "INSERT INTO line VALUES (1, 1, 'x')", "REFUTED other_table"},
			{related, "DELETE FROM visit WHERE id = 1", "REFUTED other_row"},
		} {
			t.Run(c[1], func(t *testing.T) {
				b := fresh(t)
				home := t.TempDir()
				w := write(load(t, later+newVisit+c[0]+books))
				first := b.process(home, "")
				if r := b.check(w, addVisit); !r.Provisional || r.Receipt.RecheckDueAt.IsZero() {
					t.Fatalf("it is not provisional: %s", r.Summary())
				}
				Must(t, b.Close())
				Must(t, first.Close())
				b.run(c[1])
				b.process(home, "")
				r := b.due()[0]
				expect(t, r.Result, c[2])
				confirmed := c[2] == "CONFIRMED"
				want := "held"
				if confirmed {
					want = "done"
				}
				Equal(t, b.next(w), want)
				files, _ := os.ReadDir(b.ledger.IndexDir())
				if r.Provisional || (r.Ledger == "") != confirmed || len(b.due())+len(files) > 0 {
					t.Errorf("%+v, with %v left", r, files)
				}
			})
		}
	})
}

func TestOurLaterWritesExplainWhatTheySaw(t *testing.T) {
	onEach(t, func(t *testing.T, fresh func(*testing.T) *bench) {
		for _, c := range []struct{ last, late, want string }{
			{"note 3", "", "CONFIRMED"},
			{"wrong", "", "CONFIRMED"},
			{"note 3", "UPDATE visit SET fee = 9 WHERE id = 2", "REFUTED other_row"},
			{"wrong", "DELETE FROM pair", "UNCERTAIN other_table shared_blame"},
		} {
			b := fresh(t)
			contract := load(t, later+newVisit+whole+books)
			for i, note := range []string{"note 1", "note 2", c.last} {
				const save = "INSERT INTO visit (id, patient_id, note) VALUES (%d, %[1]d, '%s'); UPDATE patient SET status = 'x' WHERE id = %[1]d"
				w := write(contract, "note", fmt.Sprint("note ", i+1), "mrn", fmt.Sprint("A-", i+1))
				b.check(w, fmt.Sprintf(save, i+1, note))
			}
			b.run(c.late)
			results := b.due()
			for _, r := range results[:2] {
				expect(t, r.Result, c.want)
			}
			Equal(t, len(results[0].Receipt.Evidence.Frame.ExcusedBy), 2)
		}
	})
}

func TestARecheckWaitsForAWriteInFlight(t *testing.T) {
	b := newBench(t, dbrig.SQLite(t))
	c := load(t, later+newVisit+whole)
	b.check(write(c), addVisit)
	b.around(write(c, "note", "next"), func() {
		b.run("INSERT INTO visit (id, patient_id, note) VALUES (2, 1, 'next')")
		Equal(t, b.due()[0].Provisional, true)
	})
	for _, r := range b.due() {
		expect(t, r.Result, "CONFIRMED")
		Equal(t, r.Provisional, false)
	}
}

func TestSavedStateIsCheckedBeforeItIsBelieved(t *testing.T) {
	editFile := func(extension string) func(*bench, []byte) []byte {
		return func(b *bench, saved []byte) []byte {
			files, _ := filepath.Glob(filepath.Join(b.ledger.IndexDir(), "*"+extension))
			data, err := os.ReadFile(files[0])
			Must(t, err)
			if bytes.Contains(append(data, saved...), []byte("sore")) ||
				bytes.Contains(append(data, saved...), []byte("A-1")) {
				t.Errorf("a value is kept in %s or the state", files[0])
			}
			data[len(data)/2] ^= 1
			Must(t, os.WriteFile(files[0], data, 0o600))
			return saved
		}
	}
	replace := func(old, with string) func(*bench, []byte) []byte {
		return func(_ *bench, saved []byte) []byte { return bytes.Replace(saved, []byte(old), []byte(with), 1) }
	}
	for name, c := range map[string]struct {
		edit     func(*bench, []byte) []byte
		want     string
		reopened bool
	}{
		"indented":       {replace(",", ",\n  "), "CONFIRMED", false},
		"another frame":  {replace(`"database":{`, `"related":{`), "UNCERTAIN bad_state", true},
		"another format": {replace(`"format":1`, `"format":2`), "UNCERTAIN bad_state", true},
		"not JSON":       {replace("{", "<"), "UNCERTAIN bad_state", false},
		"the rows":       {editFile(".rows"), "UNCERTAIN bad_state", true},
		"the index":      {editFile(".json"), "UNCERTAIN bad_state", true},
		"another ledger": {func(b *bench, saved []byte) []byte { b.use(verifier.NewMemoryLedger()); return saved }, "UNCERTAIN bad_state", false},
		"another database": {func(b *bench, saved []byte) []byte {
			b.reader = newBench(t, dbrig.SQLite(t)).reader
			b.use(b.ledger)
			return saved
		}, "UNCERTAIN bad_state", true},
		"no database": {func(b *bench, saved []byte) []byte { Must(t, os.Remove(b.db.Name)); return saved }, "UNCERTAIN unreadable", true},
	} {
		t.Run(name, func(t *testing.T) {
			b := newBench(t, dbrig.SQLite(t))
			saved := b.check(write(load(t, later+newVisit+whole)), addVisit).Recheck
			Must(t, b.Close())
			b.age(time.Hour)
			saved = c.edit(b, saved)
			r, err := b.Recheck(t.Context(), saved)
			Must(t, err)
			expect(t, r.Result, c.want)
			Equal(t, r.Ledger != "", c.reopened)
		})
	}
}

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

func TestABatchOfRechecksReadsEachEntryAFewTimes(t *testing.T) {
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
	changes := []string{
		"DELETE FROM log",
		"UPDATE visit SET fee = 1 WHERE id = 100",
		"DELETE FROM visit WHERE id = 100",
		"INSERT INTO log VALUES ('kim', 'x', 0)",
	}
	for i, late := range slices.Repeat(changes, 3) {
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

// BenchmarkRecheckDue times a batch of rechecks that a list of writes has left owed.
func BenchmarkRecheckDue(b *testing.B) {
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
			b.ReportMetric(took.Seconds(), "batch-s")
			b.ReportMetric(took.Seconds()*1000/float64(owed), "ms/recheck")
			b.ReportMetric(0, "ns/op")
		})
	}
}
