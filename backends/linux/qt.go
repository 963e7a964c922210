//go:build linux

package linux

import (
	"slices"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/backends/internal/outline"
	"github.com/reprise/reprise/backends/linux/internal/atspi"
)

// qtDialect makes up for what Qt leaves out of its tree, and for what it says wrongly.
type qtDialect struct {
	plainDialect
	r *reader
}

func (d qtDialect) adjust(e *element) {
	if e.native == nativeSpinButton && e.offers("EditableText") { // also a date field. Neither says that it takes text.
		e.state |= isEditable
	}
}

func (d qtDialect) shape(e *element) {
	switch {
	case e.Role == backends.RoleTab && e.Is(backends.Focused): // Qt's word for the current tab
		e.State = e.State&^backends.Focused | backends.Selected
	case e.Role == backends.RoleDialog && e.at.depth > 0 && !e.state.has(isModal|isActive): // built into a dock
		e.Role = backends.RoleGroup
	case e.grid && len(e.Children) > 0 && e.at.parent != backends.RoleCombobox:
		d.addCellWidgets(e)
	}
}

// holdsList reports whether a tooltip is in truth a list of suggestions.
func (d qtDialect) holdsList(tooltip backends.Window) bool {
	for _, o := range d.strayPopups([]backends.Window{tooltip}) {
		e := d.r.walk(o, place{})
		if e != nil && e.Find(func(it *outline.Item) bool { return it.Role == backends.RoleTable }) != nil {
			return true
		}
	}
	return false
}

// strayPopups finds context menus and completions, which are nobody's children, among what has lately begun to show.
func (d qtDialect) strayPopups(windows []backends.Window) (popups []atspi.Object) {
	r := d.r
	r.mu.Lock()
	shown, scale := r.shown, r.scale
	r.mu.Unlock()
	places := each(len(shown), func(i int) backends.Rect {
		return scaled(r.rect(r.ask(shown[i], extentsIfAny)), scale)
	})
	for _, w := range windows {
		for i, o := range slices.Backward(shown) {
			if w.Kind == backends.PopupWindow && w.Bounds.Overlap(places[i]) > 0.9 {
				popups = append(popups, o)
				break
			}
		}
	}
	return popups
}

// addCellWidgets puts each widget and editor that lies over a table's rows into the cell at its middle.
func (d qtDialect) addCellWidgets(table *element) {
	r := d.r
	viewport := r.viewports.of(r, table)
	if viewport.Null() {
		return
	}
	objects := now[[]atspi.Object](r, viewport, childrenIfAny)
	places := askAll[atspi.Box](r, extentsIfAny, objects, nil)
	cells := make([]*outline.Item, len(objects))
	for i, b := range places {
		cells[i] = cellUnder(&table.Item, rectOf(b))
	}
	widgets := each(len(objects), func(i int) *element {
		if cells[i] == nil {
			return nil
		}
		return r.walk(objects[i], table.inside())
	})
	for i, widget := range widgets {
		if widget != nil {
			cells[i].Children = append(cells[i].Children, &widget.Item)
		}
	}
}

// cellUnder gives the cell in view that shares most of its area with a widget, or nil.
func cellUnder(table *outline.Item, widget backends.Rect) (found *outline.Item) {
	most := 0
	for _, row := range table.Children {
		for _, cell := range row.Children {
			if shared := cell.Bounds.Intersect(widget).Area(); shared > most {
				found = cell
				most = shared
			}
		}
	}
	return found
}

// findFocusedView gives the table or list that has the keys, or the null object. Qt calls the current item of
// each list focused, and announces it as such when it changes. Only a widget's own claim says where the keys go.
func (d qtDialect) findFocusedView() atspi.Object {
	r := d.r
	claims := r.focusClaims()
	for _, o := range slices.Backward(claims) {
		kind := nativeRole(now[int32](r, o, roleIfAny))
		if kind.isTable() {
			return o
		}
		if kind != nativeInvalid && kind.role() != backends.RoleCell {
			return atspi.Object{}
		}
	}
	if len(claims) == 0 {
		return atspi.Object{}
	}
	return now[atspi.Object](r, claims[len(claims)-1], parent)
}

// settleFocus leaves only the element that has the keys focused. Where the focus has not moved since Attach and no
// widget has it, the only list with a current item does.
func (d qtDialect) settleFocus(roots []*element) {
	r := d.r
	var focus qtFocus
	for _, root := range roots {
		focus.visit(&root.Item)
	}
	if focus.onWidget {
		for _, cell := range focus.cells {
			cell.State &^= backends.Focused
		}
		return
	}
	var current []*element
	for _, cell := range r.currentCells.Range {
		current = append(current, cell.(*element))
	}
	if len(current) == 1 && len(r.focusClaims()) == 0 {
		current[0].State |= backends.Focused
		r.note(&r.focuses, focusHistory, current[0].object, true)
	}
}

// qtFocus is what claims the focus in a tree.
type qtFocus struct {
	onWidget bool
	cells    []*outline.Item
}

// visit reports whether an item or a descendant is a focused widget. A container that passes the keys on to a
// field claims the focus too, and loses it here.
func (f *qtFocus) visit(it *outline.Item) (focused bool) {
	for _, child := range it.Children {
		focused = f.visit(child) || focused
	}
	switch {
	case !it.Is(backends.Focused):
		return focused
	case it.Role == backends.RoleCell:
		f.cells = append(f.cells, it)
		return focused
	case it.Role == backends.RoleTable && !focused: // Qt 6 has the view focused, and its current cell too
		if it.Find(func(part *outline.Item) bool { return part != it && part.Is(backends.Focused) }) != nil {
			it.State &^= backends.Focused
		}
		return false
	case focused && it.Role != backends.RoleCombobox:
		it.State &^= backends.Focused
	}
	f.onWidget = true
	return true
}
