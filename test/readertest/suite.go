package readertest

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/reprise/reprise/test/rig/dbrig"
	"github.com/reprise/reprise/verifier/source"
)

// Engine is a kind of database under test.
type Engine struct {
	// New makes a database and runs some SQL in it. The reader may only select.
	New func(t testing.TB, setup string) (*dbrig.DB, source.Reader)
	// Serial declares a primary key that counts up and is never reused.
	Serial string
}

// Run runs the suite.
func (e Engine) Run(t *testing.T) {
	for name, test := range map[string]func(*testing.T, *dbrig.DB, source.Reader){
		"changes": changes, "composite keys and multisets": keys, "the past stays readable": past, "find": find,
		"query": query, "catalog": catalog, "structure": structure, "scope": scope, "open transactions": uncommitted,
	} {
		t.Run(name, func(t *testing.T) {
			db, r := e.New(
				t,
				`CREATE TABLE patient (id `+e.Serial+`, mrn varchar(20) NOT NULL UNIQUE, name varchar(50));
				CREATE TABLE visit (id int PRIMARY KEY, patient_id int, fee decimal(8, 2), FOREIGN KEY (patient_id) REFERENCES patient (id));
				CREATE TABLE pair (a varchar(9), b varchar(9), PRIMARY KEY (b, a));
				CREATE TABLE log (line varchar(9));
				INSERT INTO patient (mrn, name) VALUES ('M1', 'Zoë'), ('M2', NULL), ('M3', 'null'), ('M4', '');
				INSERT INTO visit VALUES (1, 1, 4.25); INSERT INTO pair VALUES ('x|y', 'z'); INSERT INTO log VALUES ('a'), ('a'), ('b')`,
			)
			test(t, db, r)
		})
	}
}

func changes(t *testing.T, db *dbrig.DB, r source.Reader) {
	Want(t, Across(t, r, func() {}))
	Want(t, Across(t, r, func() {
		db.Run(t, "UPDATE patient SET name = name; INSERT INTO log VALUES ('c'); DELETE FROM log WHERE line = 'c'")
	}))
	Want(t, Across(t, r, func() {
		db.Run(
			t,
			`INSERT INTO patient (mrn) VALUES ('M5'); UPDATE patient SET name = 'null' WHERE id = 2; DELETE FROM patient WHERE id = 4`,
		)
	}), `+patient id=5 mrn="M5" name=null`, `~patient name=null>"null"`, `-patient id=4 mrn="M4" name=""`, `counter of "patient" 5>6`)
}

func keys(t *testing.T, db *dbrig.DB, r source.Reader) {
	Want(t, Across(t, r, func() {
		db.Run(t, `UPDATE pair SET a = 'x', b = 'y|z'; DELETE FROM log; INSERT INTO log VALUES ('b'), ('b'), ('a')`)
	}), `-pair a="x|y" b="z"`, `+pair a="x" b="y|z"`, `-log line="a"`, `+log line="b"`)
}

func past(t *testing.T, db *dbrig.DB, r source.Reader) {
	before := Take(t, r)
	was := "Zoë"
	for _, name := range []string{"Иван", "山田"} {
		db.Run(t, "UPDATE patient SET name = '"+name+"' WHERE id = 1")
		if stale, err := before.Stale(t.Context()); !stale || err != nil {
			t.Errorf("stale = %v, %v after a commit", stale, err)
		}
		diff, err := Take(t, r).Since(t.Context(), before)
		Must(t, err)
		Want(t, diff, `~patient name="`+was+`">"`+name+`"`)
		Equal(t, Column(t, before, "patient", "name", source.Row{"id": Text("1")}), []string{was})
	}
}

func find(t *testing.T, _ *dbrig.DB, r source.Reader) {
	s := Take(t, r)
	for _, c := range []struct {
		column string
		value  source.Value
		want   []string
	}{
		{"name", Text("Zoë"), []string{"1"}}, {"name", Text("zoë"), nil}, {"name", Text("Zoe"), nil}, {"name", Text("Zoë "), nil},
		{"name", source.Value{}, []string{"2"}}, {"name", Text("null"), []string{"3"}}, {"name", Text(""), []string{"4"}},
		{"name", Text("' OR ''='"), nil}, {"name", Text("a\x00b"), nil}, {"name", Text("😀"), nil},
		{"id", Text("2.00"), []string{"2"}}, {"id", Text("2.5"), nil}, {"id", Text("2x"), nil}, {"id", Text("99999999999999999999"), nil},
	} {
		Equal(t, Column(t, s, "patient", "id", source.Row{c.column: c.value}), c.want)
	}
	Equal(t, Column(t, s, "visit", "fee", source.Row{"fee": Text("4.25000"), "id": Text("1")}), []string{"4.25"})
	rows, err := s.Find(t.Context(), "patient", nil, 2)
	Must(t, err)
	Equal(t, len(rows), 2)
	_, err = s.Find(t.Context(), "patients", nil, 0)
	WantError(t, err, "no table patients")
	_, err = s.Find(t.Context(), "patient", source.Row{"nome": {}}, 0)
	WantError(t, err, "no column nome")
	stop := errors.New("enough")
	if err := s.Scan(t.Context(), "log", func(source.Row) error { return stop }); !errors.Is(err, stop) {
		t.Errorf("Scan returned %v", err)
	}
	Equal(t, Column(t, s, "log", "line", nil), []string{"a", "a", "b"})
}

func query(t *testing.T, _ *dbrig.DB, r source.Reader) {
	s := Take(t, r)
	over, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := s.Query(over, "SELECT 1", nil)
	WantError(t, err, "canceled")
	for text, fault := range map[string]string{
		"DELETE FROM log": "does not start", "SELECT * FROM absent": "absent", "SELECT %(other)s": "no argument",
		"SELECT p.id, v.id FROM patient p, visit v": "two columns",
	} {
		_, err := s.Query(t.Context(), text, source.Row{"mrn": Text("M1")})
		WantError(t, err, fault)
	}
	for mrn, want := range map[string][]source.Row{"M1": {{"name": Text("Zoë"), "n": {Kind: source.Number, Text: "1"}}}, "' OR ''='": nil} {
		rows, err := s.Query(
			t.Context(),
			`WITH v AS (SELECT * FROM visit) SELECT name, v.id AS n FROM patient p JOIN v ON v.patient_id = p.id
			WHERE mrn = %(mrn)s AND mrn LIKE 'M%%' AND %(mrn)s = mrn; -- one`,
			source.Row{"mrn": Text(mrn)},
		)
		Must(t, err)
		Equal(t, rows, want)
	}
}

func catalog(t *testing.T, _ *dbrig.DB, r source.Reader) {
	c, err := Take(t, r).Catalog(t.Context())
	Must(t, err)
	Equal(t, len(c.Tables), 4)
	patient := c.Tables["patient"]
	Equal(t, patient.Key, []string{"id"})
	Equal(t, patient.Unique, [][]string{{"mrn"}})
	Equal(t, patient.Columns[0].Generated, true)
	Equal(t, patient.Columns[1:], []source.Column{
		{Name: "mrn", Kind: source.Text, NotNull: true}, {Name: "name", Kind: source.Text},
	})
	Equal(t, c.Tables["visit"].ForeignKeys, []source.ForeignKey{
		{Columns: []string{"patient_id"}, Table: "patient", References: []string{"id"}},
	})
	Equal(t, c.Tables["pair"].Key, []string{"b", "a"})
	Equal(t, c.Tables["log"].Key, nil)
}

// The baseline has read the table, and the application's DDL must still go through.
func structure(t *testing.T, db *dbrig.DB, r source.Reader) {
	for _, c := range [][2]string{
		{"ALTER TABLE log ADD COLUMN level int DEFAULT 3", "log gained the column level"},
		{"ALTER TABLE log DROP COLUMN level", "log lost the column level"},
		{"CREATE INDEX by_line ON log (line)", "log gained the index by_line"},
		{"DROP TABLE log", "log was dropped"},
	} {
		before := Take(t, r)
		ReadAll(t, before)
		db.Run(t, c[0])
		diff, err := Take(t, r).Since(t.Context(), before)
		Must(t, err)
		Equal(t, Lines(diff)[:min(1, len(diff.Schema))], c[1:])
	}
}

func scope(t *testing.T, db *dbrig.DB, r source.Reader) {
	Want(
		t,
		Across(
			t,
			r,
			func() { db.Run(t, "INSERT INTO patient (mrn) VALUES ('M5'); DELETE FROM log WHERE line = 'b'") },
			"patient",
		),
		`-log line="b"`,
	)
	_, err := r.Snapshot(t.Context(), source.Scope{Schemas: []string{"billing"}})
	WantError(t, err, "schema billing")
}

func uncommitted(t *testing.T, db *dbrig.DB, r source.Reader) {
	tx, err := db.Begin()
	Must(t, err)
	Want(t, Across(t, r, func() {
		_, err = tx.Exec("INSERT INTO log VALUES ('late')")
		Must(t, err)
	}))
	Want(t, Across(t, r, func() { Must(t, tx.Commit()) }), `+log line="late"`)
}

// Step is the smallest change of a value of some type, both sides as SQL. When
// Spelt is set, it is the canonical spelling of From.
type Step struct{ Type, From, To, Spelt string }

// Steps checks that each step is seen, that writing the same value again is not,
// and that a stored value finds its own row.
func (e Engine) Steps(t *testing.T, setup string, steps []Step) {
	var create, same, change []string
	for i, s := range steps {
		create = append(create, fmt.Sprintf(
			"CREATE TABLE t%[1]d (id int PRIMARY KEY, v %s); INSERT INTO t%[1]d (id, v) VALUES (1, %[3]s), (2, NULL)",
			i, s.Type, s.From))
		same = append(same,
			fmt.Sprintf("DELETE FROM t%[1]d; INSERT INTO t%[1]d (id, v) VALUES (2, NULL), (1, %s)", i, s.From))
		change = append(change, fmt.Sprintf("UPDATE t%d SET v = %s WHERE id = 1", i, s.To))
	}
	db, r := e.New(t, setup+strings.Join(create, ";"))
	Want(t, Across(t, r, func() { db.Run(t, strings.Join(same, ";")) }))
	before := Take(t, r)
	seen := map[string]source.Change{}
	for _, c := range Across(t, r, func() { db.Run(t, strings.Join(change, ";")) }).Changes {
		seen[c.Table] = c
	}
	for i, s := range steps {
		t.Run(s.Type, func(t *testing.T) {
			table := fmt.Sprint("t", i)
			Equal(t, seen[table].Columns(), []string{"v"})
			was := seen[table].Before["v"]
			if s.Spelt != "" {
				Equal(t, string(was.Kind)+" "+was.Text, s.Spelt)
			}
			Equal(t, Column(t, before, table, "id", source.Row{"v": Text(was.Text)}), []string{"1"})
			Equal(t, Column(t, before, table, "id", source.Row{"v": {}}), []string{"2"})
			Equal(t, Column(t, before, table, "id", source.Row{"v": Text("no such 😀")}), nil)
		})
	}
}
