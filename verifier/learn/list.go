package learn

import (
	"maps"
	"slices"

	"github.com/reprise/reprise/verifier/contract"
	"github.com/reprise/reprise/verifier/source"
)

// listRows are the new rows of one table that hold a list's items.
type listRows struct {
	builder *effectBuilder
	name    string
	items   [][]Param
	// rows has the change for each item.
	rows []int
}

// findList finds the list whose items' rows include a change.
func findList(b *effectBuilder, change int) (*listRows, bool) {
	table := b.changes[change].Table
	lists := b.study.demo.Lists
	for _, name := range slices.Sorted(maps.Keys(lists)) {
		l := &listRows{builder: b, name: name, items: lists[name]}
		l.rows = l.holdingItems(table)
		if l.rows == nil {
			l.rows = l.underEachLine(table)
		}
		if slices.Contains(l.rows, change) {
			return l, true
		}
	}
	return nil, false
}

// holdingItems finds, for each item, the new row that holds most of its values. It is nil if an item has none.
func (l *listRows) holdingItems(table string) []int {
	var rows []int
	for _, item := range l.items {
		best := -1
		most := 0
		for i, c := range l.builder.changes {
			if c.Table != table || !c.Inserted() || slices.Contains(rows, i) {
				continue
			}
			if held := len(paramsIn(l.builder.tracer.traceChange(c, item, nearestLink))); held > most {
				best = i
				most = held
			}
		}
		if best < 0 {
			return nil
		}
		rows = append(rows, best)
	}
	return rows
}

// underEachLine finds a table's new rows when there is one under each line of the list, though none holds
// a value of it.
func (l *listRows) underEachLine(table string) []int {
	b := l.builder
	var rows []int
	for line, parent := range b.changes {
		if e := b.effect(line); e == nil || e.Each != l.name {
			continue
		}
		for i, c := range b.changes {
			if c.Table == table && c.Inserted() && b.effect(i) == nil && b.schema.refers(c, parent) {
				rows = append(rows, i)
			}
		}
	}
	if len(rows) != len(l.items) {
		return nil
	}
	return rows
}

func (l *listRows) change(item int) source.Change { return l.builder.changes[l.rows[item]] }

// effect checks what all the items' rows agree on.
func (l *listRows) effect() contract.Effect {
	first := l.change(0)
	columns := first.After.Columns()
	record := contract.Match{}
	e := contract.Effect{
		Kind:    contract.NewRecords,
		Table:   first.Table,
		Each:    l.name,
		Match:   contract.Match{},
		Records: []contract.Match{record},
	}
	matches := make([]contract.Match, len(l.items))
	for n, item := range l.items {
		matches[n], _ = l.builder.describe(l.change(n), columns, slices.Concat(item, l.builder.params))
	}
	for _, column := range columns {
		switch x, agreed := l.agreedOn(column, matches); {
		case !agreed:
			e.Free = append(e.Free, column)
		case x.Effect != "":
			e.Match[column] = x
		default:
			record[column] = x
		}
	}
	for _, p := range l.items[0] {
		column, ok := l.builder.tracer.codeColumn(first, e.Free, p)
		if ok && !slices.Contains(record.Params(), p.Name) {
			written := writtenRecord{change: first, effect: &e, values: record}
			written.expect(column, contract.Expr{Param: p.Name, Codes: l.codes(p.Name, column)})
		}
	}
	return e
}

// agreedOn gives the first of the items' expressions for a column that is true of every item's row.
func (l *listRows) agreedOn(column string, matches []contract.Match) (contract.Expr, bool) {
	for _, m := range matches {
		if x := m[column]; !x.IsZero() && l.trueOfAll(x, column, matches) {
			return x, true
		}
	}
	return contract.Expr{}, false
}

func (l *listRows) trueOfAll(x contract.Expr, column string, matches []contract.Match) bool {
	for n, item := range l.items {
		if matches[n][column].String() == x.String() {
			continue
		}
		field := slices.IndexFunc(item, func(p Param) bool { return p.Name == x.Param })
		if field < 0 {
			return false
		}
		if _, ok := holds(l.change(n).After[column], item[field]); !ok {
			return false
		}
	}
	return true
}

// codes gives the code that a column holds for each choice that the items made in a field.
func (l *listRows) codes(field, column string) contract.Match {
	codes := contract.Match{}
	for n, item := range l.items {
		for _, p := range item {
			if p.Name == field {
				codes[p.Value.Text] = contract.Constant(l.change(n).After[column])
			}
		}
	}
	return codes
}
