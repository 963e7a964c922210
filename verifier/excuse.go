package verifier

import (
	"maps"
	"slices"

	"github.com/reprise/reprise/internal/lexicon"
)

// longestExcuse is the most entries that a person can be asked to weigh at once.
const longestExcuse = 12

// narrowestExcuse is nil when any finding is about a column that takes a parameter, a further row in an
// effect's table, or a record's removal.
func (j *judgement) narrowestExcuse(sent bool) *Excuse {
	excuse, codes := &Excuse{Codes: j.unproven, Written: sent}, 0
	unexplained := map[[2]string]int{} // by table and row, from 1
	for i, c := range j.diff.Changes {
		// The rows of a table with no key share a name, and a removal among them is what counts.
		if name := [2]string{
			c.Table,
			j.rowName(c.Table, c.Row()),
		}; j.roles[i] == RoleUnexplained &&
			(unexplained[name] == 0 || c.Deleted()) {
			unexplained[name] = i + 1
		}
	}
	for _, reason := range j.reasons {
		if reason.Cause == UnprovenCode {
			codes++
			if codes > len(j.unproven) { // The record holds several values that may be the code.
				return nil
			}
			continue
		}
		change := unexplained[[2]string{reason.Table, reason.Row}] - 1
		if f, ok := j.freedomFor(reason, change); ok {
			excuse.Free = append(excuse.Free, f)
			continue
		}
		a, ok := j.allowanceFor(reason, change)
		if !ok || len(excuse.Allow) == longestExcuse {
			return nil
		}
		if !slices.ContainsFunc(excuse.Allow, func(o Allowance) bool { return o.String() == a.String() }) {
			excuse.Allow = append(excuse.Allow, a)
		}
	}
	return excuse
}

// freedomFor and allowanceFor take the change that the reason is about, or -1.
func (j *judgement) freedomFor(reason Reason, i int) (FreeColumns, bool) {
	if i >= 0 && reason.Cause == WrongValue {
		for n := range j.contract.Effects {
			e := &j.contract.Effects[n]
			if e == j.effects[i] && e.Kind == RecordWritten && len(reason.Columns) < len(e.Checked(e.Match)) {
				return FreeColumns{
						n,
						e.Table,
						reason.Columns,
					}, !slices.ContainsFunc(
						reason.Columns,
						func(column string) bool { return e.Match[column].Const == nil },
					)
			}
		}
	}
	return FreeColumns{}, false
}

// passing reports whether a table's rows come and go, so that an entry for one row would be of no use.
func passing(table string) bool {
	return lexicon.SessionTable.Within(table) || lexicon.TransientTable.Within(table)
}

func (j *judgement) allowanceFor(reason Reason, i int) (Allowance, bool) {
	if reason.Cause == SequenceMoved {
		return Allowance{Table: reason.Table, Mode: Counter}, true
	}
	if i < 0 || reason.Cause != OtherTable && reason.Cause != OtherRow && reason.Cause != TargetColumn {
		return Allowance{}, false
	}
	c := j.diff.Changes[i]
	own := slices.ContainsFunc(j.contract.Effects, func(e Effect) bool { return e.Table == c.Table })
	switch {
	case c.Inserted():
		return Allowance{Table: c.Table, Mode: AppendOnly}, !own
	case c.Deleted():
		for _, a := range j.contract.Frame.AllAttribution().Authors {
			if j.isOurs(c.Before[a.CreatedBy]) {
				return Allowance{Table: c.Table, Mode: OwnRows, Owner: a.CreatedBy}, !own && passing(c.Table)
			}
		}
		return Allowance{}, false
	}
	a := Allowance{Table: c.Table, Mode: Columns, Columns: reason.Columns}
	if key := j.table(c.Table).Key; !j.near(c) {
		a.AnyRow = passing(c.Table) ||
			slices.ContainsFunc(key, func(column string) bool { return Confidential(c.Table, column) })
		if !a.AnyRow {
			a.Where = Match{}
			for _, column := range key {
				a.Where[column] = Constant(c.After[column])
			}
		}
	}
	return a, !slices.ContainsFunc(reason.Columns, func(column string) bool {
		entered := c.After[column].Text != "" &&
			slices.ContainsFunc(
				slices.Collect(maps.Values(j.params.Values)),
				func(p Value) bool { return p.Kind == Text && c.After[column] == p },
			)
		return entered || j.contract.Checks(c.Table, column)
	})
}
