package verifier

import (
	"maps"
	"slices"
)

// want is the values that pass for one column.
type want struct {
	values []Value
	// guess is set in place of values for a choice whose code is not known.
	guess *guess
	// link is set when the column ties the row to another record.
	link bool
	// own is set when the value comes from a parameter.
	own bool
}

// pattern is a Match with this write's values in it.
type pattern struct {
	wants        map[string]want
	absentIsNull bool
	// sure gives a guess no benefit of the doubt.
	sure bool
}

func (p pattern) passes(w want, v Value) bool {
	switch {
	case w.guess == nil:
		return slices.ContainsFunc(w.values, v.Holds)
	case p.sure:
		return w.guess.proves(v)
	}
	return w.guess.allows(v)
}

// misses lists the columns in which a row is not as expected.
func (p pattern) misses(row Row) []string {
	var columns, lists []string
	for column, w := range p.wants {
		if list, ranges := listOf(column); ranges && !slices.Contains(lists, list) {
			lists = append(lists, list)
			columns = append(columns, p.listMisses(row, list)...)
		} else if !ranges && !slices.ContainsFunc(p.valuesAt(row, column), func(v Value) bool { return p.passes(w, v) }) {
			columns = append(columns, column)
		}
	}
	slices.Sort(columns)
	return columns
}

func (p pattern) fits(row Row) bool {
	for column, w := range p.wants { // Most rows fail on a plain column, which costs least to try.
		if v, plain := row[column]; plain && !p.passes(w, v) {
			return false
		}
	}
	return len(p.misses(row)) == 0
}

// exact is the part of the pattern that a reader can look up.
func (p pattern) exact() Row {
	where := Row{}
	for column, w := range p.wants {
		if len(w.values) == 1 && !w.values[0].IsNull() {
			where[column] = w.values[0]
		}
	}
	return where
}

// certain is the pattern with no benefit of the doubt: a guessed code fits only if it proves itself.
func (p pattern) certain() pattern {
	p.sure = true
	return p
}

func (p pattern) columns() []string { return slices.Sorted(maps.Keys(p.wants)) }

func (p pattern) valuesAt(row Row, path string) []Value {
	values := row.At(path)
	if values == nil && p.absentIsNull {
		return []Value{{}}
	}
	return values
}
