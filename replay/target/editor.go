package target

import (
	"slices"

	"github.com/reprise/reprise/backends"
)

// editorInset is how far an editor's corner may lie from its cell's. An editor may be wider or taller than its cell.
const editorInset = 8

// CellUnder returns the cell that a grid's editor stands for, or -1 for a field of a form. Toolkits list an editor
// inside its cell, beside the grid or not at all, so it is known by where it lies.
func CellUnder(s *Screen, editor backends.Node) int {
	listed := s.Find(editor.Ref)
	besideGrid := listed >= 0 && s.Enclosing(listed, backends.RoleTable) < 0
	box := editor.Bounds
	point := backends.Point{X: box.X + min(box.W/2, editorInset), Y: box.Y + min(box.H/2, editorInset)}
	for i := range s.Nodes {
		cell := &s.Nodes[i]
		if cell.Role != backends.RoleCell || cell.Window != editor.Window || !cell.Bounds.Contains(point) {
			continue
		}
		if !besideGrid || s.Root(i) == s.Root(listed) && aligned(cell.Bounds, box) {
			return i
		}
	}
	return -1
}

func aligned(cell, editor backends.Rect) bool {
	return max(cell.X-editor.X, editor.X-cell.X, cell.Y-editor.Y, editor.Y-cell.Y) <= editorInset
}

// CellAt returns the cell that has the place which another had on an earlier screen, or -1. A grid may give its
// cells new handles whenever it changes.
func CellAt(s, earlier *Screen, cell int) int {
	row := &earlier.Nodes[earlier.Nodes[cell].Parent]
	if row.Parent < 0 {
		return -1
	}
	table := s.Find(earlier.Nodes[row.Parent].Ref)
	if table < 0 {
		return -1
	}
	for _, r := range s.ChildrenWith(table, backends.RoleRow) {
		if s.Nodes[r].Index == row.Index {
			return s.Cell(r, earlier.Nodes[cell].Index)
		}
	}
	return -1
}

// MovedCell returns the cell that one on an earlier screen has become after a sort, or -1. It is the only cell of
// that column to pass a test, and no other row's did before.
func MovedCell(s, earlier *Screen, cell int, shows func(*backends.Node) bool) int {
	list := earlier.Nodes[max(earlier.Enclosing(cell, backends.RoleTable), 0)].Ref
	showing := func(on *Screen) (cells []int) {
		table := on.Find(list)
		if table < 0 {
			return nil
		}
		for _, row := range on.ChildrenWith(table, backends.RoleRow) {
			if i := on.Cell(row, earlier.Nodes[cell].Index); i >= 0 && shows(&on.Nodes[i]) {
				cells = append(cells, i)
			}
		}
		return cells
	}
	now := showing(s)
	if len(now) != 1 || slices.ContainsFunc(showing(earlier), func(i int) bool { return i != cell }) {
		return -1
	}
	return now[0]
}

// TakesText reports whether an element is a field that holds typed text, whatever its role.
func TakesText(n *backends.Node) bool {
	switch n.Role {
	case backends.RoleTextbox:
		return true
	case backends.RoleCombobox:
		return n.Is(backends.Editable)
	}
	return n.Value != "" && n.Role != backends.RoleSlider
}
