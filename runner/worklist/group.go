package worklist

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/runner/worklist/table"
)

// groups gives the rows of each item, in the order of their first rows.
func (b *binder) groups() (groups [][]int) {
	known, last := map[string]int{}, -1
	for r, row := range b.Table.Rows {
		key := ""
		for _, name := range b.GroupBy {
			key += row.Cells[b.Table.Index[name]].Text + "\x00"
		}
		at, seen := known[key]
		switch {
		case len(b.GroupBy) == 0:
			at, seen = last, b.Table.Nested && r > 0 && b.Table.Rows[r-1].Number == row.Number
		case strings.Trim(key, "\x00") != "":
		case last >= 0 && !slices.ContainsFunc(b.fed, func(name string) bool { return b.flow.Params[name].List == "" && b.cell(r, name).Text != "" }):
			at, seen = last, true // Only its line is filled in, so it goes on with the record above.
		default:
			b.fault(b.Table.Errorf(row, b.Table.Index[b.GroupBy[0]], "it is empty, so the row belongs to no record"))
			continue
		}
		if !seen {
			at = len(groups)
			known[key] = len(groups)
			groups = append(groups, nil)
		}
		last = at
		groups[at] = append(groups[at], r)
	}
	return groups
}

func (b *binder) cell(row int, param string) table.Cell {
	return b.Table.Rows[row].Cells[b.column(param)]
}

// value gives a parameter's value in a row, in standard form, and notes any fault in it.
func (b *binder) value(row int, name string) string {
	p := b.flow.Params[name]
	if fixed, ok := b.Params[name]; ok {
		value, _ := p.Parse(fixed) // The options are checked.
		return value
	}
	value, err := b.spelling.read(name, p.Type, b.cell(row, name))
	if err == nil {
		value, err = p.Parse(value)
	}
	if err == nil && value == "" && slices.Contains(b.picking, name) {
		err = errors.New("it is empty, and it selects the record")
	}
	if err != nil {
		b.fault(b.Table.Errorf(b.Table.Rows[row], b.column(name), "%w", err))
	}
	return value
}

// item makes one item of its rows. The record's own columns are filled once, or the same in each.
func (b *binder) item(rows []int) Item {
	params := make(map[string]string, len(b.flow.Params))
	for name := range b.Params {
		if b.flow.Params[name].List == "" {
			params[name] = b.value(rows[0], name)
		}
	}
	for _, name := range b.fed {
		if b.flow.Params[name].List != "" {
			continue
		}
		first := max(slices.IndexFunc(rows, func(r int) bool { return b.cell(r, name).Text != "" }), 0)
		params[name] = b.value(rows[first], name)
		for _, r := range rows[first+1:] {
			if c := b.cell(
				r,
				name,
			); c.Text != "" && c != b.cell(rows[first], name) &&
				b.value(r, name) != params[name] {
				b.fault(
					b.Table.Errorf(
						b.Table.Rows[r],
						b.column(name),
						"it has %q, and row %d of the same record has %q; if they are two records, add the column to --group-by",
						c.Text,
						b.Table.Rows[rows[first]].Number,
						b.cell(rows[first], name).Text,
					),
				)
			}
		}
	}
	for _, list := range slices.Sorted(maps.Keys(b.lists)) {
		params[list] = bundles.ListValue(b.lines(rows, b.lists[list]))
	}
	return Item{Rows: rows, Params: params}
}

// lines gives an item of a list parameter for each row that fills any of its fields.
func (b *binder) lines(rows []int, fields []string) (items []bundles.Item) {
	for _, r := range rows {
		if !slices.ContainsFunc(
			fields,
			func(name string) bool { return slices.Contains(b.fed, name) && b.cell(r, name).Text != "" },
		) {
			continue
		}
		item := bundles.Item{}
		for _, name := range fields {
			item[name] = b.value(r, name)
		}
		items = append(items, item)
	}
	if len(items) > bundles.MaxItems {
		b.fault(
			fmt.Errorf(
				"row %d starts a record with more than %d lines",
				b.Table.Rows[rows[0]].Number,
				bundles.MaxItems,
			),
		)
	}
	return items
}
