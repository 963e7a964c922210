package verifier

import (
	"encoding/json"
	"math/big"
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
	// Sequences are where that reading found those that had moved, a table's own advance apart.
	Sequences map[string]*big.Int `json:"sequences,omitempty"`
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
		s := sighting{Table: c.Table, Key: h.hideRow(c.Row().Only(j.table(c.Table).Key))}
		if !c.Deleted() {
			s.Cells = h.hideRow(c.After.Only(c.Columns()))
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

func (s *sighting) row() rowID { return rowID{s.Table, s.Key.Key(nil)} }

// sequencesSeen gives the next value of each sequence whose move a frame has to judge.
func (j *judgement) sequencesSeen() map[string]*big.Int {
	seen := map[string]*big.Int{}
	for _, m := range j.diff.Sequences {
		if next, ok := new(big.Int).SetString(m.After, 10); ok && (m.Table == "" || m.Back) {
			seen[m.Name] = next
		}
	}
	return seen
}
