package judge

import (
	"slices"

	"github.com/reprise/reprise/internal/words"
	"github.com/reprise/reprise/verifier/contract"
	"github.com/reprise/reprise/verifier/source"
	"github.com/reprise/reprise/verifier/verdict"
)

// frameCheck explains each change that is not an effect, or reports it.
type frameCheck struct {
	contract   *contract.Contract
	frame      *contract.Frame
	allowances []contract.Allowance
	columns    columnRules
	diff       *source.Diff
	found      *findings
	records    *records
	accounts   *accounts
}

func newFrameCheck(j *Judgement) *frameCheck {
	c := j.write.Contract
	return &frameCheck{
		contract:   c,
		frame:      &c.Frame,
		allowances: c.Frame.Allowances(),
		columns:    newColumnRules(c, j.records),
		diff:       j.diff,
		found:      j.found,
		records:    j.records,
		accounts:   j.accounts,
	}
}

func (f *frameCheck) run() *verdict.FrameEvidence {
	f.accounts.adoptAuthors(f.found)
	for i, c := range f.diff.Changes {
		switch role := f.found.roles[i]; {
		case role == "":
			f.found.roles[i] = f.explain(c)
		case role == verdict.RoleEffect && c.Updated() && f.frame.Guarded():
			if f.accounts.findLostUpdate(c, f.found) || f.columns.findUndeclared(c, f.found.setters[i], f.found) {
				f.found.roles[i] = verdict.RoleUnexplained
			}
		}
	}
	if f.frame.Guarded() {
		f.checkSequences()
		f.checkSchema()
	}
	return &verdict.FrameEvidence{Scope: f.frame.Reach(), Changes: f.found.countRoles()}
}

// explain gives a change its role, and reports one that nothing explains.
func (f *frameCheck) explain(c source.Change) verdict.Role {
	switch target := f.records.isTarget(c); {
	case f.isBookkeeping(c):
		return verdict.RoleBookkeeping
	case !target && f.accounts.byAnother(c):
		return verdict.RoleOtherParty
	case !target && !f.frame.Guarded():
		return verdict.RoleUnguarded
	case f.frame.Related != nil && !f.records.near(c) && !f.records.isChild(c):
		return verdict.RoleUnguarded
	}
	f.reportUnexplained(c)
	return verdict.RoleUnexplained
}

func (f *frameCheck) isBookkeeping(c source.Change) bool {
	if slices.ContainsFunc(f.allowances, func(a contract.Allowance) bool { return f.allowsRow(a, c) }) {
		return true
	}
	if c.Updated() && len(f.columns.notAllowed(c)) == 0 {
		return true
	}
	return f.records.isRevision(f.frame.Versions, c)
}

// allowsRow reports whether one allowance explains a whole change, whatever its columns.
func (f *frameCheck) allowsRow(a contract.Allowance, c source.Change) bool {
	if !source.PatternCovers(a.Table, c.Table) || !a.Picks(c, nil) {
		return false
	}
	switch a.EffectiveMode() {
	case contract.AppendOnly:
		return c.Inserted()
	case contract.OwnRows:
		wasOurs := c.Inserted() || f.accounts.isOurs(c.Before[a.Owner])
		staysOurs := c.Deleted() || f.accounts.isOurs(c.After[a.Owner])
		return wasOurs && staysOurs
	case contract.Skip:
		return true
	}
	return false
}

func (f *frameCheck) reportUnexplained(c source.Change) {
	var columns []string
	what := "a row was " + action(c)
	if c.Updated() {
		columns = f.columns.notAllowed(c)
		what = words.List(columns) + " changed"
	}
	finding := f.found.about(c.Table, c.Row(), columns...)
	const somethingElse = "Something else changed too: in %s, %s ({row})."
	switch {
	case f.columns.anyIsCounter(c, columns):
		finding.report(verdict.CounterBack, "A counter was set back: in %s, %s ({row}).", c.Table, what)
	case f.records.isTarget(c) && f.accounts.byAnother(c):
		finding.report(verdict.LostUpdate, somethingElse, c.Table, what+" by someone else")
	case f.contract.Writes(c.Table):
		finding.report(verdict.OtherRow, somethingElse, c.Table, what)
	default:
		finding.report(verdict.OtherTable, somethingElse, c.Table, what)
	}
}

// guards reports whether the frame covers a table's structure and sequences.
func (f *frameCheck) guards(table string) bool {
	return f.frame.Database != nil || f.records.targets[table] != nil
}

func (f *frameCheck) checkSequences() {
	for _, s := range f.diff.Sequences {
		if !f.guards(s.Table) {
			continue
		}
		allows := func(a contract.Allowance) bool { return a.Table == s.Name && a.Mode == contract.Counter }
		switch {
		case s.Back:
			f.found.about(s.Name, nil).report(verdict.CounterBack, "The counter %s was set back.", s.Name)
		case s.Table == "" && !slices.ContainsFunc(f.allowances, allows):
			f.found.about(s.Name, nil).report(verdict.SequenceMoved, "The counter %s moved.", s.Name)
		}
	}
}

func (f *frameCheck) checkSchema() {
	for _, s := range f.diff.Schema {
		if f.guards(s.Object) {
			const format = "The database's structure changed: %s %s."
			f.found.about(s.Object, nil).report(verdict.SchemaChanged, format, s.Object, s.What)
		}
	}
}

// columnRules says which columns of an updated row may change.
type columnRules struct {
	contract   *contract.Contract
	allowances []contract.Allowance
	records    *records
}

func newColumnRules(c *contract.Contract, records *records) columnRules {
	return columnRules{contract: c, allowances: c.Frame.Allowances(), records: records}
}

// notAllowed lists the changed columns that no allowance explains.
func (r columnRules) notAllowed(c source.Change) []string {
	return slices.DeleteFunc(c.Columns(), func(column string) bool {
		return slices.ContainsFunc(r.allowances, func(a contract.Allowance) bool { return r.allows(a, c, column) })
	})
}

func (r columnRules) allows(a contract.Allowance, c source.Change, column string) bool {
	if a.Table != c.Table || !anyCovers(a.Columns, column) || !a.Picks(c, nil) {
		return false
	}
	if a.Mode == contract.Counter {
		return rose(c.Before[column], c.After[column])
	}
	return a.AnyRow || len(a.Where) > 0 || r.records.near(c)
}

// anyCovers reports whether one of a contract's columns or paths stands for a row's column.
func anyCovers(paths []string, column string) bool {
	return slices.ContainsFunc(paths, func(path string) bool { return source.PathCovers(path, column) })
}

// rose reports whether a counter went up. A recheck has only a hash of the earlier value, and cannot tell.
func rose(before, after source.Value) bool {
	if before.Kind == source.Hashed {
		return true
	}
	was := source.Decimal(before.Text)
	now := source.Decimal(after.Text)
	return was != nil && now != nil && now.Cmp(was) > 0
}

// anyIsCounter reports whether the contract calls one of some columns of a row a counter.
func (r columnRules) anyIsCounter(c source.Change, columns []string) bool {
	for _, a := range r.allowances {
		if a.Table != c.Table || a.Mode != contract.Counter || !a.Picks(c, nil) {
			continue
		}
		if slices.ContainsFunc(a.Columns, func(column string) bool { return slices.Contains(columns, column) }) {
			return true
		}
	}
	return false
}

// findUndeclared reports the columns of a target that changed and that nothing declares, and whether there
// were any. The setters are the effects that are about that row.
func (r columnRules) findUndeclared(c source.Change, setters []*contract.Effect, found *findings) bool {
	declared := slices.Clone(found.catalog.Table(c.Table).Stamps)
	for i := range r.contract.Effects {
		if e := &r.contract.Effects[i]; slices.Contains(setters, e) || e.Query != "" && e.SetsFields() {
			declared = slices.Concat(declared, e.AllFields().Columns(), e.Free)
		}
	}
	if versions := r.contract.Frame.Versions; versions != nil {
		declared = append(declared, versions.Counter, versions.Author)
	}
	columns := slices.DeleteFunc(r.notAllowed(c), func(column string) bool { return anyCovers(declared, column) })
	if len(columns) == 0 {
		return false
	}
	const format = "The save also changed %s in %s ({row})."
	found.about(c.Table, c.After, columns...).report(verdict.TargetColumn, format, words.List(columns), c.Table)
	return true
}
