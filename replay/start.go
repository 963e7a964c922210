package replay

import (
	"github.com/reprise/reprise/replay/driver"

	"github.com/reprise/reprise/bundles"
)

// Start says where a run starts. The zero value is the flow's beginning, on an application at rest.
type Start struct {
	// Saves is how many of the flow's saves an earlier run confirmed. The run goes on after them.
	Saves int
	// Case is the last one that the earlier run took, if that had a save.
	Case string
	// Entered has, for each parameter, the last value that an earlier item gave it.
	Entered map[string]string
	// App is the state in which the application is believed to be.
	App AppState
	// PickUp lets the run start in the middle, on a form that a halted run with the same values left open.
	PickUp bool
	// Refused says that the application refused the record of the last run, whose form may still be open.
	Refused bool

	// steps are those of an earlier try, which lead the result's.
	steps []StepResult
	// stopped is a halted result on whose form the run goes on, at from.
	stopped *Result
	from    bundles.Place
}

// AppState is what is known of the application before its screen is read.
type AppState int

// The states.
const (
	AtRest    AppState = iota // the last run ended cleanly, or there was none
	Launched                  // it has only just been started
	Unsettled                 // the last run did not end cleanly, so the reset runs whatever the screen shows
	Abandoned                 // as Unsettled, but that run was part-way, and no person has been there since
)

// After is the start that goes on at a step, on the form that a halted run left.
func (s Start) After(halted *Result, from bundles.Place) Start {
	return Start{
		Saves:   s.Saves,
		Case:    halted.Route.Case,
		Entered: s.Entered,
		steps:   halted.Steps,
		stopped: halted,
		from:    from,
	}
}

// Again is the start that begins anew, after a try that ended with the application or its session.
// Launched says whether the application had to be started for that.
func (s Start) Again(ended *Result, launched bool) Start {
	again := Start{Saves: s.Saves, Case: s.Case, Entered: s.Entered, App: Abandoned, steps: ended.Steps}
	if launched {
		again.App = Launched
	}
	return again
}

// followsStop reports whether the last run on this application was cut off or stopped.
func (s Start) followsStop() bool {
	return s.App == Unsettled || s.App == Abandoned || s.stopped != nil
}

// line is the line of a loop that the run goes on in, after so many saves. Its List is empty when there is none.
func (s Start) line(saves int) Position {
	if s.stopped == nil || len(s.steps) == 0 || s.stopped.Saves != saves {
		return Position{}
	}
	return s.steps[len(s.steps)-1].Position
}

// previous is the driver that knows the form on which the run goes on, or nil.
func (s Start) previous() *driver.Driver {
	if s.stopped == nil {
		return nil
	}
	return s.stopped.Form.driver
}
