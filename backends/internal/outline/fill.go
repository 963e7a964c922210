package outline

import (
	"slices"

	"github.com/reprise/reprise/backends"
)

// View is where an element is drawn.
type View struct {
	Window backends.Window
	// Clip is the part of the window that the scrolling containers around the element let show.
	Clip backends.Rect
}

// ViewOf is the whole of a window.
func ViewOf(w backends.Window) View { return View{Window: w, Clip: w.Bounds} }

// Placer lets a backend correct a node and its view as it goes into a snapshot. The node has its Parent,
// and is Hidden if that is. False leaves it out, with all that it holds.
type Placer func(n *backends.Node, view *View) bool

// Fill sets a snapshot's nodes, and marks those that its windows and scrolling containers hide.
func Fill(s *backends.Snapshot, roots []*Item) {
	for _, root := range roots {
		Append(s, root, nil)
	}
}

// Append is Fill for one tree, with a Placer that may be nil.
func Append(s *backends.Snapshot, root *Item, place Placer) {
	var add func(it *Item, parent int, view View)
	add = func(it *Item, parent int, view View) {
		if form := formIn(it); form != nil {
			it = form
		}
		n := it.Node
		n.Parent = parent
		if parent >= 0 {
			n.State |= s.Nodes[parent].State & backends.Hidden
		}
		if n.Window != 0 && n.Window != view.Window.ID {
			w, _ := s.Window(n.Window) // One that does not show has no bounds, and so hides all that it holds.
			w.ID = n.Window
			view = ViewOf(w)
		}
		if s.Floats(n) {
			view = ViewOf(view.Window)
		}
		if place != nil && !place(&n, &view) {
			return
		}
		n.Window = view.Window.ID
		if !n.Is(backends.Hidden) && !n.Bounds.Empty() && n.Bounds.Intersect(view.Clip).Empty() {
			n.State |= backends.Offscreen
		}
		i := len(s.Nodes)
		s.Nodes = append(s.Nodes, n)
		if n.Role == backends.RoleScroll || n.Role == backends.RoleTable {
			view.Clip = view.Clip.Intersect(n.Bounds)
		}
		for _, child := range it.Children {
			add(child, i, view)
		}
	}
	add(root, -1, View{})
}

// formIn gives a table that only lays out labels and fields as a plain container of them, or else nil. Such a table
// has no headers, and no cell with a text of its own.
func formIn(table *Item) *Item {
	if table.Role != backends.RoleTable {
		return nil
	}
	var parts []*Item
	for _, row := range table.Children {
		if row.Role == backends.RoleHeader {
			return nil
		}
		if row.Role != backends.RoleRow {
			parts = append(parts, row)
			continue
		}
		for _, cell := range row.Children {
			if cell.Role != backends.RoleCell || cell.Name != "" {
				return nil
			}
			parts = append(parts, cell.Children...)
		}
	}
	form := &Item{Node: table.Node, Children: parts}
	holds := func(role backends.Role) bool {
		return slices.ContainsFunc(form.Content(), func(part *Item) bool { return part.Role == role })
	}
	if !holds(backends.RoleLabel) || !holds(backends.RoleTextbox) {
		return nil
	}
	form.Role = backends.RoleScroll
	form.Rows = 0
	return form
}
