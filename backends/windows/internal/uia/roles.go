package uia

import (
	"regexp"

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

func isEdit(e *Element) bool { return e.Is(UIA_EditControlTypeId) }

// madeUpID matches the ids that the system gives to unnumbered controls and, by position, to menus.
var madeUpID = regexp.MustCompile(`^(0|-1|65535|Item \d+)$`)
