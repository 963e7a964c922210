package teach

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/replay/target"
)

// burst is a run of keystrokes, as far as the keys alone tell.
type burst struct {
	from, last, until time.Time
	// text is what the keys type, and tail the part of it since the caret last moved.
	text, tail string
	// plain is set when text is all that they did.
	plain bool
}

func (x *interpreter) burst(first, end int) burst {
	b := burst{from: x.timeOf(first), last: x.timeOf(end - 1), until: x.unseenUntil(end), plain: true}
	var text, tail []rune
	for _, e := range x.events[first:end] {
		switch {
		case e.Chord.Key == backends.Enter:
			text, tail = append(text, '\n'), append(tail, '\n')
		case e.Text != "":
			text, tail = append(text, []rune(e.Text)...), append(tail, []rune(e.Text)...)
		case e.Chord == backends.Chord{Key: backends.Backspace} && len(text) > 0:
			text, tail = text[:len(text)-1], tail[:max(len(tail)-1, 0)]
		case e.Chord.Key == "a":
			text, tail, b.plain = nil, nil, true
		default:
			tail, b.plain = nil, b.plain && len(text) == 0 && e.Chord.Mods == 0
		}
	}
	b.text, b.tail = string(text), string(tail)
	return b
}

// typing finds the field that took a run of keys. The evidence is, in order: a password field with
// the focus, a field that came to show the text, and the focus alone. Text that never shows is a secret.
func (x *interpreter) typing(g gesture, end int) (_ gesture, ok bool, _ error) {
	b := x.burst(g.first, end)
	g.Kind, g.next, g.At = bundles.Type, end, backends.Point{}
	focus := x.focusBy(b.until)
	clicked := x.clickedField(g.first)
	field, shown := x.shownIn(b, focus.node.Ref)
	hidden, masked := x.secretField(b)
	switch {
	// On pixels a field that is slow to show its text looks like a password field until it does.
	case focus.node.Is(backends.Secret) && (focus.start.After(b.from) && !g.screen().Inferred || !shown):
		field, g.Secret = focus.node, true
	case x.overCell(&g, b, focus.node):
		if shown {
			g.Text = field.Value
		}
		return g, true, nil
	case shown:
		g.Text = field.Value
	case clicked != nil && !g.screen().Inferred && b.plain && b.text != "" && !focus.start.After(b.last):
		field, g.Text, g.Secret = *clicked, b.text, clicked.Is(backends.Secret)
	case x.clickedAway(g.first, focus):
		return g, false, errors.New("the application was too slow to show which field took some text; record again, a little more slowly")
	case clicked == nil && b.plain && b.text != "" && x.tabbedOutOf(&g, focus.node, b.text):
		field, g.Text = focus.node, b.text
	case masked && b.text != "":
		field, g.Secret = hidden, true
	case g.screen().Inferred && len([]rune(strings.TrimSpace(b.text))) >= 2: // On pixels the focus alone proves nothing.
		g.Secret, g.secret = true, b.text
		return g, true, nil
	case focus.node.Role == backends.RoleTextbox && b.text == "" && b.plain:
		return gesture{next: end}, true, nil // Only the caret moved.
	case focus.node.Role == backends.RoleTextbox && focus.start.After(b.last):
		field, g.Text = focus.node, focus.node.Value
	case focus.node.Role == backends.RoleTextbox && b.plain:
		field, g.Text = focus.node, b.text
	case focus.node.Role == backends.RoleTextbox:
		return g, false, errors.New("a field closed before its text could be read; record again, with a short pause before Enter")
	case len([]rune(strings.TrimSpace(b.text))) < 2 || x.inCombobox(g, focus.node.Ref):
		return g, false, nil
	case target.IsControl(focus.node.Role) && focus.node.Role != backends.RoleCanvas:
		return g, false, fmt.Errorf("text was typed while a %s had the focus, and no field took it; record again", focus.node.Role)
	default:
		g.Secret, g.secret = true, b.text
		return g, true, nil
	}
	if g.Secret {
		g.Text, g.secret = "", b.text
	}
	return g, true, x.place(&g, field)
}

// clickedField is the field that was clicked just before a key, or nil. It took the key, seen or not.
func (x *interpreter) clickedField(key int) *backends.Node {
	if n := len(x.gestures); n > 0 && x.gestures[n-1].Kind == bundles.Click && x.gestures[n-1].next == key && x.gestures[n-1].node().Role == backends.RoleTextbox {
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
		last.screen().Label(last.Node) != "" && !last.node().Bounds.Contains(focus.node.Bounds.Center()) && !focus.start.After(x.timeOf(key))
}

// tabbedOutOf reports whether typing that was never seen went to a field that had the focus as its form
// opened, as a user name does. No key had moved the focus since, and a Tab left it.
func (x *interpreter) tabbedOutOf(g *gesture, focus backends.Node, text string) bool {
	opening := g.first == 0 || x.events[g.first-1].Kind == backends.ButtonUp
	return opening && !g.screen().Inferred && focus.Role == backends.RoleTextbox && strings.HasPrefix(text, focus.Value) &&
		g.next < len(x.events) && x.events[g.next].Chord == backends.Chord{Key: backends.Tab}
}

// overCell ties typing to the cell that was just clicked, unless a field elsewhere has the focus. A
// grid's editor may be gone before it is read, and a side panel that mirrors the cell is not the field.
func (x *interpreter) overCell(g *gesture, b burst, focus backends.Node) bool {
	if len(x.gestures) == 0 || b.text == "" {
		return false
	}
	last := &x.gestures[len(x.gestures)-1]
	if last.Kind == bundles.Press || last.fills() || last.node().Role != backends.RoleCell ||
		focus.Role == backends.RoleTextbox && cellUnder(last.look, focus) != last.Node {
		return false
	}
	for _, l := range x.startedAfter(b.last) {
		if i := l.screen.Find(last.node().Ref); focus.Role == backends.RoleTextbox || i >= 0 && strings.Contains(l.screen.Nodes[i].Name, b.tail) {
			g.look, g.Node, g.Text = last.look, last.Node, b.text
			return true
		}
	}
	return false
}

// shownIn finds a field whose text changed to hold what was typed, as it stood at the end. The field
// with the focus wins, and else the first to change.
func (x *interpreter) shownIn(b burst, focus backends.Ref) (field backends.Node, found bool) {
	was, changed := map[backends.Ref]string{}, map[backends.Ref]bool{}
	for _, r := range x.readings {
		n := r.node
		switch {
		case n.Role != backends.RoleTextbox || n.Is(backends.Secret):
			continue
		case !r.end.After(b.from):
			was[n.Ref] = n.Value
			continue
		case r.end.After(b.until) && (found && field.Ref == focus && b.tail == "" || r.start.After(b.last.Add(valueLag)) || found && b.plain && strings.HasSuffix(field.Value, b.text)):
			return field, found
		}
		changed[n.Ref] = changed[n.Ref] || n.Value != was[n.Ref]
		fits := changed[n.Ref] && strings.Contains(strings.ToLower(n.Value), strings.ToLower(b.tail)) && (b.tail != "" || n.Ref == focus)
		if fits && (!found || n.Ref == field.Ref || n.Ref == focus) {
			field, found = n, true
		}
	}
	return field, found
}

// secretField finds a password field that had the focus during a run of keys or just after, or else
// any on the screen.
func (x *interpreter) secretField(b burst) (field backends.Node, found bool) {
	for _, r := range x.readings {
		if r.node.Is(backends.Secret) && r.node.Is(backends.Focused) && r.end.After(b.from) && r.start.Before(b.last.Add(valueLag)) {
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
	return i >= 0 && (g.screen().Nodes[i].Role == backends.RoleCombobox || g.screen().Enclosing(i, backends.RoleCombobox, backends.RoleMenu) >= 0)
}

// place ties typing to an element of a screen. A grid's editor stands for the cell that it lies over,
// and a field that no screen lists for the opaque element that it lies in.
func (x *interpreter) place(g *gesture, field backends.Node) error {
	for _, l := range append([]*look{g.look}, x.startedAfter(g.look.start)...) {
		i := l.screen.Find(field.Ref)
		if cell := cellUnder(l, field); cell >= 0 && (i < 0 || l.screen.Enclosing(i, backends.RoleTable) >= 0) {
			i = cell
		}
		if i >= 0 {
			g.look, g.Node = l, i
			return nil
		}
	}
	if i := g.screen().At(field.Bounds.Center()); i >= 0 && !g.Secret && g.screen().Opaque(i) && g.screen().Nodes[i].Window == field.Window && g.screen().Label(i) != "" {
		g.Node = i
		return nil
	}
	return errors.New("text was typed into a field that was gone before it could be read; record again, a little more slowly")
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
