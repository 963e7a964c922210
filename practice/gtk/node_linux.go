package gtk

import (
	"slices"

	"github.com/reprise/reprise/practice/ui"
)

// node is a ui.Widget on the screen.
type node struct {
	// shown is the widget as it was last drawn, with the value that a person has given it since.
	shown ui.Widget
	// outer goes into the parent, control takes the keyboard, and inside holds the children.
	outer, control, inside object
	// label stands beside a field, or is a tab's title.
	label    object
	setValue func(string)
	columns  []object
	inView   bool
	children []*node
}

// fits reports whether the node can show w without being built again.
func (n *node) fits(w *ui.Widget) bool {
	return n.shown.Kind == w.Kind && n.shown.ID == w.ID && n.shown.Style == w.Style &&
		(isText(w) || n.shown.Text == w.Text)
}

func isText(w *ui.Widget) bool { return w.Kind == ui.Label || w.Kind == ui.Heading }

func (n *node) destroy() {
	if n.label != 0 {
		c.GtkWidgetDestroy(n.label)
	}
	c.GtkWidgetDestroy(n.outer)
}

func (n *node) attach(child *node) {
	switch row := int32(len(n.children)); n.shown.Kind {
	case ui.Form:
		if child.label != 0 {
			c.GtkGridAttach(n.inside, child.label, 0, row, 1, 1)
		}
		c.GtkGridAttach(n.inside, child.outer.flag("hexpand", true), 1, row, 1, 1)
	case ui.Tabs:
		c.GtkNotebookAppendPage(n.inside, child.outer, child.label)
	case ui.MenuBar, ui.Menu:
		n.inside.holding(child.outer)
	default:
		if child.label != 0 {
			n.inside.holding(child.label)
		}
		c.GtkBoxPackStart(n.inside, child.outer, child.shown.Grow || child.shown.Kind == ui.Spacer, true, 0)
	}
	n.children = append(n.children, child)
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
