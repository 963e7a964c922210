package learn

import "github.com/reprise/reprise/verifier"

// findSilent traces the parameters that left no mark: one that was empty, a box left unticked, and a
// field that was given the value it had. With no change to go by, a column must also be named like the
// parameter, unless it holds a value that chance would not give.
func (s *study) findSilent() {
	s.eachUntraced(func(p Param, c verifier.Change, e *verifier.Effect, match verifier.Match) {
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
			if len(found) == 1 && !p.Selects && !p.Account && !p.Fixed {
				check(e, match, column, x)
			}
		}
	})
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
