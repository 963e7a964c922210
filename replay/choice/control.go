package choice

import (
	"cmp"
	"slices"
	"strings"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/replay/target"
)

// Shown is the value that a control shows: a field's content, the chosen one of a group of radio buttons, or
// else the text on its face.
func Shown(s *target.Screen, i int) string {
	n := &s.Nodes[i]
	switch n.Role {
	case backends.RoleTextbox, backends.RoleCombobox:
		return n.Value
	case backends.RoleRadio:
		for _, radio := range Group(s, i) {
			if s.Nodes[radio].Is(backends.Checked) {
				return s.Caption(radio)
			}
		}
		return ""
	case backends.RoleGroup:
		var texts []string
		for _, part := range s.Nodes[i:s.End(i)] {
			if part.Role == backends.RoleLabel && !isOrnament(part.Name) {
				texts = append(texts, part.Name)
			}
		}
		return strings.Join(texts, " ")
	}
	return cmp.Or(n.Value, n.Name)
}

// Find finds a control of an earlier screen, or gives -1. On a form that was drawn anew it has another handle,
// and is the one of the same kind and names that lies in its place.
func Find(s *target.Screen, control *backends.Node) int {
	if i := s.Find(control.Ref); i >= 0 || control.Label+control.ID == "" {
		return i
	}
	return slices.IndexFunc(s.Nodes, func(n backends.Node) bool {
		alike := n.Role == control.Role && n.Label == control.Label && n.ID == control.ID
		return alike && n.Window == control.Window && Near(n.Bounds, control.Bounds, reach)
	})
}

// Read gives a control with what it shows as its value.
func Read(s *target.Screen, i int) backends.Node {
	n := s.Nodes[i]
	n.Value = Shown(s, i)
	return n
}

// isOrnament reports whether a text has no words, as an arrow has none.
func isOrnament(text string) bool { return len(target.Words(text)) == 0 }

// Caption is the text that asks for a control's value, for a control whose own text is that value.
func Caption(s *target.Screen, i int) string {
	n := &s.Nodes[i]
	if n.Role != backends.RoleRadio {
		if n.Name != "" && n.Name != Shown(s, i) {
			return n.Name
		}
		return cmp.Or(n.Label, target.Beside(s, i))
	}
	group := Group(s, i)
	for p := range s.Ancestors(i) {
		around := &s.Nodes[p]
		if around.Role != backends.RoleGroup || len(radiosIn(s, p)) > len(group) {
			break
		}
		if title := cmp.Or(around.Label, around.Name); title != "" {
			return title
		}
	}
	return target.Beside(s, group[0])
}

// Group lists the radio buttons that exclude each other with one, in reading order. No platform need say which
// they are, so they are those that follow each other in one container with no other control or caption between.
func Group(s *target.Screen, radio int) []int {
	group := []int{radio}
	for p := range s.Ancestors(radio) {
		if radios := radiosIn(s, p); len(radios) > 1 {
			group = runAround(s, radios, slices.Index(radios, radio))
			break
		}
	}
	checked := slices.DeleteFunc(slices.Clone(group), func(i int) bool { return !s.Nodes[i].Is(backends.Checked) })
	if len(checked) > 1 { // These are several groups, a line for each.
		group = slices.DeleteFunc(group, func(i int) bool { return !level(s.Nodes[i].Bounds, s.Nodes[radio].Bounds) })
	}
	InReadingOrder(s, group)
	if len(group) == 0 {
		return []int{radio}
	}
	return group
}

func radiosIn(s *target.Screen, container int) []int {
	var radios []int
	for i, end := container+1, s.End(container); i < end; i++ {
		if n := &s.Nodes[i]; n.Role == backends.RoleRadio && !n.Is(backends.Hidden) {
			radios = append(radios, i)
		}
	}
	return radios
}

// runAround gives the radio buttons on both sides of one, as far as nothing parts them.
func runAround(s *target.Screen, radios []int, at int) []int {
	first, last := at, at
	for first > 0 && !parted(s, radios[first-1], radios[first]) {
		first--
	}
	for last+1 < len(radios) && !parted(s, radios[last], radios[last+1]) {
		last++
	}
	return radios[first : last+1]
}

// parted reports whether a caption of neither lies between two radio buttons. A text that is indented, or follows
// a button on its line, only says more about that button.
func parted(s *target.Screen, a, b int) bool {
	left := min(s.Nodes[a].Bounds.X, s.Nodes[b].Bounds.X)
	return slices.ContainsFunc(s.Nodes[a+1:b], func(n backends.Node) bool {
		isText := n.Role == backends.RoleLabel || n.Role == backends.RoleHeading
		own := n.Name == s.Nodes[a].Name || n.Name == s.Nodes[b].Name
		return isText && !own && !isOrnament(n.Name) && n.Bounds.X <= left+indent
	})
}

// indent is less than the width of a radio button's own circle, in screen units.
const indent = 12

// level reports whether two areas lie on one line.
func level(a, b backends.Rect) bool {
	middle := a.Center().Y
	return middle >= b.Y && middle < b.Y+b.H
}

// InReadingOrder sorts elements by line, and then from the left.
func InReadingOrder(s *target.Screen, nodes []int) {
	slices.SortStableFunc(nodes, func(i, j int) int {
		a, b := s.Nodes[i].Bounds, s.Nodes[j].Bounds
		if level(a, b) || level(b, a) {
			return a.X - b.X
		}
		return a.Y - b.Y
	})
}

// Near reports whether two areas are at most a distance apart.
func Near(a, b backends.Rect, distance int) bool {
	margin := distance + 1
	grown := backends.Rect{X: a.X - margin, Y: a.Y - margin, W: a.W + 2*margin, H: a.H + 2*margin}
	return !a.Empty() && !grown.Intersect(b).Empty()
}

// TextField gives the field in which a control takes text, or -1.
func TextField(s *target.Screen, control int) int {
	for i, end := control, s.End(control); i < end; i++ {
		if takesText(&s.Nodes[i]) {
			return i
		}
	}
	return -1
}

func takesText(n *backends.Node) bool {
	return n.Role == backends.RoleTextbox && n.Is(backends.Editable) && !n.Is(backends.Secret)
}
