package replay_test

import (
	"cmp"
	"testing"
	"testing/synctest"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/replay"
	"github.com/reprise/reprise/replay/driver"
	"github.com/reprise/reprise/verifier"
)

func TestWhatComesOfARun(t *testing.T) {
	const (
		missingStep = "  - click: {role: button, name: Print}\n"
		secondSave  = missingStep + "  - {click: {role: button, name: Bill}, saves: unchecked}\n"
		rejection   = "rejections:\n  - {if: {role: dialog, mentioning: On hold}, click: {role: button, name: OK}}\n"
	)
	refusing := func(job *replay.Job) {
		app := visitForm("A-10")
		form := app.Draw()
		dialog := ""
		app.Draw = func() string { return form + dialog }
		app.Clicked = func(n backends.Node) error {
			dialog = ""
			if n.Name == "Save" {
				dialog = "\ndialog \"Error\" modal\n  label \"On hold\"\n  button \"OK\""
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
			outcome: replay.Halted, written: replay.NoSaveSent, cause: driver.Rejected,
		},
		"a refusal that was not": {
			arrange: refusing,
			outcome: replay.Reconcile, written: replay.SentUnchecked, cause: driver.Unexpected,
		},
		"a stop after the save": {
			more:    missingStep,
			outcome: replay.Reconcile, written: replay.SentUnchecked, cause: driver.Missing,
		},
		"a stop between two saves": {
			more:    secondSave,
			outcome: replay.Reconcile, written: replay.SavesLeft, cause: driver.Missing,
		},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				job := replay.Job{Backend: visitForm("A-10"), Profile: replay.Demo}
				job.Bundle, job.Values = load(visitFlow + c.more)
				job.Verifier = verifier.New(nil, verifier.NewMemoryLedger())
				defer job.Verifier.Close()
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
