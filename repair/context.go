package repair

import (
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
		if share := target.Overlap(o.Screen, o.Node, live); share > most {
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

// neighbours are the nearest controls to the left, to the right, above and below, among those that pass a test.
func neighbours(s *target.Screen, i int, counts func(target.Key) bool) [4]target.Key {
	var nearest [4]target.Key
	var least [4]int
	at := s.Nodes[i].Bounds
	for _, j := range s.ShowingControls() {
		r := s.Nodes[j].Bounds
		k := s.Key(j)
		if j == i || s.Nodes[j].Window != s.Nodes[i].Window || !counts(k) {
			continue
		}
		side, gap := -1, 0
		switch dx, dy := r.Center().X-at.Center().X, r.Center().Y-at.Center().Y; {
		case r.Y < at.Y+at.H && at.Y < r.Y+r.H:
			side = min(max(dx, 0), 1)
			gap = max(dx, -dx)
		case r.X < at.X+at.W && at.X < r.X+r.W:
			side = 2 + min(max(dy, 0), 1)
			gap = max(dy, -dy)
		}
		if side >= 0 && (nearest[side] == target.Key{} || gap < least[side]) {
			nearest[side] = k
			least[side] = gap
		}
	}
	return nearest
}

// ancestry names the containers that an outline keeps, nearest first.
func ancestry(s *target.Screen, i int) []target.Key {
	var path []target.Key
	for p := range s.Ancestors(i) {
		switch n := &s.Nodes[p]; n.Role {
		case backends.RoleScroll:
		case backends.RoleWindow, backends.RoleDialog:
			path = append(path, target.Key{Role: n.Role})
		default:
			if n.Role != backends.RoleGroup || n.Name != "" {
				path = append(path, target.Key{Role: n.Role, Text: target.Fold(n.Name)})
			}
		}
	}
	return path
}
