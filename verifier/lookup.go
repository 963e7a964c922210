package verifier

import (
	"context"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// mostLookupTables bounds the tables that are tried for one column.
const mostLookupTables = 8

// lookUpCodes finds a choice's codes in a table that lists the column's choices. A table counts when it
// gives a known choice its known code, and the codes are its key. All that count must agree.
func (r *resolver) lookUpCodes(
	ctx context.Context,
	table, column, param, choice string,
	known []Coding,
) (codes []Value, err error) {
	if len(known) == 0 || choice == "" {
		return nil, nil
	}
	for _, key := range r.lookupKeys(table, column, param) {
		found, lists, err := r.codesIn(ctx, key, choice, known[0])
		if err != nil || lists && (len(found) == 0 || codes != nil && !slices.Equal(found, codes)) {
			return nil, err
		}
		if lists {
			codes = found
		}
	}
	return codes, nil
}

// tableKey is a column that no two rows of a table share.
type tableKey struct{ table, column string }

// lookupKeys are where a column's codes may be listed: what its foreign key refers to, or else the keys
// of the tables that are named like the column or the parameter.
func (r *resolver) lookupKeys(table, column, param string) (keys []tableKey) {
	for _, fk := range r.catalog.Table(table).ForeignKeys {
		if slices.Equal(fk.Columns, []string{column}) && r.catalog.Tables[fk.Table] != nil {
			return []tableKey{{fk.Table, fk.References[0]}}
		}
	}
	scope := r.contract.Scope()
	about := nameWords(column + " " + param)
	tables := 0
	for _, name := range slices.Sorted(maps.Keys(r.catalog.Tables)) {
		t := r.catalog.Tables[name]
		if name == table || scope.Skips(name) ||
			!slices.ContainsFunc(nameWords(name), func(w string) bool { return slices.Contains(about, w) }) {
			continue
		}
		tables++
		if tables > mostLookupTables {
			return nil
		}
		for _, key := range append([][]string{t.Key}, t.Unique...) {
			if len(key) == 1 {
				keys = append(keys, tableKey{name, key[0]})
			}
		}
	}
	return keys
}

var nameWord = regexp.MustCompile(`[a-z]{3,}`)

func nameWords(name string) (all []string) {
	for _, word := range nameWord.FindAllString(strings.ToLower(name), -1) {
		all = append(all, strings.TrimSuffix(word, "s"))
	}
	return all
}

// codesIn reports whether a table lists an example under a key, and gives the keys of another choice.
func (r *resolver) codesIn(
	ctx context.Context,
	key tableKey,
	choice string,
	example Coding,
) (codes []Value, lists bool, err error) {
	rows, err := r.baseline.Find(ctx, key.table, Row{key.column: *example.Code.Const}, 1)
	if err != nil || len(rows) == 0 {
		return nil, false, ctx.Err() // A table that cannot be read proves nothing.
	}
	for _, label := range rows[0].Columns() {
		if label == key.column || rows[0][label] != (Value{Text, example.Choice}) {
			continue
		}
		named, err := r.baseline.Find(ctx, key.table, Row{label: {Text, choice}}, 2)
		if err != nil {
			return nil, true, err
		}
		lists = true
		if len(named) == 1 && !slices.Contains(codes, named[0][key.column]) {
			codes = append(codes, named[0][key.column])
		}
	}
	if len(codes) > 1 { // Its columns disagree.
		codes = nil
	}
	return codes, lists, nil
}
