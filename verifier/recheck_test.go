package verifier_test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	. "github.com/reprise/reprise/test/readertest"
	"github.com/reprise/reprise/test/rig/dbrig"
	"github.com/reprise/reprise/verifier"
)

const later = "recheck_after_s: 300\n"

var books = allow(
	"{table: log}",
	"{table: patient, mode: columns, columns: [status]}",
	"{table: tally, mode: counter, columns: [n]}",
	"{table: session, mode: own_rows, owner: made_by}",
) + authors

func (b *bench) due() []*verifier.Rechecked {
	b.t.Helper()
	b.age(301 * time.Second)
	results, err := b.RecheckDue(b.t.Context())
	Must(b.t, err)
	return results
}

func TestARecheckAppliesTheFrameAfterARestart(t *testing.T) {
	onEach(t, func(t *testing.T, fresh func(*testing.T) *bench) {
		for _, c := range [][3]string{
			{whole, "", "CONFIRMED"},
			{whole, "INSERT INTO log VALUES ('kim', 'x', 0); UPDATE patient SET status = 'x' WHERE id = 1; UPDATE tally SET n = 77; DELETE FROM session WHERE made_by = 'us'", "CONFIRMED"},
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
				Equal(t, b.next(w), map[bool]string{true: "done", false: "held"}[confirmed])
				files, _ := os.ReadDir(b.ledger.IndexDir())
				if r.Provisional || (r.Ledger == "") != confirmed || len(b.due())+len(files) > 0 {
					t.Errorf("%+v, with %v left", r, files)
				}
			})
		}
	})
}

func TestOurLaterWritesAccountForWhatTheySaw(t *testing.T) {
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
				b.check(
					write(contract, "note", fmt.Sprint("note ", i+1), "mrn", fmt.Sprint("A-", i+1)),
					fmt.Sprintf(
						"INSERT INTO visit (id, patient_id, note) VALUES (%d, %[1]d, '%s'); UPDATE patient SET status = 'x' WHERE id = %[1]d",
						i+1,
						note,
					),
				)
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
