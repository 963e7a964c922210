package replay

import (
	"github.com/reprise/reprise/replay/driver"
)

// Former names.
type (
	Stop  = driver.Stop
	Cause = driver.Cause
)

// Former names.
const (
	Missing     = driver.Missing
	Ambiguous   = driver.Ambiguous
	NoRecord    = driver.NoRecord
	Covered     = driver.Covered
	Obscured    = driver.Obscured
	Disabled    = driver.Disabled
	Moving      = driver.Moving
	FocusLost   = driver.FocusLost
	Person      = driver.Person
	Locked      = driver.Locked
	WrongRecord = driver.WrongRecord
	WrongValue  = driver.WrongValue
	NewField    = driver.NewField
	Unexpected  = driver.Unexpected
	Unreadable  = driver.Unreadable
	Closed      = driver.Closed
	Interrupted = driver.Interrupted
	SignedOut   = driver.SignedOut
	NotSignedIn = driver.NotSignedIn
	Unattended  = driver.Unattended
	NotAtStart  = driver.NotAtStart
	Rejected    = driver.Rejected
	Rehearsal   = driver.Rehearsal
)

// Former names.
var (
	ErrSkipped  = driver.ErrSkipped
	Ready       = driver.Ready
	Identified  = driver.Identified
	Expected    = driver.Expected
	OtherRecord = driver.OtherRecord
	NewRequired = driver.NewRequired
	Busy        = driver.Busy
	Holds       = driver.Holds
	Says        = driver.Says
)

type forwarded struct{ Finding, headline string }

// Forward keeps the words for those who have not moved to package wording.
func (f *forwarded) Forward(headline, finding string) {
	f.headline = headline
	f.Finding = finding
}

// Headline is wording.Text's.
func (f *forwarded) Headline() string { return f.headline }

// Reason is wording.Text's.
func (f *forwarded) Reason() string { return f.headline + ". " + f.Finding }

// Lines is wording.Text's.
func (f *forwarded) Lines() []string { return []string{f.headline, f.Finding} }
