//go:build linux

package linux

import (
	"errors"
	"fmt"

	"github.com/reprise/reprise/backends"
)

const (
	// revealTries allows for nested scrolling areas, and for rows whose heights are found as they show.
	revealTries = 24
)

const (
	rowsPerNotch = 3 // Qt's default
	maxNotches   = 2000
)

// move is a scroll that brings something nearer to view.
type move struct {
	area       int // position of the element that scrolls
	horizontal bool
	pixels     int
	rows       int // instead of pixels, in a table
	spare      int // rows of that table that are out of view
}

// nextMove gives the zero move when the element is in view.
func nextMove(s *backends.Snapshot, i, row int) (move, error) {
	target := s.Nodes[i].Bounds
	if table := &s.Nodes[i]; table.Role == backends.RoleTable && row >= 0 && (table.Rows > 0 || row > 0) {
		if row >= table.Rows {
			return move{}, fmt.Errorf("the table has no row %d", row)
		}
		var m move
		i, m = rowMove(s, i, row)
		if m.rows != 0 {
			return m, nil
		}
		target = s.Nodes[i].Bounds
		target.X = table.Bounds.X
		target.W = 1 // a row is in view at any sideways position
	}
	for p := range s.Ancestors(i) {
		area := &s.Nodes[p]
		if area.Role != backends.RoleScroll && area.Role != backends.RoleTable || area.Window != s.Nodes[i].Window {
			continue
		}
		if dy := shortfall(target.Y, target.H, area.Bounds.Y, area.Bounds.H); dy != 0 {
			return move{area: p, pixels: dy}, nil
		}
		if dx := shortfall(target.X, target.W, area.Bounds.X, area.Bounds.W); dx != 0 {
			return move{area: p, pixels: dx, horizontal: true}, nil
		}
		target = target.Intersect(area.Bounds)
	}
	if s.Visible(i).Empty() {
		return move{}, errors.New("the element lies outside its window, in nothing that scrolls")
	}
	return move{}, nil
}

// rowMove finds the row if all of it is in view, or else the move that puts it in the middle.
func rowMove(s *backends.Snapshot, table, row int) (int, move) {
	found := table
	first := 0
	count := 0
	tallest := 0
	for c := range s.Children(table) {
		if n := &s.Nodes[c]; n.Role == backends.RoleRow {
			count++
			if count == 1 {
				first = n.Index
			}
			tallest = max(tallest, n.Bounds.H)
			if n.Index == row {
				found = c
			}
		}
	}
	edge := row == first && row > 0 || row == first+count-1
	if found != table && (!edge || 4*s.Nodes[found].Bounds.H >= 3*tallest) {
		return found, move{}
	}
	return found, move{area: table, rows: row - first - count/2, spare: max(s.Nodes[table].Rows-count+1, 1)}
}

// shortfall is how far to scroll to centre a span that does not fit in view. One that is larger than
// the view needs only to cover its middle.
func shortfall(start, size, viewStart, viewSize int) int {
	middle := viewStart + viewSize/2
	if start >= viewStart && start+size <= viewStart+viewSize ||
		size >= viewSize && start <= middle && middle < start+size {
		return 0
	}
	return start + size/2 - middle
}

// placeless finds the outermost of an element and its ancestors that is scrolled away with no known
// place, or -1, and the area that scrolls it.
func placeless(s *backends.Snapshot, i int) (area, lost int) {
	area, lost = -1, -1
	for ; i >= 0; i = s.Nodes[i].Parent {
		if n := &s.Nodes[i]; n.Is(backends.Offscreen) && n.Bounds.Empty() {
			area, lost = -1, i
		} else if lost >= 0 && area < 0 && n.Role == backends.RoleScroll {
			area = i
		}
	}
	return area, lost
}
