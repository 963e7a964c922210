package target

import (
	"strings"

	"github.com/reprise/reprise/backends"
)

// Label returns the text that labels an element: what the application declares, for the element or
// for a wrapper around it; else a field's own name; else the nearest label by position. A section's
// label is the text that it starts with.
func (s *Screen) Label(i int) string {
	n := &s.Nodes[i]
	switch {
	case n.Label != "":
		return n.Label
	case n.Role == backends.RoleLabel || s.Opaque(i):
		return s.LabelBeside(i)
	case n.Role == backends.RoleGroup && n.Name == "":
		return s.leadingText(i)
	}
	box := i
	for p := range s.Ancestors(i) {
		if !s.wraps(p, i) {
			break
		}
		if s.Nodes[p].Label != "" {
			return s.Nodes[p].Label
		}
		if s.Nodes[p].Role != backends.RoleGroup {
			box = p
		}
	}
	if n.Name != "" && n.Name != n.Value {
		return n.Name
	}
	if !IsControl(n.Role) && n.Role != backends.RoleTable {
		return ""
	}
	if text := s.LabelBeside(box); text != "" {
		return text
	}
	return s.labelAbove(box)
}

// Opaque reports whether an element is a container that tells nothing of what it holds, as an
// application's own date field may be.
func (s *Screen) Opaque(i int) bool {
	return s.Nodes[i].Role == backends.RoleGroup && s.Nodes[i].Name == "" &&
		(i+1 == len(s.Nodes) || s.Nodes[i+1].Parent != i)
}

// wraps reports whether a container holds no field or label but the given element.
func (s *Screen) wraps(container, i int) bool {
	switch s.Nodes[container].Role {
	case backends.RoleCombobox:
		return true
	case backends.RoleGroup, backends.RoleScroll:
	default:
		return false
	}
	for j, end := container+1, s.End(container); j < end; j++ {
		role := s.Nodes[j].Role
		if (holdsValue(role) || role == backends.RoleLabel) && !s.Inside(j, i) && !s.Inside(i, j) {
			return false
		}
	}
	return true
}

func (s *Screen) leadingText(group int) string {
	for j := group + 1; j < len(s.Nodes) && s.Nodes[j].Parent >= group; j++ {
		switch n := &s.Nodes[j]; {
		case IsControl(n.Role):
			return ""
		case isText(n):
			return n.Name
		}
	}
	return ""
}

func isText(n *backends.Node) bool {
	return (n.Role == backends.RoleLabel || n.Role == backends.RoleHeading) && strings.TrimSpace(n.Name) != ""
}

// neighbour returns the text of the nearest label by a measure of distance, unless a field or a
// button is nearer. A negative distance rules an element out.
func (s *Screen) neighbour(i int, field backends.Rect, distance func(backends.Rect) int) string {
	best, least := -1, 0
	for j := range s.near(field) {
		n := &s.Nodes[j]
		blocks := IsControl(n.Role) && n.Role != backends.RoleSlider
		if !isText(n) && !blocks || n.Window != s.Nodes[i].Window || n.Is(backends.Hidden) || n.Bounds.Empty() {
			continue
		}
		if d := distance(
			n.Bounds,
		); d >= 0 && (best < 0 || d < least || d == least && j < best) && !s.Inside(j, i) &&
			!s.Inside(i, j) {
			best, least = j, d
		}
	}
	if best < 0 || !isText(&s.Nodes[best]) {
		return ""
	}
	return s.Nodes[best].Name
}

// overlap is how far a label may reach into its field, in screen units.
const overlap = 4

// LabelBeside is the text to the left of an element.
func (s *Screen) LabelBeside(i int) string {
	field := s.Nodes[i].Bounds
	return s.neighbour(i, field, func(r backends.Rect) int {
		gap := field.X + overlap - (r.X + r.W)
		if y := r.Center().Y; gap < 0 || y < field.Y || y >= field.Y+field.H {
			return -1
		}
		return gap + max(r.Y-field.Y, 0)
	})
}

func (s *Screen) labelAbove(i int) string {
	field := s.Nodes[i].Bounds
	return s.neighbour(i, field, func(r backends.Rect) int {
		gap := field.Y + overlap - (r.Y + r.H)
		if gap > 2*r.H || r.X >= field.X+field.W || r.X+r.W <= field.X {
			return -1
		}
		return gap
	})
}
