package driver_test

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/test/rig/driving"
	"github.com/reprise/reprise/test/rig/sketch"
)

// toolkit is a drawn application whose backend declares quirks.
type toolkit struct {
	*sketch.Backend
	quirks backends.Quirks
}

func (k toolkit) Quirks() backends.Quirks { return k.quirks }

// list has a selected row, which opens at its nth double click.
func list(nth int) *sketch.Backend {
	app := &sketch.Backend{}
	app.Draw = func() string {
		const rows = "window \"Clinic\"\n  button \"Find\"\n  table\n    row selected\n      cell \"Bob\""
		if len(app.Sent) > nth {
			return rows + "\n  label \"Opened\""
		}
		return rows
	}
	return app
}

func TestOnlyABackendWithTheQuirkDelaysADoubleClickAndNoneRepeatsIt(t *testing.T) {
	for name, c := range map[string]struct {
		quirks           backends.Quirks
		opensAt          int
		wantDoubleClicks int
		wantOpened       bool
		wantDelay        bool
	}{
		"no quirks":                 {backends.Quirks{}, 1, 1, true, false},
		"no quirks, and a lost one": {backends.Quirks{}, 2, 1, false, true},
		"GTK":                       {backends.GTKQuirks(), 1, 1, true, true},
		"GTK, and a lost one":       {backends.GTKQuirks(), 2, 1, false, true},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				app := list(c.opensAt)
				start := time.Now()
				err := driving.New(t, toolkit{app, c.quirks}).Try(
					"click: {role: button, name: Find}",
					"{double_click: {role: row, showing: Bob}, expect: {role: label, name: Opened}}",
				)
				delayed := time.Since(start) >= backends.SeparateClickTime
				if len(app.Sent)-1 != c.wantDoubleClicks || (err == nil) != c.wantOpened || delayed != c.wantDelay {
					t.Errorf("sent %v in %v, and got %v", app.Sent, time.Since(start), err)
				}
			})
		})
	}
}
