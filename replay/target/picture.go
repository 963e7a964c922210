package target

import (
	"fmt"
	"image"
	"slices"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/internal/vision"
)

// Spot searches a picture of the screen for one of a bundle's pictures, and makes each place that
// shows it an image with that Picture. Several places are then ambiguous like any other target, and a
// greyed one is disabled. The positions of later nodes may change.
func Spot(s *Screen, frame *backends.Frame, finder *vision.Finder, name string, picture *image.Gray) {
	for _, seen := range finder.Find(vision.Gray(frame.Image), picture) {
		bounds := frame.Screen(seen.Bounds)
		i := s.At(bounds.Center())
		if i < 0 || isText(&s.Nodes[i]) {
			continue
		}
		if s.Nodes[i].Role != backends.RoleImage || !s.Inferred {
			ref := backends.Ref(fmt.Sprint(name, bounds))
			i = s.adopt(i, backends.Node{Ref: ref, Window: s.Nodes[i].Window, Role: backends.RoleImage, Bounds: bounds})
		}
		s.Nodes[i].Picture = name
		if seen.Faded {
			s.Nodes[i].State |= backends.Disabled
		}
	}
}

// adopt adds a child to a node, in reading order among its other pictures, and returns its position.
func (s *Screen) adopt(parent int, n backends.Node) int {
	at := s.End(parent)
	for ; s.Nodes[at-1].Picture != "" && s.Nodes[at-1].Parent == parent; at-- {
		if b := s.Nodes[at-1].Bounds; b.Y+b.H <= n.Bounds.Center().Y || b.Y <= n.Bounds.Center().Y && b.X < n.Bounds.X {
			break
		}
	}
	for j := at; j < len(s.Nodes); j++ {
		if s.Nodes[j].Parent >= at {
			s.Nodes[j].Parent++
		}
	}
	n.Parent = parent
	s.Nodes = slices.Insert(s.Nodes, at, n)
	return at
}
