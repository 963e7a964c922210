package gtk_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/reprise/reprise/practice/records"
	"github.com/reprise/reprise/test/judge"
	"github.com/reprise/reprise/test/rig"
	"github.com/reprise/reprise/test/rig/clinicrig"
	"github.com/reprise/reprise/test/rig/dbrig"
)

const almaTitle = "^MR-1042 Alma Reyes - Riverside Clinic$"

// selectAlma clicks the list's second row.
func selectAlma(d *rig.Desktop) {
	at := d.AwaitWindow("^Riverside Clinic$").Bounds.Min
	d.Click(at.X+60, at.Y+138)
	d.AwaitWindow(almaTitle)
}

// finish waits for the application to save, stops it, and checks all that it did and printed.
func finish(t *testing.T, c *clinicrig.Clinic, want judge.Visit) {
	t.Helper()
	rig.Eventually(t, "the visit", func() bool { return len(c.Findings().Visits) > 0 })
	c.Stop()
	if diff := cmp.Diff(judge.Findings{Visits: []judge.Visit{want}}, c.Findings()); diff != "" {
		t.Errorf("findings (-want +got):\n%s", diff)
	}
	if c.ExitCode() != 0 || strings.Contains(c.Output(), "CRITICAL") {
		t.Errorf("exit code %d after:\n%s", c.ExitCode(), c.Output())
	}
}

func TestAPersonSignsInAndSavesAVisit(t *testing.T) {
	for name, open := range map[string]func(testing.TB) *dbrig.DB{"sqlite": dbrig.SQLite, "postgres": dbrig.Postgres} {
		t.Run(name, func(t *testing.T) {
			d := rig.NewDesktop(t)
			c := clinicrig.Open(t, d, open(t), "--patients", "10000")
			d.AwaitWindow("^Riverside Clinic$")
			d.Type(records.User + "\t" + records.Password + "\n")
			// The list is laid out some time after the sign-in, and a click before then finds no row.
			rig.Eventually(t, "a row to take a click", func() bool {
				w := d.AwaitWindow("Riverside Clinic$")
				d.Click(w.Bounds.Min.X+60, w.Bounds.Min.Y+138)
				return strings.HasPrefix(w.Title, "MR-1042")
			})
			d.Key("ctrl+n")
			d.Type("Cough\t2027-03-04\t")
			d.Key("Down", "Tab", "space", "Tab")
			d.Type("Two\nlines")
			d.AwaitWindow(`^\*MR-1042`)
			d.Key("ctrl+s")
			d.AwaitWindow(almaTitle)
			finish(t, c, judge.Visit{
				MRN:      "MR-1042",
				Reason:   "Cough",
				Date:     "2027-03-04",
				Kind:     "URG",
				FollowUp: true,
				Note:     "Two\nlines",
			})
		})
	}
}

func TestAPersonGetsThroughChangedScreens(t *testing.T) {
	d := rig.NewDesktop(t)
	c := clinicrig.Open(t, d, dbrig.SQLite(t), "--signed-in", "--change", "notice-at-start", "--change",
		"move-to-submenu", "--change", "notice-two-screens", "--change", "retype-checkbox", "--change",
		"move-to-section", "--change", "confirm-save")
	d.AwaitWindow("^Update available$")
	d.Key("Escape")
	selectAlma(d)
	d.Key("ctrl+n")
	for _, title := range []string{"^What's new$", "^One more thing$"} {
		d.AwaitWindow(title)
		d.Key("space")
	}
	d.AwaitWindow(almaTitle)
	d.Type("Rash")
	d.Key("ctrl+s")
	d.AwaitWindow("^Confirm visit$")
	d.Key("Tab", "space")
	finish(t, c, judge.Visit{MRN: "MR-1042", Reason: "Rash", Kind: "RTN"})
}

// BenchmarkOpen times the application from its start to its window, on a register that exists already.
func BenchmarkOpen(b *testing.B) {
	for _, patients := range []string{"40", "10000"} {
		b.Run(patients+" patients", func(b *testing.B) {
			c := clinicrig.Open(b, rig.NewDesktop(b), dbrig.SQLite(b), "--patients", patients)
			for b.Loop() {
				c.Restart("--signed-in")
			}
		})
	}
}
