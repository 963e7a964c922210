package verifier

import (
	"slices"
	"strconv"
	"strings"
)

// at gives a column's value, or with a * in the path that of each element of a list.
func (r Row) at(path string, absentIsNull bool) []Value {
	if v, ok := r[path]; ok {
		return []Value{v}
	}
	var values []Value
	if parts := strings.Split(path, "."); slices.Contains(parts, "*") {
		for column, v := range r {
			if slices.EqualFunc(
				parts,
				strings.Split(column, "."),
				func(p, c string) bool { return p == c || p == "*" },
			) {
				values = append(values, v)
			}
		}
	}
	if values == nil && absentIsNull {
		return []Value{{}}
	}
	return values
}

// listOf gives the list whose elements a path ranges over: identifier for identifier.*.value.
func listOf(path string) (list string, ranges bool) {
	list, _, ranges = strings.Cut(path+".", ".*.")
	return list, ranges
}

// listMisses judges the paths that range over one list. One element must meet them all, or one
// identifier's system would pass with another's value. The misses are those of the nearest element.
func (p pattern) listMisses(row Row, list string) (fewest []string) {
	for i := 0; ; i++ {
		element := list + "." + strconv.Itoa(i)
		if i > 0 && (len(fewest) == 0 || !row.has(element)) {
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

// has reports whether a row has a value at a path or below it.
func (r Row) has(path string) bool {
	for column := range r {
		if rest, ok := strings.CutPrefix(column, path); ok && (rest == "" || rest[0] == '.') {
			return true
		}
	}
	return false
}
