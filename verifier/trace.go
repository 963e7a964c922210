package verifier

import (
	"math/big"
)

// mostSightings bounds an entry's size. A save touches tens of rows.
const mostSightings = 1000

func (j *judgement) sightings(h hasher) []SeenChange {
	var all []SeenChange
	for i, c := range j.diff.Changes {
		if j.roles[i] == RoleOtherParty || j.roles[i] == RoleUnguarded || len(all) == mostSightings {
			continue
		}
		s := SeenChange{Table: c.Table, Key: h.hideRow(c.Row().Only(j.table(c.Table).Key))}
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
