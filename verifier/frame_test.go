package verifier_test

import (
	"testing"

	. "github.com/reprise/reprise/test/readertest"
	"github.com/reprise/reprise/test/rig/dbrig"
)

func TestAnAllowanceLetsByOnlyWhatItBounds(t *testing.T) {
	const entry = "INSERT INTO log VALUES ('us', 'x', 1);"
	const other = "REFUTED other_table"
	for _, c := range []struct{ allowance, save, want string }{
		{"{table: log, at_most: 1}", entry, "CONFIRMED"},
		{"{table: log, at_most: 1}", entry + entry, other},
		{"{table: log, where: {about: y}}", entry, other},
		{"{table: tally, mode: removed, at_most: 1}", "DELETE FROM tally WHERE n = 5", "CONFIRMED"},
		{"{table: tally, mode: removed, at_most: 1}", "DELETE FROM tally", other},
		{"{table: tally, mode: removed, at_most: 1}", "UPDATE tally SET n = 0 WHERE n = 5", other},
		{"{table: tally, mode: counter, columns: [n], by: 1}", "UPDATE tally SET n = n + 1", "CONFIRMED"},
		{"{table: tally, mode: counter, columns: [n], by: 1}", "UPDATE tally SET n = n + 2", other},
		{"{table: tally, mode: transient, starting: {name: oth}}", "DELETE FROM tally WHERE n = 5", "CONFIRMED"},
		{"{table: tally, mode: transient, starting: {name: oth}}", "DELETE FROM tally WHERE n = 10", other},
		{"{table: line, unrelated: true}", "INSERT INTO line VALUES (1, 90, 'theirs')", "CONFIRMED"},
		{"{table: line, unrelated: true}", "INSERT INTO line VALUES (1, 1, 'on our visit')", other},
		{
			"{table: patient, mode: columns, columns: [phone], unrelated: true}",
			"UPDATE patient SET phone = '1' WHERE id = 2", "CONFIRMED",
		},
		{
			"{table: patient, mode: columns, columns: [phone], unrelated: true}",
			"UPDATE patient SET phone = '1' WHERE id = 1", other,
		},
	} {
		t.Run(c.allowance, func(t *testing.T) {
			b := newBench(t, dbrig.SQLite(t))
			expect(t, b.check(write(load(t, newVisit+whole+allow(c.allowance))), addVisit+c.save), c.want)
		})
	}
}

func TestAnUpdateInATableWithNoKeyIsReportedAndExcusedAsOne(t *testing.T) {
	b := newBench(t, dbrig.SQLite(t))
	b.run(
		"CREATE TABLE extra (name TEXT, unit TEXT, saves INTEGER, size INTEGER); INSERT INTO extra VALUES ('file', 'kB', 1, 9)",
	)
	c := load(t, newVisit+whole+allow("{table: extra, mode: counter, columns: [saves, size]}"))
	r := b.check(write(c), addVisit+"UPDATE extra SET saves = 2, size = 8")
	Equal(
		t,
		r.Summary(),
		"Something else changed too: in extra, size changed (a row with no key). (size: expected 9, found 8.)",
	)
	Equal(t, r.Amendment.String(), "allow size in extra, on up to 1 row")
}

// The log names the user and the patient, and neither a table nor a row.
func TestALogThatNamesTheOwnerAttributesItsRecords(t *testing.T) {
	const byOwner = "  attribution:\n    ours: [us]\n" +
		"    audit: [{table: log, author: who, owner: row_id, about: patient, reads: {about: [viewed]}}]\n"
	const (
		ours       = "INSERT INTO log VALUES ('us', 'saved', 1);"
		theirVisit = "INSERT INTO visit (id, patient_id, note) VALUES (2, 2, 'x');"
		theirLine  = "INSERT INTO line VALUES (1, 2, 'x');"
		kimSaved   = "INSERT INTO log VALUES ('kim', 'saved', 2);"
	)
	for name, c := range map[string]struct{ effects, save, want string }{
		"a colleague's visit and its line": {newVisit, addVisit + theirVisit + theirLine + kimSaved, "CONFIRMED"},
		"their edit of the owner":          {newVisit, addVisit + "UPDATE patient SET phone = '1' WHERE id = 2;" + kimSaved, "CONFIRMED"},
		"an entry about another owner": {
			newVisit, addVisit + theirVisit + "INSERT INTO log VALUES ('kim', 'saved', 3);", "REFUTED other_row",
		},
		"an entry that says that they looked": {
			newVisit, addVisit + theirVisit + "INSERT INTO log VALUES ('kim', 'viewed', 2);", "REFUTED other_row",
		},
		"an entry of ours beside theirs": {
			newVisit, addVisit + theirVisit + kimSaved + "INSERT INTO log VALUES ('us', 'saved', 2);", "REFUTED other_row",
		},
		"a row moved from an owner with no entry": {
			newVisit, addVisit + "UPDATE visit SET patient_id = 2 WHERE id = 90;" + kimSaved, "REFUTED other_row",
		},
		"a colleague looks at our record": {newPhone, setPhone + "INSERT INTO log VALUES ('kim', 'viewed', 1);", "CONFIRMED"},
		"our update undoes their edit": {
			newPhone,
			"UPDATE patient SET phone = '1' WHERE id = 1; INSERT INTO log VALUES ('kim', 'saved', 1);" + setPhone,
			"REFUTED lost_update",
		},
		"our new record's form writes its owner back as it was": {
			newVisit,
			"UPDATE patient SET phone = '1' WHERE id = 1; INSERT INTO log VALUES ('kim', 'saved', 1);" +
				addVisit + "UPDATE patient SET phone = NULL WHERE id = 1;",
			"REFUTED lost_update",
		},
	} {
		t.Run(name, func(t *testing.T) {
			b := newBench(t, dbrig.SQLite(t))
			expect(t, b.check(write(load(t, c.effects+whole+allow("{table: log}")+byOwner)), c.save+ours), c.want)
		})
	}
}
