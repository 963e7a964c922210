package judge

import (
	"slices"

	"github.com/reprise/reprise/internal/words"
	"github.com/reprise/reprise/verifier/contract"
	"github.com/reprise/reprise/verifier/internal/bookkeeping"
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
	f.explainRewrites()
	var keyless []int
	for i, c := range f.diff.Changes {
		switch role := f.found.roles[i]; {
		case role == "":
			var columns []string
			f.found.roles[i], columns = f.explain(c)
			switch {
			case f.found.roles[i] != verdict.RoleUnexplained:
			case len(f.found.catalog.Table(c.Table).Key) == 0 && !c.Updated():
				keyless = append(keyless, i)
			default:
				f.reportUnexplained(c, columns)
			}
		case role == verdict.RoleEffect && c.Updated() && f.frame.Guarded():
			if f.accounts.findLostUpdate(c, f.found) || f.columns.findUndeclared(c, f.found.setters[i], f.found) {
				f.found.roles[i] = verdict.RoleUnexplained
			}
		}
	}
	f.reportKeyless(keyless)
	if f.frame.Guarded() {
		f.checkSequences()
		f.checkSchema()
	}
	return &verdict.FrameEvidence{Scope: f.frame.Reach(), Changes: f.found.countRoles()}
}

// explainRewrites lets by the updates that a table with no key shows as one row gone and another come.
func (f *frameCheck) explainRewrites() {
	for _, r := range bookkeeping.Rewrites(f.found.catalog, f.diff.Changes, f.found.withRole("")) {
		if len(f.columns.explain(r.Change)) == 0 {
			f.found.roles[r.Gone] = verdict.RoleBookkeeping
			f.found.roles[r.Came] = verdict.RoleBookkeeping
		}
	}
}

// reportKeyless reports the unexplained rows of tables with no key. One gone and one much like it come are an update.
func (f *frameCheck) reportKeyless(places []int) {
	for _, r := range bookkeeping.Rewrites(f.found.catalog, f.diff.Changes, places) {
		if columns := f.columns.explain(r.Change); columns != nil {
			f.found.aboutUpdate(r.Change, columns).report(f.cause(r.Table), somethingElse, r.Table, changed(columns))
			places = slices.DeleteFunc(places, func(i int) bool { return i == r.Gone || i == r.Came })
		}
	}
	for _, i := range places {
		f.reportUnexplained(f.diff.Changes[i], nil)
	}
}

// explain gives a change its role, and the columns of an update that nothing explains. Another's change comes
// first, so that it uses up no allowance.
func (f *frameCheck) explain(c source.Change) (verdict.Role, []string) {
	target := f.records.isTarget(c)
	if !target && f.accounts.byAnother(c) {
		return verdict.RoleOtherParty, nil
	}
	columns, explained := f.explainAsBookkeeping(c)
	switch {
	case explained:
		return verdict.RoleBookkeeping, nil
	case !target && !f.frame.Guarded():
		return verdict.RoleUnguarded, nil
	case f.frame.Related != nil && !f.records.near(c) && !f.records.isChild(c):
		return verdict.RoleUnguarded, nil
	}
	return verdict.RoleUnexplained, columns
}

// explainAsBookkeeping reports whether a change is bookkeeping. For an update that is not, it gives the columns.
func (f *frameCheck) explainAsBookkeeping(c source.Change) (unexplained []string, explained bool) {
	if c.Updated() {
		unexplained = f.columns.explain(c)
		if unexplained == nil {
			return nil, true
		}
	}
	permits := f.columns.permits
	if entry, ok := permits.find(c, func(a contract.Allowance) bool { return f.allowsRow(a, c) }); ok {
		permits.spend(entry)
		return nil, true
	}
	return unexplained, f.records.isRevision(f.frame.Versions, c)
}

// allowsRow reports whether an allowance for a row explains its whole change, whatever the columns.
func (f *frameCheck) allowsRow(a contract.Allowance, c source.Change) bool {
	switch a.EffectiveMode() {
	case contract.AppendOnly:
		return c.Inserted()
	case contract.Removed:
		return c.Deleted() && !f.records.isTarget(c)
	case contract.Transient:
		return !f.records.isTarget(c)
	case contract.OwnRows:
		wasOurs := c.Inserted() || f.accounts.isOurs(c.Before[a.Owner])
		staysOurs := c.Deleted() || f.accounts.isOurs(c.After[a.Owner])
		return wasOurs && staysOurs
	case contract.Skip:
		return true
	}
	return false
}

const somethingElse = "Something else changed too: in %s, %s ({row})."

func changed(columns []string) string { return words.List(columns) + " changed" }

// cause is that of an unexplained change in a table.
func (f *frameCheck) cause(table string) verdict.Cause {
	if f.contract.Writes(table) {
		return verdict.OtherRow
	}
	return verdict.OtherTable
}

func (f *frameCheck) reportUnexplained(c source.Change, columns []string) {
	what := "a row was " + action(c)
	finding := f.found.about(c.Table, c.Row())
	if c.Updated() {
		what = changed(columns)
		finding = f.found.aboutUpdate(c, columns)
	}
	switch {
	case f.columns.anyWentBack(c, columns):
		finding.report(verdict.CounterBack, "A counter was set back: in %s, %s ({row}).", c.Table, what)
	case f.records.isTarget(c) && f.accounts.byAnother(c):
		finding.report(verdict.LostUpdate, somethingElse, c.Table, what+" by someone else")
	default:
		finding.report(f.cause(c.Table), somethingElse, c.Table, what)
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
