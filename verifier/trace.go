package verifier

import (
	"encoding/json"
	"maps"
	"slices"
	"time"
)

// Trace is the verifier's own memory of an attempt. It holds no values.
type Trace struct {
	// Before and After count the records that fitted each effect, at the baseline and at the verdict.
	Before []int `json:"before,omitempty"`
	After  []int `json:"after,omitempty"`
	// Seen is when the last reading began, and Sightings are the changes in it that were not other people's.
	Seen      time.Time  `json:"seen,omitzero"`
	Sightings []sighting `json:"sightings,omitempty"`
	// Heard marks a write that was only observed. Whatever its contract, it has answered for what it saw.
	Heard bool `json:"heard,omitempty"`
	// Recheck is the sealed state of a recheck that is owed.
	Recheck json.RawMessage `json:"recheck,omitempty"`
}

// mostSightings bounds an entry's size. A save touches tens of rows.
const mostSightings = 1000

// sighting is a change as hashes, by which an earlier write's recheck knows it for this write's.
type sighting struct {
	Table string `json:"table"`
	Key   Row    `json:"key"`
	// Cells are the columns that changed, a null standing for one that is no longer there. There are
	// none when the row was removed.
	Cells Row `json:"cells,omitempty"`
}

func (j *judgement) sightings(h hasher) []sighting {
	var all []sighting
	for i, c := range j.diff.Changes {
		if j.roles[i] == RoleOtherParty || j.roles[i] == RoleUnguarded || len(all) == mostSightings {
			continue
		}
		s := sighting{Table: c.Table, Key: h.hideRow(c.Row().only(j.table(c.Table).Key))}
		if !c.Deleted() {
			s.Cells = h.hideRow(c.After.only(c.Columns()))
			for column := range c.Before {
				if _, kept := c.After[column]; !kept {
					s.Cells[column] = Value{}
				}
			}
		}
		all = append(all, s)
	}
	return all
}

// apply gives a row as it was after the sighting.
func (s sighting) apply(row Row, known glossary) Row {
	if s.Cells == nil {
		return nil
	}
	next := Row{}
	maps.Copy(next, row)
	for column, v := range s.Cells {
		if next[column] = known.value(v); v.IsNull() {
			delete(next, column)
		}
	}
	return next
}

// discount takes out of some changes what later attempts, oldest first, have seen and judged. It lists
// the attempts that account for something.
func discount(changes []Change, later []*Entry, catalog *Catalog, known glossary) (left []Change, by []string) {
	type claim struct {
		sighting
		attempt string
	}
	claims := map[[2]string][]claim{}
	for _, e := range later {
		for _, s := range e.Trace.Sightings {
			row := [2]string{s.Table, known.row(s.Key).Key(nil)}
			claims[row] = append(claims[row], claim{s, e.ID})
		}
	}
	for _, c := range changes {
		key := catalog.table(c.Table).Key
		row := [2]string{c.Table, c.Row().only(key).Key(nil)}
		accounted := func() bool { return c.Inserted() == c.Deleted() && maps.Equal(c.Before, c.After) }
		// In a table with no key, a sighting accounts for one of several equal rows.
		for len(claims[row]) > 0 && (len(key) > 0 || !accounted()) {
			next := claims[row][0]
			claims[row], c.Before = claims[row][1:], next.apply(c.Before, known)
			if !slices.Contains(by, next.attempt) {
				by = append(by, next.attempt)
			}
		}
		if !accounted() {
			left = append(left, c)
		}
	}
	return left, by
}
