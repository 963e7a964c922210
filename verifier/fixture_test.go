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
	"github.com/reprise/reprise/test/rig/leaks"
	"github.com/reprise/reprise/verifier"
	"github.com/reprise/reprise/verifier/connect"
	"github.com/reprise/reprise/verifier/ledger"
)

const schema = `
CREATE TABLE patient (id INTEGER PRIMARY KEY, mrn TEXT, status TEXT, phone TEXT, version INTEGER DEFAULT 1, changed_by TEXT, changed_at TEXT);
CREATE TABLE visit (id INTEGER PRIMARY KEY, patient_id INTEGER REFERENCES patient (id), note TEXT, fee NUMERIC,
  state TEXT DEFAULT 'new', made_by TEXT DEFAULT 'us');
CREATE TABLE line (id INTEGER PRIMARY KEY, visit_id INTEGER REFERENCES visit (id), item TEXT);
CREATE TABLE log (who TEXT, about TEXT, row_id INTEGER);
CREATE TABLE tally (name TEXT PRIMARY KEY, n INTEGER);
CREATE TABLE pair (a TEXT, b TEXT, v TEXT, PRIMARY KEY (a, b));
CREATE TABLE session (token TEXT PRIMARY KEY, made_by TEXT, seen INTEGER);
INSERT INTO patient (id, mrn, status, changed_by)
  VALUES (1, 'A-1', 'new', 'kim'), (2, 'A-2', 'new', 'kim'), (3, 'A-3', 'seen', 'kim'), (4, 'twin', 'new', NULL), (5, 'twin', 'new', NULL);
INSERT INTO visit (id, patient_id, note) VALUES (90, 3, 'old');
INSERT INTO log VALUES ('kim', 'x', 0), ('kim', 'x', 0);
INSERT INTO tally VALUES ('visits', 10), ('other', 5);
INSERT INTO pair VALUES ('x|y', 'z', 'one');
INSERT INTO session VALUES ('s3cr3t-of-ours', 'us', 1), ('s3cr3t-of-kim', 'kim', 1)`

const (
	waits    = "version: 1\ntimeout_s: 0.05\nquiet_ms: 1\n"
	newVisit = `effects:
  - kind: record_written
    table: visit
    match:
      note: {param: note}
      state: new
      patient_id: {ref: patient.id, where: {mrn: {param: mrn}}}
`
	newPhone = `effects:
  - {kind: field_equals, table: patient, match: {mrn: {param: mrn}}, field: phone, value: {param: note}, free: [changed_by, changed_at]}
`
	whole   = "frame:\n  database:\n"
	related = "frame:\n  related:\n"
	authors = "  attribution: {ours: [us], authors: [{created_by: made_by, changed_by: changed_by, changed_at: changed_at}]}\n"

	addVisit = "INSERT INTO visit (id, patient_id, note) VALUES (1, 1, 'sore throat');"
	setPhone = "UPDATE patient SET phone = 'sore throat', changed_by = 'us' WHERE id = 1;"
)

func allow(entries ...string) string {
	return "    allow_tables: [" + strings.Join(entries, ", ") + "]\n"
}

// bench is a small clinic's database and a verifier for it.
type bench struct {
	*verifier.Verifier
	t      testing.TB
	db     *dbrig.DB
	reader verifier.Reader
	ledger verifier.Ledger
}

var engines = map[string]func(testing.TB) *dbrig.DB{"sqlite": dbrig.SQLite, "postgres": dbrig.Postgres}

func newBench(t testing.TB, db *dbrig.DB) *bench {
	db.Run(t, schema)
	return watching(t, db)
}

func watching(t testing.TB, db *dbrig.DB) *bench {
	reader, err := connect.Open(t.Context(), db.URL)
	Must(t, err)
	t.Cleanup(func() { reader.Close() })
	b := &bench{t: t, db: db, reader: reader}
	b.use(verifier.NewMemoryLedger())
	return b
}

func (b *bench) use(ledger verifier.Ledger) {
	v := verifier.New(b.reader, ledger)
	b.Verifier = v
	b.ledger = ledger
	b.t.Cleanup(func() { v.Close(); os.RemoveAll(ledger.IndexDir()) })
}

// onEach runs a test on each database. reset puts the tables back as they were.
func onEach(t *testing.T, test func(t *testing.T, fresh func(*testing.T) *bench)) {
	for name, engine := range engines {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			db := engine(t)
			test(t, func(t *testing.T) *bench {
				for _, table := range strings.Fields("line visit patient log tally pair session extra") {
					db.Run(t, "DROP TABLE IF EXISTS "+table)
				}
				return newBench(t, db)
			})
		})
	}
}

func load(t testing.TB, text string) *verifier.Contract {
	t.Helper()
	if !strings.Contains(text, "version: 1") {
		text = waits + text
	}
	path := filepath.Join(t.TempDir(), "contract.yaml")
	Must(t, os.WriteFile(path, []byte(text), 0o600))
	c, err := verifier.Load(path)
	Must(t, err)
	return c
}

// write is a write of the usual values, or of others given as name, value, name, value.
func write(c *verifier.Contract, pairs ...string) verifier.Write {
	values := verifier.Row{"mrn": Text("A-1"), "note": Text("sore throat")}
	for i := 0; i < len(pairs); i += 2 {
		values[pairs[i]] = Text(pairs[i+1])
	}
	return verifier.Write{Contract: c, Params: verifier.Params{Values: values}, Label: "test"}
}

func (b *bench) begin(w verifier.Write) *verifier.Attempt {
	b.t.Helper()
	a, err := b.Begin(b.t.Context(), w)
	Must(b.t, err)
	b.t.Cleanup(func() { a.Close() })
	return a
}

func (b *bench) around(w verifier.Write, save func()) *verifier.Result {
	b.t.Helper()
	a := b.begin(w)
	Must(b.t, a.Sending(b.t.Context()))
	save()
	r, err := a.Check(b.t.Context())
	Must(b.t, err)
	return r
}

func (b *bench) check(w verifier.Write, statements string) *verifier.Result {
	b.t.Helper()
	return b.around(w, func() { b.run(statements) })
}

func (b *bench) run(statements string) {
	b.t.Helper()
	if statements != "" {
		b.db.Run(b.t, statements)
	}
}

// outcome spells a result as its verdict and its causes.
func outcome(r *verifier.Result) string {
	text := string(r.Verdict)
	for _, cause := range r.Receipt.Causes {
		text += " " + string(cause)
	}
	return text
}

func expect(t testing.TB, r *verifier.Result, want string) {
	t.Helper()
	if got := outcome(r); got != want {
		t.Errorf("got %s, want %s: %s", got, want, r.Summary())
	}
}

// between runs some SQL just after each of a check's readings, which is when it asks what is declared.
func (b *bench) between(w verifier.Write, statements func(reading int) string) verifier.Write {
	n := 0
	w.Declared = func(context.Context) ([]verifier.Declared, error) {
		n++
		b.run(statements(n))
		return nil, nil
	}
	return w
}

// next says what Begin makes of a write.
func (b *bench) next(w verifier.Write) string {
	a, err := b.Begin(b.t.Context(), w)
	if held, ok := errors.AsType[*verifier.HeldError](err); ok {
		if held.Running() {
			return "running"
		}
		return "held"
	}
	switch {
	case errors.As(err, new(*verifier.DoneError)):
		return "done"
	case errors.As(err, new(*verifier.ExistsError)):
		return "exists"
	case errors.As(err, new(*verifier.GoneError)):
		return "gone"
	case errors.As(err, new(*verifier.KeyError)):
		return "other values"
	}
	Must(b.t, err)
	Must(b.t, a.Close())
	return "goes ahead"
}

// process gives the bench a store of its own on some state, as a new process has.
func (b *bench) process(home, address string) *store.Store {
	s, err := store.OpenAt(b.t.Context(), home, address)
	Must(b.t, err)
	b.t.Cleanup(func() { s.Close() })
	b.use(s)
	return s
}

func (b *bench) age(by time.Duration) {
	entries, err := b.ledger.Entries(b.t.Context(), ledger.Filter{})
	Must(b.t, err)
	for _, e := range entries {
		e.Ended = e.Ended.Add(-by)
		if !e.RecheckDue.IsZero() {
			e.RecheckDue = e.RecheckDue.Add(-by)
		}
		Must(b.t, b.ledger.UpdateEntry(b.t.Context(), e))
	}
}

func (b *bench) due() []*verifier.Rechecked {
	b.t.Helper()
	b.age(301 * time.Second)
	results, err := b.RecheckDue(b.t.Context())
	Must(b.t, err)
	return results
}

// owe makes writes that each add a row and change one that they all share.
func (b *bench) owe(c *verifier.Contract, from, to int) {
	for n := from; n < to; n++ {
		const save = "INSERT INTO visit (id, patient_id, note) VALUES (%d, 1, 'note %d'); UPDATE tally SET n = %[2]d WHERE name = 'visits'"
		r := b.check(write(c, "note", fmt.Sprint("note ", n), "n", fmt.Sprint(n)), fmt.Sprintf(save, 100+n, n))
		expect(b.t, r, "CONFIRMED")
	}
}

func TestMain(m *testing.M) { leaks.Main(m) }

func (b *bench) entry(id string) *ledger.Entry {
	entries, err := b.ledger.Entries(b.t.Context(), ledger.Filter{ID: id})
	Must(b.t, err)
	return entries[0]
}
