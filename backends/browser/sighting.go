package browser

import (
	"math"

	"github.com/chromedp/cdproto/cdp"
)

// sighting is an element as our script describes it. A script cannot learn the browser's number for an element,
// and by the time that we could ask, a click may have removed it or left the page.
type sighting struct {
	// Tags are its own and its ancestors', nearest first.
	Tags []string `json:"tags"`
	ID   string   `json:"id"`
	Name string   `json:"name"`
	// Box is in the viewport, which was scrolled by Scroll.
	Box    [4]float64 `json:"box"`
	Scroll [2]float64 `json:"scroll"`
	Value  string     `json:"value"`
}

// find gives the element of a layout that was sighted, or 0. Of those that are built alike, it is the nearest.
func (s *sighting) find(l *layout) (found cdp.BackendNodeID) {
	if s == nil || len(s.Tags) == 0 {
		return 0
	}
	least := math.Inf(1)
	for i, id := range l.Nodes.BackendNodeID {
		if l.text(int64(l.Nodes.NodeName[i])) != s.Tags[0] || !s.fits(l, id) {
			continue
		}
		if d := s.distance(l, id); d < least {
			found = id
			least = d
		}
	}
	return found
}

func (s *sighting) fits(l *layout, id cdp.BackendNodeID) bool {
	if l.attribute(id, "id") != s.ID || l.attribute(id, "name") != s.Name {
		return false
	}
	for _, tag := range s.Tags {
		for l.tag(id) == "SLOT" {
			id = l.parent(id)
		}
		if l.tag(id) != tag {
			return false
		}
		id = l.parent(id)
	}
	return true
}

// distance compares boxes both in the viewport and in the document, since the page may have scrolled.
func (s *sighting) distance(l *layout, id cdp.BackendNodeID) float64 {
	box := l.bounds(id)
	dx := float64(box.X) - s.Box[0]
	dy := float64(box.Y) - s.Box[1]
	inDocument := math.Hypot(dx+l.ScrollOffsetX/l.scale-s.Scroll[0], dy+l.ScrollOffsetY/l.scale-s.Scroll[1])
	return min(math.Hypot(dx, dy), inDocument) + math.Hypot(float64(box.W)-s.Box[2], float64(box.H)-s.Box[3])
}
