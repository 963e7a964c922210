package judge

import (
	"slices"

	"github.com/reprise/reprise/verifier/contract"
	"github.com/reprise/reprise/verifier/internal/bookkeeping"
	"github.com/reprise/reprise/verifier/source"
	"github.com/reprise/reprise/verifier/verdict"
)

// The most entries, and the most removed rows, that a person can be asked to weigh at once.
const (
	mostAllowances = 12
	mostRemovals   = 12
)

// breadth says how much an amendment lets by beyond the changes that it explains.
type breadth int

const (
	// theseRows allows as many rows as were added or removed, and updates of the very same rows.
	theseRows breadth = iota
	// asManyRows allows the updates on as many rows, whichever they are.
	asManyRows
	// anyRows allows each kind of change on any number of rows.
	anyRows
)

// proposeAmendment gives the least edit that would explain every finding, with its wider forms. It is nil when
// a finding is about a parameter's column, a row that may be a copy of a target, or a record's removal.
func proposeAmendment(j *Judgement) *contract.Amendment {
	var forms []contract.Amendment
	for _, b := range []breadth{theseRows, asManyRows, anyRows} {
		a := newAmender(j, b)
		if !a.explainAll() {
			continue
		}
		if n := len(forms); n == 0 || forms[n-1].String() != a.amendment.String() {
			forms = append(forms, a.amendment)
		}
	}
	if forms == nil {
		return nil
	}
	forms[0].Wider = slices.Clone(forms[1:])
	return &forms[0]
}

// amender builds an amendment, one finding at a time.
type amender struct {
	write   Write
	found   *findings
	records *records
	breadth breadth
	// unexplained gives the change to each row that a reason may be about.
	unexplained map[keyedRow]int
	// rewrites gives the update that a new row of a table with no key stands for, and nothing for the old row.
	rewrites map[int]*source.Change
	// codeFindings counts the findings of an unproven code so far, and removals the removed rows.
	codeFindings, removals int
	amendment              contract.Amendment
}

// keyedRow is a row by its table and its whole key.
type keyedRow struct{ table, key string }

func newAmender(j *Judgement, b breadth) *amender {
	a := &amender{
		write:       j.write,
		found:       j.found,
		records:     j.records,
		breadth:     b,
		unexplained: map[keyedRow]int{},
		rewrites:    map[int]*source.Change{},
		amendment:   contract.Amendment{Codes: j.found.unproven, Written: j.write.Sent},
	}
	places := j.found.withRole(verdict.RoleUnexplained)
	for _, i := range places {
		c := j.found.changes[i]
		a.unexplained[a.keyed(c.Table, c.Row())] = i
	}
	for _, r := range bookkeeping.Rewrites(j.found.catalog, j.found.changes, places) {
		a.rewrites[r.Gone] = nil
		a.rewrites[r.Came] = &r.Change
	}
	return a
}

func (a *amender) keyed(table string, row source.Row) keyedRow {
	return keyedRow{table, row.Key(a.found.catalog.Table(table).Key)}
}

func (a *amender) explainAll() bool {
	for n, reason := range a.found.reasons {
		if !a.explain(reason, a.found.subjects[n]) {
			return false
		}
	}
	return true
}

// explain adds what would explain a finding about a row, and reports whether anything can.
func (a *amender) explain(reason verdict.Reason, row source.Row) bool {
	change, hasChange := a.unexplained[a.keyed(reason.Table, row)]
	switch reason.Cause {
	case verdict.UnprovenCode:
		a.codeFindings++
		return a.codeFindings <= len(a.amendment.Codes) // Else the record holds several values that may be the code.
	case verdict.SequenceMoved:
		return a.allow(contract.Allowance{Table: reason.Table, Mode: contract.Counter})
	case verdict.WrongValue:
		return hasChange && a.free(a.found.effects[change], reason.Columns)
	case verdict.OtherTable, verdict.OtherRow, verdict.TargetColumn:
		return hasChange && a.allowChange(change, reason.Columns)
	}
	return false
}

// free stops checking some columns of a record that take no parameter and tie it to no other record, so long
// as something else is still checked.
func (a *amender) free(e *contract.Effect, columns []string) bool {
	if e == nil || e.Kind == contract.RecordRemoved {
		return false
	}
	stillChecked := false
	for _, m := range e.Matches() {
		for column, x := range e.Checked(m) {
			switch freed := slices.Contains(columns, column); {
			case freed && (!e.MayFree(column) || x.Effect != "" && e.Derived[column].IsZero()):
				return false
			case !freed:
				stillChecked = true
			}
		}
	}
	if !stillChecked || e.SetsFields() && !a.entersSomething(e) {
		return false
	}
	for n := range a.write.Contract.Effects {
		if e == &a.write.Contract.Effects[n] {
			free := contract.FreeColumns{Effect: n, Table: e.Table, Columns: columns}
			a.amendment.Free = append(a.amendment.Free, free)
		}
	}
	return true
}

// entersSomething reports whether an update takes a parameter, or comes beside another effect. If not, its
// constants are all that the write is for.
func (a *amender) entersSomething(e *contract.Effect) bool {
	return len(a.write.Contract.Effects) > 1 || len(e.AllFields().Params()) > 0
}

func (a *amender) allowChange(change int, columns []string) bool {
	c := a.found.changes[change]
	switch update, rewritten := a.rewrites[change]; {
	case rewritten && update == nil:
		return true
	case rewritten && columns != nil:
		return a.allowUpdate(*update, columns)
	case rewritten:
		return a.allowUpdate(*update, update.Columns())
	case c.Updated():
		return a.allowUpdate(c, columns)
	case a.found.effects[change] != nil:
		return false
	}
	entry := contract.Allowance{Table: c.Table, Mode: contract.AppendOnly, AtMost: 1}
	if c.Deleted() {
		entry.Mode = contract.Removed
		a.removals++
		if a.removals > mostRemovals || a.holdsRecords(c.Table) {
			return false
		}
	}
	if a.write.Contract.Writes(c.Table) {
		entry.Where = a.otherKind(c)
		if entry.Where == nil {
			return false
		}
	}
	return a.allow(entry)
}

// holdsRecords reports whether anything refers to a table's rows.
func (a *amender) holdsRecords(table string) bool {
	refers := func(fk source.ForeignKey) bool { return fk.Table == table }
	for _, t := range a.found.catalog.Tables {
		if slices.ContainsFunc(t.ForeignKeys, refers) {
			return true
		}
	}
	return a.records.referred[table] != nil
}

// otherKind gives the constant by which a row differs from every record that the write has in its table, as
// the name in a key/value row does. It is nil when there is none, or when the row holds something entered.
func (a *amender) otherKind(c source.Change) contract.Match {
	row := c.Row()
	entered := func(column string) bool { return a.wasEntered(row[column]) }
	if slices.ContainsFunc(row.Columns(), entered) || c.Inserted() && a.records.isSibling(c) {
		return nil
	}
	for _, column := range row.Columns() {
		v := row[column]
		named := v.Kind == source.Text && v.Text != "" && !source.ConfidentialIn(c.Table, column, row)
		if named && a.write.Contract.RulesOut(c.Table, column, v) {
			return contract.Match{column: contract.Constant(v)}
		}
	}
	return nil
}

func (a *amender) wasEntered(v source.Value) bool {
	for _, entered := range a.write.Params.Values {
		if entered == v && v.Kind == source.Text && v.Text != "" {
			return true
		}
	}
	return false
}

func (a *amender) allowUpdate(c source.Change, columns []string) bool {
	entry := contract.Allowance{Table: c.Table, Mode: contract.Columns, Columns: columns}
	if slices.ContainsFunc(columns, func(column string) bool { return a.wasEntered(c.After[column]) }) {
		return false
	}
	if slices.ContainsFunc(columns, func(column string) bool { return a.write.Contract.Checks(c.Table, column) }) {
		entry.Where = a.otherKind(c)
		entry.AtMost = 1
		return entry.Where != nil && a.records.referred[c.Table] == nil && !a.records.isTarget(c) && a.allow(entry)
	}
	key := a.found.catalog.Table(c.Table).Key
	hidden := slices.ContainsFunc(key, func(column string) bool { return source.Confidential(c.Table, column) })
	switch {
	case a.records.near(c): // These are the rows that the mode covers anyway.
	case a.breadth == theseRows && !hidden && len(key) > 0:
		entry.Where = contract.Match{}
		for _, column := range key {
			entry.Where[column] = contract.Constant(c.After[column])
		}
	default:
		entry.AnyRow = true
		entry.AtMost = 1
	}
	return a.allow(entry)
}

// allow adds an entry, or raises the bound of the one that is for the same rows.
func (a *amender) allow(entry contract.Allowance) bool {
	if a.breadth == anyRows {
		entry.AtMost = 0
	}
	allowed := a.amendment.Allow
	if i := slices.IndexFunc(allowed, entry.SameRows); i >= 0 {
		allowed[i].AtMost += entry.AtMost
		return allowed[i].AtMost <= contract.MostRows
	}
	a.amendment.Allow = append(allowed, entry)
	return len(a.amendment.Allow) <= mostAllowances
}
