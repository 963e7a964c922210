package bookkeeping

import (
	"slices"

	"github.com/reprise/reprise/verifier/source"
)

// IsNow reports whether a value is a moment of a period in some zone, or a plain date of it.
func IsNow(v source.Value, period source.Period) bool {
	if _, isMoment := source.Moment(v); isMoment {
		return period.HoldsInSomeZone(v)
	}
	day, isDay := source.Day(v)
	return isDay && slices.ContainsFunc(period.Days(), day.Equal)
}

// MovesStamp reports whether an update moved a column on from an earlier moment to one of a period. A moment
// where there was none does not count, since that is how a record is closed, paid or deleted.
func MovesStamp(c source.Change, column string, period source.Period) bool {
	if period.IsZero() || !period.Holds(c.After[column]) {
		return false
	}
	before := c.Before[column]
	if before.Kind == source.Hashed { // A recheck knows only that it was not null.
		return true
	}
	was, wasMoment := source.Moment(before)
	now, _ := source.Moment(c.After[column])
	return wasMoment && !was.After(now) && was.Unix() > 0
}
