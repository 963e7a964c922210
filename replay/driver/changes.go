package driver

import (
	"hash/maphash"
	"strings"
	"time"

	"github.com/reprise/reprise/backends"
)

const (
	// oneFrame is how long a new layout must last to be believed. Toolkits lay out at 60 Hz.
	oneFrame = 17 * time.Millisecond
	// afterMotion is how long an element that was seen moving must hold still.
	afterMotion = 150 * time.Millisecond
)

var contentSeed = maphash.MakeSeed()

// changes follows the screen from one reading to the next, and knows how long its parts have been as they are.
type changes struct {
	previous *backends.Snapshot
	// content is the screen's contentHash, which has been the same since contentSince.
	content      uint64
	contentSince time.Time
	places       map[backends.Ref]place
	layouts      map[backends.WindowID]layout
}

// place is where an element is, and since when.
type place struct {
	bounds backends.Rect
	since  time.Time
	// moving is set when it came there soon after another move.
	moving bool
}

// layout is how many elements a window has, and since when. One that comes or goes may yet shift the others.
type layout struct {
	count int
	since time.Time
}

// observe takes in a new reading, which has been true since a time.
func (c *changes) observe(s *backends.Snapshot, now time.Time) {
	places := make(map[backends.Ref]place, len(s.Nodes))
	counts := map[backends.WindowID]int{}
	gained := map[backends.WindowID]bool{}
	for i := range s.Nodes {
		n := &s.Nodes[i]
		counts[n.Window]++
		p, known := c.placeBefore(s, i)
		switch {
		case !known:
			gained[n.Window] = true
			p = place{bounds: n.Bounds, since: now}
		case p.bounds != n.Bounds:
			moving := now.Sub(p.since) < afterMotion && !p.bounds.Empty()
			p = place{bounds: n.Bounds, since: now, moving: moving}
		}
		places[n.Ref] = p
	}
	layouts := map[backends.WindowID]layout{}
	for window, count := range counts {
		layouts[window] = c.layouts[window]
		if gained[window] || layouts[window].count != count {
			layouts[window] = layout{count: count, since: now}
		}
	}
	if content := contentHash(s); content != c.content {
		c.content = content
		c.contentSince = now
	}
	c.previous = s
	c.places = places
	c.layouts = layouts
}

// placeBefore is where a node of a new reading was in the last one. Some toolkits give an element a new
// handle at each reading, so one with the same index and bounds counts as the same.
func (c *changes) placeBefore(s *backends.Snapshot, i int) (p place, known bool) {
	p, known = c.places[s.Nodes[i].Ref]
	if known || c.previous == nil || len(c.previous.Nodes) != len(s.Nodes) {
		return p, known
	}
	old := &c.previous.Nodes[i]
	return c.places[old.Ref], old.Bounds == s.Nodes[i].Bounds
}

// stillAt is when an element will have held still for long enough, if nothing changes.
func (c *changes) stillAt(n *backends.Node) time.Time {
	p := c.places[n.Ref]
	if p.moving {
		return p.since.Add(afterMotion)
	}
	if since := c.layouts[n.Window].since; since.After(p.since) {
		return since.Add(oneFrame)
	}
	return p.since.Add(oneFrame)
}

// contentHash changes with anything but clocks, counters, focus, selection and what fields hold.
func contentHash(s *backends.Snapshot) uint64 {
	var h maphash.Hash
	h.SetSeed(contentSeed)
	for i := range s.Nodes {
		n := &s.Nodes[i]
		maphash.WriteComparable(&h, n.Role)
		maphash.WriteComparable(&h, n.State&^(backends.Focused|backends.Selected))
		maphash.WriteComparable(&h, n.Rows)
		if n.Role == backends.RoleCell || !strings.ContainsAny(n.Name, "0123456789") {
			h.WriteString(n.Name)
		}
	}
	return h.Sum64()
}
