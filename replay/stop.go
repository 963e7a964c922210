package replay

import (
	"context"
	"errors"
	"fmt"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/replay/target"
)

// Cause is the kind of thing that stopped a step.
type Cause string

// The causes.
const (
	Missing     Cause = "missing"       // nothing fits the target
	Ambiguous   Cause = "ambiguous"     // several things do
	NoRecord    Cause = "no_record"     // no row or option shows the run's value, or several do
	Covered     Cause = "covered"       // one of the application's own dialogs or menus is in the way
	Obscured    Cause = "obscured"      // another application's window is, or the target is off the screen
	Disabled    Cause = "disabled"      // the target is greyed out
	Moving      Cause = "moving"        // the target does not hold still
	FocusLost   Cause = "focus_lost"    // another window has the keyboard
	Person      Cause = "person"        // someone is using the mouse or keyboard
	Locked      Cause = "locked"        // the screen is locked
	WrongRecord Cause = "wrong_record"  // an identity band does not match
	WrongValue  Cause = "wrong_value"   // a field does not hold what was put into it
	NewField    Cause = "new_field"     // the form has gained a required field
	Unexpected  Cause = "unexpected"    // the action was sent, and what should follow did not
	Unreadable  Cause = "unreadable"    // the screen cannot be read or driven
	Closed      Cause = "closed"        // the application has exited
	Interrupted Cause = "interrupted"   // Ctrl-C
	SignedOut   Cause = "signed_out"    // the session has ended
	NotSignedIn Cause = "not_signed_in" // the setup ran, and the application still asks to sign in
	Unattended  Cause = "unattended"    // nobody came to a step that is a person's
	NotAtStart  Cause = "not_at_start"  // the application cannot be brought to the first step
	Rejected    Cause = "rejected"      // the application refused the record, in a way that the flow was taught
	Rehearsal   Cause = "rehearsal"     // the save was next, and the run was only to rehearse
)

// advice says what a person can do about each cause.
var advice = map[Cause]string{
	Missing:     "Bring the application to where the task starts. If its screen has changed, edit the step or record the task again.",
	Ambiguous:   "Close the second copy, or narrow the step's target with `within`.",
	NoRecord:    "Check the value, and the record in the application.",
	Covered:     "Deal with it in the application, then run again.",
	Obscured:    "Make sure that the application's window is in full view, then run again.",
	Disabled:    "Find out why the application does not allow it, then run again.",
	Moving:      "Run again once the window holds still.",
	FocusLost:   "Keep other windows from taking the focus, then run again.",
	Person:      "Leave the mouse and keyboard alone during a run.",
	Locked:      "Unlock the screen, then run again.",
	WrongRecord: "Close the form without saving, and find out why the application opened it.",
	WrongValue:  "Check that the field accepts this value. Close the form without saving before you run again.",
	NewField:    "Run `reprise teach` to show how it is filled in.",
	Unexpected:  "Look at the application. If it was only slow, give the step a `timeout`.",
	Unreadable:  "Run `reprise doctor`.",
	Closed:      "Start the application, then run again.",
	Interrupted: "Bring the application back to where the task starts before you run again.",
	SignedOut:   "Run again, and the setup signs in.",
	NotSignedIn: "Check the user and the password. They were tried once, since more tries may lock the account.",
	Unattended:  "Run again when someone can be there.",
	NotAtStart:  "Close the form without saving. `reprise record BUNDLE --part reset` teaches the bundle to do that.",
	Rejected:    "Correct the record, then run again.",
	Rehearsal:   "Look at the form. Then close it without saving, or leave that to the bundle's reset.",
}

// Advice says what to do next about a stop with this cause.
func (c Cause) Advice() string { return advice[c] }

// Stop is why a step could not be done. It is an error.
type Stop struct {
	Cause Cause `json:"cause"`
	// Message says what was expected and what was there, in whole sentences.
	Message string `json:"message"`
	// Target is what was being looked for, when the stop is about one.
	Target *bundles.Target `json:"target,omitempty"`
	// Acted is set when the step's own input may have gone out.
	Acted bool `json:"acted"`
	// Screen is the last one read. It is nil when none could be.
	Screen *target.Screen `json:"screen,omitempty"`
}

func (s *Stop) Error() string { return s.Message }

func stopf(cause Cause, t *bundles.Target, format string, args ...any) *Stop {
	return &Stop{Cause: cause, Target: t, Message: fmt.Sprintf(format, args...)}
}

// asStop explains any error from a backend as a stop.
func asStop(ctx context.Context, err error) *Stop {
	var stop *Stop
	switch {
	case ctx.Err() != nil:
		return stopf(Interrupted, nil, "The run was interrupted.")
	case errors.As(err, &stop):
		return stop
	case errors.Is(err, backends.ErrClosed):
		return stopf(Closed, nil, "The application has closed.")
	case errors.Is(err, context.DeadlineExceeded):
		return stopf(Unreadable, nil, "The application does not answer.")
	}
	return stopf(Unreadable, nil, "The screen could not be read or driven: %v.", err)
}
