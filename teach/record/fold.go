package record

import (
	"slices"
	"strings"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/bundles"
)

// foldRowKeys turns arrow keys, or the letters of a search, in a list into a click on the row that they reached,
// which is then found by its value and not by how far down it was. Left as keys after a click on a row, they would
// lead every run to the neighbour of its record.
func foldRowKeys(t *Timeline, gestures []gesture) []gesture {
	for i := 0; i < len(gestures); i++ {
		previous := fromEnd(gestures[:i], 1)
		afterRowClick := previous.Kind == bundles.Click && previous.within(backends.RoleRow) >= 0
		end := i
		for ; end < len(gestures); end++ {
			g := &gestures[end]
			if afterRowClick && strayedFromList(t, g) {
				g.reading = previous.reading
				g.Node = previous.Node
			}
			if !movesInList(t, g) {
				break
			}
		}
		if end == i {
			continue
		}
		reading, cell := reachedCell(t, gestures[i:end], gestures[end:])
		click, found := clickOnCell(gestures[i:end], reading, cell)
		switch {
		case previous.Fills() && previous.on(backends.RoleCell): // The keys end the cell's editor, and move on from it.
			i = end - 1
			continue
		case !found:
			leaveAsKeys(gestures[i:end], afterRowClick && cell < 0)
			i = end - 1
			continue
		case afterRowClick:
			i-- // That click only gave the list the focus.
			click.first = previous.first
		}
		gestures = slices.Replace(gestures, i, end, click)
	}
	return gestures
}

// leaveAsKeys marks keys that reached no record. Those that led from one record to a row that was never read cannot
// even be repeated.
func leaveAsKeys(keys []gesture, leftRecord bool) {
	for i := range keys {
		keys[i].doubt("it moves through a list, and reaches no row that can be named")
	}
	if leftRecord {
		keys[0].Obstacle = "the row that it reached could not be read in time, and the same keys would lead " +
			"each run to another record; click that row instead"
	}
}

func movesInList(t *Timeline, g *gesture) bool {
	searches := g.Kind == bundles.Press && strings.TrimSpace(t.Events[g.first].Text) != "" && g.AsShown == ""
	return (g.pressesRowKey() || searches) && g.within(backends.RoleTable) >= 0
}

// strayedFromList reports whether an arrow key was put down to something outside a list, as happens when the
// focus is read too early or too late. A field in which these keys do something is believed.
func strayedFromList(t *Timeline, g *gesture) bool {
	usesArrows := g.on(backends.RoleCombobox) || g.node().Is(backends.Multiline)
	return g.pressesRowKey() && !usesArrows && !movesInList(t, g)
}

// clickOnCell makes some keys into a click on the cell that they reached, unless its row is blank.
func clickOnCell(keys []gesture, reading *ScreenReading, cell int) (gesture, bool) {
	click := keys[0]
	click.next = fromEnd(keys, 1).next
	click.reading = reading
	if cell < 0 {
		return click, false
	}
	screen := click.screen()
	n := &screen.Nodes[cell]
	click.Action = Action{Kind: bundles.Click, Node: cell, At: n.Bounds.Center()}
	return click, screen.Caption(n.Parent) != ""
}

// reachedCell finds the cell that some keys in a list led to: the one that took the next typing, since a reading may
// have missed the last key, or else the one that they left selected or with the focus. It may be -1.
func reachedCell(t *Timeline, keys, rest []gesture) (*ScreenReading, int) {
	list := keys[0].screen().Nodes[keys[0].within(backends.RoleTable)].Ref
	if len(rest) > 0 && rest[0].AtFocus && rest[0].on(backends.RoleCell) {
		if typed := &rest[0]; typed.within(backends.RoleTable) == typed.screen().Find(list) {
			return typed.reading, typed.Node
		}
	}
	reading := t.after(fromEnd(keys, 1).next)
	screen := reading.Screen
	table := screen.Find(list)
	if table < 0 {
		return reading, -1
	}
	for _, state := range []backends.State{backends.Selected, backends.Focused} {
		for i, end := table, screen.End(table); i < end; i++ {
			if n := &screen.Nodes[i]; n.Role == backends.RoleCell && n.Is(state) {
				return reading, i
			}
		}
	}
	return reading, -1
}

// foldCompletions applies to a field that no screen lists, into which the start of a value was typed before the rest
// was picked from its suggestions. It has the whole value typed, and then its suggestion clicked.
func foldCompletions(_ *Timeline, gestures []gesture) []gesture {
	for i := 0; i < len(gestures)-1; i++ {
		typed := &gestures[i]
		if typed.Kind != bundles.Type || !typed.AtFocus || typed.Text == "" {
			continue
		}
		last := i + 1
		for last < len(gestures)-1 && gestures[last].pressesRowKey() {
			last++
		}
		pick := gestures[last]
		option := pickedOption(&pick)
		if option < 0 || !containsFold(pick.screen().Nodes[option].Name, typed.Text) {
			continue
		}
		n := &pick.screen().Nodes[option]
		typed.Text = n.Name
		pick.Action = Action{Kind: bundles.Click, Node: option, At: n.Bounds.Center()}
		typed.next = pick.first
		gestures = slices.Replace(gestures, i+1, last+1, pick)
	}
	return gestures
}

// pickedOption gives the option that a click or Enter picked, or -1.
func pickedOption(g *gesture) int {
	switch {
	case g.Kind == bundles.Click && g.on(backends.RoleOption):
		return g.Node
	case g.Presses(backends.Enter):
		return slices.IndexFunc(g.screen().Nodes, func(n backends.Node) bool {
			return n.Role == backends.RoleOption && n.Is(backends.Selected)
		})
	}
	return -1
}

func containsFold(text, part string) bool {
	return strings.Contains(strings.ToLower(text), strings.ToLower(part))
}

// foldStates says what a click or a key achieved, where doing the same again would undo it.
func foldStates(t *Timeline, gestures []gesture) []gesture {
	for i := range gestures {
		g := &gestures[i]
		if pushesControl(g) {
			g.Kind = bundles.Click
			g.Chord = backends.Chord{}
			g.At = g.node().Bounds.Center()
		}
		if !g.clicks() || g.Node < 0 || g.Holding != 0 {
			continue
		}
		if g.on(backends.RoleCheckbox) {
			g.Kind = bundles.Check
			g.Checked = !checkedBefore(g, fromEnd(gestures[:i], 1))
		} else if opened := expandedBy(t, g); opened >= 0 {
			g.Kind = bundles.Expand
			g.Node = opened
		}
	}
	return gestures
}

// pushesControl reports whether a key does what a click on the focused control would.
func pushesControl(g *gesture) bool {
	if g.on(backends.RoleCheckbox, backends.RoleRadio) {
		return g.Presses(backends.Space)
	}
	pushes := g.Presses(backends.Space) || g.Presses(backends.Enter)
	return pushes && g.on(backends.RoleButton, backends.RoleLink, backends.RoleExpander)
}

// checkedBefore is a checkbox's state before a gesture, also when the last click on it came too lately to be read.
func checkedBefore(g, previous *gesture) bool {
	if previous.Kind == bundles.Check && previous.node().Ref == g.node().Ref {
		return previous.Checked
	}
	return g.node().Is(backends.Checked)
}

// expandedBy returns the row or section that a click opened, or -1.
func expandedBy(t *Timeline, g *gesture) int {
	i := g.Node
	if g.on(backends.RoleCell) {
		i = g.node().Parent
	}
	was := &g.screen().Nodes[i]
	if was.Role != backends.RoleRow && was.Role != backends.RoleExpander || was.Is(backends.Expanded) {
		return -1
	}
	if now := t.after(g.next).node(was.Ref); now == nil || !now.Is(backends.Expanded) {
		return -1
	}
	return i
}

// dropRetyped keeps only the last value of a field that the person went back to, on the same form.
func dropRetyped(gestures []gesture) []gesture {
	for i := len(gestures) - 2; i >= 0; i-- {
		if g := &gestures[i]; g.Fills() && g.Node >= 0 && !g.AtFocus && refills(gestures[i+1:], g.node().Ref) {
			gestures = slices.Delete(gestures, i, i+1)
		}
	}
	return gestures
}

// refills reports whether some gestures fill a field before they do anything but fill fields and move between them.
func refills(gestures []gesture, field backends.Ref) bool {
	for i := range gestures {
		g := &gestures[i]
		if g.AtFocus {
			return false // Where it goes depends on all that came before.
		}
		if g.Fills() && g.node().Ref == field {
			return true
		}
		movesFocus := g.Presses(backends.Tab) || g.Kind != bundles.Press && g.on(backends.RoleTextbox)
		if !g.Fills() && !movesFocus {
			break
		}
	}
	return false
}
