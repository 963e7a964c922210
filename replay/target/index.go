package target

import (
	"iter"
	"slices"
	"sort"

	"github.com/reprise/reprise/backends"
)

// index remembers answers that each take a pass over the screen, for a call that asks them of many
// elements. It lasts for that call alone, since a screen may be changed between calls.
type index struct {
	navigation map[int]bool
	recordText []string
	// byTop is the elements that have a place, from the top down.
	byTop []placed
}

type placed struct {
	node, top int
	// reach is the lowest line at which this element, or any before it, could label a field.
	reach int
}

// indexed gives the screen with an index, to be used until the caller returns.
func (s *Screen) indexed() *Screen {
	if s.index != nil {
		return s
	}
	return &Screen{s.Snapshot, s.Columns, &index{navigation: map[int]bool{}}}
}

// near yields, in no set order, at least those elements that lie level with a field or near enough above
// it to be its label.
func (s *Screen) near(field backends.Rect) iter.Seq[int] {
	return func(yield func(int) bool) {
		if s.index == nil {
			for i := 0; i < len(s.Nodes) && yield(i); i++ {
			}
			return
		}
		all := s.fromTheTop()
		below := sort.Search(len(all), func(i int) bool { return all[i].top > field.Y+max(field.H, overlap) })
		for i := below - 1; i >= 0 && all[i].reach >= field.Y && yield(all[i].node); i-- {
		}
	}
}

func (s *Screen) fromTheTop() []placed {
	if s.index.byTop != nil {
		return s.index.byTop
	}
	all := []placed{}
	for i := range s.Nodes {
		if n := &s.Nodes[i]; (isText(n) || IsControl(n.Role)) && !n.Bounds.Empty() {
			all = append(
				all,
				placed{i, n.Bounds.Y, n.Bounds.Y + 3*n.Bounds.H},
			) // A label is at most twice its height above.
		}
	}
	slices.SortFunc(all, func(a, b placed) int { return a.top - b.top })
	for i := 1; i < len(all); i++ {
		all[i].reach = max(all[i].reach, all[i-1].reach)
	}
	s.index.byTop = all
	return all
}
