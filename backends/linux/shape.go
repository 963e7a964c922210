//go:build linux

package linux

import (
	"cmp"
	"slices"
	"strings"

	"github.com/reprise/reprise/backends"
)

// shape turns a toolkit's way of building a control into the one that all backends share.
func (r *reader) shape(e *element, at place) {
	switch {
	case e.native == nativeMenu && (at.parent == backends.RoleMenuBar || at.parent == backends.RoleMenu):
		shapeSubmenu(e)
	case e.native == nativeMenu && r.gtk3 && at.depth == 1 && r.dropsDown(e):
		shapeOptions(e)
	case e.Role == backends.RoleMenuItem:
		e.kids = slices.DeleteFunc(e.kids, func(k *element) bool { return k.Role != backends.RoleMenu })
		if len(e.kids) > 0 {
			e.State |= backends.Expandable | expandedIf(e.kids[0])
		}
	case e.native == nativeViewport && e.Is(backends.Offscreen):
		e.State &^= backends.Offscreen
		for _, kid := range e.kids {
			e.Bounds = e.Bounds.Union(kid.Bounds)
		}
	case r.qt && e.Role == backends.RoleTab && e.Is(backends.Focused): // Qt's word for the current tab
		e.State = e.State&^backends.Focused | backends.Selected
	case e.Role == backends.RoleDialog && at.depth > 0 && r.qt && !e.state.has(isModal|isActive): // built into a dock
		e.Role = backends.RoleGroup
	case e.Role == backends.RoleCombobox:
		shapeCombobox(e)
	case e.native == nativeToggle && e.state.has(isExpandable):
		e.Role = backends.RoleExpander
		e.State = e.State &^ backends.Checked
	case e.Role == backends.RoleButton:
		// What a button shows is part of it, and names it where nothing else does.
		e.Name = cmp.Or(e.Name, e.text())
		e.kids = nil
	case e.Role == backends.RoleTable && e.Rows == 0:
		shapeList(e)
	}
}

// dropsDown reports whether a popup's menu is a combo box's. The box may be a cell's editor, which is nobody's child.
func (r *reader) dropsDown(menu *element) bool {
	owner := now[object](r, menu.object, parent)
	return !owner.null() && nativeRole(now[int32](r, owner, role)) == nativeComboBox
}

func expandedIf(menu *element) backends.State {
	if menu.Is(backends.Hidden) {
		return 0
	}
	return backends.Expanded
}

// shapeSubmenu gives GTK's menu, which is both an item and the list that it opens, a node for each.
func shapeSubmenu(e *element) {
	e.Role = backends.RoleMenuItem
	e.State = e.State | backends.Expandable
	if len(e.kids) == 0 {
		return
	}
	menu := &element{Node: backends.Node{Ref: e.object.ref(backends.RoleMenu), Role: backends.RoleMenu}, kids: e.kids}
	for _, item := range e.kids {
		menu.Bounds = menu.Bounds.Union(item.Bounds)
	}
	if menu.Bounds.Empty() {
		menu.State = backends.Hidden
	}
	e.kids, e.State = []*element{menu}, e.State|expandedIf(menu)
}

func shapeCombobox(e *element) {
	e.State = e.State&^backends.Expanded | backends.Expandable
	for _, kid := range e.kids {
		switch kid.Role {
		case backends.RoleTextbox:
			e.Value, kid.Label = kid.Value, cmp.Or(kid.Label, e.Label)
		case backends.RoleMenu, backends.RoleTable:
			shapeOptions(kid)
			e.State |= expandedIf(kid)
		}
	}
}

// shapeOptions turns the menu or table that shows choices into a menu of options.
func shapeOptions(list *element) {
	list.Role = backends.RoleMenu
	list.kids = slices.DeleteFunc(list.kids, func(k *element) bool { return k.Role == backends.RoleHeader })
	for _, option := range list.kids {
		shapeOption(option)
	}
}

func shapeOption(e *element) {
	e.Role, e.Name, e.kids = backends.RoleOption, cmp.Or(e.Name, e.text()), nil
}

// shapeList makes rows of a list whose items are ordinary elements, and cells of their labels.
func shapeList(list *element) {
	for _, item := range list.kids {
		if item.Role != backends.RoleCell && item.Role != backends.RoleRow {
			continue
		}
		item.Role = backends.RoleRow
		item.Index = list.Rows
		list.Rows++
		item.kids = item.leaves()
		if len(item.kids) == 0 {
			item.kids = []*element{{Node: item.Node}}
			item.kids[0].Ref = item.object.ref(backends.RoleCell)
			item.kids[0].Role = backends.RoleCell
		}
		item.Name = ""
		for column, cell := range item.kids {
			cell.Index = column
			if cell.Role == backends.RoleLabel {
				cell.Role = backends.RoleCell
			}
		}
	}
}

// leaves gives the descendants that are more than layout.
func (e *element) leaves() (leaves []*element) {
	for _, kid := range e.kids {
		if kid.Role == backends.RoleGroup {
			leaves = append(leaves, kid.leaves()...)
		} else {
			leaves = append(leaves, kid)
		}
	}
	return leaves
}

// text joins what the element's labels and cells say.
func (e *element) text() string {
	var parts []string
	for _, leaf := range e.leaves() {
		if (leaf.Role == backends.RoleLabel || leaf.Role == backends.RoleCell) && leaf.Name != "" {
			parts = append(parts, leaf.Name)
		}
	}
	return strings.Join(parts, " ")
}
