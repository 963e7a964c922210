//go:build linux

package linux

import "github.com/reprise/reprise/backends"

// nativeRole is an AT-SPI role. Only those that need more than a translation have a name here.
type nativeRole uint32

const (
	nativeInvalid     nativeRole = 0
	nativeComboBox    nativeRole = 11
	nativeFiller      nativeRole = 20
	nativeLabel       nativeRole = 29
	nativeLayeredPane nativeRole = 30
	nativeList        nativeRole = 31
	nativeListItem    nativeRole = 32
	nativeMenu        nativeRole = 33
	nativePanel       nativeRole = 39
	nativePassword    nativeRole = 40
	nativeRootPane    nativeRole = 46
	nativeRowHeader   nativeRole = 47
	nativeScrollBar   nativeRole = 48
	nativeSeparator   nativeRole = 50
	nativeSpinButton  nativeRole = 52
	nativeTableCell   nativeRole = 56
	nativeToggle      nativeRole = 62
	nativeTooltip     nativeRole = 64
	nativeViewport    nativeRole = 68
	nativeEntry       nativeRole = 79
	nativeSpreadsheet nativeRole = 92
	nativeListBox     nativeRole = 98
)

var roles = func() map[nativeRole]backends.Role {
	table := map[nativeRole]backends.Role{}
	for role, natives := range map[backends.Role][]nativeRole{
		backends.RoleDialog:   {2, 9, 16, 19, 22}, // alert, colour chooser, dialog, file chooser, font chooser
		backends.RoleScroll:   {49},               // scroll pane
		backends.RoleToolbar:  {63},
		backends.RoleStatus:   {54, 101, 102}, // status bar, notification, info bar
		backends.RoleHeading:  {83},
		backends.RoleLabel:    {1, 29, 81, 116}, // accelerator label, label, caption, static
		backends.RoleImage:    {4, 26, 27},      // arrow, icon, image
		backends.RoleCanvas:   {5, 6, 18},       // calendar, canvas, drawing area
		backends.RoleProgress: {3, 42},          // animation, progress bar
		backends.RoleButton:   {43, nativeToggle, 129},
		backends.RoleLink:     {88},
		backends.RoleTextbox:  {12, nativePassword, nativeSpinButton, 60, 61, 79}, // date editor, terminal, text, entry
		backends.RoleCheckbox: {7},
		backends.RoleRadio:    {44},
		backends.RoleCombobox: {nativeComboBox},
		backends.RoleSlider:   {15, nativeScrollBar, 51}, // dial, slider
		backends.RoleMenuBar:  {34},
		backends.RoleMenu:     {nativeMenu, 41}, // popup menu
		backends.RoleMenuItem: {8, 35, 45},      // with a tick, plain, with a dot
		backends.RoleTabList:  {38},
		backends.RoleTab:      {37},
		backends.RoleTable:    {31, 55, 65, 66, 98}, // list, table, tree, tree table, list box
		backends.RoleHeader:   {10, 57},
		backends.RoleRow:      {90},
		backends.RoleCell:     {32, 56, 91}, // list item, table cell, tree item
	} {
		for _, native := range natives {
			table[native] = role
		}
	}
	return table
}()

func (n nativeRole) role() backends.Role {
	if role, ok := roles[n]; ok {
		return role
	}
	return backends.RoleGroup
}

func (n nativeRole) isTable() bool { return n.role() == backends.RoleTable }

// nativeState is a set of AT-SPI states.
type nativeState uint64

const (
	isActive     nativeState = 1 << 1
	isChecked    nativeState = 1 << 4
	isDefunct    nativeState = 1 << 6
	isEditable   nativeState = 1 << 7
	isEnabled    nativeState = 1 << 8
	isExpandable nativeState = 1 << 9
	isExpanded   nativeState = 1 << 10
	isFocused    nativeState = 1 << 12
	isModal      nativeState = 1 << 16
	isMultiline  nativeState = 1 << 17
	isPressed    nativeState = 1 << 20
	isSelected   nativeState = 1 << 23
	isSensitive  nativeState = 1 << 24
	isShowing    nativeState = 1 << 25
	isVertical   nativeState = 1 << 29
	isVisible    nativeState = 1 << 30
	isManager    nativeState = 1 << 31 // it has too many children to list
	isRequired   nativeState = 1 << 33
	isReadOnly   nativeState = 1 << 43
)

func (s nativeState) has(any nativeState) bool { return s&any != 0 }

var sameStates = []struct {
	native nativeState
	state  backends.State
}{
	{isChecked, backends.Checked},
	{isExpandable, backends.Expandable},
	{isExpanded, backends.Expanded},
	{isFocused, backends.Focused},
	{isModal, backends.Modal},
	{isSelected, backends.Selected},
	{isRequired, backends.Required},
}

func (s nativeState) translate(role backends.Role) (state backends.State) {
	for _, same := range sameStates {
		if s.has(same.native) {
			state |= same.state
		}
	}
	if !s.has(isEnabled | isSensitive) {
		state |= backends.Disabled
	}
	if s.has(isEditable) && !s.has(isReadOnly) {
		state |= backends.Editable
	}
	if s.has(isMultiline) && role == backends.RoleTextbox {
		state |= backends.Multiline
	}
	return state
}
