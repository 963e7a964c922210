// Package retry decides what becomes of an item that has just run, for a list and for the queue alike.
//
// Only an item that is proved unwritten is ever run again.
package retry

import (
	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/replay"
	"github.com/reprise/reprise/replay/driver"
	"github.com/reprise/reprise/runner"
)

// Action is what to do with an item.
type Action string

// The actions.
const (
	// Finish is for an item that needs no other run.
	Finish Action = "finish"
	// Hold is for one that waits for a person, since it or a write that it depends on is in doubt.
	Hold Action = "hold"
	// GiveUp is for one that wrote nothing, and is not worth another try.
	GiveUp Action = "give up"
	// Again is for one that wrote nothing and has used up a try.
	Again Action = "again"
	// Excuse is for one whose stop says nothing about it, and so uses up no try.
	Excuse Action = "excuse"
)

// Try is the circumstances of one run of an item.
type Try struct {
	// Bundle is the item's bundle as it is after the run, or nil if that is unknown.
	Bundle *bundles.Bundle
	// Last is set when the item has no try left after this one.
	Last bool
	// Interrupted is set when the process was asked to end during the run.
	Interrupted bool
}

// Decision is an action, with the causes of a stop that are not the desktop's fault either.
type Decision struct {
	Action Action
	// Outdated is set when the run halted under a bundle that has been fixed since.
	Outdated bool
	// Disturbed is set when a person used the desktop, or it locked.
	Disturbed bool
}

// Decide says what becomes of an item after a run.
func Decide(run *runner.Record, try Try) Decision {
	halted := run.Outcome == replay.Halted
	d := Decision{
		Outdated:  halted && try.Bundle != nil && try.Bundle.Digest() != run.Digest,
		Disturbed: run.Cause == driver.Person || run.Cause == driver.Locked,
	}
	switch {
	case run.Outcome.Succeeded():
		d.Action = Finish
	case run.Outcome == replay.Reconcile, run.Attempt != "":
		d.Action = Hold
	case d.Outdated, d.Disturbed, try.Interrupted:
		d.Action = Excuse
	case try.Last, halted && run.OwnFault():
		d.Action = GiveUp
	default:
		d.Action = Again
	}
	return d
}
