package runner

import (
	"slices"

	"github.com/reprise/reprise/replay"
)

// Streak counts the items in a row that stopped for no fault of their own, and that may have written wrongly.
type Streak struct{ failures, doubts, codes int }

// The most of each that are borne.
const (
	maxFailures = 3
	maxDoubts   = 2
	// A choice whose code is unproven is written once, so a list can bring up all of a field's for one review.
	maxCodes = 12
)

// OwnFault reports whether a run's stop concerns its item alone.
func (r *Record) OwnFault() bool {
	return len(r.Steps) == 0 && r.Cause == "" ||
		slices.Contains([]replay.Cause{replay.Rejected, replay.NoRecord, replay.WrongValue}, r.Cause)
}

// Ends decides whether unattended work ends with an item.
func (s *Streak) Ends(r *Record) bool {
	switch own := r.OwnFault(); {
	case r.Outcome == replay.Refused:
		return true
	case r.Outcome != replay.Halted && r.Outcome != replay.Reconcile:
		*s = Streak{}
	case r.Repair != "" && !own,
		r.InSetup(),
		r.Cause == replay.NotAtStart,
		r.Cause == replay.Person,
		r.Cause == replay.Locked:
		return true
	case len(r.Receipts) > 0 && r.Receipts[len(r.Receipts)-1].LacksOnlyCodes():
		s.codes++
	case r.Outcome == replay.Reconcile && len(r.Steps) > 0:
		s.doubts++
	case !own:
		s.failures++
	}
	return s.failures >= maxFailures || s.doubts >= maxDoubts || s.codes >= maxCodes
}
