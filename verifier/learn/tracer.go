package learn

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/reprise/reprise/verifier/contract"
	"github.com/reprise/reprise/verifier/source"
)

// How many foreign keys lie between a row and a parameter. A visit's patient is one away, and the patient's
// party two.
const (
	nearestLink  = 1
	farthestLink = 2
)

// longestCode bounds what is taken for a choice's code, rather than for text.
const longestCode = 24

// tracer finds parameters in the rows that one action changed, and in the records that those refer to.
type tracer struct {
	schema  schema
	changes []source.Change
	// referred are the rows that changed rows refer to, by table.
	referred map[string][]source.Row
}

// traceChange finds the parameters in the columns that a change wrote.
func (t tracer) traceChange(c source.Change, params []Param, depth int) contract.Match {
	return t.trace(c.Table, c.After, c.Columns(), params, depth)
}

// trace finds the parameters among some columns of a row.
func (t tracer) trace(table string, row source.Row, columns []string, params []Param, depth int) contract.Match {
	match := contract.Match{}
	columns = filter(columns, func(column string) bool { return !t.schema.isAutomatic(table, column) })
	for _, p := range params {
		if p.Account {
			continue
		}
		open := filter(columns, func(column string) bool { return match[column].IsZero() || namedLike(column, p) })
		maps.Copy(match, t.columnsOf(p, params, table, row, open))
	}
	for _, column := range columns {
		if x, ok := t.reference(table, column, row[column], params, depth); ok && match[column].IsZero() {
			match[column] = x
		}
	}
	return match
}

// columnsOf finds where one of the parameters is stored. Where several columns hold it, or several
// parameters have its value, names decide. A common value that is still in several columns is in none.
func (t tracer) columnsOf(p Param, params []Param, table string, row source.Row, columns []string) contract.Match {
	found := contract.Match{}
	for _, column := range columns {
		if x, ok := holds(row[column], p); ok && (p.distinctive() || !t.schema.isLink(table, column)) {
			found[column] = x
		}
	}
	sameValue := func(o Param) bool { return o.Name != p.Name && o.Value == p.Value && !o.Account }
	shared := slices.ContainsFunc(params, sameValue)
	named := only(found, func(column string) bool { return namedLike(column, p) })
	switch {
	case len(named) > 0 && (shared || !p.distinctive()):
		found = named
	case len(found) > 1 && !p.distinctive():
		found = only(found, func(column string) bool { return !t.schema.isDefault(table, column, row[column]) })
	}
	if len(found) > 1 && !p.distinctive() {
		return nil
	}
	return found
}

// only gives the part of a match whose columns pass a test.
func only(m contract.Match, keep func(column string) bool) contract.Match {
	kept := maps.Clone(m)
	maps.DeleteFunc(kept, func(column string, _ contract.Expr) bool { return !keep(column) })
	return kept
}

// paramsIn lists the parameters in a match, each once.
func paramsIn(m contract.Match) []string {
	return slices.Compact(slices.Sorted(slices.Values(m.Params())))
}

// reference follows a foreign key to a record that was there before and that parameters name.
func (t tracer) reference(table, column string, v source.Value, params []Param, depth int) (contract.Expr, bool) {
	fk, ok := t.schema.foreignKey(table, column)
	if !ok || v.IsNull() || depth == 0 {
		return contract.Expr{}, false
	}
	where := t.identify(fk.Table, t.earlier(fk, v), params, depth-1)
	x := contract.Expr{Ref: fk.Table + "." + fk.References[0], Where: where}
	for _, by := range where {
		// A record that is named in a field, and not picked, may be left out.
		if len(where) == 1 && hasParam(params, by.Param, func(p Param) bool { return !p.Selects }) {
			x.Empty = contract.EmptyAsNull
		}
	}
	return x, len(where) > 0
}

// earlier gives the row that a key refers to as it was before the action, or nil for a new one.
func (t tracer) earlier(fk source.ForeignKey, v source.Value) source.Row {
	key := source.Row{fk.References[0]: v}
	for _, c := range t.changes {
		if c.Table == fk.Table && c.Row().Holds(key) {
			return c.Before
		}
	}
	if i := slices.IndexFunc(t.referred[fk.Table], func(r source.Row) bool { return r.Holds(key) }); i >= 0 {
		return t.referred[fk.Table][i]
	}
	return nil
}

// names reports whether the parameters pick out the row that a change was made to.
func (t tracer) names(c source.Change, params []Param) bool {
	return len(t.identify(c.Table, c.Before, params, nearestLink)) > 0
}

// identify picks out an existing row: by the selectors that it holds, or else by a record that it refers to
// and that they name, or else by the other parameters that it holds.
func (t tracer) identify(table string, row source.Row, params []Param, depth int) contract.Match {
	// A key identifies a row better than any other column with the same value.
	unique := func(column string) bool { return t.schema.isUnique(table, column) }
	columns := append(filter(row.Columns(), unique), slices.DeleteFunc(row.Columns(), unique)...)
	where := contract.Match{}
	for _, p := range params {
		for _, column := range columns {
			if x, ok := holds(row[column], p); ok && where[column].IsZero() && t.mayIdentify(table, column, p) {
				where[column] = x
				break
			}
		}
	}
	selected := only(where, func(column string) bool { return hasParam(params, where[column].Param, Param.selects) })
	if len(selected) > 0 {
		return anyElement(t.schema.table(table), row, selected)
	}
	selectors := filter(params, Param.selects)
	for _, column := range columns {
		x, ok := t.reference(table, column, row[column], selectors, depth)
		if ok && !t.schema.isAutomatic(table, column) {
			return contract.Match{column: x}
		}
	}
	return anyElement(t.schema.table(table), row, where)
}

// mayIdentify reports whether a column that holds a parameter's value is likely what names the row.
func (t tracer) mayIdentify(table, column string, p Param) bool {
	switch {
	case p.Account || p.Value.Kind == source.Bool:
		return false
	case p.Selects && (t.schema.isUnique(table, column) || namedLike(column, p)):
		return true
	}
	return p.distinctive() && !t.schema.isAutomatic(table, column) && !t.schema.isLink(table, column)
}

// codeColumn finds, among some columns of a changed row, the one that stores a choice as a code: the only
// one that is named like it, or else the only one whose value abbreviates it.
func (t tracer) codeColumn(c source.Change, columns []string, p Param) (string, bool) {
	if !p.Choice {
		return "", false
	}
	columns = filter(columns, func(column string) bool {
		return mayBeCode(c.After[column]) && !t.schema.isAutomatic(c.Table, column)
	})
	found := filter(columns, func(column string) bool { return namedLike(column, p) })
	if len(found) != 1 {
		found = filter(columns, func(column string) bool { return abbreviates(c.After[column].Text, p.Value.Text) })
	}
	if len(found) != 1 {
		return "", false
	}
	return found[0], true
}

func mayBeCode(v source.Value) bool {
	if v.Kind != source.Text && v.Kind != source.Number {
		return false
	}
	return v.Text != "" && len(v.Text) <= longestCode && !datePrefix.MatchString(v.Text)
}

var listPosition = regexp.MustCompile(`\.\d+(\.|$)`)

// anyElement lets the values that pick out a document lie anywhere in their lists, since another
// patient's identifiers come in another order. An identifier keeps its system.
func anyElement(t *source.Table, row source.Row, where contract.Match) contract.Match {
	if len(t.Columns) > 0 {
		return where
	}
	loose := contract.Match{}
	anywhere := func(path string) string { return listPosition.ReplaceAllString(path, ".*$1") }
	for path, x := range where {
		// Two elements of one list are told apart only by their places.
		if len(only(where, func(other string) bool { return anywhere(other) == anywhere(path) })) > 1 {
			return where
		}
		loose[anywhere(path)] = x
		if element, ok := strings.CutSuffix(path, ".value"); ok && !row[element+".system"].IsNull() {
			loose[anywhere(element+".system")] = contract.Constant(row[element+".system"])
		}
	}
	return loose
}
