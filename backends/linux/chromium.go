//go:build linux

package linux

import (
	"slices"
	"strings"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/backends/internal/outline"
	"github.com/reprise/reprise/backends/linux/internal/atspi"
)

// chromiumDialect reads the page in a window of Chromium's or Electron's.
type chromiumDialect struct {
	plainDialect
	r *reader
}

func (d chromiumDialect) adjust(e *element) {
	e.grid = false // a page lists its rows, which may hold controls
	switch {
	case e.native == nativeLabel: // a label element, which may hold its field
		e.native = nativePanel
	case e.state.has(isEditable) && (e.native == nativeComboBox || e.native.role() == backends.RoleGroup):
		e.native = nativeEntry
	case e.native == nativeRowHeader:
		e.native = nativeTableCell
	}
	// What is scrolled away is visible and does not show. So are the options of a closed list.
	if e.state.has(isVisible) && !e.state.has(isShowing) && e.native.role() != backends.RoleMenu {
		e.state |= isShowing
		e.scrolledAway = true
	}
}

func (d chromiumDialect) shape(e *element) {
	switch e.Role {
	case backends.RoleLabel:
		e.Name = strings.TrimSpace(e.Name)
	case backends.RoleCombobox:
		for _, list := range d.r.childrenOf(e.object) {
			if choice := now[atspi.Object](d.r, list, chosen); !choice.Null() {
				e.Value = now[string](d.r, choice, name)
			}
		}
	case backends.RoleMenu:
		if e.at.parent == backends.RoleCombobox { // it claims the place of its box
			e.Bounds = backends.Rect{}
			for _, option := range e.Children {
				e.Bounds = e.Bounds.Union(option.Bounds)
			}
		}
	case backends.RoleTable:
		pageTable(&e.Item)
	}
}

// pageTable takes a table's headers from its first row, if that holds nothing else.
func pageTable(table *outline.Item) {
	isHeader := func(it *outline.Item) bool { return it.Role == backends.RoleHeader }
	rows := table.Content()
	if len(rows) == 0 || rows[0].Role != backends.RoleRow {
		return
	}
	var headers []*outline.Item
	if first := rows[0].Children; len(first) > 0 && !slices.ContainsFunc(first, func(it *outline.Item) bool {
		return !isHeader(it)
	}) {
		headers = first
		rows = rows[1:]
	}
	for column, header := range headers {
		header.Index = column
	}
	for index, row := range rows {
		row.Index = index
		row.Name = ""
		for column, cell := range row.Children {
			cell.Cell(column, func(*outline.Item) bool { return true })
		}
	}
	table.Rows = len(rows)
	table.Children = slices.Concat(headers, rows)
}
