package learn

import (
	"slices"

	"github.com/reprise/reprise/verifier/contract"
	"github.com/reprise/reprise/verifier/source"
)

// paramsHeld lists the parameters that a change wrote, or that name its row.
func paramsHeld(f *finder, d Demonstration, c source.Change) []string {
	var names []string
	if !c.Inserted() {
		for _, found := range f.naming(c.Table, c.Before, c.Before.Columns(), d.selectors()) {
			names = append(names, found.param.Name)
		}
	}
	for _, p := range slices.Concat(d.entered(), d.selectors()) {
		if wrote(f, c, p) {
			names = append(names, p.Name)
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(names)))
}

// wrote reports whether a change wrote a parameter: into a cell, a document or a text, or as a link that is known.
func wrote(f *finder, c source.Change, p Param) bool {
	if c.Deleted() {
		return false
	}
	l := newLine(c, nil)
	sure := func(found find) bool { return found.link == nil || found.known }
	if slices.ContainsFunc(f.in(c.Table, l.After, l.written, p, farthestLink), sure) {
		return true
	}
	return !p.Selects && slices.ContainsFunc(l.written, func(cell string) bool {
		return isPacked(l.After[cell]) && mentions(l.After[cell], p) && !mentions(l.Before[cell], p)
	})
}

// mentions reports whether a text or a blob has a parameter's value somewhere in it, and not by chance.
func mentions(v source.Value, p Param) bool {
	if !p.distinctive() || v.Kind != source.Text && v.Kind != source.Bytes && v.Kind != source.Other {
		return false
	}
	part := contract.Expr{Param: p.Name}
	if p.Choice {
		part.As = []contract.Transform{contract.Code}
	}
	scene := &contract.Scene{Params: source.Row{p.Name: p.Value}}
	return slices.ContainsFunc([]contract.Expr{{Param: p.Name}, part}, func(x contract.Expr) bool {
		expected, _ := scene.Expect("", contract.Expr{Contains: []contract.Expr{x}}) // Only a look-up can fail.
		return expected.Passes(v)
	})
}
