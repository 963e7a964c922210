package judge

import (
	"context"
	"maps"
	"slices"

	"github.com/reprise/reprise/internal/words"
	"github.com/reprise/reprise/verifier/contract"
	"github.com/reprise/reprise/verifier/source"
	"github.com/reprise/reprise/verifier/verdict"
)

// The outcomes of ensure_record, as a receipt spells them.
const (
	foundExisting      = "found_existing"
	createdAndVerified = "created_and_verified"
	needsReview        = "needs_review"
)

// update checks one effect that is about the values of one record: field_equals or ensure_record.
type update struct {
	check    *effectCheck
	effect   *contract.Effect
	evidence *verdict.EffectEvidence
	// item is the list's item that the record is for, and resolver has that item's view.
	item     int
	resolver *resolver
	// match picks the record out, and fields are what it must hold.
	match, fields pattern
	// before and after are the rows that match picks out on each side of the window.
	before, after []source.Row
	// record is the one row of after, once a write that was sent has been found to have exactly one.
	record source.Row
}

func (u *update) run(ctx context.Context, sent bool) (err error) {
	e := u.effect
	if u.match, err = u.resolver.pattern(ctx, e, e.Match); err != nil {
		return err
	}
	if err := u.findRows(ctx); err != nil {
		return err
	}
	if len(u.after) == 0 && u.resolver.isLeftOut(e) {
		u.resolver.leaveOut(e)
		return nil
	}
	u.check.records.addTargets(e.Table, slices.Concat(u.before, u.after)...)
	if !sent {
		return nil
	}
	if u.fields, err = u.resolver.fields(ctx, e, u.before); err != nil {
		return err
	}
	u.setOutcome(needsReview)
	u.evidence.Found += len(u.after)
	switch len(u.after) {
	case 0:
		u.check.found.about(e.Table, nil).await(verdict.Missing, "No row of %s has %s.", e.DisplayName(), e.Match)
	case 1:
		u.record = u.after[0]
		u.checkRecord()
	default:
		u.reportSeveral()
	}
	return nil
}

func (u *update) table() *source.Table { return u.check.found.catalog.Table(u.effect.Table) }

func (u *update) setOutcome(outcome string) {
	if u.effect.Kind == contract.EnsureRecord {
		u.evidence.Outcome = outcome
	}
}

// findRows finds the record on each side of the window. The write may change the very value that picks
// it out, so then a record that the baseline has is followed by its key.
func (u *update) findRows(ctx context.Context) (err error) {
	resolver := u.resolver
	if u.before, err = resolver.find(ctx, u.check.window.Before, u.effect, u.match); err != nil {
		return err
	}
	match := u.match
	if key := u.table().Key; u.effect.OverwritesMatch() && len(u.before) == 1 && len(key) > 0 {
		match = pattern{wants: map[string]want{}}
		for _, column := range key {
			match.wants[column] = want{values: []source.Value{u.before[0][column]}}
		}
	}
	u.after, err = resolver.find(ctx, u.check.window.After, u.effect, match)
	return err
}

func (u *update) reportSeveral() {
	e := u.effect
	for i, c := range u.check.found.changes {
		if c.Table == e.Table && c.Inserted() && u.check.records.isTarget(c) {
			u.check.take(e, candidate{c.After, i}, verdict.RoleUnexplained)
		}
	}
	const format = "%d rows of %s have %s, where one should."
	u.check.found.about(e.Table, u.after[1]).report(verdict.Duplicate, format, len(u.after), e.DisplayName(), e.Match)
}

func (u *update) checkRecord() {
	check := u.check
	e := u.effect
	can := candidate{u.record, u.change()}
	check.found.setters[can.change] = append(check.found.setters[can.change], e)

	misses := u.fields.certain().misses(u.record)
	switch {
	case len(misses) > 0 && u.unchanged():
		const format = "In %s ({row}), %s did not change."
		check.records.written[e.RefName()] = u.record
		finding := check.found.about(e.Table, u.record, misses...).comparing(u.fields, u.record, misses)
		finding.await(verdict.WrongValue, format, e.DisplayName(), words.List(misses))
	case !u.fields.fits(u.record):
		check.take(e, can, verdict.RoleUnexplained)
		if can.change != noChange && !check.found.changes[can.change].Inserted() {
			check.accounts.findLostUpdate(check.found.changes[can.change], check.found)
		}
		check.reportMismatch(e, u.fields, u.record, "The row")
	default:
		u.accept(can)
	}
}

// change finds the change to the record, or gives noChange.
func (u *update) change() int {
	if u.effect.Query != "" {
		possible := func(c source.Change) bool { return c.Updated() || c.Inserted() && len(u.before) == 0 }
		return u.check.changeBehind(u.effect, u.record, possible)
	}
	return slices.IndexFunc(u.check.found.changes, func(c source.Change) bool {
		return c.Table == u.effect.Table && !c.Deleted() && u.table().SameRow(c.After, u.record)
	})
}

// unchanged reports whether the record was there before, with its fields as they are now.
func (u *update) unchanged() bool {
	differs := func(column string) bool { return u.before[0][column] != u.record[column] }
	return len(u.before) == 1 && !slices.ContainsFunc(realColumns(u.fields.columns()), differs)
}

func (u *update) accept(can candidate) {
	picked := u.record
	change := source.Change{Table: u.effect.Table, After: u.record}
	u.setOutcome(createdAndVerified)
	if len(u.before) > 0 {
		picked = u.before[0]
		change.Before = picked
		u.setOutcome(foundExisting)
	}
	u.check.findUnprovenCodes(u.effect, u.match, picked)
	u.check.findUnprovenCodes(u.effect, u.fields, u.record)
	u.check.accept(u.effect, u.item, can, change)
	if len(u.before) == 1 && (len(u.table().Key) == 0 || u.isRenumbered()) {
		u.acceptOldVersion()
	}
}

// isRenumbered reports whether the record was written again under a new key, which the effect expects.
func (u *update) isRenumbered() bool {
	fixed := func(column string) bool { return u.effect.Derived[column].Generated == "" }
	return !u.table().SameRow(u.before[0], u.record) && !slices.ContainsFunc(u.table().Key, fixed)
}

// acceptOldVersion is for an update that shows as one row gone and another come.
func (u *update) acceptOldVersion() {
	check := u.check
	e := u.effect
	old := slices.IndexFunc(check.found.changes, func(c source.Change) bool {
		return c.Table == e.Table && c.Deleted() && maps.Equal(c.Before, u.before[0])
	})
	if old < 0 {
		return
	}
	check.take(e, candidate{u.before[0], old}, verdict.RoleEffect)
	columns := newColumnRules(check.contract, check.records)
	asUpdate := source.Change{Table: e.Table, Before: u.before[0], After: u.record}
	columns.findUndeclared(asUpdate, []*contract.Effect{e}, check.found)
}

// findCopies finds the update's values in other records than the one that was meant.
func (u *update) findCopies(ctx context.Context) {
	if u.record == nil {
		return
	}
	found := u.check.found
	e := u.effect
	for i, c := range found.changes {
		if c.Table != e.Table || found.roles[i] != "" || !c.Updated() || u.table().SameRow(c.After, u.record) {
			continue
		}
		if !u.fields.fits(c.Before) && u.check.isMisplaced(ctx, e, candidate{c.After, i}, u.fields) {
			const format = "It was saved to another record: %s, {row}."
			found.roles[i] = verdict.RoleUnexplained
			found.about(e.Table, c.After, c.Columns()...).report(verdict.WrongRecord, format, e.Table)
		}
	}
}
