package gtk

import (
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

// update changes only what differs, so that the caret, the scroll position and the sort order stay.
func (f *face) update(n *node, w *ui.Widget, inView bool) {
	inView = inView && !w.Hidden
	was := n.shown
	n.shown = *w
	if w.Hidden != was.Hidden {
		n.outer.flag("visible", !w.Hidden)
	}
	if w.Disabled != was.Disabled {
		n.outer.flag("sensitive", !w.Disabled)
	}
	if isText(w) && w.Text != was.Text {
		n.outer.text("label", w.Text)
	}
	if w.Table != was.Table {
		n.fill(w.Table)
	}
	f.updateChildren(n, w, inView)
	if w.Value != was.Value && n.setValue != nil {
		n.setValue(w.Value)
	}
	if w.Focus && inView && !n.inView {
		c.GtkWidgetGrabFocus(n.control)
	}
	n.inView = inView
}

// updateChildren keeps the children up to the first that does not fit, and builds the rest.
func (f *face) updateChildren(n *node, w *ui.Widget, inView bool) {
	kept := 0
	for kept < min(len(n.children), len(w.Children)) && n.children[kept].fits(w.Children[kept]) {
		kept++
	}
	for _, child := range n.children[kept:] {
		child.destroy()
	}
	n.children = n.children[:kept]
	for i, child := range w.Children {
		if i >= kept {
			n.attach(f.build(child, w))
		}
		f.update(n.children[i], child, inView)
	}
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
