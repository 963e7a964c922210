package outline

import (
	"slices"
	"strings"

	"github.com/reprise/reprise/backends"
)

// Item is a node with its children. Its Parent is ignored, and a zero Window is its parent's.
type Item struct {
	backends.Node
	Children []*Item
}

// Fill sets a snapshot's nodes, and marks those that its windows and scrolling containers hide.
func Fill(s *backends.Snapshot, roots []*Item) {
	var add func(it *Item, parent int)
	add = func(it *Item, parent int) {
		n := it.Node
		i := len(s.Nodes)
		n.Parent = parent
		if parent >= 0 {
			n.State |= s.Nodes[parent].State & backends.Hidden
			if n.Window == 0 {
				n.Window = s.Nodes[parent].Window
			}
		}
		s.Nodes = append(s.Nodes, n)
		if !n.Is(backends.Hidden) && !n.Bounds.Empty() && s.Visible(i).Empty() {
			s.Nodes[i].State |= backends.Offscreen
		}
		for _, child := range it.Children {
			add(child, i)
		}
	}
	for _, root := range roots {
		add(root, -1)
	}
}

// Texts lists what an item and its descendants show as text, apart from the captions of controls.
func (it *Item) Texts() []string {
	switch it.Role {
	case backends.RoleLabel, backends.RoleHeading, backends.RoleLink:
		if it.Name != "" {
			return []string{it.Name}
		}
	case backends.RoleTextbox, backends.RoleCombobox:
		if it.Value == "" {
			return nil
		}
		return []string{it.Value}
	}
	var texts []string
	for _, child := range it.Children {
		texts = append(texts, child.Texts()...)
	}
	return texts
}

// Untitled names a dialog that has no title after its first text, which is an alert's headline.
func (it *Item) Untitled() {
	if texts := it.Texts(); it.Name == "" && len(texts) > 0 {
		it.Name = texts[0]
	}
}

// Cell makes an item a table's cell. Its text moves into its name, and of its descendants only those
// stay that keep says are controls of their own.
func (it *Item) Cell(column int, keep func(*Item) bool) {
	if texts := it.Texts(); len(texts) > 0 {
		it.Name = strings.Join(texts, " ")
	}
	it.Role, it.Index, it.Children = backends.RoleCell, column, Controls(it.Children, keep)
}

// Controls finds the nearest items that are more than text, pictures or plain containers, and that pass a test.
func Controls(items []*Item, keep func(*Item) bool) []*Item {
	var kept []*Item
	for _, it := range items {
		passive := it.Role == backends.RoleLabel || it.Role == backends.RoleGroup || it.Role == backends.RoleImage
		if !passive && keep(it) {
			kept = append(kept, it)
		} else {
			kept = append(kept, Controls(it.Children, keep)...)
		}
	}
	return kept
}

// Table gives a table its headers and rows. Headers stay put while rows scroll, so the part of a row
// that lies under them is cut off, and a row that lies wholly there is left out.
func (it *Item) Table(headers, rows []*Item) {
	var band backends.Rect
	for i, header := range headers {
		header.Role = backends.RoleHeader
		header.Index = i
		header.Children = nil
		band = band.Union(header.Bounds)
	}
	rows = slices.DeleteFunc(rows, func(row *Item) bool {
		if !band.Empty() && !row.Bounds.Empty() {
			row.cutAbove(band.Y + band.H)
			return row.Bounds.Empty()
		}
		return false
	})
	it.Role = backends.RoleTable
	it.Children = slices.Concat(headers, rows)
}

func (it *Item) cutAbove(y int) {
	if cut := y - it.Bounds.Y; cut > 0 {
		it.Bounds.Y = y
		it.Bounds.H = max(it.Bounds.H-cut, 0)
		for _, child := range it.Children {
			child.cutAbove(y)
		}
	}
}
