package repair

import (
	"slices"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/replay/target"
)

// Origin is a target as the demonstration had it.
type Origin struct {
	Screen *target.Screen
	Node   int
	// Picture is the bundle's picture of the screen, or nil.
	Picture []byte
}

// originOf finds a step's target in the bundle's outlines. Where several have it, the one most like
// the live screen is taken.
func originOf(b *bundles.Bundle, s *bundles.Step, live *target.Screen) (Origin, bool) {
	t := s.Target()
	if s.Was != nil {
		t = s.Was
	}
	if t == nil {
		return Origin{}, false
	}
	t = handle(t)
	var best Origin
	most := -1.0
	for i := range b.Outlines {
		screen := &target.Screen{Snapshot: &b.Outlines[i].Snapshot}
		found := target.Matches(screen, t, bundles.Values{})
		if len(found) != 1 {
			continue
		}
		o := Origin{screen, found[0], b.Files[b.Outlines[i].Picture]}
		if share := o.overlap(live); share > most {
			best, most = o, share
		}
	}
	return best, most >= 0
}

func (o Origin) view() *View {
	return &View{Screen: o.Screen, Node: o.Node, Picture: o.Picture, Area: o.Screen.Bounds()}
}

// handle is the part of the screen that a target depends on. For a record's row that is its column's header.
func handle(t *bundles.Target) *bundles.Target {
	if t.Role == backends.RoleRow && len(t.Params()) > 0 {
		return &bundles.Target{Role: backends.RoleHeader, Name: t.Column}
	}
	return t
}

// text is what names an element to a person.
func text(s *target.Screen, i int) string {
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

// key is how an element is recognised from one screen to another.
type key struct {
	role backends.Role
	text string
}

func keyOf(s *target.Screen, i int) key { return key{s.Nodes[i].Role, target.Fold(text(s, i))} }

// controls lists the named controls and places of a screen, hidden ones too.
func controls(s *target.Screen) []int {
	var all []int
	for i := 0; i < len(s.Nodes); i++ {
		switch n := &s.Nodes[i]; {
		case n.Role == backends.RoleRow && !s.Navigation(n.Parent):
			i = s.End(i) - 1
		case n.Role == backends.RoleCell || n.Role == backends.RoleOption || n.Role == backends.RoleSlider:
		case n.Role == backends.RoleButton && s.Enclosing(i, backends.RoleCombobox) >= 0:
		case (target.IsControl(n.Role) || n.Role == backends.RoleRow) && text(s, i) != "":
			all = append(all, i)
		}
	}
	return all
}

func showing(s *target.Screen) []int {
	return slices.DeleteFunc(controls(s), func(i int) bool { return s.Nodes[i].Is(backends.Hidden) })
}

func census(s *target.Screen, nodes []int) map[key]int {
	counts := map[key]int{}
	for _, i := range nodes {
		counts[keyOf(s, i)]++
	}
	return counts
}

// overlap is the share of the other controls in the origin's window that a live screen shows. Menu bars
// are left out, since they are the same on every page.
func (o Origin) overlap(live *target.Screen) float64 {
	present := census(live, showing(live))
	found, all := 0, 0
	for _, i := range controls(o.Screen) {
		if i != o.Node && o.Screen.Root(i) == o.Screen.Root(o.Node) && o.Screen.Enclosing(i, backends.RoleMenuBar) < 0 {
			all++
			found += min(present[keyOf(o.Screen, i)], 1)
		}
	}
	if all == 0 {
		return 1
	}
	return float64(found) / float64(all)
}

// neighbours are the nearest controls to the left, to the right, above and below, among those that pass a test.
func neighbours(s *target.Screen, i int, counts func(key) bool) [4]key {
	var nearest [4]key
	var least [4]int
	at := s.Nodes[i].Bounds
	for _, j := range showing(s) {
		r, k := s.Nodes[j].Bounds, keyOf(s, j)
		if j == i || s.Nodes[j].Window != s.Nodes[i].Window || !counts(k) {
			continue
		}
		side, gap := -1, 0
		switch dx, dy := r.Center().X-at.Center().X, r.Center().Y-at.Center().Y; {
		case r.Y < at.Y+at.H && at.Y < r.Y+r.H:
			side, gap = min(max(dx, 0), 1), max(dx, -dx)
		case r.X < at.X+at.W && at.X < r.X+r.W:
			side, gap = 2+min(max(dy, 0), 1), max(dy, -dy)
		}
		if side >= 0 && (nearest[side] == key{} || gap < least[side]) {
			nearest[side], least[side] = k, gap
		}
	}
	return nearest
}

// ancestry names the containers that an outline keeps, nearest first.
func ancestry(s *target.Screen, i int) []key {
	var path []key
	for p := range s.Ancestors(i) {
		switch n := &s.Nodes[p]; n.Role {
		case backends.RoleScroll:
		case backends.RoleWindow, backends.RoleDialog:
			path = append(path, key{role: n.Role})
		default:
			if n.Role != backends.RoleGroup || n.Name != "" {
				path = append(path, key{n.Role, target.Fold(n.Name)})
			}
		}
	}
	return path
}
