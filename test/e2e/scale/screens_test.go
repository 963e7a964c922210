package scale

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/replay"
	"github.com/reprise/reprise/replay/driver"
	"github.com/reprise/reprise/replay/target"
	"github.com/reprise/reprise/runner/wording"
	"github.com/reprise/reprise/test/rig"
	"github.com/reprise/reprise/test/rig/sketch"
	"github.com/reprise/reprise/verifier"
)

// form follows each of the pages, which are most of a screen.
const form = `  heading "Visit for MR-7"
  label "Note"
  textbox ref="note"
  button "Save"
`

var pages = []struct {
	name string
	draw func(page *strings.Builder, elements int)
}{
	{"list", func(page *strings.Builder, elements int) {
		page.WriteString("  table | MRN | Name | Town | Status\n")
		for i := range elements / 5 {
			fmt.Fprintf(page, "    row | MR-%d | %s | %s | Waiting\n", i, word("Patient", i), word("Town", i))
		}
	}},
	// Only their places say which label is which field's, and each section has the same button.
	{"fields", func(page *strings.Builder, elements int) {
		for i := range elements / 4 {
			fmt.Fprintf(page, "  group\n    label %q\n    textbox value=%q\n    button \"Clear\"\n",
				word("Field", i), word("Entry", i))
		}
	}},
}

func screensOf(draw func(*strings.Builder, int)) [2]*backends.Snapshot {
	return both(func(s size) *backends.Snapshot {
		var page strings.Builder
		draw(&page, s.elements)
		return sketch.Snapshot("window \"Clinic\"\n" + page.String() + form)
	})
}

// BenchmarkScreens times the calls of replay and replay/target whose work grows with the screen.
func BenchmarkScreens(b *testing.B) {
	values := bundles.NewValues(map[string]bundles.Param{"mrn": {Type: bundles.Text}}, map[string]string{"mrn": "MR-7"})
	known, mrn := target.Known{Values: values, Selectors: []string{"mrn"}}, &bundles.Value{Param: "mrn"}
	note, save := &bundles.Target{
		Role:  backends.RoleTextbox,
		Label: "Note",
	}, &bundles.Target{
		Role: backends.RoleButton,
		Name: "Save",
	}
	band := bundles.Band{{Role: backends.RoleHeading, Showing: mrn}}
	must := func(_ int, err error) { rig.Check(b, err) }
	for _, page := range pages {
		snapshots := screensOf(page.draw)
		// Each call gets a new Screen, as it does in a run.
		on := func(name string, call func(s *target.Screen, last int)) {
			compare(b, page.name+"/"+name, snapshots, func(s *backends.Snapshot) {
				call(&target.Screen{Snapshot: s}, len(s.Nodes)-1)
			})
		}
		describe := func(s *target.Screen, i int) { _, err := target.Describe(s, i, known); rig.Check(b, err) }
		on("Resolve-button", func(s *target.Screen, _ int) { must(target.Resolve(s, save, values)) })
		on("Resolve-field", func(s *target.Screen, _ int) { must(target.Resolve(s, note, values)) })
		on("Describe-field", func(s *target.Screen, last int) { describe(s, last-1) })
		if page.name == "list" {
			row := &bundles.Target{Role: backends.RoleRow, Showing: mrn, Column: "MRN"}
			on("Resolve-row", func(s *target.Screen, _ int) { must(target.Resolve(s, row, values)) })
			on("Describe-row", func(s *target.Screen, _ int) { describe(s, s.ChildrenWith(1, backends.RoleRow)[7]) })
		} else {
			on("Describe-twin", func(s *target.Screen, last int) { describe(s, last-4) })
		}
		on("Control", func(s *target.Screen, last int) { s.Control(s.Nodes[last].Bounds.Center()) })
		on("Census", func(s *target.Screen, _ int) { s.Census(s.ShowingControls()) })
		on("Overlap", func(s *target.Screen, last int) {
			target.Overlap(s, last, &target.Screen{Snapshot: s.Snapshot})
		})
		on("Outline", func(s *target.Screen, _ int) { target.Outline(s, known, func(string) bool { return false }) })
		on("Band", func(s *target.Screen, last int) { target.Band(s, last, known, nil) })
		on("FormBand", func(s *target.Screen, last int) { target.FormBand(s, last, known) })
		on("Correct", func(s *target.Screen, _ int) {
			read := *s.Snapshot
			read.Inferred = true
			target.Correct(&target.Screen{Snapshot: &read}, []target.Identity{{Value: "MR-7"}})
		})
		on("Ready", func(s *target.Screen, _ int) {
			must(driver.Ready(s, &bundles.Step{Click: save, Identity: band}, values))
		})
		on("Identified", func(s *target.Screen, _ int) { rig.Check(b, driver.Identified(s, band, values)) })
		on("Expected", func(s *target.Screen, _ int) {
			rig.Check(b, driver.Expected(s, &bundles.Step{Expect: save}, values))
		})
		on("NewRequired", func(s *target.Screen, _ int) {
			rig.Check(b, driver.NewRequired(s, make([]bundles.Outline, 1)))
		})
		on("Busy", func(s *target.Screen, _ int) { driver.Busy(s) })
	}
}

// BenchmarkReplay times a run on a drawn form, and the calls around one.
func BenchmarkReplay(b *testing.B) {
	forms := both(func(s size) filled { return fill(b, s.steps) })
	jobOf := func(f filled) replay.Job {
		return replay.Job{
			Bundle:   f.Bundle,
			Values:   f.values,
			Profile:  replay.Demo,
			Verifier: verifier.New(nil, verifier.NewMemoryLedger()),
		}
	}
	compare(
		b,
		"Finished",
		forms,
		func(f filled) { _, err := replay.Finished(b.Context(), jobOf(f)); rig.Check(b, err) },
	)
	compare(b, "Probe", forms, func(f filled) {
		rig.Check(b, replay.Probe(b.Context(), jobOf(f), &replay.Result{}, func() {}))
	})
	comparePart(b, "Run", forms, func(f filled) time.Duration {
		outline, saved := "window \"Clinic\"\n  heading \"Visit for MR-7\"\n  button \"Save\"", ""
		for i := range fields {
			outline += fmt.Sprintf("\n  textbox label=%q", word("Field", i))
		}
		app := &sketch.Backend{Draw: func() string { return outline + saved }}
		app.Clicked = func(backends.Node) error { saved = "\n  label \"Saved\""; return nil }
		job := jobOf(f)
		job.Backend = app
		return timed(func() {
			if result := replay.Run(b.Context(), job); result.Outcome != replay.Unverified {
				b.Fatal(wording.Result(result).Lines())
			}
		})
	})
}
