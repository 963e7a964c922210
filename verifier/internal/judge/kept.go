package judge

import (
	"context"
	"maps"
	"slices"

	"github.com/reprise/reprise/verifier/contract"
	"github.com/reprise/reprise/verifier/source"
)

// kept are the parameters that a write leaves as the application has them.
type kept []string

func (k kept) has(name string) bool { return slices.Contains(k, name) }

// covers reports whether an expression rests on parameters, and only on those that are kept.
func (k kept) covers(x contract.Expr) bool {
	params := x.Params()
	given := func(name string) bool { return !k.has(name) }
	return len(params) > 0 && !slices.ContainsFunc(params, given) && !x.IsDerived() && x.Effects() == nil
}

// valuesIn gives the parameters with each kept one as a record holds it, for the rules that need it beside others.
func (k kept) valuesIn(params source.Row, fields contract.Match, record source.Row) source.Row {
	for cell, x := range fields {
		held := contract.CellAt(record, cell)
		if k.has(x.Param) && x.As == nil && x.Codes == nil && x.PlusDays == nil && len(held) == 1 {
			params = maps.Clone(params)
			params[x.Param] = held[0]
		}
	}
	return params
}

// patternFor is the pattern of some cells of a record that was there before, or for nil of a new one. What is kept
// must stay as it was, and in a new record it may be empty.
func (k kept) patternFor(
	ctx context.Context,
	r *resolver,
	scene *contract.Scene,
	e *contract.Effect,
	cells contract.Match,
	before source.Row,
) (pattern, error) {
	entered := maps.Clone(cells)
	maps.DeleteFunc(entered, func(_ string, x contract.Expr) bool { return k.covers(x) })
	p, err := r.patternIn(ctx, scene, e, entered)
	for cell, x := range cells {
		if err != nil || !k.covers(x) {
			continue
		}
		if before != nil {
			p.wants[cell] = asItWas(x, contract.CellAt(before, cell))
			continue
		}
		alone, failure := r.patternIn(ctx, scene, e, contract.Match{cell: x})
		if !isLookupError(failure) { // A list of choices may show a prompt, which names no record.
			err = failure
		}
		w := alone.wants[cell]
		w.expr = x
		w.orEmpty = true
		p.wants[cell] = w
	}
	return p, err
}

// asItWas lets a form turn a null into empty text, and the reverse, since it shows the two alike.
func asItWas(x contract.Expr, held []source.Value) want {
	empty := len(held) == 0 || held[0].Text == ""
	return want{values: held, expr: x, orEmpty: empty}
}
