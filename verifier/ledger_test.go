package verifier_test

import (
	"errors"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	. "github.com/reprise/reprise/test/readertest"
	"github.com/reprise/reprise/test/rig/dbrig"
	"github.com/reprise/reprise/verifier"
	"github.com/reprise/reprise/verifier/ledger"
)

func TestAConfirmedWriteIsNotRepeated(t *testing.T) {
	b := newBench(t, dbrig.SQLite(t))
	w := write(load(t, newVisit+whole))
	keyed := write(load(t, newVisit), "note", "keyed")
	keyed.Key = "row 7"
	b.check(w, addVisit)
	b.check(keyed, "INSERT INTO visit (id, patient_id, note) VALUES (2, 1, 'keyed')")
	again := w
	again.Again = true
	Equal(t, b.next(w), "done")
	Equal(t, b.next(again), "goes ahead")
	Equal(t, b.next(w), "done")
	Equal(t, b.next(write(load(t, newVisit+related))), "done")
	Equal(t, b.next(write(w.Contract, "note", "other")), "goes ahead")
	b.run("DELETE FROM visit")
	Equal(t, b.next(w), "goes ahead")
	Equal(t, b.next(keyed), "gone")
	b.run(addVisit + "INSERT INTO visit (id, patient_id, note) VALUES (2, 1, 'keyed')")
	b.age(11 * time.Minute)
	Equal(t, []string{b.next(w), b.next(keyed)}, []string{"goes ahead", "done"})
	Equal(t, b.next(write(load(t, newVisit+"    unique_by: [patient_id, note]\n"))), "exists")
}

func TestAWrongWriteIsHeldForAPerson(t *testing.T) {
	b := newBench(t, dbrig.SQLite(t))
	w := write(load(t, newVisit+whole))
	w.Again = true
	id := b.check(w, "").Receipt.CorrelationID
	Equal(t, b.next(w), "held")
	WantError(t, ledger.Release(t.Context(), b.ledger, id, " "), "reason")
	Must(t, ledger.Release(t.Context(), b.ledger, id, "it is not there"))
	WantError(t, ledger.Settle(t.Context(), b.ledger, id, "twice"), "not held")
	w.Again = false
	id = b.check(w, addVisit+"DELETE FROM tally").Receipt.CorrelationID
	Must(t, ledger.Settle(t.Context(), b.ledger, id, "put right"))
	Equal(t, b.next(w), "done")
}

func TestAnOwnerDies(t *testing.T) {
	for name, address := range map[string]string{"sqlite": "", "postgres": dbrig.Postgres(t).URL} {
		home := t.TempDir()
		for _, c := range []struct {
			contract string
			sent     bool
			sql      string
			want     string
		}{
			{newVisit + whole, false, "", "goes ahead"},
			{newVisit + whole, true, "", "held"},
			{newVisit + whole, true, addVisit, "done"},
			{newVisit, true, addVisit, "done"},
			{newVisit, true, addVisit + "INSERT INTO visit (id, patient_id, note) VALUES (2, 1, 'sore throat')", "held"},
			{"", false, "", "goes ahead"},
			{"", true, "", "held"},
		} {
			b := newBench(t, dbrig.SQLite(t))
			w := write(nil, "case", t.TempDir())
			if c.contract != "" {
				w.Contract = load(t, c.contract)
			}
			first := b.process(home, address)
			a := b.begin(w)
			if c.sent {
				Must(t, a.Sending(t.Context()))
			}
			b.run(c.sql)
			Must(t, b.Close())
			b.process(home, address)
			alive := b.next(w)
			Must(t, first.Close())
			if dead := b.next(w); alive != "running" || dead != c.want {
				t.Errorf("%s, %+v: %s while the owner lives, and then %s", name, c, alive, dead)
			}
		}
	}
}

func TestOnlyOneOfManyBegins(t *testing.T) {
	b := newBench(t, dbrig.SQLite(t))
	b.process(t.TempDir(), "")
	w := write(load(t, newVisit))
	var began atomic.Int32
	var all sync.WaitGroup
	for range 8 {
		all.Go(func() {
			if a, err := b.Begin(t.Context(), w); err == nil {
				began.Add(1)
				t.Cleanup(func() { a.Close() })
			} else if !errors.As(err, new(*verifier.HeldError)) {
				t.Error(err)
			}
		})
	}
	all.Wait()
	Equal(t, began.Load(), 1)
}

func TestAFlowWithNoContract(t *testing.T) {
	b := newBench(t, dbrig.SQLite(t))
	expect(t, b.check(write(nil), ""), "UNVERIFIED")
	Equal(t, b.next(write(nil)), "done")
}

func TestAcceptingAnAmendment(t *testing.T) {
	const stray = "INSERT INTO log VALUES ('us', 'x', 1); " +
		"UPDATE tally SET n = n + 1 WHERE name = 'visits'; " +
		"UPDATE patient SET version = version + 1 WHERE id = 1;"
	for _, text := range []string{
		"# Visits.\n" + waits + newVisit + "frame:\n  database: # all of it\n    allow_tables:\n      # Ours.\n      - {table: line} # lines\n",
		waits + newVisit + "    free: [fee] # computed\n" + whole + allow("{table: line}"),
		waits + newVisit + whole + "    schemas: []\n",
		waits + newVisit + "frame: {database: {}} # é\n",
		"\ufeff" + strings.ReplaceAll(waits+newVisit+whole, "\n", "\r\n"),
	} {
		b := newBench(t, dbrig.SQLite(t))
		c := load(t, text)
		const due = "INSERT INTO visit (id, patient_id, note, state) VALUES (1, 1, 'sore throat', 'due')"
		r := b.check(write(c), stray+due)
		const want = `allow version in patient, on the rows that the write touches or refers to, ` +
			`and also n in tally, on the rows with name = "visits", ` +
			`and also up to 1 new row in log, ` +
			`and also any value for state in the saved row of visit`
		Equal(t, r.Amendment.String(), want)
		Must(t, ledger.Accept(t.Context(), b.ledger, r.Receipt.CorrelationID, "bookkeeping"))
		edited, _ := os.ReadFile(c.Path)
		rest := string(edited)
		for _, char := range text {
			var kept bool
			_, rest, kept = strings.Cut(rest, string(char))
			if !kept {
				t.Fatalf("something was lost from\n%s\nin\n%s", text, edited)
			}
		}
		c = load(t, string(edited))
		Equal(t, b.next(write(c)), "done")
		const next = "INSERT INTO visit (id, patient_id, note, state) VALUES (2, 1, 'next', 'late')"
		expect(t, b.check(write(c, "note", "next"), stray+next), "CONFIRMED")
	}
}

func TestNoAmendmentCoversHarm(t *testing.T) {
	for _, sql := range []string{
		"INSERT INTO visit (id, patient_id, note) VALUES (2, 1, 'sore throat')",
		"INSERT INTO visit (id, patient_id, note) VALUES (2, 2, 'stray')",
		"UPDATE visit SET note = 'overwritten' WHERE id = 90",
		"UPDATE visit SET note = 'cut' WHERE id = 1",
		"UPDATE patient SET mrn = 'B' WHERE id = 2",
		"DELETE FROM patient WHERE id = 2",
		"UPDATE log SET about = 'sore throat' WHERE who = 'kim'",
	} {
		b := newBench(t, dbrig.SQLite(t))
		r := b.check(write(load(t, newVisit+whole)), addVisit+"INSERT INTO log VALUES ('us', 'x', 1);"+sql)
		if r.Verdict != verifier.Refuted || r.Amendment != nil {
			t.Errorf("%s: %s, %v", sql, r.Verdict, r.Amendment)
		}
	}
}
