package target

import (
	"errors"
	"fmt"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/bundles"
)

// Mismatch says that a target fits no element, or several. Target may be a row around the one asked for.
type Mismatch struct {
	Target *bundles.Target
	Count  int
}

func (e Mismatch) Error() string { return fmt.Sprintf("%d elements fit %s", e.Count, e.Target) }

// Unread says that a column must be read in full, and added to the Screen, before a row can be found.
type Unread struct {
	Table  backends.Ref
	Column int
}

func (e Unread) Error() string { return fmt.Sprintf("column %d of the list is not read", e.Column+1) }

// OutOfView says that the one row that fits must be scrolled into view.
type OutOfView struct {
	Table backends.Ref
	Row   int
}

func (e OutOfView) Error() string { return fmt.Sprintf("row %d of the list is out of view", e.Row+1) }

// ErrListChanged says that a list's length changed between the snapshot and the reading of a column.
var ErrListChanged = errors.New("the list changed while it was being read")

// Resolve returns the one element that fits a target. Rows count whether they are in view or not, so
// the error may be an Unread or an OutOfView, which say what to do before asking again.
func Resolve(s *Screen, t *bundles.Target, values bundles.Values) (int, error) {
	for around := t.Within; around != nil; around = around.Within {
		if around.Role == backends.RoleRow {
			if _, err := Resolve(s, around, values); err != nil {
				return -1, err
			}
			break
		}
	}
	found := Matches(s, t, values)
	var beyond []OutOfView
	if t.Role == backends.RoleRow && !t.Selected {
		var err error
		if beyond, err = newMatcher(s, values).rowsOutOfView(t); err != nil {
			return -1, err
		}
	}
	switch {
	case len(found)+len(beyond) != 1:
		return -1, Mismatch{t, len(found) + len(beyond)}
	case len(beyond) == 1:
		return -1, beyond[0]
	}
	return found[0], nil
}
