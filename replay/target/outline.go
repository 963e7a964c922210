package target

import (
	"github.com/reprise/reprise/backends"
)

// Outline reduces a screen to its controls and the containers that tell them apart, with their labels
// spelt out and no record's data. Places count from the screen's corner. Sections are kept when
// wanted says so of their leading text, which might otherwise be anything. The second result gives,
// for each element kept, its position on the screen.
func Outline(s *Screen, k Known, wanted func(text string) bool) (backends.Snapshot, []int) {
	k.public = k.publicValues()
	d := describer{s.indexed(), k}
	corner := s.Bounds()
	shift := func(r backends.Rect) backends.Rect {
		r.X -= corner.X
		r.Y -= corner.Y
		return r
	}
	var outline backends.Snapshot
	ids := map[backends.WindowID]backends.WindowID{}
	for i, w := range s.Windows {
		ids[w.ID] = backends.WindowID(i + 1)
		outline.Windows = append(outline.Windows, backends.Window{ID: ids[w.ID], Kind: w.Kind, Bounds: shift(w.Bounds)})
	}
	var kept []int
	nearest := make([]int, len(s.Nodes)) // each element's own position in the outline, or its nearest kept ancestor's
	for i, n := range s.Nodes {
		nearest[i] = -1
		if n.Parent >= 0 {
			nearest[i] = nearest[n.Parent]
		}
		bare, ok := d.bare(i, wanted)
		if !ok {
			continue
		}
		bare.Parent = nearest[i]
		bare.Window = ids[n.Window]
		bare.Bounds = shift(n.Bounds)
		nearest[i] = len(kept)
		outline.Nodes = append(outline.Nodes, bare)
		kept = append(kept, i)
	}
	return outline, kept
}

// Overlap is the share of the other controls in a recorded element's window that a live screen shows. Menu bars
// are left out, since they are the same on every page, and so is a toolbar that has gone as a whole.
func Overlap(recorded *Screen, node int, live *Screen) float64 {
	recorded, live = recorded.indexed(), live.indexed()
	present := live.Census(live.ShowingControls())
	var all, found, tools, toolsFound int
	for _, i := range recorded.Controls() {
		if i == node || recorded.Root(i) != recorded.Root(node) || recorded.Enclosing(i, backends.RoleMenuBar) >= 0 {
			continue
		}
		shows := min(present[recorded.Key(i)], 1)
		all++
		found += shows
		if recorded.Enclosing(i, backends.RoleToolbar) >= 0 {
			tools++
			toolsFound += shows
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
