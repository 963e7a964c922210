package verifier_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/reprise/reprise/runner/store"
	. "github.com/reprise/reprise/test/readertest"
	"github.com/reprise/reprise/test/rig/dbrig"
	"github.com/reprise/reprise/verifier"
	"github.com/reprise/reprise/verifier/ledger"
	"github.com/reprise/reprise/verifier/source"
	"github.com/reprise/reprise/verifier/verdict"
)

const (
	secondVisit = "INSERT INTO visit (id, patient_id, note) VALUES (2, 1, 'sore throat');"
	otherVisit  = "INSERT INTO visit (id, patient_id, note) VALUES (3, 1, 'other');"
	removeVisit = "DELETE FROM visit WHERE id = 1;"
)

func TestAKeyNamesOneWriteWhateverItsValuesOrContract(t *testing.T) {
	b := newBench(t, dbrig.SQLite(t))
	keyed := func(contract string, pairs ...string) verifier.Write {
		w := write(load(t, contract), pairs...)
		w.Key = "INV-7"
		return w
	}
	expect(t, b.check(keyed(newVisit), addVisit), "CONFIRMED")
	b.age(time.Hour)
	again := keyed(newVisit, "note", "Sore throat")
	again.Again = true
	anotherTask := keyed(newPhone, "note", "555")
	anotherTask.Label = "phone"
	Equal(t, b.next(keyed(newVisit, "note", "Sore throat")), "other values")
	Equal(t, b.next(keyed(newVisit+"      fee: 12\n")), "done")
	Equal(t, b.next(again), "goes ahead")
	Equal(t, b.next(anotherTask), "goes ahead")
}

func TestAHeldWriteStaysHeldUnderAnotherContractOrNone(t *testing.T) {
	b := newBench(t, dbrig.SQLite(t))
	b.check(write(load(t, newVisit+whole)), addVisit+secondVisit)
	Equal(t, b.next(write(load(t, newVisit+"      fee: null\n"))), "held")
	Equal(t, b.next(write(nil)), "held")
}

func TestASettledWriteIsNotCalledConfirmed(t *testing.T) {
	b := newBench(t, dbrig.SQLite(t))
	id := b.check(write(load(t, newVisit)), "").Receipt.CorrelationID
	Must(t, ledger.Settle(t.Context(), b.ledger, id, "it looks right"))
	Equal(t, b.entry(id).CurrentResult().Verdict, verifier.Settled)
	Equal(t, b.next(write(load(t, newVisit))), "done")
}

func TestAWriteThatWasAcceptedAndHeldAgainIsOnlySettled(t *testing.T) {
	b := newBench(t, dbrig.SQLite(t))
	logged := b.check(write(load(t, newVisit+whole)), addVisit+"INSERT INTO log VALUES ('us', 'x', 7)")
	id := logged.Receipt.CorrelationID
	Must(t, ledger.Accept(t.Context(), b.ledger, id, "it keeps a log"))
	b.run(secondVisit)
	_, err := b.LookAgain(t.Context(), time.Time{})
	Must(t, err)
	Must(t, ledger.Settle(t.Context(), b.ledger, id, "the copy does no harm"))
	Equal(t, b.entry(id).CurrentResult().Verdict, verifier.Settled)
}

func TestAskingAgainForASecondWriteInDoubtMakesNoThird(t *testing.T) {
	b := newBench(t, dbrig.SQLite(t))
	b.process(t.TempDir(), "")
	w := write(load(t, newVisit+whole))
	w.Again = true
	expect(t, b.check(w, addVisit), "CONFIRMED")
	a := b.begin(w)
	Must(t, a.Sending(t.Context()))
	b.run(secondVisit)
	Must(t, a.Close())
	Equal(t, b.next(w), "done")
	Equal(t, b.next(w), "goes ahead")
}

func TestAHeldWriteTellsOfItsCommitsHoweverItEnded(t *testing.T) {
	for name, end := range map[string]func(*bench, *verifier.Attempt) error{
		"checked": func(_ *bench, a *verifier.Attempt) error {
			_, err := a.Check(t.Context())
			return err
		},
		"abandoned": func(_ *bench, a *verifier.Attempt) error { return a.Abandon(t.Context(), "It stopped.") },
		"closed":    func(_ *bench, a *verifier.Attempt) error { return a.Close() },
		"killed": func(b *bench, _ *verifier.Attempt) error {
			b.ledger.(*store.Store).Resign()
			return nil
		},
	} {
		b := newBench(t, dbrig.SQLite(t))
		b.process(t.TempDir(), "")
		w := write(load(t, newVisit+whole))
		w.Commits = true
		a := b.begin(w)
		Must(t, a.Sending(t.Context()))
		Must(t, end(b, a))
		for range 2 {
			held, err := ledger.HeldWrites(t.Context(), b.ledger)
			if err != nil || len(held) != 1 || !held[0].Result.Receipt.Commits {
				t.Errorf("%s: got %+v, %v", name, held, err)
			}
			Equal(t, b.next(w), "held")
		}
	}
}

func TestReleasingLooksFirst(t *testing.T) {
	const stray = "DELETE FROM tally;"
	for name, c := range map[string]struct {
		save, since string
		found       verdict.Presence
		refused     bool
	}{
		"nothing came":       {"", "", verdict.Absent, false},
		"only a stray":       {stray, "", verdict.Absent, false},
		"it came late":       {"", addVisit, verdict.Absent, true},
		"it came with more":  {addVisit + stray, "", verdict.There, true},
		"it has been undone": {addVisit + stray, removeVisit, verdict.There, false},
		"one copy is left":   {addVisit + secondVisit, removeVisit, verdict.Doubled, true},
		"it came wrong":      {strings.Replace(addVisit, "sore", "sour", 1), "", verdict.Flawed, true},
	} {
		b := newBench(t, dbrig.SQLite(t))
		w := write(load(t, newVisit+whole))
		r := b.check(w, c.save)
		b.run(c.since)
		err := b.Release(t.Context(), r.Receipt.CorrelationID, "why", &w)
		if verdict.PresenceIn(r) != c.found || errors.As(err, new(*verifier.ThereError)) != c.refused {
			t.Errorf("%s: it found %d, and releasing gave %v", name, verdict.PresenceIn(r), err)
		}
	}
}

func TestAReleasedWriteThatArrivesIsNotMadeAgain(t *testing.T) {
	b := newBench(t, dbrig.SQLite(t))
	w := write(load(t, newVisit+whole))
	id := b.check(w, "").Receipt.CorrelationID
	Must(t, b.Release(t.Context(), id, "it is not there", nil))
	b.run(addVisit)
	Equal(t, b.next(w), "held")
	Equal(t, verdict.PresenceIn(b.entry(id).Result), verdict.There)
	Must(t, ledger.ForceRelease(t.Context(), b.ledger, id, "that one is a colleague's"))
	Equal(t, b.next(w), "goes ahead")
}

func TestAnEqualRowIsNotTakenForAReleasedOne(t *testing.T) {
	b := newBench(t, dbrig.SQLite(t))
	row := func(nth int) verifier.Write {
		w := write(load(t, newVisit+whole))
		w.Key = verifier.RowKey("march", nth)
		return w
	}
	id := b.check(row(1), "").Receipt.CorrelationID
	expect(t, b.check(row(2), addVisit), "CONFIRMED")
	Must(t, b.Release(t.Context(), id, "it is not there", new(row(1))))
	Equal(t, b.next(row(1)), "goes ahead")
}

func TestALateCopyOrRemovalIsLaidAtItsOwnWrite(t *testing.T) {
	removal := "effects:\n  - {kind: record_removed, table: visit, match: {note: {param: note}}}\n"
	onEach(t, func(t *testing.T, fresh func(*testing.T) *bench) {
		for name, c := range map[string]struct {
			// A second write is made under the contract, with the note, unless that is empty.
			contract, note, sql string
			second, first       string
		}{
			"nothing happens":        {sql: "", first: "CONFIRMED"},
			"someone edits it":       {sql: "UPDATE visit SET note = 'better' WHERE id = 1", first: "CONFIRMED"},
			"a copy":                 {sql: secondVisit, first: "REFUTED duplicate"},
			"a removal":              {sql: removeVisit, first: "REFUTED removed_later"},
			"its table is rewritten": {sql: removeVisit + secondVisit, first: "CONFIRMED"},
			"a copy in a later check": {
				newVisit, "other", otherVisit + secondVisit + "INSERT INTO line VALUES (1, 2, 'x')",
				"CONFIRMED", "REFUTED duplicate",
			},
			"a later write removes it": {
				newVisit, "other", otherVisit + removeVisit, "REFUTED other_row", "REFUTED removed_later",
			},
			"an equal write":      {newVisit, "sore throat", secondVisit, "CONFIRMED", "CONFIRMED"},
			"a task that removes": {removal, "sore throat", removeVisit, "CONFIRMED", "CONFIRMED"},
		} {
			t.Run(name, func(t *testing.T) {
				b := fresh(t)
				id := b.check(write(load(t, newVisit+whole)), addVisit).Receipt.CorrelationID
				if c.note == "" {
					b.run(c.sql)
					_, err := b.LookAgain(t.Context(), time.Time{})
					Must(t, err)
				} else {
					w := write(load(t, c.contract+whole), "note", c.note)
					w.Again = true
					expect(t, b.check(w, c.sql), c.second)
				}
				expect(t, b.entry(id).CurrentResult(), c.first)
				late, err := b.LookAgain(t.Context(), time.Time{})
				Must(t, err)
				Equal(t, len(late), 0)
			})
		}
	})
}

func TestARecordThatTheFrameLetsGoMayGo(t *testing.T) {
	b := newBench(t, dbrig.SQLite(t))
	w := write(load(t, newVisit+whole+allow("{table: visit, mode: removed}")))
	w.Key = verifier.RowKey("march", 1)
	expect(t, b.check(w, addVisit), "CONFIRMED")
	b.run(removeVisit)
	late, err := b.LookAgain(t.Context(), time.Time{})
	Must(t, err)
	Equal(t, len(late), 0)
	Equal(t, b.next(w), "done")
}

// countingReader counts the rows that its snapshots give.
type countingReader struct {
	verifier.Reader
	rows *int
}

type countingSnapshot struct {
	source.Snapshot
	rows *int
}

func (r countingReader) Snapshot(ctx context.Context, scope source.Scope) (source.Snapshot, error) {
	s, err := r.Reader.Snapshot(ctx, scope)
	return countingSnapshot{s, r.rows}, err
}

func (s countingSnapshot) Query(ctx context.Context, query string, args source.Row) ([]source.Row, error) {
	rows, err := s.Snapshot.Query(ctx, query, args)
	*s.rows += len(rows)
	return rows, err
}

func (s countingSnapshot) Find(ctx context.Context, table string, where source.Row, limit int) ([]source.Row, error) {
	if _, byKey := where["id"]; !byKey {
		return nil, errors.New("that would read the whole table")
	}
	return s.Snapshot.Find(ctx, table, where, limit)
}

func (countingSnapshot) Scan(context.Context, string, func(source.Row) error) error {
	return errors.New("that would read the whole table")
}

func TestLookingAgainReadsOnlyTheNewestRows(t *testing.T) {
	for name, c := range map[string]struct {
		open func(testing.TB) *dbrig.DB
		key  string
	}{
		"sqlite":   {dbrig.SQLite, "INTEGER PRIMARY KEY"},
		"postgres": {dbrig.Postgres, "SERIAL PRIMARY KEY"},
		"mariadb":  {dbrig.MariaDB, "INTEGER PRIMARY KEY AUTO_INCREMENT"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			db := c.open(t)
			db.Run(t, "CREATE TABLE payment (id "+c.key+", memo VARCHAR(40))")
			db.Run(t, "INSERT INTO payment (memo) VALUES ('rent')"+strings.Repeat(", ('rent')", 499))
			b := watching(t, db)
			const pay = "INSERT INTO payment (memo) VALUES ('rent')"
			w := write(
				load(t, "effects: [{kind: record_written, table: payment, match: {memo: {param: note}}}]"),
				"note",
				"rent",
			)
			expect(t, b.check(w, pay), "CONFIRMED")
			b.run(pay)
			rows := 0
			late, err := verifier.New(countingReader{b.reader, &rows}, b.ledger).LookAgain(t.Context(), time.Time{})
			if err != nil || len(late) != 1 || rows != 2 {
				t.Errorf("it reopened %d writes from %d rows, %v", len(late), rows, err)
			}
		})
	}
}

func TestAWriteThatWasCutOffIsJudgedFromItsBaselinesIndex(t *testing.T) {
	const touch = "UPDATE patient SET changed_at = 'now' WHERE id = 1;"
	const visit = newVisit + whole + "    allow_tables: [{table: patient, mode: columns, columns: [changed_at]}]\n"
	onEach(t, func(t *testing.T, fresh func(*testing.T) *bench) {
		for name, c := range map[string]struct {
			contract, sql string
			unseen        bool
			want          string
			found         verdict.Presence
		}{
			"it landed":         {visit, addVisit + touch, false, "done", verdict.There},
			"a field was set":   {newPhone + whole, setPhone, false, "done", verdict.There},
			"more was to come":  {visit, addVisit, true, "held", verdict.There},
			"nothing landed":    {visit, "", false, "held", verdict.Absent},
			"it landed wrong":   {visit, strings.Replace(addVisit, "(1, 1,", "(1, 3,", 1), false, "held", verdict.Unknown},
			"it landed twice":   {visit, addVisit + secondVisit, false, "held", verdict.Doubled},
			"a row went too":    {visit, addVisit + "DELETE FROM tally", false, "held", verdict.There},
			"a cell was harmed": {visit, addVisit + "UPDATE patient SET phone = 'x' WHERE id = 2", false, "held", verdict.There},
		} {
			t.Run(name, func(t *testing.T) {
				b := fresh(t)
				home := t.TempDir()
				first := b.process(home, "")
				contract := load(t, c.contract)
				expect(t, b.check(write(load(t, visit), "note", "other"), otherVisit), "CONFIRMED")
				w := write(contract)
				w.Unseen = c.unseen
				a := b.begin(w)
				Must(t, a.Sending(t.Context()))
				b.run(c.sql)
				Must(t, errors.Join(b.Close(), first.Close()))

				// The list goes on with another item before it comes back to this one.
				b.process(home, "")
				later := write(load(t, visit), "note", "later", "mrn", "A-2")
				expect(
					t,
					b.check(later, "INSERT INTO visit (id, patient_id, note) VALUES (7, 2, 'later')"),
					"CONFIRMED",
				)
				Equal(t, b.next(w), c.want)
				Equal(t, verdict.PresenceIn(b.entry(a.ID()).Result), c.found)
			})
		}
	})
}

func TestNoSaveGoesIntoAnOutageAndTheWriteNeedsNoPersonAfterwards(t *testing.T) {
	for meanwhile, want := range map[string]string{"": "goes ahead", "DELETE FROM tally": "held", addVisit: "held"} {
		b := newBench(t, dbrig.SQLite(t))
		b.process(t.TempDir(), "")
		w := write(load(t, newVisit+whole))
		a := b.begin(w)
		Must(t, os.Rename(b.db.Name, b.db.Name+".away"))
		if err := a.Sending(t.Context()); err == nil {
			t.Fatal("a save may be sent while the database is away")
		}
		r, err := a.Check(t.Context())
		Must(t, err)
		expect(t, r, "UNCERTAIN unreadable")

		Must(t, os.Rename(b.db.Name+".away", b.db.Name))
		b.run(meanwhile)
		Equal(t, b.next(w), want)
	}
}

func TestAWriteThatLandsAfterItsCheckIsConfirmedByTheNext(t *testing.T) {
	b := newBench(t, dbrig.SQLite(t))
	b.process(t.TempDir(), "")
	w := write(load(t, newVisit+whole))
	id := b.check(w, "").Receipt.CorrelationID
	Equal(t, b.next(w), "held")
	b.run(addVisit)
	Equal(t, b.next(w), "done")
	Equal(t, b.entry(id).CurrentResult().Verdict, verifier.Confirmed)
}

func TestNoIndexOutlastsItsVerdict(t *testing.T) {
	b := newBench(t, dbrig.SQLite(t))
	b.process(t.TempDir(), "")
	for n := range 5 {
		save := fmt.Sprintf("INSERT INTO visit (id, patient_id, note) VALUES (%d, 1, '%[1]d')", n)
		expect(t, b.check(write(load(t, newVisit+whole), "note", fmt.Sprint(n)), save), "CONFIRMED")
	}
	Must(t, b.Close())
	left, err := os.ReadDir(b.ledger.IndexDir())
	Must(t, err)
	Equal(t, len(left), 0)
}

func TestALateCopyInAFileIsNoticedAndAFileMayBeTakenAway(t *testing.T) {
	const orders = "effects:\n  - {kind: record_written, table: orders.csv, match: {note: {param: note}}}\n"
	const saved = "id,note\n1,sore throat\n"
	for later, want := range map[string]string{
		saved + "2,other\n":       "CONFIRMED",
		saved + "2,sore throat\n": "REFUTED duplicate",
		"id,note\n":               "CONFIRMED",
	} {
		dir := t.TempDir()
		put := func(text string) { Must(t, os.WriteFile(filepath.Join(dir, "orders.csv"), []byte(text), 0o600)) }
		put("id,note\n")
		b := watching(t, &dbrig.DB{URL: "file:" + dir})
		id := b.around(write(load(t, orders+whole)), func() { put(saved) }).Receipt.CorrelationID
		put(later)
		_, err := b.LookAgain(t.Context(), time.Time{})
		Must(t, err)
		expect(t, b.entry(id).CurrentResult(), want)
	}
}
