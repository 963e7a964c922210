package target

import (
	"slices"
	"strings"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/bundles"
)

// matcher compares a screen's elements with targets, under one run's values.
type matcher struct {
	*Screen
	values bundles.Values
}

// Matches lists the elements on the current pages that fit a target. It does not see rows that are
// scrolled out of view; Resolve does.
func Matches(s *Screen, t *bundles.Target, values bundles.Values) []int {
	m := matcher{s.indexed(), values}
	var found []int
	for i := range s.Nodes {
		if !s.Nodes[i].Is(backends.Hidden) && m.fits(i, t) {
			found = append(found, i)
		}
	}
	if t.PerItem && t.Role != backends.RoleRow && values.Item() > 0 {
		return m.ownLine(found)
	}
	if t.Of == 0 {
		return found
	}
	if len(found) != t.Of {
		return nil
	}
	return found[t.Nth-1 : t.Nth]
}

// ownLine picks the element on the line of the loop's item. A toolkit may list lines in any order, so their
// places count, unless some are scrolled away and have none.
func (m matcher) ownLine(found []int) []int {
	if len(found) < m.values.Item() {
		return nil
	}
	if !slices.ContainsFunc(found, func(i int) bool { return m.Nodes[i].Bounds.Empty() }) {
		slices.SortStableFunc(found, func(a, b int) int { return m.Nodes[a].Bounds.Y - m.Nodes[b].Bounds.Y })
	}
	return found[m.values.Item()-1:][:1]
}

func (m matcher) fits(i int, t *bundles.Target) bool {
	n := &m.Nodes[i]
	return m.plays(n, t.Role) && (t.Picture == "" || n.Picture == t.Picture) &&
		(t.ID == "" || n.ID == t.ID) &&
		(t.Name == "" || m.named(i, t.Name) || m.alike(n.Name, t.Name)) &&
		(t.Label == "" || m.labelled(i, t.Label)) &&
		(!t.Selected || m.selected(i)) &&
		m.holds(i, t) && m.placed(i, t)
}

func (m matcher) labelled(i int, want string) bool {
	label := m.Label(i)
	return sameLabel(label, want) || m.alike(label, want)
}

func (m matcher) named(i int, name string) bool {
	switch n := &m.Nodes[i]; {
	case n.Role == backends.RoleWindow || n.Role == backends.RoleDialog || n.Role == backends.RoleTab:
		return titled(n.Name, name)
	case n.Name == "" || holdsValue(n.Role):
		return n.Role != backends.RoleGroup && n.Role != backends.RoleLabel && sameLabel(m.Label(i), name)
	default:
		return sameLabel(n.Name, name)
	}
}

func (m matcher) selected(i int) bool {
	if m.Nodes[i].Role == backends.RoleRow {
		for c := range m.Children(i) {
			if m.Nodes[c].Is(backends.Selected) {
				return true
			}
		}
	}
	return m.Nodes[i].Is(backends.Selected)
}

// placed checks what lies around an element.
func (m matcher) placed(i int, t *bundles.Target) bool {
	return (t.Within == nil || m.inside(i, t.Within)) && (t.Outside == nil || !m.inside(i, t.Outside))
}

func (m matcher) inside(i int, t *bundles.Target) bool {
	for p := range m.Ancestors(i) {
		if m.fits(p, t) {
			return t.Of == 0 || m.isNth(i, t)
		}
	}
	return false
}

func (m matcher) isNth(i int, t *bundles.Target) bool {
	found := Matches(m.Screen, t, m.values)
	return len(found) == 1 && m.Inside(i, found[0])
}

// holds checks an element's content.
func (m matcher) holds(i int, t *bundles.Target) bool {
	n := &m.Nodes[i]
	switch {
	case n.Role == backends.RoleRow:
		return m.rowHolds(i, t) && (!t.PerItem || m.added(n.Parent, n.Index, t))
	case t.Column != "" && !m.inColumn(i, t.Column):
		return false
	case t.Showing != nil && IsControl(n.Role):
		return m.is(m.Text(i), *t.Showing)
	}
	value := t.Showing
	if value == nil {
		value = t.Mentioning
	}
	if value == nil || m.mentions(m.Text(i), *value) {
		return true
	}
	// A window stands for its title, and a tab for its own text, not for all that they hold.
	if n.Role == backends.RoleWindow || n.Role == backends.RoleTab {
		return false
	}
	for j, end := i+1, m.End(i); j < end; j++ {
		if !m.Nodes[j].Is(backends.Hidden) && m.mentions(m.Text(j), *value) {
			return true
		}
	}
	return false
}

func (m matcher) inColumn(cell int, column string) bool {
	table := m.Enclosing(cell, backends.RoleTable)
	if table < 0 {
		return false
	}
	header := m.Header(table, m.Nodes[cell].Index)
	return sameColumn(header, column) || m.alike(header, column)
}

func sameColumn(header, column string) bool {
	if strings.HasPrefix(column, "#") {
		return header == column
	}
	return sameLabel(header, column)
}

// is reports whether text is a value, whole. Fixed text, being a label, may differ in case.
func (m matcher) is(text string, v bundles.Value) bool {
	return m.values.Same(v, text) || v.Param == "" && strings.EqualFold(strings.TrimSpace(text), v.Text)
}

func (m matcher) mentions(text string, v bundles.Value) bool {
	if v.Param == "" && !strings.ContainsAny(v.Text, "0123456789") {
		return hasWords(text, v.Text) || m.Inferred && Reads(text, v.Text)
	}
	return Mention(text, m.values.Text(v)) >= 0
}
