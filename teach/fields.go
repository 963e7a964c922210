package teach

import (
	"errors"
	"slices"
	"strings"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/bundles"
)

// clickedField is the field that was clicked just before a key, or nil. It took the key, seen or not.
func (x *interpreter) clickedField(key int) *backends.Node {
	if n := len(
		x.gestures,
	); n > 0 && x.gestures[n-1].Kind == bundles.Click && x.gestures[n-1].next == key &&
		x.gestures[n-1].node().Role == backends.RoleTextbox {
		return x.gestures[n-1].node()
	}
	return nil
}

// clickedAway reports whether what may be an unlisted field was clicked just before a key, and the focus has not been seen in it.
func (x *interpreter) clickedAway(key int, focus glimpse) bool {
	if len(x.gestures) == 0 {
		return false
	}
	last := &x.gestures[len(x.gestures)-1]
	return last.Kind == bundles.Click && last.next == key && last.Node >= 0 && !last.screen().Inferred && last.screen().Opaque(last.Node) &&
		last.screen().Label(last.Node) != "" &&
		!last.node().Bounds.Contains(focus.node.Bounds.Center()) &&
		!focus.start.After(x.timeOf(key))
}

// tabbedAway reports whether the focus was last seen in the field that was just typed into and left with a Tab.
func (x *interpreter) tabbedAway(focus backends.Node) bool {
	n := len(x.gestures)
	if n < 2 || focus.Role != backends.RoleTextbox || !x.gestures[n-1].presses(backends.Tab) ||
		x.gestures[n-2].Kind != bundles.Type {
		return false
	}
	left := &x.gestures[n-2]
	return left.Node >= 0 && (left.node().Ref == focus.Ref || cellUnder(left.look, focus) == left.Node)
}

// tabbedOutOf reports whether typing that was never seen went to a field that had the focus as its form
// opened, as a user name does. No key had moved the focus since, and a Tab left it.
func (x *interpreter) tabbedOutOf(g *gesture, focus backends.Node, text string) bool {
	opening := g.first == 0 || x.events[g.first-1].Kind == backends.ButtonUp
	return opening && !g.screen().Inferred && focus.Role == backends.RoleTextbox &&
		strings.HasPrefix(text, focus.Value) &&
		g.next < len(x.events) &&
		x.events[g.next].Chord == backends.Chord{Key: backends.Tab}
}

// overCell ties typing to the cell that was just clicked, unless a field elsewhere has the focus and shows it. A
// grid's editor may be gone before it is read, and a side panel that mirrors the cell is not the field.
func (x *interpreter) overCell(g *gesture, b burst, focus backends.Node, shown bool) bool {
	if len(x.gestures) == 0 || b.text == "" {
		return false
	}
	last := &x.gestures[len(x.gestures)-1]
	if last.Kind == bundles.Press || last.fills() || last.node().Role != backends.RoleCell {
		return false
	}
	editing := focus.Role == backends.RoleTextbox && cellUnder(last.look, focus) == last.Node
	if focus.Role == backends.RoleTextbox && !editing && shown {
		return false
	}
	for _, l := range x.startedAfter(b.last) {
		i := l.screen.Find(last.node().Ref)
		if i < 0 && onForm(l, focus) {
			return false // A form has taken the list's place.
		}
		if editing || i >= 0 && strings.Contains(l.screen.Nodes[i].Name, b.tail) {
			g.look = last.look
			g.Node = last.Node
			g.Text = b.text
			return true
		}
	}
	return false
}

// inNextCell ties typing whose editor was never read to the cell that came to show it, further along the row that a Tab was pressed in.
func (x *interpreter) inNextCell(g *gesture, b burst) bool {
	n := len(x.gestures)
	if n < 2 || b.text == "" || !x.gestures[n-1].presses(backends.Tab) || !x.gestures[n-2].fills() ||
		x.gestures[n-2].node().Role != backends.RoleCell {
		return false
	}
	left := &x.gestures[n-2]
	for cell := range left.screen().Children(left.node().Parent) {
		was := &left.screen().Nodes[cell]
		if cell > left.Node && was.Name != b.text && slices.ContainsFunc(x.startedAfter(b.last), func(l *look) bool {
			i := l.screen.Find(was.Ref)
			return i >= 0 && l.screen.Nodes[i].Name == b.text
		}) {
			g.look = left.look
			g.Node = cell
			g.Text = b.text
			return true
		}
	}
	return false
}

// secretField finds a password field that had the focus during a run of keys or just after, or else
// any on the screen.
func (x *interpreter) secretField(b burst) (field backends.Node, found bool) {
	for _, r := range x.readings {
		if r.node.Is(backends.Secret) && r.node.Is(backends.Focused) && r.end.After(b.from) &&
			r.start.Before(b.last.Add(valueLag)) {
			return r.node, true
		}
	}
	nodes := x.endedBy(b.until).screen.Nodes
	if i := slices.IndexFunc(nodes, func(n backends.Node) bool { return n.Is(backends.Secret) }); i >= 0 {
		return nodes[i], true
	}
	return field, false
}

func (x *interpreter) inCombobox(g gesture, focus backends.Ref) bool {
	i := g.screen().Find(focus)
	return i >= 0 &&
		(g.screen().Nodes[i].Role == backends.RoleCombobox || g.screen().Enclosing(i, backends.RoleCombobox, backends.RoleMenu) >= 0)
}

// place ties typing to an element of a screen. A grid's editor stands for the cell that it lies over,
// and a field that no screen lists for the opaque element that it lies in.
func (x *interpreter) place(g *gesture, field backends.Node) error {
	looks := append([]*look{g.look}, x.startedAfter(g.look.start)...)
	looks = looks[max(slices.IndexFunc(looks, func(l *look) bool { return onForm(l, field) }), 0):]
	for _, l := range looks {
		i := l.screen.Find(field.Ref)
		if cell := cellUnder(l, field); cell >= 0 && (i < 0 || l.screen.Enclosing(i, backends.RoleTable) >= 0) {
			i = cell
		}
		if i >= 0 {
			g.look = l
			g.Node = i
			return nil
		}
	}
	if i := g.screen().
		At(field.Bounds.Center()); i >= 0 && !g.Secret && g.screen().Opaque(i) && g.screen().Nodes[i].Window == field.Window &&
		g.screen().Label(i) != "" {
		g.Node = i
		return nil
	}
	return errors.New(
		"text was typed into a field that was gone before it could be read; record again, a little more slowly",
	)
}

// onForm reports whether a screen lists a field, and not as part of a grid.
func onForm(l *look, field backends.Node) bool {
	i := l.screen.Find(field.Ref)
	return i >= 0 && l.screen.Enclosing(i, backends.RoleTable) < 0
}

func cellUnder(l *look, editor backends.Node) int {
	for i := range l.screen.Nodes {
		n := &l.screen.Nodes[i]
		corner := backends.Point{X: editor.Bounds.X + min(editor.Bounds.W/2, 8), Y: editor.Bounds.Center().Y}
		if n.Role == backends.RoleCell && n.Window == editor.Window && n.Bounds.Contains(corner) {
			return i
		}
	}
	return -1
}
