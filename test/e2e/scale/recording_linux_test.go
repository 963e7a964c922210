package scale

import (
	"fmt"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/practice/clinic"
	"github.com/reprise/reprise/replay/target"
	"github.com/reprise/reprise/teach/record"
	"github.com/reprise/reprise/test/rig"
	"github.com/reprise/reprise/test/rig/sketch"
)

// BenchmarkRecording times the wait from Ctrl-C to the bundle, and compiling the recording again. Most
// of that demonstration is abandoned drafts, which leave no step, so a drawn one is compiled too.
func BenchmarkRecording(b *testing.B) {
	offices := both(func(s size) *office { return newOffice(b, size{steps: s.steps}, "") })
	record := func(o *office) (listening, ending time.Duration) {
		o.Clinic.Restart("--signed-in")
		cmd := o.Command("record", "shown", "--force", "--window", clinic.Name, "--param", "mrn=MR-1042")
		start := time.Now()
		recorder := o.StartCommand(cmd)
		o.AwaitLine(recorder, "Recording")
		listening = time.Since(start)
		p := o.Person(clinic.Name)
		p.Click("{role: row, showing: MR-1042}")
		for i := range (o.steps - 4) / 3 {
			p.Button("New visit")
			p.Fill("Reason", word("Draft", i))
			p.Button("Cancel")
		}
		p.Button("New visit")
		p.Fill("Reason", "Sore throat")
		p.Button("Save")
		p.See("{role: label, showing: Visit saved}")
		return listening, timed(func() {
			rig.Check(b, recorder.Signal(syscall.SIGINT))
			if recorder.ExitCode() != 0 {
				b.Fatal(recorder.Output())
			}
		})
	}
	var took [2][2]time.Duration
	for i, o := range offices {
		took[i][0], took[i][1] = record(o)
	}
	comparePart(b, "record until listening", took, func(t [2]time.Duration) time.Duration { return t[0] })
	comparePart(b, "record after Ctrl-C", took, func(t [2]time.Duration) time.Duration { return t[1] })
	comparePart(b, "compile", offices, func(o *office) time.Duration {
		recordings, err := filepath.Glob(filepath.Join(o.State, "recordings", "*"))
		rig.Check(b, err)
		return o.do("compile", recordings[0], "-o", "again", "--force")
	})
	for _, o := range offices {
		rig.Check(b, formRecording(o.steps).Save(filepath.Join(o.Dir, "form")))
	}
	plainly(b, offices, "compile form -o again --force")
	if kept := strings.Count(offices[1].Read("again/flow.yaml"), "\n  - "); kept != offices[1].steps {
		b.Errorf("the form's flow has %d steps", kept)
	}
}

// formRecording is a demonstration, with no database, that fills a drawn form with a field for each step.
func formRecording(steps int) *record.Recording {
	r := &record.Recording{Version: 1, Flow: bundles.Flow{Window: "Clinic"}}
	for filled := range steps {
		var page strings.Builder
		for i := range steps - 1 {
			value := ""
			if i < filled {
				value = word("Entry", i)
			}
			fmt.Fprintf(&page, "  label %q\n  textbox value=%q\n",
				word("Field", i), value)
		}
		r.Screens = append(r.Screens, &target.Screen{
			Snapshot: sketch.Snapshot("window \"Clinic\"\n" + page.String() + "  button \"Save\""),
		})
		r.Actions = append(r.Actions, record.Action{
			Kind:   bundles.Type,
			Before: filled,
			After:  filled + 1,
			Node:   2 + 2*filled,
			Text:   word("Entry", filled),
		})
	}
	r.Screens = append(r.Screens, &target.Screen{Snapshot: sketch.Snapshot("window \"Clinic\"\n  heading \"Saved\"")})
	r.Actions[steps-1] = record.Action{Kind: bundles.Click, Before: steps - 1, After: steps, Node: 2*steps - 1}
	return r
}
