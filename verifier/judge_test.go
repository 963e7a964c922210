package verifier_test

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	. "github.com/reprise/reprise/test/readertest"
	"github.com/reprise/reprise/test/rig/dbrig"
	"github.com/reprise/reprise/verifier"
)

const (
	withLines = newVisit + "  - {kind: new_records, table: line, match: {visit_id: {effect: visit.id}}, records: [{item: a}, {item: b}]}\n"
	removal   = "effects: [{kind: record_removed, table: visit, match: {note: old}}]\n"
	ensure    = "effects: [{kind: ensure_record, table: patient, match: {mrn: A-9}, fields: {status: new}}]\n"
	byQuery   = "effects: [{kind: record_written, query: " +
		"'SELECT v.id, note, mrn FROM visit v JOIN patient p ON p.id = patient_id WHERE mrn = %(mrn)s', match: {note: {param: note}}}]\n"
	audit   = "  attribution: {ours: [us], audit: [{table: log, author: who, row: row_id, table_column: about}]}\n"
	counted = "  versions: {counter: version}\n"
	history = "  attribution: {ours: [us]}\n  versions: {history: log, row: row_id, author: who}\n"
)

var verdicts = []struct{ name, contract, sql, want string }{
	{"the effect once", newVisit + whole, addVisit, "CONFIRMED"},
	{"nothing", newVisit + whole, "", "UNCERTAIN not_written"},
	{
		"only bookkeeping",
		newVisit + whole + allow("{table: log}"),
		"INSERT INTO log VALUES ('us', 'x', 1)",
		"UNCERTAIN not_written",
	},
	{
		"a trailing space",
		newVisit + whole,
		"INSERT INTO visit (id, patient_id, note) VALUES (1, 1, 'sore throat ')",
		"REFUTED wrong_value",
	},
	{
		"another patient",
		newVisit + whole,
		"INSERT INTO visit (id, patient_id, note) VALUES (1, 2, 'sore throat')",
		"REFUTED wrong_record",
	},
	{
		"twice",
		newVisit,
		addVisit + "INSERT INTO visit (id, patient_id, note) VALUES (2, 1, 'sore throat')",
		"REFUTED duplicate",
	},
	{
		"twice under append_only",
		newVisit + whole + allow("{table: visit}"),
		addVisit + "INSERT INTO visit (id, patient_id, note) VALUES (2, 1, 'sore throat')",
		"REFUTED duplicate",
	},
	{"another table", newVisit + whole, addVisit + "DELETE FROM tally WHERE n = 5", "REFUTED other_table"},
	{"another table, no frame", newVisit, addVisit + "DELETE FROM tally", "CONFIRMED"},
	{"another row", newVisit + whole, addVisit + "UPDATE visit SET fee = 1 WHERE id = 90", "REFUTED other_row"},
	{"a new column", newVisit + whole, addVisit + "ALTER TABLE tally ADD COLUMN x TEXT", "REFUTED schema_changed"},
	{
		"a composite key's seam moves",
		newVisit + whole,
		addVisit + "UPDATE pair SET a = 'x', b = 'y|z'",
		"REFUTED other_table",
	},
	{
		"one more of two equal rows",
		newVisit + whole,
		addVisit + "INSERT INTO log VALUES ('kim', 'x', 0)",
		"REFUTED other_table",
	},
	{"the same values again", newVisit + whole, addVisit + "UPDATE tally SET n = n", "CONFIRMED"},

	{"a set", withLines + whole, addVisit + "INSERT INTO line VALUES (1, 1, 'b'), (2, 1, 'a')", "CONFIRMED"},
	{
		"a set short of one",
		withLines + whole,
		addVisit + "INSERT INTO line VALUES (1, 1, 'b')",
		"REFUTED missing_record",
	},
	{
		"a set and one more",
		withLines,
		addVisit + "INSERT INTO line VALUES (1, 1, 'b'), (2, 1, 'a'), (3, 1, 'c')",
		"REFUTED other_row",
	},
	{"removed", removal + whole, "DELETE FROM visit", "CONFIRMED"},
	{"not removed", removal + whole, "UPDATE visit SET fee = 1", "REFUTED not_removed other_row"},
	{"ensured", ensure + whole, "INSERT INTO patient (id, mrn, status) VALUES (9, 'A-9', 'new')", "CONFIRMED"},
	{
		"ensured twice",
		ensure,
		"INSERT INTO patient (id, mrn, status) VALUES (9, 'A-9', 'new'), (10, 'A-9', 'new')",
		"REFUTED duplicate",
	},
	{"a query", byQuery + whole, addVisit, "CONFIRMED"},
	{
		"a query, twice",
		byQuery,
		addVisit + "INSERT INTO visit (id, patient_id, note) VALUES (2, 1, 'sore throat')",
		"REFUTED duplicate",
	},

	{"an update", newPhone + whole, setPhone, "CONFIRMED"},
	{
		"an update to the value it had",
		"effects: [{kind: field_equals, table: patient, match: {mrn: A-3}, field: status, value: seen}]\n" + whole,
		"",
		"CONFIRMED",
	},
	{
		"an update of what picks the row",
		"effects: [{kind: field_equals, table: patient, match: {mrn: A-1}, field: mrn, value: B-1}]\n" + whole,
		"UPDATE patient SET mrn = 'B-1' WHERE id = 1",
		"CONFIRMED",
	},
	{
		"an undeclared column",
		newPhone + whole,
		setPhone + "UPDATE patient SET status = 'gone' WHERE id = 1",
		"REFUTED undeclared_column",
	},
	{
		"an update of another row",
		newPhone + whole,
		"UPDATE patient SET phone = 'sore throat' WHERE id = 2",
		"REFUTED wrong_value wrong_record",
	},

	{
		"columns of a referred row",
		newVisit + whole + allow("{table: patient, mode: columns, columns: [status]}"),
		addVisit + "UPDATE patient SET status = 'x' WHERE id = 1",
		"CONFIRMED",
	},
	{
		"columns of any other row",
		newVisit + whole + allow("{table: patient, mode: columns, columns: [status]}"),
		addVisit + "UPDATE patient SET status = 'x' WHERE id = 2",
		"REFUTED other_table",
	},
	{
		"a log is rewritten",
		newVisit + whole + allow("{table: log}"),
		addVisit + "UPDATE log SET who = 'x'",
		"REFUTED other_table",
	},
	{
		"a counter rises",
		newVisit + whole + allow("{table: tally, mode: counter, columns: [n]}"),
		addVisit + "UPDATE tally SET n = n + 1",
		"CONFIRMED",
	},
	{
		"a counter falls",
		newVisit + whole + allow("{table: tally, mode: counter, columns: [n]}"),
		addVisit + "UPDATE tally SET n = 1",
		"REFUTED counter_set_back",
	},
	{
		"skipped",
		newVisit + whole + allow("{table: tally, mode: skip, reason: a cache}"),
		addVisit + "DELETE FROM tally",
		"CONFIRMED",
	},
	{
		"our own rows",
		newVisit + whole + allow("{table: session, mode: own_rows, owner: made_by}") + authors,
		addVisit + "DELETE FROM session WHERE made_by = 'us'",
		"CONFIRMED",
	},

	{
		"a colleague's new row",
		newVisit + whole + authors,
		addVisit + "INSERT INTO visit (id, patient_id, note, made_by) VALUES (2, 2, 'x', 'kim')",
		"CONFIRMED",
	},
	{
		"our own stray row",
		newVisit + whole + authors,
		addVisit + "INSERT INTO visit (id, patient_id, note) VALUES (2, 2, 'x')",
		"REFUTED other_row",
	},
	{
		"a colleague's second edit",
		newVisit + whole + authors,
		addVisit + "UPDATE patient SET status = 'x', changed_at = 'now' WHERE id = 2",
		"CONFIRMED",
	},
	{
		"an author from before the window",
		newVisit + whole + authors,
		addVisit + "UPDATE patient SET status = 'x' WHERE id = 2",
		"REFUTED other_table",
	},
	{
		"a colleague enters the same record",
		newVisit + whole + authors,
		addVisit + "INSERT INTO visit (id, patient_id, note, made_by) VALUES (2, 1, 'sore throat', 'kim')",
		"REFUTED duplicate",
	},
	{
		"run under another account",
		newVisit + whole + authors,
		"INSERT INTO visit (id, patient_id, note, made_by) VALUES (1, 1, 'sore throat', 'lee')",
		"CONFIRMED",
	},
	{
		"its strays are still its own",
		newVisit + whole + authors,
		"INSERT INTO visit (id, patient_id, note, made_by) VALUES (1, 1, 'sore throat', 'lee'), (2, 2, 'x', 'lee')",
		"REFUTED other_row",
	},
	{
		"a colleague edits the target",
		newPhone + whole + authors,
		setPhone + "UPDATE patient SET changed_by = 'lee' WHERE id = 1",
		"REFUTED lost_update",
	},
	{
		"an audit log names a colleague",
		newVisit + whole + audit,
		addVisit + "DELETE FROM patient WHERE id = 2; INSERT INTO log VALUES ('kim', 'patient', 2)",
		"CONFIRMED",
	},
	{
		"an audit log names another row",
		newVisit + whole + audit,
		addVisit + "DELETE FROM patient WHERE id = 2; INSERT INTO log VALUES ('kim', 'patient', 4)",
		"REFUTED other_table",
	},

	{
		"related: a stranger",
		newVisit + related,
		addVisit + "INSERT INTO visit (id, patient_id, note) VALUES (2, 2, 'x'); DELETE FROM tally",
		"CONFIRMED",
	},
	{"related: a child", newVisit + related, addVisit + "INSERT INTO line VALUES (1, 1, 'x')", "REFUTED other_table"},
	{
		"related: a parent",
		newVisit + related,
		addVisit + "UPDATE patient SET status = 'x' WHERE id = 1",
		"REFUTED other_table",
	},
	{
		"related: a misplaced copy",
		newVisit + related,
		addVisit + "INSERT INTO visit (id, patient_id, note) VALUES (2, 2, 'sore throat')",
		"REFUTED wrong_record",
	},
	{
		"related: a misplaced update",
		newPhone + related,
		setPhone + "UPDATE patient SET phone = 'sore throat' WHERE id = 2",
		"REFUTED wrong_record",
	},

	{"one revision", newPhone + whole + counted, setPhone + "UPDATE patient SET version = 2 WHERE id = 1", "CONFIRMED"},
	{
		"two revisions",
		newPhone + whole + counted,
		setPhone + "UPDATE patient SET version = 3 WHERE id = 1",
		"REFUTED lost_update",
	},
	{"no revision", newPhone + whole + counted, setPhone, "UNCERTAIN versions_unknown"},
	{
		"two revisions of ours",
		newPhone + whole + history,
		setPhone + "INSERT INTO log VALUES ('us', '', 1), ('us', '', 1)",
		"CONFIRMED",
	},
	{
		"a colleague's revision",
		newPhone + whole + history,
		setPhone + "INSERT INTO log VALUES ('kim', '', 1), ('us', '', 1)",
		"REFUTED lost_update",
	},
	{
		"a revision with no author",
		newPhone + whole + history,
		setPhone + "INSERT INTO log VALUES (NULL, '', 1)",
		"UNCERTAIN versions_unknown",
	},
}

func TestVerdicts(t *testing.T) {
	onEach(t, func(t *testing.T, fresh func(*testing.T) *bench) {
		for _, v := range verdicts {
			t.Run(v.name, func(t *testing.T) { expect(t, fresh(t).check(write(load(t, v.contract)), v.sql), v.want) })
		}
	})
}

func TestNullIsNoText(t *testing.T) {
	stored := map[string]verifier.Value{"NULL": {}, "''": Text(""), "'None'": Text("None"), "'null'": Text("null")}
	onEach(t, func(t *testing.T, fresh func(*testing.T) *bench) {
		b := fresh(t)
		id := 0
		for literal, value := range stored {
			b.use(verifier.NewMemoryLedger()) // Within one, the four writes must have four keys.
			for _, param := range stored {
				w := write(load(t, newVisit))
				w.Params.Values["note"] = param
				id++
				r := b.check(w, fmt.Sprintf("INSERT INTO visit (id, patient_id, note) VALUES (%d, 1, %s)", id, literal))
				if (r.Verdict == verifier.Confirmed) != (param == value) {
					t.Errorf("%s stored for %s: %s", literal, param, r.Verdict)
				}
			}
		}
		w := write(load(t, byQuery))
		w.Params.Values["mrn"] = verifier.Value{}
		_, err := b.Begin(t.Context(), w)
		WantError(t, err, "mrn", "null")
	})
}

func TestNumbersCompareByValueAndTextByBytes(t *testing.T) {
	onEach(t, func(t *testing.T, fresh func(*testing.T) *bench) {
		for match, want := range map[string]string{
			"fee: 2":         "CONFIRMED",
			"fee: 2.000":     "CONFIRMED",
			"fee: 2.0000001": "REFUTED wrong_value",
			"note: 2":        "REFUTED wrong_value",
		} {
			c := load(t, "effects: [{kind: record_written, table: visit, match: {"+match+"}}]\n"+whole)
			expect(t, fresh(t).check(write(c), "INSERT INTO visit (id, fee, note) VALUES (1, 2.00, '2.0')"), want)
		}
	})
}

func TestSequences(t *testing.T) {
	db := dbrig.Postgres(t)
	db.Run(
		t,
		"CREATE SEQUENCE free START 50; CREATE TABLE serials (id serial); SELECT nextval('free'), setval('serials_id_seq', 9)",
	)
	b := newBench(t, db)
	for _, c := range [][3]string{
		{"", "nextval('serials_id_seq')", "CONFIRMED"},
		{"", "setval('serials_id_seq', 2)", "REFUTED counter_set_back"},
		{"", "nextval('free')", "REFUTED sequence_moved"},
		{"{table: free, mode: counter}", "nextval('free')", "CONFIRMED"},
		{"{table: free, mode: counter}", "setval('free', 3)", "REFUTED counter_set_back"},
	} {
		b.use(verifier.NewMemoryLedger())
		b.run("DELETE FROM visit")
		expect(t, b.check(write(load(t, newVisit+whole+allow(c[0]))), addVisit+"SELECT "+c[1]), c[2])
	}
}

func TestADeclaredWriteIsLetByAndNothingElse(t *testing.T) {
	const theirs = "INSERT INTO visit (id, patient_id, note) VALUES (2, 2, 'theirs');"
	onEach(t, func(t *testing.T, fresh func(*testing.T) *bench) {
		for sql, want := range map[string]string{
			addVisit + theirs:                       "CONFIRMED",
			addVisit + theirs + "DELETE FROM tally": "REFUTED other_table",
			theirs:                                  "UNCERTAIN not_written",
		} {
			w := write(load(t, newVisit+whole))
			w.Declared = func(context.Context) ([]verifier.Declared, error) {
				return []verifier.Declared{
					{Contract: w.Contract, Params: write(nil, "mrn", "A-2", "note", "theirs").Params},
				}, nil
			}
			expect(t, fresh(t).check(w, sql), want)
		}
	})
}

func TestNoValueReachesAReceiptAndNoCredentialAReport(t *testing.T) {
	const save = addVisit + "UPDATE session SET seen = 2; INSERT INTO session VALUES ('s3cr3t', 'us',1)"
	r := newBench(t, dbrig.SQLite(t)).check(write(load(t, newVisit+whole)), save)
	receipt, _ := json.Marshal(r.Receipt)
	text := string(receipt)
	if strings.Contains(text, "sore") || strings.Contains(text, "A-1") ||
		!strings.Contains(text, `"not_checked"`) {
		t.Errorf("the receipt is %s", text)
	}
	text = fmt.Sprint(r.Reasons, r.Rows, r.Amendment)
	if strings.Contains(text, "s3cr3t") ||
		!strings.Contains(text, "sore throat") {
		t.Errorf("the report has %s", text)
	}
}

func TestBeginRefusesWhatItCouldNotJudge(t *testing.T) {
	b := newBench(t, dbrig.SQLite(t))
	for contract, phrase := range map[string]string{
		strings.Replace(newVisit, "table: visit", "table: visits", 1): `the nearest is "visit"`,
		strings.Replace(newVisit, "state:", "stat:", 1):               `no column "stat"`,
		strings.Replace(newVisit, "param: note", "param: text", 1):    "needs the parameter text",
		newVisit + "unmapped: [kind]\n":                               "placeholder",
		newVisit + whole + "    dialect: mysql\n":                     "is for mysql",
		"effects: [{kind: record_written, query: DELETE FROM visit}]": "SELECT",
	} {
		_, err := b.Begin(t.Context(), write(load(t, contract)))
		WantError(t, err, phrase)
	}
	for _, c := range [][3]string{{newVisit, "nobody", "no row"}, {newVisit, "twin", "more than one row"}, {newPhone, "twin", "more than one row"}} {
		a := b.begin(write(load(t, c[0]), "mrn", c[1]))
		WantError(t, a.Sending(t.Context()), c[2]+" of patient")
		Must(t, a.Close())
	}
}

func TestOneEffectGivesNoCoverToAnother(t *testing.T) {
	const (
		twoVisits   = newVisit + "  - {kind: record_written, name: second, table: visit, match: {note: reminder}}\n"
		twoPatients = newPhone + "  - {kind: field_equals, name: second, table: patient, match: {mrn: A-2}, field: status, value: seen}\n"
		oneTwice    = newPhone + "  - {kind: field_equals, name: second, table: patient, match: {mrn: A-1}, field: status, value: seen}\n"
		queried     = "effects: [{kind: field_equals, query: 'SELECT id, status FROM patient', match: {id: 3}, field: status, value: seen}]\n"
		bothVisits  = addVisit + "INSERT INTO visit (id, note) VALUES (2, 'reminder');"
		seen        = setPhone + "UPDATE patient SET status = 'seen' WHERE id = 2;"
	)
	for _, c := range [][3]string{
		{twoVisits + related, bothVisits, "CONFIRMED"},
		{twoVisits + related, bothVisits + "INSERT INTO visit (id, patient_id, note) VALUES (3, 1, 'sore throat')", "REFUTED duplicate"},
		{twoVisits + related, bothVisits + "INSERT INTO visit (id, patient_id, note) VALUES (3, 2, 'sore throat')", "REFUTED wrong_record"},
		{twoPatients + whole, seen, "CONFIRMED"},
		{twoPatients + whole, seen + "UPDATE patient SET status = 'gone' WHERE id = 1", "REFUTED undeclared_column"},
		{twoPatients + related, seen + "UPDATE patient SET phone = 'sore throat' WHERE id = 3", "REFUTED wrong_record"},
		{oneTwice + whole, setPhone + "UPDATE patient SET status = 'seen' WHERE id = 1", "CONFIRMED"},
		{queried + whole, "INSERT INTO line VALUES (3, 90, 'stray')", "REFUTED other_table"},
	} {
		if got := outcome(newBench(t, dbrig.SQLite(t)).check(write(load(t, c[0])), c[1])); got != c[2] {
			t.Errorf("%s%s\ngot %s, want %s", c[0], c[1], got, c[2])
		}
	}
}

func TestWhatWouldPassForNothingIsRefused(t *testing.T) {
	b := newBench(t, dbrig.SQLite(t))
	listed := write(load(t, newVisit))
	listed.Params.Lists = map[string][]verifier.Row{"note": nil}
	delete(listed.Params.Values, "note")
	for want, w := range map[string]verifier.Write{
		"note, as a list":          write(load(t, "effects: [{kind: new_records, table: line, each: note, records: [{item: {param: item}}]}]\n")),
		"needs the parameter note": listed,
		`no column "ident"`: write(load(t, "effects: [{kind: record_written, table: visit, "+
			"match: {patient_id: {ref: patient.ident, where: {mrn: {param: mrn}}}}}]\n")),
	} {
		_, err := b.Begin(t.Context(), w)
		WantError(t, err, want)
	}
	// One look-up's record is no answer to another, which fits several.
	const logged = "  - {kind: record_written, table: log, match: {row_id: {ref: patient.id, where: {status: new}}}}\n"
	ambiguous := load(t, newVisit+logged)
	WantError(t, b.begin(write(ambiguous)).Sending(t.Context()), "more than one row of patient")
}

func TestASignIsPartOfACode(t *testing.T) {
	c := load(t, "effects: [{kind: record_written, table: visit, match: {state: {param: type, as: [code]}}}]\n"+whole)
	for _, x := range [][3]string{{"C++", "c", "REFUTED"}, {"A-", "A", "REFUTED"}, {"C++", "c++", "CONFIRMED"}, {"Walk-in (new)", "walk_in_new", "CONFIRMED"}} {
		Equal(t, string(newBench(t, dbrig.SQLite(t)).check(choose(c, 1, x[0]), storeCode(1, x[1])).Verdict), x[2])
	}
}

func TestAnEmptyChoiceOfRecordExpectsANull(t *testing.T) {
	b := newBench(t, dbrig.SQLite(t))
	const effects = "effects: [{kind: record_written, table: visit, match: {patient_id: {ref: patient.id, where: {mrn: {param: mrn}}, empty: as_null}}}]\n"
	c := load(t, effects+whole)
	expect(t, b.check(write(c, "mrn", ""), "INSERT INTO visit (id) VALUES (1)"), "CONFIRMED")
	expect(t, b.check(write(c), "INSERT INTO visit (id) VALUES (2)"), "REFUTED wrong_record")
}
