package learn

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/reprise/reprise/verifier"
)

func columnsOf(row verifier.Row) []string { return slices.Sorted(maps.Keys(row)) }

func paramsOf(m verifier.Match) []string {
	return (&verifier.Contract{Effects: []verifier.Effect{{Match: m}}}).Params()
}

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
				chosen, grown = append(chosen, i), true
			}
		}
	}
	// A row comes after the new rows that it refers to, and changes to old rows come last.
	slices.Sort(chosen)
	for len(chosen) > 0 {
		next := slices.IndexFunc(chosen, func(i int) bool {
			return s.changes[i].Inserted() && !slices.ContainsFunc(chosen, func(o int) bool { return o != i && s.changes[o].Inserted() && s.link(s.changes[i], s.changes[o]) != "" })
		})
		i := chosen[max(next, 0)]
		if chosen = slices.Delete(chosen, max(next, 0), max(next, 0)+1); s.effectOf[i] < 0 {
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
		if v := from.Row()[fk.Columns[0]]; fk.Table == to.Table && len(fk.Columns) == 1 && !v.IsNull() && to.Row()[fk.References[0]] == v && !s.machinery(from.Table, fk.Columns[0]) {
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
	return c.Deleted() || slices.ContainsFunc(c.Columns(), func(column string) bool { return s.constant(c.Table, column, c.After[column]) })
}

func (s *study) addEffect(i int) {
	c := s.changes[i]
	e := verifier.Effect{Table: c.Table}
	switch {
	case c.Inserted() && s.addList(i):
		return
	case c.Inserted() && s.replacedRow(c) < 0:
		e.Kind = verifier.RecordWritten
		e.Match, e.Free = s.describe(c, columnsOf(c.After), s.Params)
		if same := slices.IndexFunc(s.effects, func(o verifier.Effect) bool { return o.Table == e.Table && o.Match.String() == e.Match.String() }); same >= 0 {
			s.effects[same].Count, s.effectOf[i] = max(s.effects[same].Count, 1)+1, same
			return
		}
		e.UniqueBy = s.businessKey(c.Table, e.Match)
		e.Optional = len(s.effects) > 0 && slices.ContainsFunc(slices.Collect(maps.Values(e.Match)), func(x verifier.Expr) bool { return x.Param != "" })
	case c.Deleted():
		e.Kind, e.Match = verifier.RecordRemoved, s.identify(c.Table, c.Before, s.Params, 1)
	default:
		if old := s.replacedRow(c); old >= 0 {
			c.Before, s.effectOf[old] = s.changes[old].Before, len(s.effects)
		}
		e.Kind, e.Match = verifier.FieldEquals, s.subject(c)
		e.Fields, e.Free = s.describe(c, c.Columns(), s.Params)
	}
	s.add(e, i)
}

// subject picks out the row that an update is about.
func (s *study) subject(c verifier.Change) verifier.Match {
	hinted := slices.ContainsFunc(s.Params, func(p Param) bool { return p.Selects })
	params := slices.DeleteFunc(slices.Clone(s.Params), func(p Param) bool { return hinted && !p.Selects })
	if match := s.identify(c.Table, c.Before, params, 2); len(match) > 0 {
		return match
	}
	match := verifier.Match{} // No parameter names it, so it is always this row.
	for _, column := range s.table(c.Table).Key {
		match[column] = verifier.Constant(c.Before[column])
	}
	return match
}

// replacedRow finds, in a table with no key, the removed row that a new one is an update of, or gives -1.
func (s *study) replacedRow(c verifier.Change) int {
	return slices.IndexFunc(s.changes, func(o verifier.Change) bool {
		return c.Inserted() && len(s.table(c.Table).Key) == 0 && o.Table == c.Table && o.Deleted() && len(s.identify(o.Table, o.Before, s.Params, 1)) > 0
	})
}

func (s *study) add(e verifier.Effect, changes ...int) {
	if slices.ContainsFunc(s.effects, func(o verifier.Effect) bool { return o.Table == e.Table }) {
		e.Name = fmt.Sprint(e.Table, "_", len(s.effects)+1)
	}
	for _, i := range changes {
		s.effectOf[i] = len(s.effects)
	}
	s.effects = append(s.effects, e)
}

// describe says what each of some columns must hold, and lists those that are left free.
func (s *study) describe(c verifier.Change, columns []string, params []Param) (match verifier.Match, free []string) {
	if !c.Inserted() {
		params = slices.DeleteFunc(slices.Clone(params), func(p Param) bool { return p.Selects })
	}
	match = s.trace(c.Table, c.After, columns, params, 2)
	for column, x := range match {
		if slices.ContainsFunc(params, func(p Param) bool { return p.Fixed && p.Name == x.Param }) {
			match[column] = verifier.Constant(c.After[column])
		} else if x.Param != "" && !slices.ContainsFunc(params, func(p Param) bool { return p.Name == x.Param && (p.Selects || p.Value.Kind == verifier.Bool) }) {
			x.Empty = verifier.EmptyEither
			match[column] = x
		}
	}
	for i, o := range s.changes {
		if column := s.link(c, o); s.effectOf[i] >= 0 && o.Inserted() && slices.Contains(columns, column) {
			parent := s.effects[s.effectOf[i]]
			fk, _ := s.foreignKey(c.Table, column)
			match[column] = verifier.Expr{Effect: cmp.Or(parent.Name, parent.Table) + "." + fk.References[0]}
		}
	}
	for _, column := range columns {
		switch {
		case !match[column].IsZero():
		case s.constant(c.Table, column, c.After[column]):
			match[column] = verifier.Constant(c.After[column])
		default:
			free = append(free, column)
		}
	}
	return match, free
}

// businessKey finds a unique constraint that the parameters fill.
func (s *study) businessKey(table string, match verifier.Match) []string {
	t := s.table(table)
	for _, key := range append(slices.Clone(t.Unique), t.Key) {
		if len(key) > 0 && !slices.ContainsFunc(key, func(c string) bool { return len(paramsOf(verifier.Match{c: match[c]})) == 0 }) {
			return key
		}
	}
	return nil
}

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
	e := verifier.Effect{Kind: verifier.NewRecords, Table: first.Table, Each: list, Match: verifier.Match{}, Records: []verifier.Match{{}}}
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
				if _, ok := holds(s.changes[i].After[column], s.Lists[list][n][max(field, 0)]); x.IsZero() || matches[n][column].String() != x.String() && (field < 0 || !ok) {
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
		if column, ok := s.code(first.Table, first.After, e.Free, p); ok && p.Choice && !slices.Contains(paramsOf(e.Records[0]), p.Name) {
			x := verifier.Expr{Param: p.Name, Codes: verifier.Match{}}
			for n, i := range rows {
				for _, field := range s.Lists[list][n] {
					if field.Name == p.Name {
						x.Codes[field.Value.Text] = verifier.Constant(s.changes[i].After[column])
					}
				}
			}
			e.Records[0][column], e.Free = x, slices.DeleteFunc(e.Free, func(c string) bool { return c == column })
		}
	}
	return e
}

// findCodes traces each choice that no column holds as text.
func (s *study) findCodes() {
	for _, p := range s.Params {
		for i, c := range s.changes {
			if !p.Choice || s.effectOf[i] < 0 || c.Deleted() || slices.Contains((&verifier.Contract{Effects: s.effects}).Params(), p.Name) {
				continue
			}
			e := &s.effects[s.effectOf[i]]
			match := e.Match
			if e.Kind == verifier.FieldEquals {
				match = e.Fields
			}
			open := slices.Concat(e.Free, slices.Sorted(maps.Keys(keep(match, func(column string) bool { return match[column].Const != nil }))))
			if column, ok := s.code(c.Table, c.After, open, p); ok && e.Each == "" {
				match[column] = verifier.Expr{Param: p.Name, Codes: verifier.Match{p.Value.Text: verifier.Constant(c.After[column])}, Empty: verifier.EmptyEither}
				e.Free = slices.DeleteFunc(e.Free, func(c string) bool { return c == column })
			}
		}
	}
}
