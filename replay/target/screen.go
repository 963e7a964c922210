package target

import (
	"fmt"
	"slices"

	"github.com/reprise/reprise/backends"
)

// Screen is a snapshot, with the columns that were read in full because their rows did not all show.
type Screen struct {
	*backends.Snapshot
	Columns []Column `json:"columns,omitempty"`

	index *index
}

// Column is the text in one column of a table, for every row.
type Column struct {
	Table backends.Ref `json:"table"`
	Index int          `json:"index"`
	Cells []string     `json:"cells"`
}

// Enclosing returns the nearest ancestor that has one of the roles, or -1.
func (s *Screen) Enclosing(i int, roles ...backends.Role) int {
	for p := range s.Ancestors(i) {
		if slices.Contains(roles, s.Nodes[p].Role) {
			return p
		}
	}
	return -1
}

// Root returns the window or dialog that a node belongs to, which may be the node itself.
func (s *Screen) Root(i int) int {
	for s.Nodes[i].Parent >= 0 && s.Nodes[i].Role != backends.RoleDialog {
		i = s.Nodes[i].Parent
	}
	return i
}

// TopDialog returns the application's top-most dialog, or -1.
func (s *Screen) TopDialog() int {
	top := -1
	for i := range s.Nodes {
		if n := &s.Nodes[i]; n.Role == backends.RoleDialog && !n.Is(backends.Hidden) && (top < 0 || !s.Above(top, i)) {
			top = i
		}
	}
	return top
}

// Above reports whether node i is in a higher window than node j.
func (s *Screen) Above(i, j int) bool {
	level := func(n int) int {
		return slices.IndexFunc(s.Windows, func(w backends.Window) bool { return w.ID == s.Nodes[n].Window })
	}
	return level(i) > level(j)
}

// ChildrenWith lists the children of a node that have a role.
func (s *Screen) ChildrenWith(i int, role backends.Role) []int {
	return slices.DeleteFunc(slices.Collect(s.Children(i)), func(c int) bool { return s.Nodes[c].Role != role })
}

// Cell returns a row's cell in a column, or -1.
func (s *Screen) Cell(row, column int) int {
	for c := range s.Children(row) {
		if s.Nodes[c].Index == column {
			return c
		}
	}
	return -1
}

// Header names a column of a table: by its header, or else by its number.
func (s *Screen) Header(table, column int) string {
	for c := range s.Children(table) {
		n := &s.Nodes[c]
		if n.Role == backends.RoleRow {
			break
		}
		if n.Role == backends.RoleHeader && n.Index == column && n.Name != "" {
			return n.Name
		}
	}
	return fmt.Sprint("#", column+1)
}

// Navigation reports whether a table is a tree of places in the application rather than of records:
// it has rows that open, and no headers.
func (s *Screen) Navigation(table int) bool {
	if s.index == nil {
		return s.navigation(table)
	}
	is, known := s.index.navigation[table]
	if !known {
		is = s.navigation(table)
		s.index.navigation[table] = is
	}
	return is
}

func (s *Screen) navigation(table int) bool {
	opens := false
	for _, n := range s.Nodes[table:s.End(table)] {
		if n.Role == backends.RoleHeader && n.Name != "" {
			return false
		}
		opens = opens || n.Is(backends.Expandable)
	}
	return opens
}

// Text is what an element shows: a field's content, or else its name.
func (s *Screen) Text(i int) string {
	n := &s.Nodes[i]
	if holdsValue(n.Role) {
		return n.Value
	}
	return n.Name
}

func holdsValue(r backends.Role) bool {
	return r == backends.RoleTextbox || r == backends.RoleCombobox
}

// IsControl reports whether elements of a role are there to be clicked or filled.
func IsControl(r backends.Role) bool {
	switch r {
	case backends.RoleButton, backends.RoleExpander, backends.RoleLink, backends.RoleTextbox, backends.RoleCheckbox,
		backends.RoleRadio, backends.RoleCombobox, backends.RoleOption, backends.RoleSlider, backends.RoleMenuItem,
		backends.RoleTab, backends.RoleHeader, backends.RoleCell, backends.RoleCanvas:
		return true
	}
	return false
}

// rowGap is half the line between two rows, which belongs to neither.
const rowGap = 2

// Control returns the element that a click at a point acts on: the control around a label or an icon,
// or else whatever lies there. It is -1 outside the application.
func (s *Screen) Control(p backends.Point) int {
	i := s.At(p)
	if i < 0 {
		return -1
	}
	if s.Nodes[i].Role == backends.RoleScroll && i+1 < len(s.Nodes) && s.Nodes[i+1].Role == backends.RoleTable {
		i++
	}
	if s.Nodes[i].Role == backends.RoleTable { // A tree's arrows and indents lie beside its rows' cells.
		for _, row := range s.ChildrenWith(i, backends.RoleRow) {
			if r := s.Nodes[row].Bounds; p.Y >= r.Y-rowGap && p.Y < r.Y+r.H+rowGap {
				return row
			}
		}
	}
	if !IsControl(s.Nodes[i].Role) {
		for a := range s.Ancestors(i) {
			if IsControl(s.Nodes[a].Role) && s.Nodes[a].Window == s.Nodes[i].Window && s.Nodes[a].Bounds.Contains(p) {
				return a
			}
		}
	}
	return i
}
