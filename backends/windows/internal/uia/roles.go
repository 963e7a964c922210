package uia

import (
	"cmp"
	"regexp"
	"strconv"

	"github.com/reprise/reprise/backends"
)

var roles = map[int]backends.Role{
	UIA_ButtonControlTypeId:      backends.RoleButton,
	UIA_SplitButtonControlTypeId: backends.RoleButton,
	UIA_CheckBoxControlTypeId:    backends.RoleCheckbox,
	UIA_RadioButtonControlTypeId: backends.RoleRadio,
	UIA_ComboBoxControlTypeId:    backends.RoleCombobox,
	UIA_EditControlTypeId:        backends.RoleTextbox,
	UIA_HyperlinkControlTypeId:   backends.RoleLink,
	UIA_ImageControlTypeId:       backends.RoleImage,
	UIA_TextControlTypeId:        backends.RoleLabel,
	UIA_ProgressBarControlTypeId: backends.RoleProgress,
	UIA_ScrollBarControlTypeId:   backends.RoleSlider,
	UIA_SliderControlTypeId:      backends.RoleSlider,
	UIA_ThumbControlTypeId:       backends.RoleSlider,
	UIA_MenuBarControlTypeId:     backends.RoleMenuBar,
	UIA_MenuControlTypeId:        backends.RoleMenu,
	UIA_MenuItemControlTypeId:    backends.RoleMenuItem,
	UIA_TabControlTypeId:         backends.RoleTabList,
	UIA_TabItemControlTypeId:     backends.RoleTab,
	UIA_ToolBarControlTypeId:     backends.RoleToolbar,
	UIA_AppBarControlTypeId:      backends.RoleToolbar,
	UIA_StatusBarControlTypeId:   backends.RoleStatus,
	UIA_ListControlTypeId:        backends.RoleTable,
	UIA_DataGridControlTypeId:    backends.RoleTable,
	UIA_TableControlTypeId:       backends.RoleTable,
	UIA_TreeControlTypeId:        backends.RoleTable,
	UIA_ListItemControlTypeId:    backends.RoleOption,
	UIA_HeaderItemControlTypeId:  backends.RoleHeader,
}

// Role is what an element is, as far as that does not depend on what holds it.
func (e *Element) Role() backends.Role {
	role, known := roles[e.Type]
	switch {
	case role == backends.RoleLabel && e.Heading:
		return backends.RoleHeading
	case role == backends.RoleButton && e.Has(backends.Expandable) && !e.Is(UIA_SplitButtonControlTypeId):
		return backends.RoleExpander
	case known:
		return role
	case e.Dialog || e.Is(UIA_WindowControlTypeId) && e.Has(backends.Modal):
		return backends.RoleDialog
	case e.Has(backends.Editable) && e.find(isEdit) == nil && (e.HasValue || e.Is(UIA_DocumentControlTypeId)):
		return backends.RoleTextbox
	case e.Scrolls || e.Is(UIA_DocumentControlTypeId):
		return backends.RoleScroll
	case len(e.Children) == 0 && e.Is(UIA_PaneControlTypeId, UIA_CustomControlTypeId):
		return backends.RoleCanvas
	}
	return backends.RoleGroup
}

func isEdit(e *Element) bool { return e.Is(UIA_EditControlTypeId) }

// Node describes the element in a role. Its place in a snapshot is left to the caller.
func (e *Element) Node(role backends.Role) backends.Node {
	n := backends.Node{
		Ref:    backends.Ref(e.ID),
		Parent: -1,
		Role:   role,
		Name:   e.Name,
		Label:  e.Label,
		ID:     e.stableID(),
		State:  e.State,
		Bounds: e.Bounds,
	}
	switch role {
	case backends.RoleTextbox:
		n.Name = cmp.Or(e.Name, e.Help)
		n.Value = e.Value
		return n
	case backends.RoleCombobox:
		n.Name = cmp.Or(e.Name, e.Help)
		n.Value = e.Value
		if chosen := e.find(
			func(d *Element) bool { return d.Has(backends.Selected) },
		); chosen != nil && e.Value == "" &&
			e.find(isEdit) == nil {
			n.Value = chosen.caption()
		}
	case backends.RoleButton,
		backends.RoleExpander,
		backends.RoleLink,
		backends.RoleMenuItem,
		backends.RoleTab,
		backends.RoleHeader:
		n.Name = cmp.Or(e.caption(), e.Help)
	case backends.RoleRadio:
		if n.Is(backends.Selected) {
			n.State ^= backends.Selected
			n.State |= backends.Checked
		}
	case backends.RoleLabel:
		n.Name = cmp.Or(e.Value, e.Name)
	case backends.RoleOption:
		n.Name = e.caption()
		n.ID = ""
	case backends.RoleCell:
		n.Name = e.Text()
		n.ID = ""
	case backends.RoleRow:
		n.Name = ""
		n.ID = ""
	}
	n.State &^= backends.Editable | backends.Multiline
	return n
}

// madeUpID matches the ids that the system gives to unnumbered controls and, by position, to menus.
var madeUpID = regexp.MustCompile(`^(0|-1|65535|Item \d+)$`)

// stableID drops an id that the makers did not give. Windows Forms falls back on the window's handle.
func (e *Element) stableID() string {
	if e.AutomationID == "" || e.AutomationID == strconv.Itoa(int(e.Handle)) || madeUpID.MatchString(e.AutomationID) {
		return ""
	}
	return e.AutomationID
}
