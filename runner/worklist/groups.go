package worklist

import (
	"slices"
	"strings"
)

// groups says which rows make each item. Items are in the order of their first rows.
type groups struct {
	// order has the rows' positions, item by item, and starts where each item's begin, with the end last.
	order, starts []int32
}

func (g groups) len() int { return len(g.starts) - 1 }

func (g groups) rows(item int) []int {
	var rows []int
	for _, row := range g.order[g.starts[item]:g.starts[item+1]] {
		rows = append(rows, int(row))
	}
	return rows
}

// noItem marks a row that belongs to none.
const noItem = -1

func groupRows(r *itemReader) groups {
	itemOf := itemsByNumber(r)
	if len(r.options.GroupBy) > 0 {
		itemOf = itemsByKey(r)
	}
	var g groups
	for row, item := range itemOf {
		if item != noItem {
			g.order = append(g.order, int32(row))
		}
	}
	slices.SortStableFunc(g.order, func(a, b int32) int { return int(itemOf[a] - itemOf[b]) })
	for i, row := range g.order {
		if i == 0 || itemOf[row] != itemOf[g.order[i-1]] {
			g.starts = append(g.starts, int32(i))
		}
	}
	g.starts = append(g.starts, int32(len(g.order)))
	return g
}

// itemsByNumber gives each row's item. Only the rows of one JSON record share a number.
func itemsByNumber(r *itemReader) []int32 {
	itemOf := make([]int32, r.table.Len())
	for row := range itemOf {
		itemOf[row] = int32(r.table.Number(row))
	}
	return itemOf
}

// itemsByKey puts the rows that agree in the columns of Options.GroupBy into one item.
func itemsByKey(r *itemReader) []int32 {
	itemOf := make([]int32, r.table.Len())
	byKey := map[string]int32{}
	current := int32(noItem)
	for row := range itemOf {
		key := groupKey(r, row)
		switch {
		case strings.Trim(key, "\x00") != "":
			if _, seen := byKey[key]; !seen {
				byKey[key] = int32(len(byKey))
			}
			current = byKey[key]
		case current != noItem && r.onlyLineIsFilled(row): // It goes on with the record above.
		default:
			column := r.table.Index[r.options.GroupBy[0]]
			r.faults.add(r.table.Errorf(row, column, "it is empty, so the row belongs to no record"))
			itemOf[row] = noItem
			continue
		}
		itemOf[row] = current
	}
	return itemOf
}

func groupKey(r *itemReader, row int) (key string) {
	for _, name := range r.options.GroupBy {
		column := r.table.Index[name]
		c := r.table.Cell(row, column)
		if err := c.Err(); err != nil {
			r.faults.add(r.table.Errorf(row, column, "%w", err))
		}
		key += c.Text + "\x00"
	}
	return key
}
