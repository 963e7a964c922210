package replay_test

import (
	"context"
	"fmt"
	"log"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/replay"
	"github.com/reprise/reprise/test/rig/sketch"
	"github.com/reprise/reprise/verifier"
)

const visitFlow = `version: 1
window: Clinic
params: {mrn: {type: text}, note: {type: text}}
steps:
  - type: {param: note}
    into: {role: textbox, label: Note}
  - click: {role: button, name: Save}
    identity: {role: heading, showing: {param: mrn}}
    saves: unchecked
    expect: {role: label, name: Saved}
`

// visitForm is a drawn application that shows a patient's form. A real one is any attached backend.
func visitForm(mrn string) *sketch.Backend {
	outline := fmt.Sprintf("window \"Clinic\"\n  heading \"Visit for %s\"\n  textbox label=\"Note\"\n  button \"Save\"",
		mrn)
	return &sketch.Backend{
		Draw: func() string { return outline },
		Clicked: func(backends.Node) error {
			outline += "\n  label \"Saved\""
			return nil
		},
	}
}

// load gives a flow as a bundle, with one visit's values. A real bundle comes from bundles.Load.
func load(flow string) (*bundles.Bundle, bundles.Values) {
	bundle, err := bundles.Parse("visit", bundles.Files{bundles.FlowFile: []byte(flow)})
	if err != nil {
		log.Fatal(err)
	}
	values, err := bundle.Flow.Bind(map[string]string{"mrn": "A-10", "note": "Cough"}, nil)
	if err != nil {
		log.Fatal(err)
	}
	return bundle, values
}

func ExampleRun() {
	bundle, values := load(visitFlow)
	// With a database in place of nil, and the Standard profile, each save is also proved.
	checker := verifier.New(nil, verifier.NewMemoryLedger())
	defer checker.Close()
	job := replay.Job{
		Bundle:   bundle,
		Values:   values,
		Backend:  visitForm("A-10"),
		Verifier: checker,
		Profile:  replay.Demo,
		Write:    replay.WriteOptions{Key: "visit 1"},
	}
	for range 2 {
		result := replay.Run(context.Background(), job)
		fmt.Printf("%s after %d steps; already done: %t\n", result.Outcome, len(result.Steps), result.AlreadyDone)
	}
	// Output:
	// unverified after 2 steps; already done: false
	// unverified after 0 steps; already done: true
}

func ExampleNewDriver() {
	bundle, values := load(visitFlow)
	screen := visitForm("A-100")
	fmt.Println(replay.NewDriver(screen, values).Do(context.Background(), &bundle.Flow.Steps[1]))
	// Output: The wrong record is on screen: expected the heading showing "A-10", and found "Visit for A-100".
}
