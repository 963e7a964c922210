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

func (s *study) addEffect(i int) {
	c := s.changes[i]
	e := verifier.Effect{Table: c.Table}
	switch {
	case c.Inserted() && s.addList(i):
		return
	case c.Inserted() && s.replacedRow(c) < 0:
		e.Kind = verifier.RecordWritten
		e.Match, e.Free = s.describe(c, columnsOf(c.After), s.Params)
		if same := slices.IndexFunc(
			s.effects,
			func(o verifier.Effect) bool { return o.Table == e.Table && o.Match.String() == e.Match.String() },
		); same >= 0 {
			s.effects[same].Count = max(s.effects[same].Count, 1) + 1
			s.effectOf[i] = same
			return
		}
		e.UniqueBy = s.businessKey(c.Table, e.Match)
		e.Optional = len(s.effects) > 0 &&
			slices.ContainsFunc(
				slices.Collect(maps.Values(e.Match)),
				func(x verifier.Expr) bool { return x.Param != "" },
			)
	case c.Deleted():
		e.Kind = verifier.RecordRemoved
		e.Match = s.identify(c.Table, c.Before, s.Params, 1)
	default:
		if old := s.replacedRow(c); old >= 0 {
			c.Before = s.changes[old].Before
			s.effectOf[old] = len(s.effects)
		}
		e.Kind = verifier.FieldEquals
		e.Match = s.subject(c)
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
		return c.Inserted() && len(s.table(c.Table).Key) == 0 && o.Table == c.Table && o.Deleted() &&
			len(s.identify(o.Table, o.Before, s.Params, 1)) > 0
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
		if len(key) > 0 &&
			!slices.ContainsFunc(key, func(c string) bool { return len(paramsOf(verifier.Match{c: match[c]})) == 0 }) {
			return key
		}
	}
	return nil
}

// eachUntraced offers each parameter that no effect uses yet to each single record that was written, with
// the values that its effect expects.
func (s *study) eachUntraced(try func(Param, verifier.Change, *verifier.Effect, verifier.Match)) {
	for _, p := range s.Params {
		for i, c := range s.changes {
			if s.effectOf[i] < 0 || c.Deleted() ||
				slices.Contains((&verifier.Contract{Effects: s.effects}).Params(), p.Name) {
				continue
			}
			if e := &s.effects[s.effectOf[i]]; e.Kind == verifier.FieldEquals {
				try(p, c, e, e.Fields)
			} else if e.Each == "" {
				try(p, c, e, e.Match)
			}
		}
	}
}

// check has an effect expect a value in a column, which is then no longer free.
func check(e *verifier.Effect, match verifier.Match, column string, x verifier.Expr) {
	match[column] = x
	e.Free = slices.DeleteFunc(e.Free, func(free string) bool { return free == column })
}
