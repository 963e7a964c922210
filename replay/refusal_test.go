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
		says string
		// The answer comes after slow, and the write after lands unless that is zero.
		slow, lands            time.Duration
		clears, writesOnEscape bool
		want                   replay.Outcome
		quoted                 string
	}{
		"a dialog":                {says: dialog(held, ok), want: replay.Halted, quoted: held},
		"a text on the form":      {says: invalid, want: replay.Halted, quoted: "name a symptom"},
		"a write that comes late": {says: dialog(held, ok), lands: 4 * time.Second, want: replay.Verified},
		"a write on closing":      {says: dialog(held, ok), writesOnEscape: true, want: replay.Verified},
		"a question":              {says: dialog(held, ok, `"Cancel"`), want: replay.Reconcile, quoted: held},
		"a form that was taken":   {says: invalid, clears: true, want: replay.Reconcile, quoted: "name a symptom"},
		"a lost connection":       {says: dialog("Error: the connection was lost", ok), want: replay.Reconcile},
		"a slow answer":           {says: dialog(held, ok), slow: 4 * time.Second, want: replay.Reconcile},
		"a word of success":       {says: dialog("The visit was recorded", ok), want: replay.Reconcile},
		"any other text":          {says: "\n  label \"Visit 12\"", want: replay.Reconcile},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				app := newClinic(t, 1)
				write := func() { app.db.Run(t, "INSERT INTO visit (mrn, note) VALUES ('A-10', 'Cough')") }
				var answered time.Time
				form := app.Draw
				app.Draw = func() string {
					if answered.IsZero() || time.Now().Before(answered) {
						return form()
					}
					return form() + c.says
				}
				app.Clicked = func(n backends.Node) error {
					if n.Name != "Save" {
						t.Errorf("%q was pressed", n.Name)
					}
					answered = time.Now().Add(c.slow)
					if c.clears {
						clear(app.Values)
					}
					if c.lands > 0 {
						time.AfterFunc(c.lands, write)
					}
					return nil
				}
				app.Pressed = func(backends.Chord) error {
					answered = time.Time{}
					if c.writesOnEscape {
						write()
					}
					return nil
				}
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
