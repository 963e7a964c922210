package judge

import (
	"slices"

	"github.com/reprise/reprise/verifier/contract"
	"github.com/reprise/reprise/verifier/internal/bookkeeping"
	"github.com/reprise/reprise/verifier/source"
	"github.com/reprise/reprise/verifier/verdict"
)

// mostAllowances is the most entries that a person can be asked to weigh at once.
const mostAllowances = 12

// narrowestAmendment is the least edit that would explain every finding. It is nil when any finding is
// about a column that takes a parameter, a further row in an effect's table, or a record's removal.
func narrowestAmendment(j *Judgement) *contract.Amendment {
	a := newAmender(j)
	for _, reason := range j.found.reasons {
		if !a.explain(reason) {
			return nil
		}
	}
	return &a.amendment
}

// amender builds an amendment, one finding at a time.
type amender struct {
	write    Write
	found    *findings
	records  *records
	accounts *accounts
	// unexplained gives the change that a reason is about.
	unexplained map[namedRow]int
	// codeFindings counts the findings of an unproven code so far.
	codeFindings int
	amendment    contract.Amendment
}

// namedRow is a row as a reason names it.
type namedRow struct{ table, name string }

func newAmender(j *Judgement) *amender {
	a := &amender{
		write:       j.write,
		found:       j.found,
		records:     j.records,
		accounts:    j.accounts,
		unexplained: map[namedRow]int{},
		amendment:   contract.Amendment{Codes: j.found.unproven, Written: j.write.Sent},
	}
	for i, c := range j.found.changes {
		if j.found.roles[i] != verdict.RoleUnexplained {
			continue
		}
		// The rows of a table with no key share a name, and a removal among them is what counts.
		row := namedRow{c.Table, j.found.rowName(c.Table, c.Row())}
		if _, named := a.unexplained[row]; !named || c.Deleted() {
			a.unexplained[row] = i
		}
	}
	return a
}

// explain adds what would explain a finding, and reports whether anything can.
func (a *amender) explain(reason verdict.Reason) bool {
	change, hasChange := a.unexplained[namedRow{reason.Table, reason.Row}]
	switch reason.Cause {
	case verdict.UnprovenCode:
		a.codeFindings++
		return a.codeFindings <= len(a.amendment.Codes) // Else the record holds several values that may be the code.
	case verdict.SequenceMoved:
		return a.allow(contract.Allowance{Table: reason.Table, Mode: contract.Counter})
	case verdict.WrongValue:
		return hasChange && a.free(a.found.effects[change], reason.Columns)
	case verdict.OtherTable, verdict.OtherRow, verdict.TargetColumn:
		return hasChange && a.allowChange(a.found.changes[change], reason.Columns)
	}
	return false
}

// free stops checking some constants of a new record, so long as something else is still checked.
func (a *amender) free(e *contract.Effect, columns []string) bool {
	if e == nil || e.Kind != contract.RecordWritten || len(columns) >= len(e.Checked(e.Match)) {
		return false
	}
	if slices.ContainsFunc(columns, func(column string) bool { return e.Match[column].Const == nil }) {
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

func (a *amender) allowChange(c source.Change, columns []string) bool {
	if c.Updated() && slices.ContainsFunc(columns, func(column string) bool { return a.matters(c, column) }) {
		return false
	}
	allowances := bookkeeping.Change{
		Change:        c,
		Key:           a.found.catalog.Table(c.Table).Key,
		Near:          a.records.near(c),
		InEffectTable: a.write.Contract.Writes(c.Table),
		Owner:         a.accounts.ownerColumn(c.Row()),
		Others:        columns,
	}.Allowances(bookkeeping.Narrow)
	for _, allowance := range allowances {
		if !a.allow(allowance) {
			return false
		}
	}
	return len(allowances) > 0
}

// matters reports whether a changed column cannot be bookkeeping: it now holds text that was entered, or
// the contract checks it.
func (a *amender) matters(c source.Change, column string) bool {
	if now := c.After[column]; now.Kind == source.Text && now.Text != "" {
		for _, entered := range a.write.Params.Values {
			if entered == now {
				return true
			}
		}
	}
	return a.write.Contract.Checks(c.Table, column)
}

func (a *amender) allow(allowance contract.Allowance) bool {
	if len(a.amendment.Allow) == mostAllowances {
		return false
	}
	if !slices.ContainsFunc(a.amendment.Allow, allowance.SameAs) {
		a.amendment.Allow = append(a.amendment.Allow, allowance)
	}
	return true
}
