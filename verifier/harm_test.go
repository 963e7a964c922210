package verifier_test

import (
	"testing"

	. "github.com/reprise/reprise/test/readertest"
	"github.com/reprise/reprise/test/rig/dbrig"
	"github.com/reprise/reprise/verifier"
	"github.com/reprise/reprise/verifier/contract"
)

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
		`no column "ident"`:        write(load(t, "effects: [{kind: record_written, table: visit, match: {patient_id: {ref: patient.ident, where: {mrn: {param: mrn}}}}}]\n")),
	} {
		_, err := b.Begin(t.Context(), w)
		WantError(t, err, want)
	}
	// One look-up's record is no answer to another, which fits several.
	ambiguous := load(
		t,
		newVisit+"  - {kind: record_written, table: log, match: {row_id: {ref: patient.id, where: {status: new}}}}\n",
	)
	WantError(t, b.begin(write(ambiguous)).Sending(t.Context()), "more than one row of patient")
}

func TestASignIsPartOfACode(t *testing.T) {
	c := load(t, "effects: [{kind: record_written, table: visit, match: {state: {param: type, as: [code]}}}]\n"+whole)
	for _, x := range [][3]string{{"C++", "c", "REFUTED"}, {"A-", "A", "REFUTED"}, {"C++", "c++", "CONFIRMED"}, {"Walk-in (new)", "walk_in_new", "CONFIRMED"}} {
		Equal(t, string(newBench(t, dbrig.SQLite(t)).check(choose(c, 1, x[0]), storeCode(1, x[1])).Verdict), x[2])
	}
}

func TestACreditIsTheAmountNegated(t *testing.T) {
	Equal(
		t,
		contract.Stored(Text("42.50"), []contract.Transform{contract.Cents, contract.Negate}),
		[]verifier.Value{{Kind: verifier.Number, Text: "-4250"}},
	)
}

func TestAnEmptyChoiceOfRecordExpectsANull(t *testing.T) {
	b := newBench(t, dbrig.SQLite(t))
	c := load(
		t,
		"effects: [{kind: record_written, table: visit, match: {patient_id: {ref: patient.id, where: {mrn: {param: mrn}}, empty: as_null}}}]\n"+whole,
	)
	expect(t, b.check(write(c, "mrn", ""), "INSERT INTO visit (id) VALUES (1)"), "CONFIRMED")
	expect(t, b.check(write(c), "INSERT INTO visit (id) VALUES (2)"), "REFUTED wrong_record")
}
