package learn

import (
	"maps"
	"slices"

	"github.com/reprise/reprise/verifier"
)

// findEffects picks the changes that are the point of the action. With weak set, a change that only
// concerns the record picked will do; otherwise one must hold a value that was entered.
func (s *study) findEffects(weak bool) {
	var chosen []int
	for _, logs := range []bool{false, true} {
		for i, c := range s.changes {
			if s.logs(c.Table) == logs && s.enters(c) && (!logs || !slices.Contains(s.Selects, s.action)) {
				chosen = append(chosen, i)
			}
		}
		if len(chosen) > 0 {
			break
		}
	}
	if len(chosen) == 0 && !weak {
		return
	}
	for grown := true; grown; {
		grown = false
		for i, c := range s.changes {
			if !slices.Contains(chosen, i) && !s.logs(c.Table) && s.belongs(c, chosen) {
				chosen = append(chosen, i)
				grown = true
			}
		}
	}
	// A row comes after the new rows that it refers to, and changes to old rows come last.
	slices.Sort(chosen)
	for len(chosen) > 0 {
		next := slices.IndexFunc(chosen, func(i int) bool {
			return s.changes[i].Inserted() &&
				!slices.ContainsFunc(
					chosen,
					func(o int) bool { return o != i && s.changes[o].Inserted() && s.link(s.changes[i], s.changes[o]) != "" },
				)
		})
		i := chosen[max(next, 0)]
		chosen = slices.Delete(chosen, max(next, 0), max(next, 0)+1)
		if s.effectOf[i] < 0 {
			s.addEffect(i)
		}
	}
	s.findCodes()
	s.findSilent()
}

// entered lists the parameters that fill fields, those of lists' items too.
func (s *study) entered() []Param {
	params := slices.DeleteFunc(slices.Clone(s.Params), func(p Param) bool { return p.Selects || p.Account })
	for _, list := range slices.Sorted(maps.Keys(s.Lists)) {
		params = append(params, slices.Concat(s.Lists[list]...)...)
	}
	return params
}

// enters reports whether a change wrote a value that was entered.
func (s *study) enters(c verifier.Change) bool {
	if c.Deleted() {
		return false
	}
	params := s.entered()
	ours := c.Inserted() && s.refersToPicked(c) || !c.Inserted() && len(s.identify(c.Table, c.Before, s.Params, 1)) > 0
	if !ours && slices.ContainsFunc(params, Param.telling) {
		params = slices.DeleteFunc(params, func(p Param) bool { return !p.telling() })
	}
	held := len(paramsOf(s.trace(c.Table, c.After, c.Columns(), params, 1)))
	// Among colleagues' rows, one equal value, such as today's date, is chance.
	return held > 0 && (!s.busy() || ours || 2*held > len(params))
}

func (s *study) refersToPicked(c verifier.Change) bool {
	selectors := slices.DeleteFunc(slices.Clone(s.Params), func(p Param) bool { return !p.Selects })
	return len(s.trace(c.Table, c.After, c.Columns(), selectors, 2)) > 0
}

// link gives the column by which one changed row refers to another, or "".
func (s *study) link(from, to verifier.Change) string {
	for _, fk := range s.table(from.Table).ForeignKeys {
		if v := from.Row()[fk.Columns[0]]; fk.Table == to.Table && len(fk.Columns) == 1 && !v.IsNull() &&
			to.Row()[fk.References[0]] == v &&
			!s.machinery(from.Table, fk.Columns[0]) {
			return fk.Columns[0]
		}
	}
	return ""
}

// belongs reports whether a change is part of the same write: a new row tied to a new one, or a change
// of substance to the record that was picked.
func (s *study) belongs(c verifier.Change, chosen []int) bool {
	if c.Inserted() {
		return s.refersToPicked(c) && (len(chosen) == 0 || !s.busy()) || slices.ContainsFunc(chosen, func(i int) bool {
			o := s.changes[i]
			return o.Inserted() && s.link(c, o) != "" || s.link(o, c) != ""
		})
	}
	if len(s.identify(c.Table, c.Before, s.Params, 1)) == 0 {
		return false
	}
	return c.Deleted() ||
		slices.ContainsFunc(
			c.Columns(),
			func(column string) bool { return s.constant(c.Table, column, c.After[column]) },
		)
}
