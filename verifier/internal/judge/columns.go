package judge

import (
	"slices"

	"github.com/reprise/reprise/internal/words"
	"github.com/reprise/reprise/verifier/contract"
	"github.com/reprise/reprise/verifier/internal/bookkeeping"
	"github.com/reprise/reprise/verifier/source"
	"github.com/reprise/reprise/verifier/verdict"
)

// columnRules says which columns of an updated row may change.
type columnRules struct {
	contract *contract.Contract
	permits  *permits
	records  *records
}

func newColumnRules(c *contract.Contract, records *records) columnRules {
	return columnRules{contract: c, permits: newPermits(&c.Frame, records), records: records}
}

// explain lists the changed columns that nothing explains, apart from those that are declared. When there
// are none, it counts the row against the allowances that it needed.
func (r columnRules) explain(c source.Change, declared ...string) (unexplained []string) {
	var needed []int
	for _, column := range c.Columns() {
		if anyCovers(declared, column) || r.isStamp(c, column) {
			continue
		}
		if entry, ok := r.permits.find(c, func(a contract.Allowance) bool { return r.allows(a, c, column) }); ok {
			needed = append(needed, entry)
		} else {
			unexplained = append(unexplained, column)
		}
	}
	if unexplained == nil {
		r.permits.spend(needed...)
	}
	return unexplained
}

// isStamp reports whether a column only moved on to now, which is bookkeeping in any row. A column in which
// the write puts a parameter is no stamp.
func (r columnRules) isStamp(c source.Change, column string) bool {
	return bookkeeping.MovesStamp(c, column, r.records.period) && !takesParam(r.contract, c.Table, column)
}

func takesParam(c *contract.Contract, table, column string) bool {
	for i := range c.Effects {
		takes := func(m contract.Match) bool { return len(m[column].Params()) > 0 }
		if e := &c.Effects[i]; e.Table == table && slices.ContainsFunc(e.Matches(), takes) {
			return true
		}
	}
	return false
}

func (r columnRules) allows(a contract.Allowance, c source.Change, column string) bool {
	switch {
	case !anyCovers(a.Columns, column):
		return false
	case a.Mode == contract.Counter:
		return rose(c, column, a.By)
	case a.Mode == contract.Stamp:
		return bookkeeping.IsNow(c.After[column], r.records.period)
	}
	return a.NamesRows() || r.records.near(c)
}

// anyCovers reports whether one of a contract's columns or paths stands for a row's column.
func anyCovers(paths []string, column string) bool {
	return slices.ContainsFunc(paths, func(path string) bool { return source.PathCovers(path, column) })
}

// rose reports whether a counter went up, by at most a step when that is not zero. A recheck has only a hash
// of the earlier value, and cannot tell.
func rose(c source.Change, column string, step int) bool {
	if c.Before[column].Kind == source.Hashed {
		return true
	}
	if step > 0 {
		rise := bookkeeping.Rise(c, column)
		return rise > 0 && rise <= step
	}
	was := source.Decimal(c.Before[column].Text)
	now := source.Decimal(c.After[column].Text)
	return was != nil && now != nil && now.Cmp(was) > 0
}

// anyWentBack reports whether one of some columns of a row is a counter that did not rise.
func (r columnRules) anyWentBack(c source.Change, columns []string) bool {
	_, found := r.permits.find(c, func(a contract.Allowance) bool {
		wentBack := func(column string) bool { return slices.Contains(columns, column) && !rose(c, column, 0) }
		return a.Mode == contract.Counter && slices.ContainsFunc(a.Columns, wentBack)
	})
	return found
}

// findUndeclared reports the columns of a target that changed and that nothing declares, and whether there
// were any. The setters are the effects that are about that row.
func (r columnRules) findUndeclared(c source.Change, setters []*contract.Effect, found *findings) bool {
	declared := slices.Clone(found.catalog.Table(c.Table).Stamps)
	for i := range r.contract.Effects {
		if e := &r.contract.Effects[i]; slices.Contains(setters, e) || e.Query != "" && e.SetsFields() {
			declared = append(declared, e.Sets()...)
		}
	}
	if versions := r.contract.Frame.Versions; versions != nil {
		declared = append(declared, versions.Counter, versions.Author)
	}
	columns := r.explain(c, declared...)
	if len(columns) == 0 {
		return false
	}
	const format = "The save also changed %s in %s ({row})."
	found.aboutUpdate(c, columns).report(verdict.TargetColumn, format, words.List(columns), c.Table)
	return true
}
