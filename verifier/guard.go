package verifier

import (
	"slices"

	"github.com/reprise/reprise/internal/words"
	"github.com/reprise/reprise/verifier/source"
)

// frame explains each change that is not an effect, or gives a reason.
func (j *judgement) frame(sent bool) {
	f := &j.contract.Frame
	evidence := &FrameEvidence{Scope: f.Reach()}
	j.adoptAuthors()
	for i, c := range j.diff.Changes {
		switch {
		case j.roles[i] == RoleEffect && !c.Inserted() && !c.Deleted() && f.Guarded():
			if j.lostUpdate(c) || j.undeclared(c, j.updates[i]) {
				j.roles[i] = RoleUnexplained
			}
		case j.roles[i] == "":
			j.roles[i] = j.explain(c)
		}
	}
	if f.Guarded() {
		j.structure()
	}
	if sent && f.Versions != nil {
		evidence.Versions = j.revisions(f.Versions)
	}
	evidence.Changes, j.evidence.Frame = j.counts(), evidence
}

func (j *judgement) isTarget(c Change) bool {
	return slices.ContainsFunc(j.targets[c.Table], func(row Row) bool { return j.same(c.Table, row, c.Row()) })
}

// refers reports whether a row of one table has a foreign key to a row of another.
func (j *judgement) refers(table string, row Row, toTable string, to Row) bool {
	return slices.ContainsFunc(j.table(table).ForeignKeys, func(fk ForeignKey) bool {
		for i, column := range fk.Columns {
			if fk.Table != toTable || row[column].IsNull() || !to[fk.References[i]].Holds(row[column]) {
				return false
			}
		}
		return true
	})
}

// near reports whether a change is to a row that the write touches or refers to.
func (j *judgement) near(c Change) bool {
	if j.isTarget(c) ||
		slices.ContainsFunc(j.referred[c.Table], func(row Row) bool { return j.same(c.Table, row, c.Row()) }) {
		return true
	}
	for table, rows := range j.targets {
		if slices.ContainsFunc(rows, func(row Row) bool { return j.refers(table, row, c.Table, c.Row()) }) {
			return true
		}
	}
	return false
}

// child reports whether a change is to a row that belongs to a record that the write makes or changes.
// A record that is only marked, as a patient is by a new visit, has other people's children too.
func (j *judgement) child(c Change) bool {
	for table, rows := range j.targets {
		for _, row := range rows {
			marked := slices.ContainsFunc(j.referred[table], func(r Row) bool { return j.same(table, r, row) })
			if !marked && (j.refers(c.Table, c.Before, table, row) || j.refers(c.Table, c.After, table, row)) {
				return true
			}
		}
	}
	return false
}

func (j *judgement) explain(c Change) Role {
	f := &j.contract.Frame
	target := j.isTarget(c)
	switch {
	case slices.ContainsFunc(f.Allowances(), func(a Allowance) bool { return j.allows(a, c) }) || j.onlyAllowed(c):
		return RoleBookkeeping
	case f.Versions != nil && f.Versions.History == c.Table && c.Inserted() && j.revises(f.Versions, c.After):
		return RoleBookkeeping
	case !target && j.byAnother(c):
		return RoleOtherParty
	case !f.Guarded() && !target, f.Related != nil && !j.near(c) && !j.child(c):
		return RoleUnguarded
	}
	cause := OtherTable
	columns := []string(nil)
	what := "a row was " + action(c)
	if slices.ContainsFunc(j.contract.Effects, func(e Effect) bool { return e.Table == c.Table }) {
		cause = OtherRow
	}
	if !c.Inserted() && !c.Deleted() {
		columns = slices.DeleteFunc(c.Columns(), func(column string) bool { return j.allowed(c, column) })
		what = words.List(columns) + " changed"
	}
	if slices.ContainsFunc(f.Allowances(), func(a Allowance) bool {
		return a.Table == c.Table && a.EffectiveMode() == Counter && a.Picks(c) &&
			slices.ContainsFunc(
				a.Columns,
				func(column string) bool { return slices.Contains(columns, column) && !j.allowed(c, column) },
			)
	}) {
		j.find(
			CounterBack,
			c.Table,
			c.Row(),
			columns,
			"A counter was set back: in %s, %s (%s).",
			c.Table,
			what,
			j.rowName(c.Table, c.Row()),
		)
		return RoleUnexplained
	}
	if target && j.byAnother(c) {
		cause, what = LostUpdate, what+" by someone else"
	}
	j.find(
		cause,
		c.Table,
		c.Row(),
		columns,
		"Something else changed too: in %s, %s (%s).",
		c.Table,
		what,
		j.rowName(c.Table, c.Row()),
	)
	return RoleUnexplained
}

// allows reports whether one piece of bookkeeping explains a whole change. Columns are left to allowed.
func (j *judgement) allows(a Allowance, c Change) bool {
	if !source.PatternCovers(a.Table, c.Table) || !a.Picks(c) {
		return false
	}
	switch a.EffectiveMode() {
	case AppendOnly:
		return c.Inserted()
	case OwnRows:
		return (c.Inserted() || j.isOurs(c.Before[a.Owner])) && (c.Deleted() || j.isOurs(c.After[a.Owner]))
	}
	return a.EffectiveMode() == Skip
}

// allowed reports whether bookkeeping explains the change to one column of a row.
func (j *judgement) allowed(c Change, column string) bool {
	return slices.ContainsFunc(j.contract.Frame.Allowances(), func(a Allowance) bool {
		if a.Table != c.Table ||
			!slices.ContainsFunc(a.Columns, func(name string) bool { return covers(name, column) }) ||
			!a.Picks(c) {
			return false
		}
		if a.EffectiveMode() == Counter {
			was := source.Decimal(c.Before[column].Text)
			now := source.Decimal(c.After[column].Text)
			return c.Before[column].Kind == hashed ||
				was != nil && now != nil && now.Cmp(was) > 0 // A recheck has no earlier value.
		}
		return a.AnyRow || len(a.Where) > 0 || j.near(c)
	})
}

// covers reports whether a column or path in a contract stands for a row's column.
func covers(name, column string) bool { return source.PathCovers(name, column) }

func (j *judgement) onlyAllowed(c Change) bool {
	return !c.Inserted() && !c.Deleted() &&
		!slices.ContainsFunc(c.Columns(), func(column string) bool { return !j.allowed(c, column) })
}

// undeclared finds the columns of a target that changed and that nothing declares.
func (j *judgement) undeclared(c Change, about []*Effect) bool {
	declared := slices.Clone(j.table(c.Table).Stamps)
	for i := range j.contract.Effects {
		if e := &j.contract.Effects[i]; slices.Contains(about, e) ||
			e.Query != "" && (e.Kind == FieldEquals || e.Kind == EnsureRecord) {
			declared = slices.Concat(declared, e.AllFields().Columns(), e.Free)
		}
	}
	if versions := j.contract.Frame.Versions; versions != nil {
		declared = append(declared, versions.Counter, versions.Author)
	}
	columns := slices.DeleteFunc(c.Columns(), func(column string) bool {
		return slices.ContainsFunc(declared, func(name string) bool { return covers(name, column) }) ||
			j.allowed(c, column)
	})
	if len(columns) > 0 {
		j.find(
			TargetColumn,
			c.Table,
			c.After,
			columns,
			"The save also changed %s in %s (%s).",
			words.List(columns),
			c.Table,
			j.rowName(c.Table, c.After),
		)
	}
	return len(columns) > 0
}

// structure judges the sequences and the schema.
func (j *judgement) structure() {
	f := &j.contract.Frame
	guarded := func(table string) bool { return f.Database != nil || j.targets[table] != nil }
	for _, s := range j.diff.Sequences {
		counts := slices.ContainsFunc(
			f.Allowances(),
			func(a Allowance) bool { return a.Table == s.Name && a.EffectiveMode() == Counter },
		)
		switch {
		case !guarded(s.Table):
		case s.Back:
			j.find(CounterBack, s.Name, nil, nil, "The counter %s was set back.", s.Name)
		case s.Table == "" && !counts:
			j.find(SequenceMoved, s.Name, nil, nil, "The counter %s moved.", s.Name)
		}
	}
	for _, s := range j.diff.Schema {
		if guarded(s.Object) {
			j.find(SchemaChanged, s.Object, nil, nil, "The database's structure changed: %s %s.", s.Object, s.What)
		}
	}
}
