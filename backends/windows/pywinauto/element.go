package pywinauto

import (
	"cmp"
	"hash/fnv"
	"slices"
	"strconv"
	"strings"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/backends/windows/internal/uia"
)

// Hints are what a dump leaves out. Each names its elements by their place.
type Hints struct {
	Focus                    backends.Rect
	Secret, Ticked, Unticked []backends.Rect
}

func among(el *uia.Element, places ...backends.Rect) bool {
	return el.InView() && slices.Contains(places, el.Bounds)
}

// controlType goes by the Python class that wraps an element, and failing that by the element's own class.
func controlType(e *entry, parent int, checkbox bool) int {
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
		} else if checkbox || e.has("checked") {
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

func state(e *entry, el *uia.Element, hints *Hints) (s backends.State) {
	edit := el.Is(uia.UIA_EditControlTypeId)
	set := func(flag backends.State, holds bool) {
		if holds {
			s |= flag
		}
	}
	set(backends.Disabled, e.isNot("enabled"))
	set(backends.Offscreen, e.isNot("visible"))
	set(backends.Checked, e.is("checked") || el.Is(uia.UIA_CheckBoxControlTypeId) && among(el, hints.Ticked...))
	set(backends.Selected, e.is("selected"))
	set(backends.Expanded, e.is("expanded"))
	set(backends.Expandable, e.is("expanded") || e.is("collapsed"))
	hinted := among(el, hints.Focus) && !el.Is(uia.UIA_PaneControlTypeId)
	set(backends.Focused, e.is("focused") || e.is("keyboard_focused") || hinted)
	set(backends.Editable, edit && !e.isNot("editable"))
	set(backends.Multiline, edit && el.Bounds.H >= severalLines)
	set(backends.Secret, e.tag == "passwordbox" || edit && among(el, hints.Secret...))
	return s
}

// element converts an entry and all below it, apart from other windows.
func element(e *entry, id string, parent int, hints *Hints) *uia.Element {
	el := &uia.Element{ID: id, Name: e.attrs["name"], Bounds: e.bounds()}
	el.Type = controlType(e, parent, among(el, hints.Ticked...) || among(el, hints.Unticked...))
	el.State = state(e, el, hints)
	if !el.Has(backends.Secret) {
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
		el.Children = append(el.Children, element(c, strconv.FormatUint(hash.Sum64(), 36), el.Type, hints))
	}
	return el
}
