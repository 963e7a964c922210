package learn

import (
	"slices"

	"github.com/reprise/reprise/verifier"
)

// findSilent traces the parameters that left no mark: one that was empty, a box left unticked, and a
// field that was given the value it had. With no change to go by, a column must also be named like the
// parameter, unless it holds a value that chance would not give.
func (s *study) findSilent() {
	for _, p := range s.Params {
		for i, c := range s.changes {
			if p.Selects || p.Account || p.Fixed || s.effectOf[i] < 0 || c.Deleted() || slices.Contains((&verifier.Contract{Effects: s.effects}).Params(), p.Name) {
				continue
			}
			e := &s.effects[s.effectOf[i]]
			match := e.Match
			if e.Kind == verifier.FieldEquals {
				match = e.Fields
			}
			found := verifier.Match{}
			for _, column := range columnsOf(c.After) {
				_, link := s.foreignKey(c.Table, column)
				if link || s.machinery(c.Table, column) || !match[column].IsZero() && match[column].Const == nil {
					continue
				}
				if x, ok := silentlyHolds(c.After[column], p); ok && (called(column, p) || p.telling()) {
					found[column] = x
				}
			}
			if exact := keep(found, func(column string) bool { return column == p.Name }); len(exact) > 0 {
				found = exact
			}
			for column, x := range found {
				if len(found) == 1 && e.Each == "" {
					match[column], e.Free = x, slices.DeleteFunc(e.Free, func(free string) bool { return free == column })
				}
			}
		}
	}
}

func silentlyHolds(v verifier.Value, p Param) (verifier.Expr, bool) {
	switch {
	case p.Value.Kind == verifier.Bool && v.Text == "":
		return verifier.Expr{Param: p.Name, As: []verifier.Transform{verifier.Flag}}, p.Value.Text == "false"
	case p.Value.Text == "" && v.IsNull():
		return verifier.Expr{Param: p.Name, Empty: verifier.EmptyAsNull}, true
	case p.Value.Text == "":
		return verifier.Expr{Param: p.Name, Empty: verifier.EmptyAsText}, v.Text == ""
	}
	x, ok := holds(v, p)
	if p.Value.Kind != verifier.Bool {
		x.Empty = verifier.EmptyEither
	}
	return x, ok
}
