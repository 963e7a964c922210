package target

import (
	"fmt"
	"iter"
	"slices"
	"sort"
	"strings"

	"github.com/reprise/reprise/backends"
)

// Screen is a snapshot, with the columns that were read in full because their rows did not all show.
type Screen struct {
	*backends.Snapshot
	Columns []Column `json:"columns,omitempty"`

	index *index
}

// perception chooses how far the screen's elements are taken at their word.
func (s *Screen) perception() perception {
	if s.Inferred {
		return pixels{}
	}
	return tree{}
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

// SameElements reports whether two screens hold the same elements, whatever those show.
func (s *Screen) SameElements(other *Screen) bool {
	return slices.EqualFunc(s.Nodes, other.Nodes, func(a, b backends.Node) bool { return a.Ref == b.Ref })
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
	if n := s.headerNode(table, column); n != nil {
		return n.Name
	}
	return fmt.Sprint("#", column+1)
}

func (s *Screen) headerNode(table, column int) *backends.Node {
	for c := range s.Children(table) {
		n := &s.Nodes[c]
		if n.Role == backends.RoleRow {
			break
		}
		if n.Role == backends.RoleHeader && n.Index == column && n.Name != "" {
			return n
		}
	}
	return nil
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

// Caption is what names an element to a person.
func (s *Screen) Caption(i int) string {
	n := &s.Nodes[i]
	switch {
	case n.Role == backends.RoleRow:
		for c := range s.Children(i) {
			if s.Nodes[c].Name != "" {
				return s.Nodes[c].Name
			}
		}
	case n.Name != "" && n.Role != backends.RoleTextbox && n.Role != backends.RoleCombobox:
		return n.Name
	}
	return s.Label(i)
}

// Key is how an element is recognised from one screen to another.
type Key struct {
	Role backends.Role
	Text string
}

// Key recognises an element.
func (s *Screen) Key(i int) Key { return Key{s.Nodes[i].Role, Fold(s.Caption(i))} }

// Controls lists the named controls and places of a screen, hidden ones too.
func (s *Screen) Controls() []int {
	s = s.indexed()
	var all []int
	for i := 0; i < len(s.Nodes); i++ {
		switch n := &s.Nodes[i]; {
		case n.Role == backends.RoleRow && !s.Navigation(n.Parent):
			i = s.End(i) - 1
		case n.Role == backends.RoleCell || n.Role == backends.RoleOption || n.Role == backends.RoleSlider:
		case n.Role == backends.RoleButton && s.Enclosing(i, backends.RoleCombobox) >= 0:
		case (IsControl(n.Role) || n.Role == backends.RoleRow) && s.Caption(i) != "":
			all = append(all, i)
		}
	}
	return all
}

// ShowingControls is Controls without the hidden ones.
func (s *Screen) ShowingControls() []int {
	return slices.DeleteFunc(s.Controls(), func(i int) bool { return s.Nodes[i].Is(backends.Hidden) })
}

// Census counts elements by their keys.
func (s *Screen) Census(nodes []int) map[Key]int {
	s = s.indexed()
	counts := map[Key]int{}
	for _, i := range nodes {
		counts[s.Key(i)]++
	}
	return counts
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
			for i := range s.Nodes {
				if !yield(i) {
					break
				}
			}
			return
		}
		all := s.index.fromTheTop(s.Nodes)
		below := sort.Search(len(all), func(i int) bool { return all[i].top > field.Y+max(field.H, overlap) })
		for i := below - 1; i >= 0 && all[i].reach >= field.Y; i-- {
			if !yield(all[i].node) {
				return
			}
		}
	}
}

// RecordText lists the text on a screen that belongs to records: cells of lists, and fields' contents.
func (s *Screen) RecordText() []string {
	if s.index != nil && s.index.recordText != nil {
		return s.index.recordText
	}
	texts := []string{}
	for i := 0; i < len(s.Nodes); i++ {
		switch n := &s.Nodes[i]; {
		case n.Role == backends.RoleTable && s.Navigation(i):
			i = s.End(i) - 1
		case (n.Role == backends.RoleCell || n.Role == backends.RoleTextbox) && s.Text(i) != "":
			texts = append(texts, s.Text(i))
		}
	}
	texts = slices.Clip(texts)
	if s.index != nil {
		s.index.recordText = texts
	}
	return texts
}

// Label returns the text that labels an element: what the application declares, for the element or
// for a wrapper around it; else a field's own name; else the nearest label by position. A section's
// label is the text that it starts with.
func (s *Screen) Label(i int) string {
	n := &s.Nodes[i]
	switch {
	case n.Label != "":
		return n.Label
	case n.Role == backends.RoleLabel || s.Opaque(i):
		return s.LabelBeside(i)
	case n.Role == backends.RoleGroup && n.Name == "":
		return s.leadingText(i)
	}
	box := i
	for p := range s.Ancestors(i) {
		if !s.wraps(p, i) {
			break
		}
		if s.Nodes[p].Label != "" {
			return s.Nodes[p].Label
		}
		if s.Nodes[p].Role != backends.RoleGroup {
			box = p
		}
	}
	if n.Name != "" && n.Name != n.Value {
		return n.Name
	}
	if !IsControl(n.Role) && n.Role != backends.RoleTable {
		return ""
	}
	if text := s.LabelBeside(box); text != "" {
		return text
	}
	return s.labelAbove(box)
}

// Opaque reports whether an element is a container that tells nothing of what it holds, as an
// application's own date field may be.
func (s *Screen) Opaque(i int) bool {
	return s.Nodes[i].Role == backends.RoleGroup && s.Nodes[i].Name == "" &&
		(i+1 == len(s.Nodes) || s.Nodes[i+1].Parent != i)
}

// wraps reports whether a container holds no field or label but the given element.
func (s *Screen) wraps(container, i int) bool {
	switch s.Nodes[container].Role {
	case backends.RoleCombobox:
		return true
	case backends.RoleGroup, backends.RoleScroll:
	default:
		return false
	}
	for j, end := container+1, s.End(container); j < end; j++ {
		role := s.Nodes[j].Role
		if (holdsValue(role) || role == backends.RoleLabel) && !s.Inside(j, i) && !s.Inside(i, j) {
			return false
		}
	}
	return true
}

func (s *Screen) leadingText(group int) string {
	for j := group + 1; j < len(s.Nodes) && s.Nodes[j].Parent >= group; j++ {
		switch n := &s.Nodes[j]; {
		case IsControl(n.Role):
			return ""
		case isText(n):
			return n.Name
		}
	}
	return ""
}

func isText(n *backends.Node) bool {
	return isTextRole(n.Role) && strings.TrimSpace(n.Name) != ""
}

func isTextRole(r backends.Role) bool { return r == backends.RoleLabel || r == backends.RoleHeading }

// neighbour returns the text of the nearest label by a measure of distance, unless a field or a
// button is nearer. A negative distance rules an element out.
func (s *Screen) neighbour(i int, field backends.Rect, distance func(backends.Rect) int) string {
	best, least := -1, 0
	for j := range s.near(field) {
		n := &s.Nodes[j]
		blocks := IsControl(n.Role) && n.Role != backends.RoleSlider
		if !isText(n) && !blocks || n.Window != s.Nodes[i].Window || n.Is(backends.Hidden) || n.Bounds.Empty() {
			continue
		}
		d := distance(n.Bounds)
		nearer := best < 0 || d < least || d == least && j < best
		if d >= 0 && nearer && !s.Inside(j, i) && !s.Inside(i, j) {
			best, least = j, d
		}
	}
	if best < 0 || !isText(&s.Nodes[best]) {
		return ""
	}
	return s.Nodes[best].Name
}

// overlap is how far a label may reach into its field, in screen units.
const overlap = 4

// maxGapAbove is how far above its field a label may be, in multiples of its own height.
const maxGapAbove = 2

// LabelBeside is the text to the left of an element.
func (s *Screen) LabelBeside(i int) string {
	field := s.Nodes[i].Bounds
	return s.neighbour(i, field, func(r backends.Rect) int {
		gap := field.X + overlap - (r.X + r.W)
		if y := r.Center().Y; gap < 0 || y < field.Y || y >= field.Y+field.H {
			return -1
		}
		return gap + max(r.Y-field.Y, 0)
	})
}

func (s *Screen) labelAbove(i int) string {
	field := s.Nodes[i].Bounds
	return s.neighbour(i, field, func(r backends.Rect) int {
		gap := field.Y + overlap - (r.Y + r.H)
		if gap > maxGapAbove*r.H || r.X >= field.X+field.W || r.X+r.W <= field.X {
			return -1
		}
		return gap
	})
}

// markPicture records that a place shows a picture.
func (s *Screen) markPicture(name string, bounds backends.Rect, faded bool) {
	i := s.At(bounds.Center())
	if i < 0 || isText(&s.Nodes[i]) {
		return
	}
	if !s.perception().isIcon(&s.Nodes[i]) {
		ref := backends.Ref(fmt.Sprint(name, bounds))
		i = s.addChild(i, backends.Node{Ref: ref, Window: s.Nodes[i].Window, Role: backends.RoleImage, Bounds: bounds})
	}
	s.Nodes[i].Picture = name
	if faded {
		s.Nodes[i].State |= backends.Disabled
	}
}

// addChild adds a child to a node, in reading order among its other pictures, and returns its position.
func (s *Screen) addChild(parent int, n backends.Node) int {
	at := s.End(parent)
	for s.Nodes[at-1].Picture != "" && s.Nodes[at-1].Parent == parent && !readFirst(s.Nodes[at-1].Bounds, n.Bounds) {
		at--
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

// readFirst reports whether a lies above b, or level with it and to its left.
func readFirst(a, b backends.Rect) bool {
	middle := b.Center().Y
	return a.Y+a.H <= middle || a.Y <= middle && a.X < b.X
}

// calledBy is an element's own text, or a field's label.
func (s *Screen) calledBy(i int) string {
	if n := &s.Nodes[i]; n.Name != "" && !holdsValue(n.Role) {
		return n.Name
	}
	return s.Label(i)
}

// Addressable lists what shows and could be a step's target, apart from the rows of records: the controls, also those
// with no caption, and the tables.
func (s *Screen) Addressable() []int {
	all := s.Controls()
	for i := range s.Nodes {
		n := &s.Nodes[i]
		bare := IsControl(n.Role) && s.Caption(i) == "" && s.Enclosing(i, backends.RoleRow) < 0
		if bare && s.Enclosing(i, backends.RoleCombobox) < 0 || n.Role == backends.RoleTable {
			all = append(all, i)
		}
	}
	slices.Sort(all)
	return slices.DeleteFunc(slices.Compact(all), func(i int) bool { return s.Nodes[i].Is(backends.Hidden) })
}
