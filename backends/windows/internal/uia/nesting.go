package uia

import (
	"slices"

	"github.com/reprise/reprise/backends"
)

func opens(e *Element) bool { return e.Is(UIA_ComboBoxControlTypeId, UIA_MenuItemControlTypeId) }

func isChoice(e *Element) bool { return e.Is(UIA_ListItemControlTypeId, UIA_MenuItemControlTypeId) }

func holdsChoices(e *Element) bool {
	return isChoice(e) || e.Is(UIA_ListControlTypeId, UIA_MenuControlTypeId)
}

// nestPopup puts a popup under the menu item or drop-down list that opened it, and reports whether there is
// one. Toolkits list the choices under the opener, in the popup or in both, and they must come once.
func nestPopup(popup *Element, roots []*Element) bool {
	waiting := func(e *Element) bool {
		return opens(e) && e.Has(backends.Expanded) &&
			!slices.ContainsFunc(e.Children, func(c *Element) bool { return c.window != nil })
	}
	for _, root := range roots {
		opener := root.find(waiting)
		if opener == nil {
			continue
		}
		var choices, rest []*Element
		for _, c := range opener.Children {
			if holdsChoices(c) {
				choices = append(choices, c)
			} else {
				rest = append(rest, c)
			}
		}
		if popup.find(isChoice) == nil && len(choices) > 0 {
			popup.Children = choices
		}
		opener.Children = append(rest, popup)
		return true
	}
	return false
}

// nestInGroupBoxes moves each control into the group box drawn around it. In Win32 the two are siblings.
func nestInGroupBoxes(siblings []*Element) []*Element {
	boxes := slices.DeleteFunc(slices.Clone(siblings), func(e *Element) bool {
		return !e.GroupBox() || len(e.Children) > 0
	})
	if len(boxes) == 0 {
		return siblings
	}
	var loose []*Element
	for _, e := range siblings {
		var home *Element
		for _, box := range boxes {
			around := !e.Bounds.Empty() && box.Bounds != e.Bounds && box.Bounds.Intersect(e.Bounds) == e.Bounds
			if around && (home == nil || box.Bounds.Area() < home.Bounds.Area()) {
				home = box
			}
		}
		if home == nil {
			loose = append(loose, e)
		} else {
			home.Children = append(home.Children, e)
		}
	}
	return loose
}
