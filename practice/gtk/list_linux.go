package gtk

import (
	"slices"

	"github.com/reprise/reprise/practice/ui"
)

// list makes a table whose first stored column, which is not shown, holds each row's key. Rows of one
// height spare GTK from measuring them all.
func (f *face) list(n *node) {
	n.control = widget("tree_view").flag("fixed-height-mode", true).flag("enable-search", false)
	n.outer = scrolled(n.control)
	selection := c.GtkTreeViewGetSelection(n.control)
	f.bind(n, selection, "changed",
		func() string {
			var model object
			var row treeIter
			var key *byte
			if c.GtkTreeSelectionGetSelected(selection, &model, &row) {
				c.GtkTreeModelGet(model, &row, 0, &key, -1)
			}
			return take(key)
		},
		// Only a person selects a row. The application can only clear the selection.
		func(string) { c.GtkTreeSelectionUnselectAll(selection) })
}

// fill builds the whole store before the view sees it, so that no row sends a signal.
func (n *node) fill(table *ui.Table) {
	types := slices.Repeat([]uintptr{typeString}, 1+len(table.Columns))
	store := c.GtkListStoreNewv(int32(len(types)), types)
	defer c.GObjectUnref(store)
	var at treeIter
	for _, row := range table.Rows {
		c.GtkListStoreAppend(store, &at)
		c.GtkListStoreSet(store, &at, 0, row.Key, -1)
		for i, cell := range row.Cells {
			c.GtkListStoreSet(store, &at, int32(1+i), cell, -1)
		}
	}
	for i, column := range table.Columns {
		if i == len(n.columns) {
			n.addColumn(column, 1+i)
		}
		if column.Title == table.SortBy {
			c.GtkTreeSortableSetSortColumnID(store, int32(1+i), 0)
		}
	}
	n.control.link("model", store)
}

func (n *node) addColumn(column ui.TableColumn, source int) {
	o := create("tree_view_column").text("title", column.Title).number("sizing", sizingFixed).
		number("fixed-width", column.Width).flag("resizable", true).number("sort-column-id", source)
	cell := create("cell_renderer_text").number("xpad", 6).number("ypad", 3)
	c.GtkCellLayoutPackStart(o, cell, true)
	c.GtkCellLayoutAddAttribute(o, cell, "text", int32(source))
	c.GtkTreeViewAppendColumn(n.control, o)
	n.columns = append(n.columns, o)
}
