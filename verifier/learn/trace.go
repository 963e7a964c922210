package learn

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/reprise/reprise/internal/pattern"
	"github.com/reprise/reprise/verifier"
)

// trace finds the parameters among some columns of a row.
func (s *study) trace(table string, row verifier.Row, columns []string, params []Param, depth int) verifier.Match {
	match := verifier.Match{}
	columns = slices.DeleteFunc(slices.Clone(columns), func(c string) bool { return s.machinery(table, c) })
	for _, p := range params {
		found := verifier.Match{}
		for _, column := range columns {
			_, link := s.foreignKey(table, column)
			if x, ok := holds(
				row[column],
				p,
			); ok && !p.Account && (!link || p.telling()) &&
				(match[column].IsZero() || called(column, p)) {
				found[column] = x
			}
		}
		// Where several columns hold it, or several parameters have its value, names decide.
		twin := slices.ContainsFunc(
			params,
			func(o Param) bool { return o.Name != p.Name && o.Value == p.Value && !o.Account },
		)
		if named := keep(found, func(c string) bool { return called(c, p) }); len(named) > 0 && (twin || !p.telling()) {
			found = named
		} else if len(found) > 1 && !p.telling() {
			found = keep(found, func(c string) bool { return !s.isDefault(table, c, row[c]) })
		}
		if len(found) == 1 || p.telling() {
			maps.Copy(match, found)
		}
	}
	for _, column := range columns {
		if x, ok := s.reference(table, column, row[column], params, depth); ok && match[column].IsZero() {
			match[column] = x
		}
	}
	return match
}

func keep(m verifier.Match, test func(column string) bool) verifier.Match {
	kept := maps.Clone(m)
	maps.DeleteFunc(kept, func(column string, _ verifier.Expr) bool { return !test(column) })
	return kept
}

func (e *Evidence) isDefault(table, name string, v verifier.Value) bool {
	column, _ := e.table(table).Column(name)
	literal, _, _ := strings.Cut(column.Default, "::")
	return column.Default != "" && v.Holds(verifier.Value{Kind: verifier.Text, Text: strings.Trim(literal, "'()")})
}

// reference follows a foreign key to a record that was there before and that parameters name.
func (s *study) reference(table, column string, v verifier.Value, params []Param, depth int) (verifier.Expr, bool) {
	fk, ok := s.foreignKey(table, column)
	if !ok || v.IsNull() || depth == 0 {
		return verifier.Expr{}, false
	}
	row := s.earlier(fk, v)
	where := s.identify(fk.Table, row, params, depth-1)
	x := verifier.Expr{Ref: fk.Table + "." + fk.References[0], Where: where}
	if len(where) == 1 &&
		slices.ContainsFunc(
			params,
			func(p Param) bool { return !p.Selects && p.Name == slices.Collect(maps.Values(where))[0].Param },
		) {
		x.Empty = verifier.EmptyAsNull
	}
	return x, len(where) > 0
}

// earlier gives the row that a key refers to as it was before the action, or nil for a new one.
func (s *study) earlier(fk verifier.ForeignKey, v verifier.Value) verifier.Row {
	key := verifier.Row{fk.References[0]: v}
	for _, c := range s.changes {
		if c.Table == fk.Table && c.Row().Holds(key) {
			return c.Before
		}
	}
	if i := slices.IndexFunc(s.Referred[fk.Table], func(r verifier.Row) bool { return r.Holds(key) }); i >= 0 {
		return s.Referred[fk.Table][i]
	}
	return nil
}

// identify picks out an existing row by the parameters that it holds, one column for each.
func (s *study) identify(table string, row verifier.Row, params []Param, depth int) verifier.Match {
	t := s.table(table)
	where := verifier.Match{}
	columns := slices.Sorted(maps.Keys(row))
	// A key is a better witness than any other column with the same value.
	slices.SortStableFunc(columns, func(a, b string) int { return rank(t, a) - rank(t, b) })
	for _, p := range params {
		for _, column := range columns {
			_, link := s.foreignKey(table, column)
			likely := p.Selects && (rank(t, column) == 0 || called(column, p)) ||
				p.telling() && !s.machinery(table, column) && !link
			if x, ok := holds(
				row[column],
				p,
			); ok && likely && !p.Account && p.Value.Kind != verifier.Bool &&
				where[column].IsZero() {
				where[column] = x
				break
			}
		}
	}
	if chosen := keep(where, func(c string) bool {
		return slices.ContainsFunc(params, func(p Param) bool { return p.Selects && p.Name == where[c].Param })
	}); len(chosen) > 0 {
		return anyElement(t, row, chosen)
	}
	for _, column := range columns {
		selectors := slices.DeleteFunc(slices.Clone(params), func(p Param) bool { return !p.Selects })
		if x, ok := s.reference(table, column, row[column], selectors, depth); ok && !s.machinery(table, column) {
			return verifier.Match{column: x}
		}
	}
	return anyElement(t, row, where)
}

func rank(t *verifier.Table, column string) int {
	switch {
	case slices.ContainsFunc(t.Unique, func(u []string) bool { return slices.Contains(u, column) }):
		return 0
	case slices.Contains(t.Key, column) && len(t.Key) == 1:
		return 0
	}
	return 1
}

var (
	moment = regexp.MustCompile(`^\d{4}-\d\d-\d\d`)
	state  = pattern.Lazy(`^[\pL_ -]{0,24}$`)
)

// constant reports whether a value is likely the same in every run. Numbers, dates and anything made
// from a parameter are not: they are ids, totals, due dates and the like.
func (s *study) constant(table, column string, v verifier.Value) bool {
	if _, link := s.foreignKey(
		table,
		column,
	); s.machinery(table, column) || link && !v.IsNull() ||
		strings.HasPrefix(column, "meta.") {
		return false
	}
	derived := slices.ContainsFunc(
		slices.Concat(s.Params, slices.Concat(slices.Concat(slices.Collect(maps.Values(s.Lists))...)...)),
		func(p Param) bool {
			text := strings.ToLower(v.Text)
			own := strings.ToLower(p.Value.Text)
			return text != "" && own != "" && (strings.Contains(own, text) || strings.Contains(text, own))
		},
	)
	return v.IsNull() || v.Kind == verifier.Bool || s.coded(column) ||
		v.Kind == verifier.Text && state().MatchString(v.Text) && !derived ||
		s.isDefault(table, column, v) && v.Kind == verifier.Number
}
