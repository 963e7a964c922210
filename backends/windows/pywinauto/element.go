package pywinauto

import (
	"cmp"
	"hash/fnv"
	"strconv"
	"strings"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/backends/windows/internal/uia"
)

// controlType goes by the Python class that wraps an element, and failing that by the element's own class.
func controlType(e *entry, parent int) int {
	class := e.attrs["class"]
	wrapper, isWrapper := strings.CutSuffix(class[strings.LastIndex(class, ".")+1:], "Wrapper'>")
	if !isWrapper || wrapper == "UIA" {
		wrapper = e.tag
	}
	switch strings.ToLower(wrapper) {
	case "button", "checkbox", "radiobutton":
		// One whose state is not given can only be clicked, as a button is.
		if e.tag == "radiobutton" && e.has("selected") {
			return uia.UIA_RadioButtonControlTypeId
		} else if e.has("checked") {
			return uia.UIA_CheckBoxControlTypeId
		}
		return uia.UIA_ButtonControlTypeId
	case "edit", "textbox", "passwordbox", "richeditbox", "richeditd2dpt", "richedit20w", "richedit50w":
		return uia.UIA_EditControlTypeId
	case "static", "textblock":
		return uia.UIA_TextControlTypeId
	case "combobox":
		return uia.UIA_ComboBoxControlTypeId
	case "listview":
		return uia.UIA_ListControlTypeId
	case "listitem":
		return uia.UIA_ListItemControlTypeId
	case "treeview":
		return uia.UIA_TreeControlTypeId
	case "treeitem":
		return uia.UIA_TreeItemControlTypeId
	case "header":
		return uia.UIA_HeaderControlTypeId
	case "headeritem":
		return uia.UIA_HeaderItemControlTypeId
	case "menu":
		if e.kind() == backends.PopupWindow || parent == uia.UIA_MenuItemControlTypeId {
			return uia.UIA_MenuControlTypeId
		}
		return uia.UIA_MenuBarControlTypeId
	case "menuitem":
		return uia.UIA_MenuItemControlTypeId
	case "tabcontrol":
		return uia.UIA_TabControlTypeId
	case "slider", "scrollbar":
		return uia.UIA_ScrollBarControlTypeId
	case "toolbar":
		return uia.UIA_ToolBarControlTypeId
	case "tooltip":
		return uia.UIA_ToolTipControlTypeId
	case "hyperlink":
		return uia.UIA_HyperlinkControlTypeId
	case "image":
		return uia.UIA_ImageControlTypeId
	case "statusbar", "msctls_statusbar32":
		return uia.UIA_StatusBarControlTypeId
	}
	if parent == uia.UIA_TabControlTypeId && e.has("selected") {
		return uia.UIA_TabItemControlTypeId
	}
	return uia.UIA_PaneControlTypeId
}

// severalLines is the least height of a text box that takes Enter as text. One line is about 30 high.
const severalLines = 64

func state(e *entry, el *uia.Element, focus backends.Rect) (s backends.State) {
	edit := el.Is(uia.UIA_EditControlTypeId)
	set := func(flag backends.State, holds bool) {
		if holds {
			s |= flag
		}
	}
	set(backends.Disabled, e.isNot("enabled"))
	set(backends.Offscreen, e.isNot("visible"))
	set(backends.Checked, e.is("checked"))
	set(backends.Selected, e.is("selected"))
	set(backends.Expanded, e.is("expanded"))
	set(backends.Expandable, e.is("expanded") || e.is("collapsed"))
	set(backends.Focused, e.is("focused") || e.is("keyboard_focused") || !focus.Empty() && el.Bounds == focus && !el.Is(uia.UIA_PaneControlTypeId))
	set(backends.Editable, edit && !e.isNot("editable"))
	set(backends.Multiline, edit && el.Bounds.H >= severalLines)
	set(backends.Secret, e.tag == "passwordbox")
	return s
}

// element converts an entry and all below it, apart from other windows.
func element(e *entry, id string, parent int, focus backends.Rect) *uia.Element {
	el := &uia.Element{ID: id, Type: controlType(e, parent), Name: e.attrs["name"], Bounds: e.bounds()}
	if el.State = state(e, el, focus); !el.Has(backends.Secret) {
		el.Value = strings.ReplaceAll(strings.ReplaceAll(cmp.Or(e.attrs["value"], e.text), "\r\n", "\n"), "\r", "\n")
		el.HasValue = el.Value != "" || e.has("value")
	}
	// A handle is made of the classes and names on the way down, so that it outlasts changes elsewhere.
	seen := map[string]int{}
	for _, c := range e.children {
		if c.kind() != "" {
			continue
		}
		key := c.tag + "\x00" + c.attrs["class"]
		if name := c.attrs["name"]; name != c.attrs["value"] {
			key += "\x00" + name
		}
		seen[key]++
		hash := fnv.New64a()
		hash.Write([]byte(id + "\x00" + key + "\x00" + strconv.Itoa(seen[key])))
		el.Children = append(el.Children, element(c, strconv.FormatUint(hash.Sum64(), 36), el.Type, focus))
	}
	return el
}
