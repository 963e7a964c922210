package judge

import (
	"context"
	"maps"
	"math/big"
	"slices"

	"github.com/reprise/reprise/internal/words"
	"github.com/reprise/reprise/verifier/contract"
	"github.com/reprise/reprise/verifier/source"
	"github.com/reprise/reprise/verifier/verdict"
)

// acceptedRecord is a row that an effect has found to be as it asked.
type acceptedRecord struct {
	effect    *contract.Effect
	item      int
	candidate candidate
	// change has the row on each side of the window, also when it did not change.
	change source.Change
}

// derivation checks what the application worked out in one record. It runs once every effect has its rows, since
// a total depends on lines that are found later.
type derivation struct {
	check *effectCheck
	acceptedRecord
}

func (d derivation) run(ctx context.Context) error {
	e := d.effect
	p, err := d.pattern(ctx)
	if isLookupError(err) {
		d.check.found.about(e.Table, d.change.After).report(verdict.Ambiguous, "The record cannot be told: %v.", err)
		return nil
	}
	if err != nil {
		return err
	}
	row := d.change.After
	misses := p.misses(row)
	if len(misses) == 0 {
		return nil
	}
	if d.candidate.change != noChange {
		d.check.found.roles[d.candidate.change] = verdict.RoleUnexplained
	}
	// An application may fill such a value in a moment later.
	const format = "The row in %s ({row}) has the wrong value in %s."
	finding := d.check.found.about(e.Table, row, misses...).comparing(p, row, misses)
	finding.await(verdict.WrongValue, format, e.DisplayName(), words.List(misses))
	return nil
}

func (d derivation) pattern(ctx context.Context) (pattern, error) {
	e := d.effect
	resolver := d.check.resolverFor(e, d.item)
	scene := resolver.scene(ctx)
	scene.Change = d.change
	due := contract.Match{}
	for cell, x := range e.Derived {
		if d.applies(cell, x) {
			due[cell] = x
		}
	}
	p, err := resolver.kept.patternFor(ctx, resolver, scene, e, due, d.change.Before)
	for cell, w := range p.wants {
		if w.expr.MovedBy != nil && err == nil {
			p.wants[cell], err = d.moved(ctx, scene, cell, w)
		}
	}
	listed := e.Free
	for _, m := range e.Matches() {
		listed = slices.Concat(listed, m.Columns())
	}
	for _, cell := range contract.Strays(d.change, listed) {
		nothing := func(source.Value) bool { return false }
		p.wants[cell] = want{values: contract.CellAt(d.change.Before, cell), test: nothing}
	}
	return p, err
}

// applies reports whether a derived value is due. A record that was there keeps what it was given when it was made,
// and one that already held all that was entered may not be written at all.
func (d derivation) applies(cell string, x contract.Expr) bool {
	c := d.change
	changed := !slices.Equal(contract.CellAt(c.Before, cell), contract.CellAt(c.After, cell))
	switch {
	case c.Inserted() || changed:
		return true
	case x.Generated == contract.Key:
		return false
	case d.effect.Kind == contract.EnsureRecord:
		return x.MovedBy != nil || x.Ref == "" && (x.Params() != nil || x.Effects() != nil)
	}
	ownDoing := x.Params() == nil && x.Effects() == nil
	return !ownDoing || !maps.Equal(c.Before, c.After) || d.effect.AllFields().Params() == nil
}

// moved is what passes for a number that several rows may move: the write's other lines must have, and other
// people's new rows may have. Those rows are judged for themselves.
func (d derivation) moved(ctx context.Context, scene *contract.Scene, cell string, w want) (want, error) {
	ours := new(big.Rat)
	all := new(big.Rat)
	mover := d.mover(w.expr)
	for i, c := range d.check.found.changes {
		if mover == nil || c.Table != mover.Table || !c.Inserted() ||
			maps.Equal(c.After, scene.Record(mover.RefName())) {
			continue
		}
		taker := d.check.found.effects[i]
		if taker != nil && (taker != mover || d.item == noItem) {
			continue
		}
		by, err := d.moveBy(ctx, mover, c.After, *w.expr.MovedBy, taker != nil)
		if err != nil {
			return w, err
		}
		all.Add(all, by)
		if taker != nil {
			ours.Add(ours, by)
		}
	}
	least, err := scene.Moved(cell, w.expr, ours)
	if err != nil {
		return w, err
	}
	most, err := scene.Moved(cell, w.expr, all)
	w.values = least.Values
	w.test = func(v source.Value) bool { return least.Passes(v) || most.Passes(v) }
	return w, err
}

// mover is the effect whose new rows move the record: the one that picks it out or gives the amount, or else the
// first that adds any.
func (d derivation) mover(x contract.Expr) *contract.Effect {
	var names []string
	for _, cell := range d.effect.Match.Columns() {
		names = append(names, d.effect.Match[cell].Effects()...)
	}
	names = append(names, x.Effects()...)
	effects := d.check.contract.Effects
	i := slices.IndexFunc(effects, func(e contract.Effect) bool {
		return !e.SetsFields() && (names == nil || e.RefName() == names[0])
	})
	if i < 0 {
		return nil
	}
	return &effects[i]
}

// moveBy is how far another row of the mover's table moves the record, which is zero if it is about another.
func (d derivation) moveBy(
	ctx context.Context,
	mover *contract.Effect,
	row source.Row,
	amount contract.Expr,
	ours bool,
) (*big.Rat, error) {
	resolver := *d.check.resolver
	if ours {
		for item := range resolver.lists[mover.Each] {
			if maps.Equal(resolver.lines[listItem{mover.Each, mover.RefName(), item}], row) {
				resolver = *d.check.resolver.forItem(mover.Each, item)
			}
		}
	} else if amount.Params() != nil || d.effect.Match.Params() != nil {
		return new(big.Rat), nil // Nothing says what someone else entered.
	}
	resolver.written = maps.Clone(resolver.written)
	resolver.written[mover.RefName()] = row
	match, err := resolver.pattern(ctx, d.effect, d.effect.Match)
	var by *big.Rat
	if err == nil && match.fits(d.change.After) {
		scene := resolver.scene(ctx)
		scene.Change = d.change
		by, err = scene.Quantity(amount)
	}
	if by == nil {
		by = new(big.Rat)
	}
	if isLookupError(err) {
		err = nil
	}
	return by, err
}
