package replay_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/replay"
	"github.com/reprise/reprise/test/rig"
	"github.com/reprise/reprise/test/rig/dbrig"
	"github.com/reprise/reprise/test/rig/sketch"
	"github.com/reprise/reprise/verifier"
	"github.com/reprise/reprise/verifier/connect"
)

// provedJob gives a job under standard, on a database with some tables.
func provedJob(t *testing.T, db *dbrig.DB, flow string, contracts, given map[string]string) replay.Job {
	files := bundles.Files{bundles.FlowFile: []byte("version: 2\n" + flow)}
	for name, effect := range contracts {
		files[name] = []byte("version: 1\nframe: {database: {}}\ntimeout_s: 1\neffects: [" + effect + "]")
	}
	b, err := bundles.Parse("visit", files)
	rig.Check(t, err)
	values, err := b.Flow.Bind(given, nil)
	rig.Check(t, err)
	reader, err := connect.Open(t.Context(), db.URL)
	rig.Check(t, err)
	checker := verifier.New(reader, verifier.NewMemoryLedger())
	t.Cleanup(func() { rig.Check(t, errors.Join(checker.Close(), reader.Close())) })
	return replay.Job{Bundle: b, Values: values, Verifier: checker, Database: reader, Profile: replay.Standard}
}

func oneVisit(t *testing.T, note string) *dbrig.DB {
	db := dbrig.SQLite(t)
	db.Run(t, "CREATE TABLE visit (id INTEGER PRIMARY KEY, mrn TEXT, note TEXT)")
	db.Run(t, "INSERT INTO visit VALUES (1, 'A-10', ?)", note)
	return db
}

// writing gives a form whose buttons each run a statement.
func writing(t *testing.T, db *dbrig.DB, statement string) *sketch.Backend {
	const form = "window \"Clinic\"\n  heading \"A-10\"\n  textbox label=\"Note\"\n  button \"Save\""
	return &sketch.Backend{Draw: func() string { return form }, Clicked: func(n backends.Node) error {
		if n.Role == backends.RoleButton {
			db.Run(t, statement)
		}
		return nil
	}}
}

const (
	typeNote = "{type: {param: note}, into: {role: textbox, label: Note}}"
	setsNote = "{kind: field_equals, table: visit, match: {mrn: {param: mrn}}, fields: {note: {param: note}}}"
	addsNote = "{kind: record_written, table: visit, match: {mrn: {param: mrn}, note: {param: note}}}"
)

func saveStep(button, contract string) string {
	return "{click: {role: button, name: " + button + "}, identity: {role: heading, showing: {param: mrn}}, saves: " + contract + "}"
}

func TestEachRunEntersTheValueThatItHasRead(t *testing.T) {
	t.Parallel()
	flow := `name: web
window: Web
params: {mrn: {type: text}, note: {type: text, read: true}}
steps: [{read: {role: textbox, label: Source}, as: note}]
then: [{name: desk, window: Clinic, steps: [` + typeNote + ", " + saveStep("Save", "c.yaml") + "]}]"
	for effect, statement := range map[string]string{
		setsNote: "UPDATE visit SET note = '%s'",
		strings.Replace(addsNote, "match", "unique_by: [note], match", 1): "INSERT INTO visit (mrn, note) VALUES ('A-10', '%s')",
	} {
		db := oneVisit(t, "old")
		job := provedJob(t, db, flow, map[string]string{"c.yaml": effect}, map[string]string{"mrn": "A-10"})
		job.Bundle = job.Bundle.EachWay(1)[0]
		job.Write.Again = true
		job.Backend = writing(t, db, "SELECT 1")
		if r := replay.Run(t.Context(), job); r.Outcome != replay.Halted {
			t.Errorf("with its value lost, the run is %s", r.Outcome)
		}
		job.Recall = func(_ context.Context, id string) replay.Found {
			return replay.Found{Outputs: map[string]string{"note": id}}
		}
		for _, job.ID = range []string{"first", "second"} {
			job.Found = job.Recall(t.Context(), job.ID)
			job.Backend = writing(t, db, fmt.Sprintf(statement, job.ID))
			r := replay.Run(t.Context(), job)
			stored := db.Text(t, "SELECT note FROM visit ORDER BY id DESC")
			if r.Outcome != replay.Verified || stored != job.ID {
				t.Errorf("%s is %s, with %q stored: %v", job.ID, r.Outcome, stored, r.Err)
			}
		}
	}
}

func TestAnItemWithSavesLeftIsNotFinished(t *testing.T) {
	t.Parallel()
	steps := "window: Clinic\nparams: {mrn: {type: text}, note: {type: text}}\nsteps: [" + typeNote + ", " + saveStep(
		"Save",
		"c.yaml",
	)
	bill := "{click: {role: button, name: Billing}, timeout: 1}, " + saveStep("Save", "d.yaml")
	for name, flow := range map[string]string{
		"a value decides": steps + "]\nbranch: [{case: billed, when: {given: note}, steps: [" + bill + "]}, {case: free, when: {blank: note}}]",
		"the screen after the first is another": strings.TrimSuffix(steps, "}") + ", expect: {role: label, name: Saved}, timeout: 1}, " +
			typeNote + ", " + saveStep("Save", "d.yaml") + "]",
	} {
		db := oneVisit(t, "old")
		contracts := map[string]string{
			"c.yaml": addsNote,
			"d.yaml": "{kind: record_written, table: visit, match: {note: Billed}}",
		}
		job := provedJob(t, db, flow, contracts, map[string]string{"mrn": "A-10", "note": "Cough"})
		job.Backend = writing(t, db, "INSERT INTO visit (mrn, note) VALUES ('A-10', 'Cough')")
		job.Write.Key = verifier.RowKey("list", 1)
		r := replay.Run(t.Context(), job)
		_, err := replay.Finished(t.Context(), job)
		if r.Written != replay.SavesLeft || !errors.Is(err, replay.ErrBegun) {
			t.Errorf("%s: the run is %s, and then %v", name, r.Outcome, err)
		}
	}
}

func TestARecordThatTheDatabaseHasIsNeverTakenForAbsent(t *testing.T) {
	t.Parallel()
	flow := `window: Clinic
params: {mrn: {type: text, read: true}, note: {type: text}}
steps: [{read: {role: heading}, as: mrn}, ` + typeNote + `]
branch:
  - {case: found, when: {finds: pick}, steps: [{id: pick, click: {role: row, showing: {param: mrn}}, timeout: 1}, ` + saveStep("Save", "c.yaml") + `]}
  - {case: absent, when: {lacks: pick}, steps: [` + saveStep("Save", "d.yaml") + "]}"
	db := oneVisit(t, "old")
	job := provedJob(
		t,
		db,
		flow,
		map[string]string{"c.yaml": setsNote, "d.yaml": addsNote},
		map[string]string{"note": "Cough"},
	)
	job.Backend = writing(t, db, "INSERT INTO visit (mrn, note) VALUES ('A-10', 'Cough')")
	r := replay.Run(t.Context(), job)
	if r.Outcome != replay.Halted || db.Text(t, "SELECT count(*) FROM visit") != "1" {
		t.Errorf("the run is %s in the case %s", r.Outcome, r.Route.Case)
	}
}

func TestABlankNeverTakesWhatTheItemBeforeTyped(t *testing.T) {
	t.Parallel()
	for kind, value := range map[string]string{"text": "Cough", "number": "500", "date": "2027-03-04"} {
		flow := "window: Clinic\nparams: {mrn: {type: text}, note: {type: " + kind + "}}\nsteps: [" + typeNote + ", " + saveStep(
			"Save",
			"c.yaml",
		) + "]"
		db := oneVisit(t, "old")
		job := provedJob(
			t,
			db,
			flow,
			map[string]string{"c.yaml": addsNote},
			map[string]string{"mrn": "A-10", "note": value},
		)
		job.Backend = writing(t, db, "INSERT INTO visit (mrn, note) VALUES ('A-10', '"+value+"')")
		first := replay.Run(t.Context(), job)
		job.Start.Entered = job.Values.Public()
		job.Values = job.Values.With("note", "")
		if r := replay.Run(t.Context(), job); first.Outcome != replay.Verified || r.Outcome != replay.Halted {
			t.Errorf("a %s is %s, and a blank after it %s", kind, first.Outcome, r.Outcome)
		}
	}
}

func TestAFileIsKnownByItsNameAndContent(t *testing.T) {
	t.Parallel()
	flow := "window: Clinic\nparams: {mrn: {type: text}, note: {type: file}}\nsteps: [" +
		strings.Replace(typeNote, "type", "upload", 1) + ", " + saveStep("Save", "c.yaml") + "]"
	contracts := map[string]string{
		"c.yaml": strings.Replace(setsNote, "param: note", "param: note, as: [file_name]", 1),
	}
	db := oneVisit(t, "scan.pdf")
	withScan := func(content string) replay.Job {
		path := filepath.Join(t.TempDir(), "scan.pdf")
		rig.Check(t, os.WriteFile(path, []byte(content), 0o600))
		return provedJob(t, db, flow, contracts, map[string]string{"mrn": "A-10", "note": path})
	}
	known := func(content string) string { return withScan(content).LedgerWrite(0).Given.Identity() }
	if moved := known("a"); known("a") != moved || known("b") == moved {
		t.Error("the ledger goes by the file's folder, or not by its content")
	}
	job := withScan("corrected")
	job.Backend = writing(t, db, "SELECT 1")
	if replay.Run(t.Context(), job).AlreadyRight {
		t.Error("a file with the stored one's name is not entered")
	}
}
