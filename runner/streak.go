package runner

import (
	"github.com/reprise/reprise/replay"
	"github.com/reprise/reprise/replay/driver"
)

// Unattended work ends when this many items have stopped since the last that ended well.
const (
	maxFailures = 3 // for no fault of their own
	maxDoubts   = 2 // and may have written wrongly
	// A choice whose code is unproven is written once, so a list can bring up all of a field's for one review.
	maxCodes = 12
)

// Streak counts the items that have stopped since the last one that ended well.
type Streak struct{ failures, doubts, codes int }

// Ends counts an item, and decides whether unattended work ends with it.
func (s *Streak) Ends(r *Record) bool {
	switch {
	case r.Outcome == replay.Refused:
		return true
	case !r.Outcome.NeedsPerson():
		*s = Streak{}
	case stopsEveryItem(r):
		return true
	case len(r.Receipts) > 0 && r.Receipts[len(r.Receipts)-1].LacksOnlyCodes():
		s.codes++
	case r.Outcome == replay.Reconcile && len(r.Steps) > 0:
		s.doubts++
	case !r.OwnFault():
		s.failures++
	}
	return s.failures >= maxFailures || s.doubts >= maxDoubts || s.codes >= maxCodes
}

// stopsEveryItem reports whether what stopped a run will stop the next one too.
func stopsEveryItem(r *Record) bool {
	awaitsFix := r.Repair != "" && !r.OwnFault()
	desktopUnfit := r.Cause == driver.NotAtStart || r.Cause == driver.Person || r.Cause == driver.Locked
	return awaitsFix || desktopUnfit || r.InSetup()
}
