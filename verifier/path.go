package verifier

import (
	"strconv"
	"strings"
)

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
