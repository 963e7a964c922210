package teach

import "github.com/reprise/reprise/teach/record"

// These have moved to package record.
type (
	Session   = record.Session
	Recording = record.Recording
	Action    = record.Action
)

// Record has moved to package record.
var Record = record.Record
