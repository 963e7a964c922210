package judge

import (
	"context"
	"slices"

	"github.com/reprise/reprise/verifier/contract"
	"github.com/reprise/reprise/verifier/source"
	"github.com/reprise/reprise/verifier/verdict"
)

// addition checks one effect that adds rows: record_written or new_records.
type addition struct {
	check    *effectCheck
	effect   *contract.Effect
	match    pattern
	evidence *verdict.EffectEvidence
	// expected has a pattern for each row that must be added.
	expected []pattern
	// spare are the new rows that the effect has not taken.
	spare []candidate
}

func (a *addition) run(ctx context.Context) (err error) {
	if a.expected, err = a.expectedRows(ctx); err != nil {
		return err
	}
	if a.spare, err = a.check.candidates(ctx, a.effect); err != nil {
		return err
	}
	var unmet []pattern
	for n, p := range a.expected {
		if i := a.bestFit(p); i >= 0 {
			a.accept(n, a.remove(i))
		} else {
			unmet = append(unmet, p)
		}
	}
	a.evidence.Expected = len(a.expected)
	a.evidence.Found = len(a.expected) - len(unmet)
	a.check.accounts.adoptAuthors(a.check.found)
	for _, p := range unmet {
		a.reportUnmet(p)
	}
	return nil
}

func (a *addition) expectedRows(ctx context.Context) ([]pattern, error) {
	if a.effect.Kind == contract.RecordWritten {
		return slices.Repeat([]pattern{a.match}, a.effect.RecordCount()), nil
	}
	return a.check.resolver.newRows(ctx, a.effect)
}

func (a *addition) remove(i int) candidate {
	can := a.spare[i]
	a.spare = slices.Delete(a.spare, i, i+1)
	return can
}

// bestFit finds the spare row for a pattern, or gives -1. It prefers a row whose codes are proven, and one
// of ours. The flow may run under another account than it was learned with, so any author will do at last.
func (a *addition) bestFit(p pattern) int {
	for _, fits := range []func(candidate) bool{
		func(can candidate) bool { return p.certain().fits(can.row) && !a.check.isAnothers(can) },
		func(can candidate) bool { return p.fits(can.row) && !a.check.isAnothers(can) },
		func(can candidate) bool { return p.fits(can.row) },
	} {
		i := slices.IndexFunc(a.spare, func(can candidate) bool { return fits(can) && !a.check.isDeclared(can) })
		if i >= 0 {
			return i
		}
	}
	return -1
}

// accept takes a row for the nth expected one.
func (a *addition) accept(n int, can candidate) {
	e := a.effect
	a.check.findUnprovenCodes(e, a.expected[n], can.row)
	item := noItem
	if e.Each != "" {
		item = n / len(e.Records)
	}
	a.check.accept(e, item, can, source.Change{Table: e.Table, After: can.row})
}

// reportUnmet reports an expected row as wrong, if a spare one resembles it, and else as missing.
func (a *addition) reportUnmet(p pattern) {
	e := a.effect
	if a.check.resolver.isLeftOut(e) { // A row that it would take may be a later effect's.
		a.check.resolver.leaveOut(e)
		return
	}
	if i := a.nearest(p); i >= 0 {
		can := a.remove(i)
		a.check.take(e, can, verdict.RoleUnexplained)
		a.check.reportMismatch(e, p, can.row, "The new row")
		return
	}
	a.check.found.about(e.Table, nil).await(verdict.Missing, "The new row in %s is missing.", e.DisplayName())
}

// nearest finds the spare row that is likeliest to be a pattern's gone wrong, or gives -1.
func (a *addition) nearest(p pattern) int {
	best := -1
	fewest := len(p.wants) + 1
	for i, can := range a.spare {
		if fewest <= 1 { // None can be nearer.
			break
		}
		if misses := p.misses(can.row); len(misses) < fewest && a.resembles(can, p, misses) {
			best = i
			fewest = len(misses)
		}
	}
	return best
}

// resembles reports whether a new row that does not fit is this write gone wrong. When the whole database
// is guarded, any unexplained row of the table is. Otherwise it must be tied to the right record, or hold
// half of the write's values.
func (a *addition) resembles(can candidate, p pattern, misses []string) bool {
	if a.check.isDeclared(can) || a.check.isAnothers(can) {
		return false
	}
	if !a.check.contract.Frame.ExpectsOthers(a.effect.Table) {
		return true
	}
	hits := func(columns []string) int {
		return len(slices.DeleteFunc(columns, func(column string) bool { return slices.Contains(misses, column) }))
	}
	held := hits(p.entered())
	return hits(p.links(p.columns())) > 0 || held > 0 && 2*held >= len(p.entered())
}

// findCopies finds, among new rows that no effect has taken, those that are this one's over again.
func (a *addition) findCopies(ctx context.Context) {
	check := a.check
	e := a.effect
	for _, can := range a.spare {
		taken := can.change != noChange && check.found.effects[can.change] != nil
		if taken || check.isDeclared(can) {
			continue
		}
		switch {
		case slices.ContainsFunc(a.expected, func(p pattern) bool { return p.fits(can.row) }):
			check.reject(e, can, verdict.Duplicate, savedTwice)
		case check.isAnothers(can): // Only an exact copy counts against us.
		case e.Kind == contract.NewRecords && a.match.fits(can.row):
			check.reject(e, can, verdict.OtherRow, "%s has a new row that is not in the set ({row}).")
		case slices.ContainsFunc(a.expected, func(p pattern) bool { return check.isMisplaced(ctx, e, can, p) }):
			check.reject(e, can, verdict.WrongRecord, "A copy was also saved to another record: %s, {row}.")
		}
	}
}
