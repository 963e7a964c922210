package replay_test

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/replay"
	"github.com/reprise/reprise/replay/driver"
)

// answer is how an application takes a save.
type answer struct {
	says string
	// The answer comes after slow, and the write after lands unless that is zero.
	slow, lands            time.Duration
	clears, writesOnEscape bool
}

func (a answer) clinic(t *testing.T) *clinic {
	app := newClinic(t, 1)
	write := func() { app.db.Run(t, "INSERT INTO visit (mrn, note) VALUES ('A-10', 'Cough')") }
	var answered time.Time
	form := app.Draw
	app.Draw = func() string {
		if answered.IsZero() || time.Now().Before(answered) {
			return form()
		}
		return form() + a.says
	}
	app.Clicked = func(n backends.Node) error {
		if n.Name != "Save" {
			t.Errorf("%q was pressed", n.Name)
		}
		answered = time.Now().Add(a.slow)
		if a.clears {
			clear(app.Values)
		}
		if a.lands > 0 {
			time.AfterFunc(a.lands, write)
		}
		return nil
	}
	app.Pressed = func(backends.Chord) error {
		answered = time.Time{}
		if a.writesOnEscape {
			write()
		}
		return nil
	}
	return app
}

func TestAnUntaughtComplaintIsARejectionOnlyWhenNothingMoreCanCome(t *testing.T) {
	dialog := func(text string, buttons ...string) string {
		return "\ndialog \"Clinic\" modal\n  label \"" + text + "\"\n  button " + strings.Join(buttons, "\n  button ")
	}
	const (
		held    = "The patient is locked"
		invalid = "\n  label \"The note must name a symptom\""
		ok      = `"OK"`
	)
	for name, c := range map[string]struct {
		answer answer
		want   replay.Outcome
		quoted string
	}{
		"a dialog":                {answer{says: dialog(held, ok)}, replay.Halted, held},
		"a text on the form":      {answer{says: invalid}, replay.Halted, "name a symptom"},
		"a write that comes late": {answer{says: dialog(held, ok), lands: 4 * time.Second}, replay.Verified, ""},
		"a write on closing":      {answer{says: dialog(held, ok), writesOnEscape: true}, replay.Verified, ""},
		"a question":              {answer{says: dialog(held, ok, `"Cancel"`)}, replay.Reconcile, held},
		"an offer to do more":     {answer{says: dialog(held, `"Bezahlen"`), writesOnEscape: true}, replay.Reconcile, held},
		"a form that was taken":   {answer{says: invalid, clears: true}, replay.Reconcile, "name a symptom"},
		"a lost connection":       {answer{says: dialog("Error: the connection was lost", ok)}, replay.Reconcile, ""},
		"a slow answer":           {answer{says: dialog(held, ok), slow: 4 * time.Second}, replay.Reconcile, ""},
		"a word of success":       {answer{says: dialog("The visit was recorded", ok)}, replay.Reconcile, ""},
		"any other text":          {answer{says: "\n  label \"Visit 12\""}, replay.Reconcile, ""},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				app := c.answer.clinic(t)
				result := replay.Run(t.Context(), app.job(t, ""))
				rejected := result.Stop.Cause == driver.Rejected
				if result.Outcome != c.want || rejected != (c.want == replay.Halted) ||
					!strings.Contains(result.Stop.Message, c.quoted) {
					t.Errorf("got %s at %q: %v", result.Outcome, result.Stop.Cause, result.Stop)
				}
			})
		})
	}
}
