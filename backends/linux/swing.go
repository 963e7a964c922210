//go:build linux

package linux

import (
	"fmt"
	"slices"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/backends/internal/outline"
	"github.com/reprise/reprise/backends/linux/internal/atspi"
)

// swingDialect reads Swing through the Java ATK wrapper.
type swingDialect struct {
	plainDialect
	r *reader
}

func (d swingDialect) adjust(e *element) {
	switch {
	case e.native == nativeSpinButton: // its field is a child
		e.native = nativePanel
		e.spinner = true
	case e.at.parent == backends.RoleTable, e.at.parent == backends.RoleCell:
		// An item is whatever draws it, and is not visible while it is scrolled away.
		e.native = nativeListItem
		e.state |= isVisible | isShowing
		e.leaf = !e.state.has(isExpanded)
	case !e.state.has(isShowing): // such as the entry of a menu that has closed
		e.state &^= isVisible
	}
}

func (d swingDialect) enter(e *element) {
	switch {
	case e.at.depth == 0:
		// A frame gives -1 for its place, and a dialog adds its owner's. The root pane has the true one.
		for _, pane := range d.r.childrenOf(e.object) {
			if nativeRole(now[int32](d.r, pane, roleIfAny)) == nativeRootPane {
				e.Bounds = d.r.rect(d.r.ask(pane, extentsIfAny))
			}
		}
	case e.native == nativeLabel && e.Bounds.H == 0 && e.Bounds.W > 0 && e.Bounds.Y == e.at.parentBounds.Y:
		e.Bounds.H = e.at.parentBounds.H // the title of a table's column
	case e.grid && e.at.inViewport:
		// A table is as large as all its rows, and its headers lie above the viewport.
		view := e.at.parentBounds
		e.Bounds = backends.Rect{X: view.X, Y: e.at.pane.Y, W: view.W, H: view.Y + view.H - e.at.pane.Y}
	}
}

func (d swingDialect) shape(e *element) {
	switch {
	case e.spinner:
		e.Children = outline.Controls(
			e.Children,
			func(it *outline.Item) bool { return it.Role == backends.RoleTextbox },
		)
		for _, field := range e.Children {
			field.Name = e.Name
		}
		e.Name = ""
	case e.native == nativeLayeredPane:
		e.Children = layers(e.Children)
	case e.Role == backends.RoleScroll:
		dropHeaderPane(&e.Item)
	case e.Role == backends.RoleTable && !e.grid:
		e.Children = flatten(e.Children)
		for i, item := range e.Children { // which is a new object each time
			item.Ref = refOf(e.object, backends.Role(fmt.Sprintf("row.%d", i)))
		}
	case e.Role == backends.RoleMenu && e.at.parent == backends.RoleCombobox:
		liftList(&e.Item)
	case e.Role == backends.RoleSlider:
		e.Children = nil
	}
}

// unlisted gives the windows that have been active, and that the wrapper does not list. It lists a window from when
// it first opens until it is asked to close, although the application may refuse that, or show the window again.
func (d swingDialect) unlisted(listed []atspi.Object) []atspi.Object {
	d.r.mu.Lock()
	activated := slices.Clone(d.r.activated)
	d.r.mu.Unlock()
	return slices.DeleteFunc(activated, func(o atspi.Object) bool {
		return slices.Contains(listed, o) || nativeRole(now[int32](d.r, o, roleIfAny)) == nativeInvalid
	})
}

// layers orders a pane's layers from the bottom up. A menu that is drawn in an upper one is listed under its
// opener too, and stays only there.
func layers(topFirst []*outline.Item) (kept []*outline.Item) {
	holders := map[backends.Ref]*outline.Item{}
	for _, layer := range slices.Backward(topFirst) {
		if entry := layer.Find(func(it *outline.Item) bool { return holders[it.Ref] != nil }); entry != nil {
			if entry.Role == backends.RoleMenuItem {
				centreMenu(holders[entry.Ref], layer.Bounds)
			}
			continue
		}
		for it := range layer.All() {
			for _, child := range it.Children {
				holders[child.Ref] = it
			}
		}
		kept = append(kept, layer)
	}
	return kept
}

// centreMenu moves a menu to where it is drawn. The wrapper measures its entries from their opener.
func centreMenu(menu *outline.Item, drawn backends.Rect) {
	from, to := menu.Bounds.Center(), drawn.Center()
	for _, entry := range menu.Children {
		entry.Bounds = moved(entry.Bounds, backends.Point{X: to.X - from.X, Y: to.Y - from.Y})
	}
	menu.Bounds = drawn
}

// nameHeaders gives a table's headers the texts that the pane above it draws in their places. The table's own
// all answer with whichever was drawn last.
func nameHeaders(table, pane *outline.Item) {
	for _, header := range table.Children {
		if header.Role != backends.RoleHeader {
			continue
		}
		header.Name = ""
		drawn := pane.Find(func(it *outline.Item) bool {
			return it.Role == backends.RoleLabel && it.Bounds == header.Bounds
		})
		if drawn != nil {
			header.Name = drawn.Name
		}
	}
}

// dropHeaderPane leaves a scrolling table the only holder of its headers.
func dropHeaderPane(pane *outline.Item) {
	for _, view := range pane.Children {
		if len(view.Children) != 1 || view.Children[0].Role != backends.RoleTable {
			continue
		}
		nameHeaders(view.Children[0], pane)
		bars := slices.DeleteFunc(slices.Clone(pane.Children), func(it *outline.Item) bool {
			return it.Role != backends.RoleSlider
		})
		pane.Children = append(view.Children, bars...)
		return
	}
}

// flatten lists a tree's items as the rows that they are drawn as.
func flatten(items []*outline.Item) (rows []*outline.Item) {
	for _, it := range items {
		below := it.Children
		it.Children = nil
		rows = append(append(rows, it), flatten(below)...)
	}
	return rows
}

// liftList makes the rows of the list inside a popup that popup's own entries, in the place where they scroll.
func liftList(popup *outline.Item) {
	list := popup.Find(func(it *outline.Item) bool { return it.Role == backends.RoleTable })
	if list == nil {
		return
	}
	if pane := popup.Find(func(it *outline.Item) bool { return it.Role == backends.RoleScroll }); pane != nil {
		popup.Bounds = pane.Bounds
	}
	popup.Children = list.Children
	for _, row := range popup.Children {
		if row.Bounds.Intersect(popup.Bounds).Empty() {
			row.State |= backends.Offscreen
		}
	}
}
