package target

import (
	"slices"

	"github.com/reprise/reprise/backends"
)

// index remembers answers that each take a pass over the screen, for a call that asks them of many
// elements. It lasts for that call alone, since a screen may be changed between calls.
type index struct {
	navigation map[int]bool
	recordText []string
	// keys are the folded texts that may stand for a record in an id.
	keys map[string]bool
	// byTop is the elements that have a place, from the top down.
	byTop []placed
}

type placed struct {
	node, top int
	// reach is the lowest line at which this element, or any before it, could label a field.
	reach int
}

// fromTheTop lists the texts and controls that have a place, from the top down.
func (x *index) fromTheTop(nodes []backends.Node) []placed {
	if x.byTop != nil {
		return x.byTop
	}
	all := []placed{}
	for i := range nodes {
		if n := &nodes[i]; (isText(n) || IsControl(n.Role)) && !n.Bounds.Empty() {
			all = append(all, placed{node: i, top: n.Bounds.Y, reach: n.Bounds.Y + (1+maxGapAbove)*n.Bounds.H})
		}
	}
	slices.SortFunc(all, func(a, b placed) int { return a.top - b.top })
	for i := 1; i < len(all); i++ {
		all[i].reach = max(all[i].reach, all[i-1].reach)
	}
	x.byTop = all
	return all
}
