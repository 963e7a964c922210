package target

import (
	"slices"

	"github.com/reprise/reprise/backends"
)

// Caption is what names an element to a person.
func (s *Screen) Caption(i int) string {
	n := &s.Nodes[i]
	switch {
	case n.Role == backends.RoleRow:
		for c := range s.Children(i) {
			if s.Nodes[c].Name != "" {
				return s.Nodes[c].Name
			}
		}
	case n.Name != "" && n.Role != backends.RoleTextbox && n.Role != backends.RoleCombobox:
		return n.Name
	}
	return s.Label(i)
}

// Key is how an element is recognised from one screen to another.
type Key struct {
	Role backends.Role
	Text string
}

// Key recognises an element.
func (s *Screen) Key(i int) Key { return Key{s.Nodes[i].Role, Fold(s.Caption(i))} }

// Controls lists the named controls and places of a screen, hidden ones too.
func (s *Screen) Controls() []int {
	s = s.indexed()
	var all []int
	for i := 0; i < len(s.Nodes); i++ {
		switch n := &s.Nodes[i]; {
		case n.Role == backends.RoleRow && !s.Navigation(n.Parent):
			i = s.End(i) - 1
		case n.Role == backends.RoleCell || n.Role == backends.RoleOption || n.Role == backends.RoleSlider:
		case n.Role == backends.RoleButton && s.Enclosing(i, backends.RoleCombobox) >= 0:
		case (IsControl(n.Role) || n.Role == backends.RoleRow) && s.Caption(i) != "":
			all = append(all, i)
		}
	}
	return all
}

// ShowingControls is Controls without the hidden ones.
func (s *Screen) ShowingControls() []int {
	return slices.DeleteFunc(s.Controls(), func(i int) bool { return s.Nodes[i].Is(backends.Hidden) })
}

// Census counts elements by their keys.
func (s *Screen) Census(nodes []int) map[Key]int {
	s = s.indexed()
	counts := map[Key]int{}
	for _, i := range nodes {
		counts[s.Key(i)]++
	}
	return counts
}

// Overlap is the share of the other controls in a recorded element's window that a live screen shows. Menu bars
// are left out, since they are the same on every page, and so is a toolbar that has gone as a whole.
func Overlap(recorded *Screen, node int, live *Screen) float64 {
	recorded, live = recorded.indexed(), live.indexed()
	present := live.Census(live.ShowingControls())
	found := 0
	all := 0
	tools := 0
	toolsFound := 0
	for _, i := range recorded.Controls() {
		if i == node || recorded.Root(i) != recorded.Root(node) || recorded.Enclosing(i, backends.RoleMenuBar) >= 0 {
			continue
		}
		shows := min(present[recorded.Key(i)], 1)
		all, found = all+1, found+shows
		if recorded.Enclosing(i, backends.RoleToolbar) >= 0 {
			tools, toolsFound = tools+1, toolsFound+shows
		}
	}
	if toolsFound == 0 && tools < all {
		all -= tools
	}
	if all == 0 {
		return 1
	}
	return float64(found) / float64(all)
}
