//go:build linux

package linux

import (
	"regexp"
	"slices"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/backends/internal/outline"
	"github.com/reprise/reprise/backends/linux/internal/atspi"
)

// builtRows is how many rows of a list GTK 4 builds at a time. It does not tell how many more there are.
const builtRows = 200

// typeName matches what GTK 4 calls a widget that has no name, such as GtkToggleButton.
var typeName = regexp.MustCompile(`^(Gtk|Adw)[A-Z]\w+$`)

// gtk4Dialect reads GTK 4, which lists the inner parts of its controls and gives places within the window.
type gtk4Dialect struct {
	plainDialect
	r *reader
}

func (d gtk4Dialect) adjust(e *element) {
	if e.state.has(isVisible) {
		e.state |= isShowing
	}
	if e.at.disabled {
		e.state &^= isSensitive | isEnabled
	}
	if e.state.has(isPressed) && e.native != nativeToggle {
		e.state |= isChecked
	}
}

// sift leaves out the rows of a list that are not drawn.
func (d gtk4Dialect) sift(e *element, children []atspi.Object) (drawn []atspi.Object) {
	if e.native != nativeList && e.native != nativeListBox {
		return children
	}
	e.listed = children
	if d.r.wholeLists {
		return children
	}
	places := askAll[atspi.Box](d.r, extentsInWindow, children, nil)
	for i, is := range each(len(children), func(i int) bool { return d.rowDrawn(children[i], rectOf(places[i])) }) {
		if is {
			drawn = append(drawn, children[i])
		}
	}
	return drawn
}

// drawn tells a widget on the screen from one that has been put away, which keeps its last place and all its states.
// Only the hit test knows, and it passes over what is disabled too.
func (d gtk4Dialect) drawn(o atspi.Object, place backends.Rect) bool {
	if place.Empty() {
		return false
	}
	at := place.Center()
	return !now[atspi.Object](d.r, o, atPointInWindow, at.X, at.Y).Null() ||
		!d.r.state(d.r.ask(o, state)).has(isSensitive)
}

// rowDrawn is drawn for a row whose content may not have been read yet.
func (d gtk4Dialect) rowDrawn(o atspi.Object, place backends.Rect) bool {
	if d.drawn(o, place) {
		return true
	}
	if !place.Empty() {
		d.listDescendants(o, 0)
	}
	return d.drawn(o, place)
}

// listDescendants has GTK give a handle to all that lies in a widget. Its hit test misses whatever was never listed.
func (d gtk4Dialect) listDescendants(o atspi.Object, depth int) {
	if depth == maxDepth {
		return
	}
	for _, child := range now[[]atspi.Object](d.r, o, childrenIfAny) {
		d.listDescendants(child, depth+1)
	}
}

// hidePages finds the pages that have been left among children that lie over each other.
func (d gtk4Dialect) hidePages(e *element) {
	var left []*outline.Item
	for _, page := range e.Children {
		overlaps := func(other *outline.Item) bool {
			return other != page &&
				2*page.Bounds.Intersect(other.Bounds).Area() > min(page.Bounds.Area(), other.Bounds.Area())
		}
		o, _, _ := parseRef(page.Ref)
		if slices.ContainsFunc(e.Children, overlaps) && !d.drawn(o, page.Bounds) {
			left = append(left, page)
		}
	}
	if len(left) == len(e.Children) { // the hit test says nothing here
		return
	}
	for _, page := range left {
		page.State |= backends.Hidden
	}
}

func (d gtk4Dialect) shape(e *element) {
	if e.Role == backends.RoleGroup && !e.Is(backends.Disabled) {
		d.hidePages(e)
	}
	if slices.ContainsFunc(e.Children, func(it *outline.Item) bool { return it.ID == popoverContent }) {
		d.r.popovers.Store(e.Ref, true)
	}
	if e.Name == popoverContent {
		e.ID = popoverContent
	}
	if typeName.MatchString(e.Name) {
		e.Name = ""
	}
	switch e.Role {
	case backends.RoleCombobox:
		d.dropDown(e)
	case backends.RoleMenu:
		e.Children = outline.Controls(e.Children, func(it *outline.Item) bool {
			return it.Role != backends.RoleScroll && it.Role != backends.RoleSlider
		})
	case backends.RoleMenuItem, backends.RoleTab:
		if caption := e.Caption(); caption != "" {
			e.Name = caption
		}
		e.Label = ""
		e.Children = slices.DeleteFunc(e.Children, func(it *outline.Item) bool { return it.Role != backends.RoleMenu })
	case backends.RoleTable:
		d.list(e)
	}
}

const popoverContent = "GtkPopoverContent"

// dropDown takes a combo box's value from its button, and its options from its popover.
func (d gtk4Dialect) dropDown(e *element) {
	var kept []*outline.Item
	for _, part := range e.Content() {
		if part.Is(backends.Focused) && part.Role == backends.RoleButton {
			e.State |= backends.Focused
		}
		switch part.Role {
		case backends.RoleButton:
			e.Value = part.Name
		case backends.RoleTextbox:
			kept = append(kept, part)
		}
	}
	for _, child := range e.Children {
		if _, ok := d.r.popovers.Load(child.Ref); !ok {
			continue
		}
		kept = slices.DeleteFunc(kept, func(it *outline.Item) bool {
			return child.Find(func(inner *outline.Item) bool { return inner == it }) != nil
		})
		place := child.Bounds
		liftList(child)
		child.Bounds = place
		child.Role = backends.RoleMenu
		kept = append(kept, child)
	}
	e.Children = kept
}

// list makes rows of a list's items, and one table of a column view, which is a row of titles and such a list.
func (d gtk4Dialect) list(e *element) {
	if n := len(e.Children); n > 0 && e.Children[n-1].Role == backends.RoleTable {
		var headers []*outline.Item
		if n > 1 {
			headers = e.Children[0].Children
		}
		for _, header := range headers {
			header.Name = header.Caption()
		}
		list := e.Children[n-1]
		e.Rows = list.Rows
		e.Table(headers, list.Children)
		return
	}
	for _, row := range e.Children {
		for column, cell := range row.Children {
			if cell.Role == backends.RoleCell {
				cell.Cell(column, func(*outline.Item) bool { return true })
			}
		}
	}
	e.List(cellOfRow)
	if e.listed == nil {
		return
	}
	e.Rows = len(e.listed)
	for _, row := range e.Children {
		o, _, _ := parseRef(row.Ref)
		row.Index = slices.Index(e.listed, o)
	}
	if e.Rows >= builtRows && e.native == nativeList {
		d.r.partialList.Store(true)
	}
}
