package replay

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/internal/passwords"
	"github.com/reprise/reprise/verifier"
)

// Outcome is what came of one item.
type Outcome string

// The outcomes, from best to worst.
const (
	Verified   Outcome = "verified"   // every save is confirmed in the system of record
	Unverified Outcome = "unverified" // every step ran, with no record check
	Rehearsed  Outcome = "rehearsed"  // the form was filled and checked, and as asked not saved
	Refused    Outcome = "refused"    // bad input or set-up; no input was sent
	Halted     Outcome = "halted"     // stopped with nothing written
	Reconcile  Outcome = "reconcile"  // something was or may have been written that is not the whole confirmed result
)

// Status is what came of one step.
type Status string

// The statuses.
const (
	Done    Status = "done"
	Skipped Status = "skipped" // its condition did not hold
	Stopped Status = "stopped"
)

// Position is a step's place in its flow.
type Position struct {
	Setup bool `json:"setup,omitempty"`
	Reset bool `json:"reset,omitempty"`
	// Step counts from one, up to Of.
	Step int `json:"step"`
	Of   int `json:"of"`
	// List and Item say which turn of a loop it is. Items count from one.
	List string `json:"list,omitempty"`
	Item int    `json:"item,omitempty"`
}

// Place is the position as a bundle counts it.
func (p Position) Place() bundles.Place { return bundles.Place{Setup: p.Setup, Index: p.Step - 1} }

// In gives the step at this position of a flow.
func (p Position) In(flow *bundles.Flow) *bundles.Step {
	if p.Reset {
		return &resetSteps(flow)[p.Step-1]
	}
	return &flow.List(p.Place())[p.Step-1]
}

func (p Position) String() string {
	text := fmt.Sprintf("step %d of %d", p.Step, p.Of)
	switch {
	case p.Setup:
		return "setup " + text
	case p.Reset:
		return "reset " + text
	case p.Item > 0:
		return fmt.Sprintf("%s, item %d", text, p.Item)
	}
	return text
}

// StepResult is one step as it ran.
type StepResult struct {
	Position
	Action string  `json:"action"`
	Status Status  `json:"status"`
	MS     float64 `json:"ms"`
}

// Milliseconds gives a duration as results state it.
func Milliseconds(d time.Duration) float64 { return float64(d.Microseconds()/100) / 10 }

// Result is one item as it ran.
type Result struct {
	Outcome Outcome
	// Finding says what happened in plain words, Written what is known of the database, and Next what to do.
	Finding, Written, Next string
	Steps                  []StepResult
	// Stop is set when the last of Steps stopped, or did not lead to what it should.
	Stop *Stop
	// Driver still knows the form as the run left it. It is nil when the run never began.
	Driver *Driver
	// Form is the application as the run left it. It is nil when the run never began.
	Form *Form
	// Checks are the verdicts on the saves, in order.
	Checks []*verifier.Result
	// Saves counts the saves that are done, from the flow's first, by this run or an earlier one.
	Saves int
	// Attempt is the ledger's entry for the write that is held, or else for the last one of a finished run.
	Attempt string
	// AlreadyDone is set when an earlier run had made every save, so that nothing was entered.
	AlreadyDone bool
	Outputs     map[string]string
}

// Headline says where the run stopped, or is empty.
func (r *Result) Headline() string {
	if r.Stop == nil || len(r.Steps) == 0 || r.Steps[len(r.Steps)-1].Status != Stopped {
		return ""
	}
	last := r.Steps[len(r.Steps)-1]
	return fmt.Sprintf("Stopped at %s: %s", last.Position, last.Action)
}

// Reason is the result in one paragraph.
func (r *Result) Reason() string {
	text := strings.TrimSpace(r.Finding + " " + r.Written)
	if headline := r.Headline(); headline != "" {
		return headline + ". " + text
	}
	return text
}

// Lines is the result as a person reads it: where it stopped, what happened and what to do.
func (r *Result) Lines() []string {
	lines := []string{r.Headline(), strings.TrimSpace(r.Finding + " " + r.Written), r.Next}
	return slices.DeleteFunc(lines, func(line string) bool { return line == "" })
}

// Provisional reports whether a confirmation awaits its recheck.
func (r *Result) Provisional() bool {
	for _, check := range r.Checks {
		if check.Provisional {
			return true
		}
	}
	return false
}

// Refusal is the result of an item that never began.
func Refusal(err error) *Result {
	return &Result{Outcome: Refused, Finding: passwords.Mask(err.Error())}
}
