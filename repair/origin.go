package repair

import (
	"cmp"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/replay/target"
)

// origin is a target as the demonstration had it.
type origin struct {
	screen *target.Screen
	node   int
	// picture is the bundle's picture of the screen, or nil.
	picture []byte
}

// originOf finds a step's target in the bundle's outlines. Where several have it, the one most like
// the live screen is taken.
func originOf(b *bundles.Bundle, s *bundles.Step, live *target.Screen) (origin, bool) {
	t := cmp.Or(s.Was, s.Target())
	if t == nil {
		return origin{}, false
	}
	var best origin
	most := -1.0
	for i := range b.Outlines {
		screen := &target.Screen{Snapshot: &b.Outlines[i].Snapshot}
		found := target.Matches(screen, landmark(t), bundles.Values{})
		if len(found) != 1 {
			continue
		}
		if share := target.Overlap(screen, found[0], live); share > most {
			best = origin{screen: screen, node: found[0], picture: b.Files[b.Outlines[i].Picture]}
			most = share
		}
	}
	return best, most >= 0
}

// Recorded gives a step's element as the demonstration had it, or nil. Where several screens have it, the one most like
// that of the step before is taken, which may be nil.
func Recorded(b *bundles.Bundle, s *bundles.Step, before *View) *View {
	like := &target.Screen{Snapshot: &backends.Snapshot{}}
	if before != nil {
		like = before.Screen
	}
	if from, ok := originOf(b, s, like); ok {
		return from.view()
	}
	return nil
}

// sameScreen is the share of a recorded screen's other controls that a live one must have to be taken for it.
const sameScreen = 0.5

// resembles reports whether a live screen is the recorded one.
func (o origin) resembles(live *target.Screen) bool {
	return target.Overlap(o.screen, o.node, live) >= sameScreen
}

func (o origin) view() *View {
	return &View{Screen: o.screen, Node: o.node, Picture: o.picture, Area: o.screen.Bounds()}
}

// landmark is the part of the screen that a target depends on, whatever the record. That is the target itself, or
// for a record's row its column's header.
func landmark(t *bundles.Target) *bundles.Target {
	if t.Role == backends.RoleRow && len(t.Params()) > 0 {
		return &bundles.Target{Role: backends.RoleHeader, Name: t.Column}
	}
	return t
}

// The sides of a control, and their number.
const (
	left = iota
	right
	above
	below
	sides
)

// neighbours are the nearest controls on each side, among those that count.
func neighbours(s *target.Screen, i int, counts func(target.Key) bool) [sides]target.Key {
	var nearest [sides]target.Key
	var least [sides]int
	for _, j := range s.ShowingControls() {
		key := s.Key(j)
		if j == i || s.Nodes[j].Window != s.Nodes[i].Window || !counts(key) {
			continue
		}
		side, distance, ok := sideOf(s.Nodes[i].Bounds, s.Nodes[j].Bounds)
		if ok && (nearest[side] == target.Key{} || distance < least[side]) {
			nearest[side] = key
			least[side] = distance
		}
	}
	return nearest
}

// sideOf says on which side of one box another lies, and how far. It is false for one in neither its row nor its column.
func sideOf(own, other backends.Rect) (side, distance int, ok bool) {
	dx := other.Center().X - own.Center().X
	dy := other.Center().Y - own.Center().Y
	sameRow := other.Y < own.Y+own.H && own.Y < other.Y+other.H
	sameColumn := other.X < own.X+own.W && own.X < other.X+other.W
	switch {
	case sameRow && dx > 0:
		return right, dx, true
	case sameRow:
		return left, -dx, true
	case sameColumn && dy > 0:
		return below, dy, true
	case sameColumn:
		return above, -dy, true
	}
	return 0, 0, false
}

// relativeCentre is an element's middle, as shares of its window's size.
func relativeCentre(s *target.Screen, i int) (x, y float64) {
	window, _ := s.Window(s.Nodes[i].Window)
	centre := s.Nodes[i].Bounds.Center()
	x = float64(centre.X-window.Bounds.X) / float64(max(window.Bounds.W, 1))
	y = float64(centre.Y-window.Bounds.Y) / float64(max(window.Bounds.H, 1))
	return x, y
}

// ancestry names the containers that an outline keeps, nearest first.
func ancestry(s *target.Screen, i int) []target.Key {
	var path []target.Key
	for p := range s.Ancestors(i) {
		n := &s.Nodes[p]
		onlyLayout := n.Role == backends.RoleScroll || n.Role == backends.RoleGroup && n.Name == ""
		switch {
		case n.Role == backends.RoleWindow || n.Role == backends.RoleDialog:
			path = append(path, target.Key{Role: n.Role})
		case !onlyLayout:
			path = append(path, target.Key{Role: n.Role, Text: target.Fold(n.Name)})
		}
	}
	return path
}
