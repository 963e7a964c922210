package judge

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/reprise/reprise/verifier/contract"
	"github.com/reprise/reprise/verifier/source"
)

// want is the values that pass for one column.
type want struct {
	values []source.Value
	// test, when set, says what passes, and values are then only examples. expr is what they come from.
	test func(source.Value) bool
	expr contract.Expr
	// guess is set in place of values for a choice whose code is not known.
	guess *guess
	// link is set when the column ties the row to another record.
	link bool
	// fromParam is set when the value comes from a parameter.
	fromParam bool
	// orEmpty lets null and empty text pass too.
	orEmpty bool
}

// pattern is a Match with this write's values in it.
type pattern struct {
	wants        map[string]want
	absentIsNull bool
	// sure gives a guess no benefit of the doubt.
	sure bool
}

func (p pattern) passes(w want, v source.Value) bool {
	switch {
	case w.orEmpty && v.Text == "":
		return true
	case w.test != nil:
		return w.test(v)
	case w.guess == nil:
		return slices.ContainsFunc(w.values, v.Holds)
	case p.sure:
		return w.guess.proves(v)
	}
	return w.guess.allows(v)
}

// valuesAt gives what a row has in a column or at a path.
func (p pattern) valuesAt(row source.Row, path string) []source.Value {
	values := contract.CellAt(row, path)
	if values == nil && (p.absentIsNull || p.wants[path].orEmpty) {
		return []source.Value{{}}
	}
	return values
}

// misses lists the columns in which a row is not as expected.
func (p pattern) misses(row source.Row) []string {
	var columns, lists []string
	for column, w := range p.wants {
		list, ranges := listOf(column)
		switch {
		case !ranges:
			if !slices.ContainsFunc(p.valuesAt(row, column), func(v source.Value) bool { return p.passes(w, v) }) {
				columns = append(columns, column)
			}
		case !slices.Contains(lists, list):
			lists = append(lists, list)
			columns = append(columns, p.listMisses(row, list)...)
		}
	}
	slices.Sort(columns)
	return columns
}

// listOf gives the list whose elements a path ranges over: identifier for identifier.*.value.
func listOf(path string) (list string, ranges bool) {
	list, _, ranges = strings.Cut(path+".", ".*.")
	return list, ranges
}

// listMisses judges the paths that range over one list. One element must meet them all, or one
// identifier's system would pass with another's value. The misses are those of the nearest element.
func (p pattern) listMisses(row source.Row, list string) (fewest []string) {
	for i := 0; ; i++ {
		element := list + "." + strconv.Itoa(i)
		if i > 0 && (len(fewest) == 0 || !row.Has(element)) {
			return fewest
		}
		one := pattern{wants: map[string]want{}, absentIsNull: p.absentIsNull, sure: p.sure}
		for path, w := range p.wants {
			if of, ranges := listOf(path); ranges && of == list {
				one.wants[element+path[len(list+".*"):]] = w
			}
		}
		if misses := one.misses(row); i == 0 || len(misses) < len(fewest) {
			fewest = nil
			for _, path := range misses {
				fewest = append(fewest, list+".*"+path[len(element):])
			}
		}
	}
}

func (p pattern) fits(row source.Row) bool {
	for column, w := range p.wants { // Most rows fail on a plain column, which costs least to try.
		if v, plain := row[column]; plain && !p.passes(w, v) {
			return false
		}
	}
	return len(p.misses(row)) == 0
}

// exact is the part of the pattern that a reader can look up.
func (p pattern) exact() source.Row {
	where := source.Row{}
	for column, w := range p.wants {
		if w.isOneValue() && contract.IsColumn(column) {
			where[column] = w.values[0]
		}
	}
	return where
}

func (w want) isOneValue() bool {
	return w.test == nil && !w.orEmpty && len(w.values) == 1 && !w.values[0].IsNull()
}

// searches lists look-ups that between them find every row that fits. A text that is spread over two columns
// needs one for each place where it may be split.
func (p pattern) searches() []source.Row {
	for _, cell := range p.columns() {
		if w := p.wants[cell]; w.isOneValue() {
			splits := contract.Splits(cell, w.values[0].Text)
			for _, split := range splits {
				maps.Copy(split, p.exact())
			}
			if splits != nil {
				return splits
			}
		}
	}
	return []source.Row{p.exact()}
}

// certain is the pattern with no benefit of the doubt: a guessed code fits only if it proves itself.
func (p pattern) certain() pattern {
	p.sure = true
	return p
}

func (p pattern) columns() []string { return slices.Sorted(maps.Keys(p.wants)) }

// entered lists the columns that hold what was typed or chosen, checkboxes and empty values apart.
func (p pattern) entered() []string {
	return slices.DeleteFunc(p.columns(), func(column string) bool {
		w := p.wants[column]
		return !w.fromParam || len(w.values) == 0 || w.values[0].Text == "" || w.values[0].Kind == source.Bool
	})
}

// links lists those of some columns that tie the row to another record.
func (p pattern) links(columns []string) []string {
	return slices.DeleteFunc(slices.Clone(columns), func(column string) bool { return !p.wants[column].link })
}

// impossible reports whether some column has no value that passes.
func (p pattern) impossible() bool {
	for _, w := range p.wants {
		if len(w.values) == 0 && w.guess == nil && w.test == nil && !w.orEmpty {
			return true
		}
	}
	return false
}
