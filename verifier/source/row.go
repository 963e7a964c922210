package source

import (
	"fmt"
	"slices"
	"strings"
)

// Row is a record's values by column. A column that is not in the map is absent, which is not null.
// Nested documents are flattened to paths such as name.0.family.
type Row map[string]Value

// Key encodes the values of some columns, or of the whole row when none is named, as one comparable
// text. Every part carries its length, so (x|y, z) and (x, y|z) differ.
func (r Row) Key(columns []string) string {
	var b strings.Builder
	if len(columns) == 0 {
		columns = r.Columns()
	}
	for _, c := range columns {
		if v, ok := r[c]; ok {
			fmt.Fprintf(&b, "%d:%s%s:%d:%s", len(c), c, v.Kind, len(v.Text), v.Text)
		}
	}
	return b.String()
}

// Columns lists the row's columns in order of name.
func (r Row) Columns() []string {
	columns := make([]string, 0, len(r))
	for c := range r {
		columns = append(columns, c)
	}
	slices.Sort(columns)
	return columns
}

// Only is the part of the row in some columns, or all of it when none is named.
func (r Row) Only(columns []string) Row {
	if len(columns) == 0 {
		return r
	}
	part := Row{}
	for _, c := range columns {
		if v, ok := r[c]; ok {
			part[c] = v
		}
	}
	return part
}

// Holds reports whether the row has every expected value. A * in a path stands for any element of a list.
func (r Row) Holds(expected Row) bool {
	for column, want := range expected {
		if !slices.ContainsFunc(r.At(column), func(got Value) bool { return got.Holds(want) }) {
			return false
		}
	}
	return true
}

// At gives a column's value, or with a * in the path that of each element of a list.
func (r Row) At(path string) []Value {
	if v, ok := r[path]; ok {
		return []Value{v}
	}
	if !strings.Contains(path, "*") {
		return nil
	}
	var values []Value
	for column, v := range r {
		if PathCovers(path, column) {
			values = append(values, v)
		}
	}
	return values
}

// Has reports whether a row has a value at a path or below it.
func (r Row) Has(path string) bool {
	for column := range r {
		if rest, ok := strings.CutPrefix(column, path); ok && (rest == "" || rest[0] == '.') {
			return true
		}
	}
	return false
}

// PathCovers reports whether a path, in which a * is any element of a list, stands for a column.
func PathCovers(path, column string) bool {
	if !strings.Contains(path, "*") {
		return path == column
	}
	samePart := func(want, got string) bool { return want == got || want == "*" }
	return slices.EqualFunc(strings.Split(path, "."), strings.Split(column, "."), samePart)
}
