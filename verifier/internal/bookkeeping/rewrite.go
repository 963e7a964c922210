package bookkeeping

import (
	"maps"
	"slices"

	"github.com/reprise/reprise/verifier/source"
)

// WithoutRenumbering leaves out of some changes the rows of a table that only got another key, as when it is
// emptied and filled again. It reports whether there were any.
func WithoutRenumbering(table *source.Table, changes []source.Change) ([]source.Change, bool) {
	if len(table.Key) != 1 {
		return changes, false
	}
	content := func(row source.Row) string {
		row = maps.Clone(row)
		delete(row, table.Key[0])
		return row.Key(nil)
	}
	var others []source.Change
	var gone, came []source.Row
	balance := map[string]int{}
	for _, c := range changes {
		if c.Table != table.Name {
			others = append(others, c)
			continue
		}
		if !c.Inserted() {
			gone = append(gone, c.Before)
			balance[content(c.Before)]--
		}
		if !c.Deleted() {
			came = append(came, c.After)
			balance[content(c.After)]++
		}
	}
	// Of rows with equal content, only the surplus of one side is a change.
	surplus := func(rows []source.Row, side int) []source.Row {
		var kept []source.Row
		for _, row := range rows {
			if key := content(row); balance[key]*side > 0 || len(row) == 1 {
				balance[key] -= side
				kept = append(kept, row)
			}
		}
		return kept
	}
	lost := surplus(gone, -1)
	if len(lost) == len(gone) {
		return changes, false
	}
	return append(others, source.Pair(table, lost, surplus(came, 1))...), true
}

// mostRewritten bounds the rows that are paired in a table with no key, since each is tried with each.
const mostRewritten = 50

// Rewrite is an update in a table with no key, which shows as one row gone and another come.
type Rewrite struct {
	source.Change
	// Gone and Came are the places of those two among the changes.
	Gone, Came int
}

// Rewrites pairs each new row of the tables with no key with the removed one that is most like it, if they
// agree in half of their columns. It looks at the changes in some places only.
func Rewrites(catalog *source.Catalog, changes []source.Change, places []int) []Rewrite {
	gone := map[string][]int{}
	for _, i := range places {
		if c := changes[i]; c.Deleted() && len(catalog.Table(c.Table).Key) == 0 {
			gone[c.Table] = append(gone[c.Table], i)
		}
	}
	var all []Rewrite
	for _, i := range places {
		c := changes[i]
		candidates := gone[c.Table]
		if !c.Inserted() || len(candidates) == 0 || len(candidates) > mostRewritten {
			continue
		}
		from := func(j int) source.Change {
			return source.Change{Table: c.Table, Before: changes[j].Before, After: c.After}
		}
		best := slices.MinFunc(
			candidates,
			func(a, b int) int { return len(from(a).Columns()) - len(from(b).Columns()) },
		)
		if 2*len(from(best).Columns()) <= len(c.After)+1 {
			all = append(all, Rewrite{from(best), best, i})
			gone[c.Table] = slices.DeleteFunc(candidates, func(j int) bool { return j == best })
		}
	}
	return all
}
