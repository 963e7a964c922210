package repair

import (
	"slices"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/internal/lexicon"
	"github.com/reprise/reprise/replay/target"
)

// collapsed reports whether an element is a tab, menu or section that a click would open.
func collapsed(s *target.Screen, i int) bool {
	n := &s.Nodes[i]
	switch n.Role {
	case backends.RoleTab:
		return !n.Is(backends.Selected)
	case backends.RoleExpander:
		return !n.Is(backends.Expanded)
	case backends.RoleMenuItem, backends.RoleButton:
		if n.Role == backends.RoleButton && means(n.Name, lexicon.Menu) {
			return !popupOnTop(s)
		}
		showingItem := func(d backends.Node) bool { return d.Role == backends.RoleMenuItem && !d.Is(backends.Hidden) }
		return n.Is(backends.Expandable) && !slices.ContainsFunc(descendants(s, i), showingItem)
	}
	return false
}

// onlyOpens reports whether an element's role proves that a click does no more than open it. A button may do
// anything, whatever it says.
func onlyOpens(s *target.Screen, i int) bool {
	return s.Nodes[i].Role != backends.RoleButton && collapsed(s, i)
}

func descendants(s *target.Screen, i int) []backends.Node { return s.Nodes[i+1 : s.End(i)] }

func topWindow(s *target.Screen) backends.Window { return s.Windows[len(s.Windows)-1] }

func popupOnTop(s *target.Screen) bool { return topWindow(s).Kind == backends.PopupWindow }

// collapsedAround lists the collapsed tabs, menus and sections around an element, outermost first. A hidden
// element with none is on another page of the application, and out of reach.
func collapsedAround(s *target.Screen, i int) (path []int, reachable bool) {
	if !s.Nodes[i].Is(backends.Hidden) {
		return nil, true
	}
	for p := range s.Ancestors(i) {
		if collapsed(s, p) {
			path = slices.Insert(path, 0, p)
		}
	}
	return path, len(path) > 0 && !s.Nodes[path[0]].Is(backends.Hidden)
}

// contentKnown reports whether the platform tells what a collapsed container holds. It does not for a field whose
// label can only be told from where it lies, once it shows.
func contentKnown(s *target.Screen, container int) bool {
	content := descendants(s, container)
	hidden := func(n backends.Node) bool { return n.Is(backends.Hidden) }
	unlabelled := func(n backends.Node) bool { return n.Role == backends.RoleTextbox && n.Name+n.Label == "" }
	return slices.ContainsFunc(content, hidden) && !slices.ContainsFunc(content, unlabelled)
}

// formerTab finds on the live screen the tab that was current before another of its list was opened. It is -1 when
// what was opened is no tab.
func formerTab(before, live *target.Screen, opened backends.Ref) int {
	i := before.Find(opened)
	if i < 0 || before.Nodes[i].Role != backends.RoleTab {
		return -1
	}
	for _, tab := range before.ChildrenWith(before.Nodes[i].Parent, backends.RoleTab) {
		if before.Nodes[tab].Is(backends.Selected) {
			return live.Find(before.Nodes[tab].Ref)
		}
	}
	return -1
}

// sameParent reports whether two elements, each on its own reading of the screen, have one parent.
func sameParent(a *target.Screen, i int, b *target.Screen, j int) bool {
	p := a.Nodes[i].Parent
	q := b.Nodes[j].Parent
	return p >= 0 && q >= 0 && a.Nodes[p].Ref == b.Nodes[q].Ref
}
