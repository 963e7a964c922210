package learn

import (
	"maps"
	"slices"

	"github.com/reprise/reprise/verifier"
)

// addList makes one effect of the rows that hold a list's items, when change i is one of them.
func (s *study) addList(i int) bool {
	table := s.changes[i].Table
	for _, list := range slices.Sorted(maps.Keys(s.Lists)) {
		var rows []int
		for _, item := range s.Lists[list] {
			best, most := -1, 0
			for j, c := range s.changes {
				if c.Table != table || !c.Inserted() || slices.Contains(rows, j) {
					continue
				}
				if held := len(paramsOf(s.trace(table, c.After, c.Columns(), item, 1))); held > most {
					best, most = j, held
				}
			}
			rows = append(rows, best)
		}
		if slices.Contains(rows, -1) {
			rows = s.underEach(list, table)
		}
		if !slices.Contains(rows, i) {
			continue
		}
		s.add(s.listEffect(list, rows), rows...)
		return true
	}
	return false
}

// underEach finds a table's new rows when there is one under each line of a list, though none holds a value of it.
func (s *study) underEach(list, table string) (rows []int) {
	for line, parent := range s.changes {
		if s.effectOf[line] < 0 || s.effects[s.effectOf[line]].Each != list {
			continue
		}
		for j, c := range s.changes {
			if c.Table == table && c.Inserted() && s.effectOf[j] < 0 && s.link(c, parent) != "" {
				rows = append(rows, j)
			}
		}
	}
	if len(rows) != len(s.Lists[list]) {
		return nil
	}
	return rows
}

// listEffect checks what all the items' rows agree on, each column by what most of them show.
func (s *study) listEffect(list string, rows []int) verifier.Effect {
	first := s.changes[rows[0]]
	e := verifier.Effect{
		Kind:    verifier.NewRecords,
		Table:   first.Table,
		Each:    list,
		Match:   verifier.Match{},
		Records: []verifier.Match{{}},
	}
	var matches []verifier.Match
	for n, i := range rows {
		match, _ := s.describe(s.changes[i], columnsOf(first.After), slices.Concat(s.Lists[list][n], s.Params))
		matches = append(matches, match)
	}
	for _, column := range columnsOf(first.After) {
		agreed := slices.IndexFunc(matches, func(m verifier.Match) bool {
			x := m[column]
			for n, i := range rows {
				field := slices.IndexFunc(s.Lists[list][n], func(p Param) bool { return p.Name == x.Param })
				if _, ok := holds(
					s.changes[i].After[column],
					s.Lists[list][n][max(field, 0)],
				); x.IsZero() ||
					matches[n][column].String() != x.String() && (field < 0 || !ok) {
					return false
				}
			}
			return true
		})
		switch {
		case agreed < 0:
			e.Free = append(e.Free, column)
		case matches[agreed][column].Effect != "":
			e.Match[column] = matches[agreed][column]
		default:
			e.Records[0][column] = matches[agreed][column]
		}
	}
	for _, p := range s.Lists[list][0] {
		if column, ok := s.code(
			first.Table,
			first.After,
			e.Free,
			p,
		); ok && p.Choice &&
			!slices.Contains(paramsOf(e.Records[0]), p.Name) {
			x := verifier.Expr{Param: p.Name, Codes: verifier.Match{}}
			for n, i := range rows {
				for _, field := range s.Lists[list][n] {
					if field.Name == p.Name {
						x.Codes[field.Value.Text] = verifier.Constant(s.changes[i].After[column])
					}
				}
			}
			check(&e, e.Records[0], column, x)
		}
	}
	return e
}
