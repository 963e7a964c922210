package replay

import (
	"context"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/replay/target"
	"github.com/reprise/reprise/verifier"
)

// Job is one item to run.
type Job struct {
	Bundle *bundles.Bundle
	Values bundles.Values
	// Backend is attached to the application.
	Backend backends.Backend
	// Verifier keeps the ledger, and under any profile but Demo it reads the database.
	Verifier *verifier.Verifier
	// Database is the verifier's. On pixels it is asked whether a record has a look-alike.
	Database verifier.Reader
	Profile  Profile

	// ID is the caller's name for the run, kept in the ledger.
	ID string
	// Key makes a finished write count as done for good, not for ten minutes.
	Key string
	// Again asks for a second write although the same one was just made.
	Again bool
	// Declared is as in verifier.Write.
	Declared func(context.Context) ([]verifier.Declared, error)
	// SavesDone is how many of the flow's saves an earlier run confirmed. The run goes on after them.
	SavesDone int
	// After is an earlier result that halted. The run goes on at From on the form that it left.
	After *Result
	From  bundles.Place
	// PickUp lets the run start in the middle, on a form that a halted run with the same values left open.
	PickUp bool
	// Starting is set when the application was only just launched.
	Starting bool
	// Unsettled is set when the run before did not end cleanly, so that the reset runs whatever the screen
	// shows. Abandoned is set when that run was part-way, and no person has been there since.
	Unsettled, Abandoned bool
	// Earlier are the steps of a try that ended with the application or its session. They lead the result's.
	Earlier []StepResult
	// Rehearse stops the run just before its first save.
	Rehearse bool
	// Calling, if set, is told when a step waits for a person.
	Calling func(reason string)
	// Observer may be nil.
	Observer Observer
}

// WriteOptions say how an item's saves are made, and how the ledger tells them from other items'.
type WriteOptions struct {
	// Key makes a finished write count as done for good, not for ten minutes.
	Key string
	// Again asks for a second write although the same one was just made.
	Again bool
	// Rehearse stops the run just before its first save.
	Rehearse bool
	// Declared is as in verifier.Write.
	Declared func(context.Context) ([]verifier.Declared, error)
}

// Observer follows a run. Its methods are called between steps, so they must be quick.
type Observer interface {
	// Acting is called just before a step's input, with the target's place.
	Acting(ctx context.Context, screen *target.Screen, place backends.Rect)
	// Finished is called after each step.
	Finished(ctx context.Context, step StepResult)
	// Saved is called when a save is done, with how many of the flow's saves now are.
	Saved(ctx context.Context, saves int)
}
