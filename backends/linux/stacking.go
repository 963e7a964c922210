//go:build linux

package linux

import (
	"slices"

	"github.com/reprise/reprise/backends"
)

// fullShare is how much of its parent a layer fills when it may be a clear sheet that only carries a few controls.
const fullShare = 0.9

// topmost gives the element that takes a click at a point, where it lies over a control that is no part of it. It
// is empty elsewhere. The toolkits' own hit tests are often wrong, but each draws later siblings over earlier ones.
func topmost(s *backends.Snapshot, window backends.WindowID, at backends.Point) backends.Ref {
	top := -1
	covers := false
	for i := range s.Nodes {
		n := &s.Nodes[i]
		if n.Window != window || !n.Bounds.Contains(at) || !s.Visible(i).Contains(at) {
			continue
		}
		switch {
		case top < 0, s.Inside(i, top):
			top = i
		case inMenu(s, top) && !inMenu(s, i):
			covers = covers || takesClicks(n.Role)
		case takesClicks(n.Role) || isPanel(s, i):
			covers = covers || inControl(s, top)
			top = i
		}
	}
	if !covers {
		return ""
	}
	return s.Nodes[top].Ref
}

// inMenu allows for a menu that is drawn in the window, which is on top wherever its opener is listed.
func inMenu(s *backends.Snapshot, i int) bool {
	return within(s, i, func(r backends.Role) bool { return r == backends.RoleMenu })
}

// inControl leaves tabs out, whose pages are their children.
func inControl(s *backends.Snapshot, i int) bool {
	return takesClicks(s.Nodes[i].Role) ||
		within(s, i, func(r backends.Role) bool { return takesClicks(r) && r != backends.RoleTab })
}

func within(s *backends.Snapshot, i int, is func(backends.Role) bool) bool {
	for ; i >= 0; i = s.Nodes[i].Parent {
		if is(s.Nodes[i].Role) {
			return true
		}
	}
	return false
}

func takesClicks(role backends.Role) bool {
	switch role {
	case backends.RoleButton, backends.RoleLink, backends.RoleTextbox, backends.RoleCheckbox, backends.RoleRadio,
		backends.RoleCombobox, backends.RoleOption, backends.RoleMenuItem, backends.RoleTab, backends.RoleHeader,
		backends.RoleCell:
		return true
	}
	return false
}

// isPanel recognises a bar or a box with something in it. An empty container, such as a focus ring, lets clicks through.
func isPanel(s *backends.Snapshot, i int) bool {
	n := &s.Nodes[i]
	if n.Parent < 0 || n.Role == backends.RoleDialog {
		return n.Parent >= 0
	}
	if float64(n.Bounds.Area()) >= fullShare*float64(s.Nodes[n.Parent].Bounds.Area()) {
		return false
	}
	return slices.ContainsFunc(s.Nodes[i+1:s.End(i)], func(part backends.Node) bool {
		return takesClicks(part.Role) || part.Name != ""
	})
}
