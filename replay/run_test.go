package replay_test

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/replay"
	"github.com/reprise/reprise/replay/driver"
	"github.com/reprise/reprise/test/rig"
	"github.com/reprise/reprise/test/rig/dbrig"
	"github.com/reprise/reprise/test/rig/sketch"
	"github.com/reprise/reprise/verifier"
	"github.com/reprise/reprise/verifier/connect"
	"github.com/reprise/reprise/verifier/ledger"
)

// Endings for visitFlow.
const (
	missingStep = "  - click: {role: button, name: Print}\n"
	rejection   = "rejections:\n  - {if: {role: dialog, mentioning: On hold}, click: {role: button, name: OK}}\n"
)

// onHold is the dialog that rejection describes.
const onHold = "\ndialog \"Error\" modal\n  label \"On hold\"\n  button \"OK\""

// demoJob is a job with no database, for visitFlow with an ending.
func demoJob(t *testing.T, app backends.Backend, ending string) replay.Job {
	job := replay.Job{Backend: app, Profile: replay.Demo, Verifier: verifier.New(nil, verifier.NewMemoryLedger())}
	t.Cleanup(func() { job.Verifier.Close() })
	job.Bundle, job.Values = load(visitFlow + ending)
	return job
}

func TestWhatComesOfARun(t *testing.T) {
	const secondSave = missingStep + "  - {click: {role: button, name: Bill}, saves: unchecked}\n"
	refusing := func(job *replay.Job) {
		app := visitForm("A-10")
		form := app.Draw()
		dialog := ""
		app.Draw = func() string { return form + dialog }
		app.Clicked = func(n backends.Node) error {
			dialog = ""
			if n.Name == "Save" {
				dialog = onHold
			}
			return nil
		}
		job.Backend = app
	}
	for name, c := range map[string]struct {
		more    string
		arrange func(*replay.Job)
		outcome replay.Outcome
		written replay.Written
		cause   driver.Cause
	}{
		"a clean run": {outcome: replay.Unverified, written: replay.AllUnchecked},
		"another record": {
			arrange: func(job *replay.Job) { job.Backend = visitForm("A-100") },
			outcome: replay.Halted, written: replay.NoSaveSent, cause: driver.WrongRecord,
		},
		"a rehearsal": {
			arrange: func(job *replay.Job) { job.Write.Rehearse = true },
			outcome: replay.Rehearsed, written: replay.NoSaveSent, cause: driver.Rehearsal,
		},
		"a refusal that was taught": {
			more: rejection, arrange: refusing,
			outcome: replay.Halted, written: replay.SaveRefused, cause: driver.Rejected,
		},
		"a refusal that was not": {
			arrange: refusing,
			outcome: replay.Reconcile, written: replay.SentUnchecked, cause: driver.Unexpected,
		},
		"a stop after the save": {
			more:    missingStep,
			outcome: replay.Reconcile, written: replay.SentUnchecked, cause: driver.Missing,
		},
		"a stop after a commit, with no save": {
			arrange: func(job *replay.Job) {
				job.Bundle, _ = load(strings.Replace(visitFlow, "saves: unchecked", "commits: true", 1) + missingStep)
			},
			outcome: replay.Reconcile, written: replay.SentUnchecked, cause: driver.Missing,
		},
		"a stop between two saves": {
			more:    secondSave,
			outcome: replay.Reconcile, written: replay.SavesLeft, cause: driver.Missing,
		},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				job := demoJob(t, visitForm("A-10"), c.more)
				if c.arrange != nil {
					c.arrange(&job)
				}
				result := replay.Run(t.Context(), job)
				cause := cmp.Or(result.Stop, &driver.Stop{}).Cause
				if result.Outcome != c.outcome || result.Written != c.written || cause != c.cause {
					t.Errorf("got %s, %s and %q (%v)", result.Outcome, result.Written, cause, result.Stop)
				}
			})
		})
	}
}

// clinic is a drawn application that stores visits and bills in SQLite.
type clinic struct {
	*sketch.Backend
	db *dbrig.DB
	// copies is how many visits a click on Save stores. With none, it refuses the record.
	copies int
	// more is the outline of what shows besides the form.
	more string
}

func newClinic(t *testing.T, copies int) *clinic {
	c := &clinic{Backend: visitForm("A-10"), db: dbrig.SQLite(t), copies: copies}
	c.db.Run(t, `CREATE TABLE visit (id INTEGER PRIMARY KEY, mrn TEXT, note TEXT);
		CREATE TABLE bill (id INTEGER PRIMARY KEY, mrn TEXT)`)
	form := c.Draw()
	c.Draw = func() string { return form + "\n  button \"Bill\"" + c.more }
	c.Clicked = func(n backends.Node) error {
		switch n.Name {
		case "Save":
			c.save(t)
		case "Bill":
			c.db.Run(t, "INSERT INTO bill (mrn) VALUES ('A-10')")
		case "OK":
			c.more = ""
		}
		return nil
	}
	return c
}

func (c *clinic) save(t *testing.T) {
	c.more = onHold
	for range c.copies {
		c.db.Run(t, "INSERT INTO visit (mrn, note) VALUES ('A-10', 'Cough')")
		c.more = "\n  label \"Saved\""
	}
}

// job is one under the standard profile, for visitFlow with an ending.
func (c *clinic) job(t *testing.T, ending string) replay.Job {
	contract := func(table, match string) []byte {
		const text = "version: 1\neffects: [{kind: record_written, table: %s, match: {%s}}]\nframe: {database: {}}"
		return fmt.Appendf(nil, text, table, match)
	}
	bundle, err := bundles.Parse("visit", bundles.Files{
		bundles.FlowFile: []byte(strings.Replace(visitFlow, bundles.Unchecked, "visit.yaml", 1) + ending),
		"visit.yaml":     contract("visit", "mrn: {param: mrn}, note: {param: note}"),
		"bill.yaml":      contract("bill", "mrn: {param: mrn}"),
	})
	rig.Check(t, err)
	rig.Check(t, replay.Standard.Admits(bundle, true))
	reader, err := connect.Open(t.Context(), c.db.URL)
	rig.Check(t, err)
	checker := verifier.New(reader, verifier.NewMemoryLedger())
	t.Cleanup(func() {
		checker.Close()
		reader.Close()
	})
	_, values := load(visitFlow)
	return replay.Job{
		Bundle:   bundle,
		Values:   values,
		Backend:  c,
		Verifier: checker,
		Database: reader,
		Profile:  replay.Standard,
	}
}

func TestWhatComesOfARunWithADatabase(t *testing.T) {
	const secondSave = missingStep +
		"  - {click: {role: button, name: Bill}, identity: {role: heading, showing: {param: mrn}}, saves: bill.yaml}\n"
	type summary struct {
		outcome replay.Outcome
		written replay.Written
		cause   driver.Cause
		saves   int
		// verdicts are those of the run's checks, and rows are the counts of visits and of bills.
		verdicts, rows string
	}
	for name, c := range map[string]struct {
		ending string
		copies int
		// again, if set, starts a second run once the missing button is there. That run is the one judged.
		again *replay.Start
		want  summary
	}{
		"a confirmed save": {
			copies: 1,
			want:   summary{replay.Verified, replay.AllConfirmed, "", 1, "[CONFIRMED]", "1 0"},
		},
		"a refuted save": {
			copies: 2,
			want:   summary{replay.Reconcile, replay.NotConfirmed, "", 0, "[REFUTED]", "2 0"},
		},
		"a refusal": {
			ending: rejection,
			want:   summary{replay.Halted, replay.NothingWritten, driver.Rejected, 0, "[REFUTED]", "0 0"},
		},
		"steps left after a confirmed save": {
			ending: missingStep, copies: 1,
			want: summary{replay.Reconcile, replay.StepsLeft, driver.Missing, 1, "[CONFIRMED]", "1 0"},
		},
		"a stop between two saves": {
			ending: secondSave, copies: 1,
			want: summary{replay.Reconcile, replay.SavesLeft, driver.Missing, 1, "[CONFIRMED REFUTED]", "1 0"},
		},
		"resuming after the first of two saves": {
			ending: secondSave, copies: 1, again: &replay.Start{Saves: 1, App: replay.Abandoned},
			want: summary{replay.Verified, replay.AllConfirmed, "", 2, "[CONFIRMED]", "1 1"},
		},
		"resuming when only the ledger knows of the first": {
			ending: secondSave, copies: 1, again: &replay.Start{App: replay.Abandoned},
			want: summary{replay.Verified, replay.AllConfirmed, "", 2, "[CONFIRMED]", "1 1"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				app := newClinic(t, c.copies)
				job := app.job(t, c.ending)
				result := replay.Run(t.Context(), job)
				if c.again != nil {
					app.more += "\n  button \"Print\""
					job.Start = *c.again
					result = replay.Run(t.Context(), job)
				}
				var verdicts []string
				for _, check := range result.Checks {
					verdicts = append(verdicts, string(check.Verdict))
				}
				got := summary{
					outcome:  result.Outcome,
					written:  result.Written,
					cause:    cmp.Or(result.Stop, &driver.Stop{}).Cause,
					saves:    result.Saves,
					verdicts: fmt.Sprint(verdicts),
					rows:     app.db.Text(t, "SELECT (SELECT count(*) FROM visit) || ' ' || count(*) FROM bill"),
				}
				if got != c.want {
					t.Errorf("got %+v (%v, %v), want %+v", got, result.Stop, result.Err, c.want)
				}
			})
		})
	}
}

func TestAResumedRunSaysNoMoreThanIsKnownOfItsEarlierSave(t *testing.T) {
	const secondSave = "  - {click: {role: button, name: Bill}, identity: {role: heading, showing: {param: mrn}}, " +
		"saves: bill.yaml}\n"
	synctest.Test(t, func(t *testing.T) {
		app := newClinic(t, 2)
		job := app.job(t, secondSave)
		attempts := ledger.NewMemory()
		job.Verifier = verifier.New(job.Database, attempts)
		defer job.Verifier.Close()
		held := replay.Run(t.Context(), job).Attempt
		job.Start.Saves = 1
		if r := replay.Run(t.Context(), job); r.Outcome != replay.Reconcile || r.Attempt != held {
			t.Errorf("after a held save, got %s", r.Outcome)
		}
		rig.Check(t, ledger.Settle(t.Context(), attempts, held, "it will do"))
		if r := replay.Run(t.Context(), job); r.Outcome != replay.Settled {
			t.Errorf("after a settled save, got %s", r.Outcome)
		}
	})
}

// fullLedger takes so many more updates.
type fullLedger struct {
	ledger.Ledger
	room int
}

func (l *fullLedger) UpdateEntry(ctx context.Context, e *ledger.Entry) error {
	if l.room == 0 {
		return errors.New("the disk is full")
	}
	l.room--
	return l.Ledger.UpdateEntry(ctx, e)
}

func TestAFullDiskLeavesInDoubtOnlyASaveThatWasSent(t *testing.T) {
	for room, want := range []string{"halted 0", "reconcile 1"} {
		synctest.Test(t, func(t *testing.T) {
			app := newClinic(t, 1)
			job := app.job(t, "")
			job.Verifier = verifier.New(job.Database, &fullLedger{ledger.NewMemory(), room})
			defer job.Verifier.Close()
			result := replay.Run(t.Context(), job)
			if got := string(result.Outcome) + " " + app.db.Text(t, "SELECT count(*) FROM visit"); got != want {
				t.Errorf("with room for %d updates, got %s, want %s", room, got, want)
			}
		})
	}
}

// toolkit is a drawn application whose backend declares quirks.
type toolkit struct {
	*sketch.Backend
	quirks backends.Quirks
}

func (k toolkit) Quirks() backends.Quirks { return k.quirks }

func TestOnlyARunThatFollowsAStopWaitsToKeepItsClicksApart(t *testing.T) {
	const (
		flow = "version: 1\nwindow: Clinic\nparams: {mrn: {type: text}, note: {type: text}}\nsteps:\n" +
			"  - click: {role: row, showing: {param: mrn}}\n" +
			"  - {type: {param: note}, into: {role: textbox, label: Note}}\n"
		reset     = "reset:\n  - click: {role: button, name: Close}\n"
		list      = "window \"Clinic\"\n  table\n    row\n      cell \"A-10\""
		elsewhere = "window \"Clinic\"\n  button \"Close\""
		// closing is how long the reset's click takes.
		closing = 200 * time.Millisecond
		apart   = backends.SeparateClickTime
	)
	gtk := backends.GTKQuirks()
	for name, c := range map[string]struct {
		quirks        backends.Quirks
		app           replay.AppState
		reset, screen string
		afterFix      bool
		wantWait      bool
	}{
		"after a clean run":               {quirks: gtk, screen: list},
		"after a clean run, with a reset": {quirks: gtk, reset: reset, screen: elsewhere},
		"on a new application":            {quirks: gtk, app: replay.Launched, screen: list},
		"without the quirk":               {app: replay.Abandoned, screen: list},
		"cut off, with no reset":          {quirks: gtk, app: replay.Unsettled, screen: list, wantWait: true},
		"stopped, with no reset":          {quirks: gtk, app: replay.Abandoned, screen: list, wantWait: true},
		"a reset with nothing to do":      {quirks: gtk, app: replay.Unsettled, reset: reset, screen: list, wantWait: true},
		"a reset that acts":               {quirks: gtk, app: replay.Unsettled, reset: reset, screen: elsewhere, wantWait: true},
		"going on after a fix":            {quirks: gtk, screen: list, afterFix: true, wantWait: true},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				screen := c.screen
				var rowClicked time.Time
				app := &sketch.Backend{Draw: func() string { return screen }}
				app.Clicked = func(n backends.Node) error {
					if n.Name == "Close" {
						time.Sleep(closing)
						screen = list
					} else {
						rowClicked = time.Now()
						screen += "\n  textbox label=\"Note\""
					}
					return nil
				}
				job := demoJob(t, toolkit{app, c.quirks}, "")
				job.Bundle, job.Values = load(flow + c.reset)
				job.Start.App = c.app
				if c.afterFix {
					screen = elsewhere
					job.Start = job.Start.After(replay.Run(t.Context(), job), bundles.Place{})
					screen = list
				}
				start := time.Now()
				result := replay.Run(t.Context(), job)
				waited := rowClicked.Sub(start)
				if result.Stop != nil || (waited >= apart) != c.wantWait || waited >= apart+closing {
					t.Errorf("clicked the row after %v, and got %v", waited, result.Stop)
				}
			})
		})
	}
}

func TestTheFormThatARunLeftTakesAnyStepButASave(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		app := visitForm("A-10")
		job := demoJob(t, app, "")
		job.Write.Rehearse = true
		form := replay.Run(t.Context(), job).Form
		steps := job.Bundle.Flow.Steps
		rig.Check(t, form.Do(t.Context(), &steps[0]))
		app.Sent = nil
		if err := form.Do(t.Context(), &steps[1]); err == nil || len(app.Sent) > 0 {
			t.Errorf("the save sent %v, and gave %v", app.Sent, err)
		}
	})
}

func TestACommitIsSentOnceAndNeverByARehearsal(t *testing.T) {
	const bill = "  - {click: {role: button, name: Bill}, commits: true}\n"
	for name, arrange := range map[string]func(*bundles.Flow){
		"before the save": func(f *bundles.Flow) { f.Steps = []bundles.Step{f.Steps[0], f.Steps[2], f.Steps[3], f.Steps[1]} },
		"after the save":  func(f *bundles.Flow) { f.Steps = append(f.Steps, f.Steps[2]) },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			app := newClinic(t, 1)
			letters := 0
			clicked := app.Clicked
			app.Clicked = func(n backends.Node) error {
				if n.Name != "Bill" {
					return clicked(n)
				}
				letters++
				return nil
			}
			job := app.job(t, bill+missingStep+"    timeout: 1\n")
			arrange(&job.Bundle.Flow)
			job.Write.Rehearse = true
			if r := replay.Run(t.Context(), job); r.Outcome != replay.Rehearsed || letters > 0 {
				t.Errorf("a rehearsal ended %s, and sent %d", r.Outcome, letters)
			}
			job.Write.Rehearse = false
			for range 2 {
				if r := replay.Run(t.Context(), job); r.Outcome != replay.Reconcile || letters != 1 {
					t.Errorf("a run ended %s, with %d sent", r.Outcome, letters)
				}
			}
			held, _ := errors.AsType[*verifier.HeldError](replay.Run(t.Context(), job).Err)
			if held == nil || !held.Entry.Result.Receipt.Commits {
				t.Errorf("the held write does not tell of its commit: %v", held)
			}
		})
	}
}
