package web

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/reprise/reprise/practice/ui"
)

// screen is what the template draws.
type screen struct {
	ui.View
	// Selections keeps each list's selected row in the form while another page shows, as a web application's URL would.
	Selections []*ui.Widget
}

func screenOf(view ui.View) screen {
	s := screen{View: view}
	for w := range view.Root.All() {
		if w.Kind == ui.List {
			s.Selections = append(s.Selections, w)
		}
	}
	return s
}

func isCurrent(tabs *ui.Widget, i int) bool { return cmp.Or(tabs.Value, "0") == strconv.Itoa(i) }

func sortedRows(t *ui.Table) []ui.TableRow {
	column := slices.IndexFunc(t.Columns, func(c ui.TableColumn) bool { return c.Title == t.SortBy })
	if column < 0 {
		return t.Rows
	}
	return slices.SortedStableFunc(slices.Values(t.Rows), func(a, b ui.TableRow) int {
		return cmp.Compare(a.Cells[column], b.Cells[column])
	})
}
