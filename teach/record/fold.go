package record

import (
	"errors"
	"slices"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/bundles"
)

var errRowUnseen = errors.New(
	"the row that the arrow keys reached could not be read in time; record again, and click that row",
)

// foldRowKeys turns arrow keys in a list into a click on the row that they reached, which is then
// found by its value and not by how far down it was. Left as keys after a click on a row, they would
// lead every run to the neighbour of its record.
func foldRowKeys(t *Timeline, gestures []gesture) ([]gesture, error) {
	for i := 0; i < len(gestures); i++ {
		previous := fromEnd(gestures[:i], 1)
		afterRowClick := previous.Kind == bundles.Click && previous.within(backends.RoleRow) >= 0
		end := i
		for ; end < len(gestures); end++ {
			g := &gestures[end]
			if afterRowClick && strayedFromList(g) {
				g.reading = previous.reading
				g.Node = previous.Node
			}
			if !movesInList(g) {
				break
			}
		}
		if end == i {
			continue
		}
		click, found := clickOnSelected(t, gestures[i:end])
		switch {
		case !found && afterRowClick:
			return nil, errRowUnseen
		case !found:
			continue
		case afterRowClick:
			i-- // That click only gave the list the focus.
			click.first = previous.first
		}
		gestures = slices.Replace(gestures, i, end, click)
	}
	return gestures, nil
}

func movesInList(g *gesture) bool { return g.pressesRowKey() && g.within(backends.RoleTable) >= 0 }

// strayedFromList reports whether an arrow key was put down to something outside a list, as happens when the
// focus is read too early or too late. A field in which these keys do something is believed.
func strayedFromList(g *gesture) bool {
	usesArrows := g.on(backends.RoleCombobox) || g.node().Is(backends.Multiline)
	return g.pressesRowKey() && !usesArrows && !movesInList(g)
}

// clickOnSelected makes a click on the cell that some arrow keys left selected.
func clickOnSelected(t *Timeline, keys []gesture) (gesture, bool) {
	click := keys[0]
	list := click.screen().Nodes[click.within(backends.RoleTable)].Ref
	click.next = fromEnd(keys, 1).next
	click.reading = t.after(click.next)
	screen := click.screen()
	table := screen.Find(list)
	if table < 0 {
		return click, false
	}
	for i, end := table, screen.End(table); i < end; i++ {
		if n := &screen.Nodes[i]; n.Role == backends.RoleCell && n.Is(backends.Selected) {
			click.Action = Action{Kind: bundles.Click, Node: i, At: n.Bounds.Center()}
			return click, true
		}
	}
	return click, false
}

// foldStates says what a click or a key achieved, where doing the same again would undo it.
func foldStates(t *Timeline, gestures []gesture) ([]gesture, error) {
	for i := range gestures {
		g := &gestures[i]
		if pushesControl(g) {
			g.Kind = bundles.Click
			g.Chord = backends.Chord{}
			g.At = g.node().Bounds.Center()
		}
		if !g.clicks() || g.Node < 0 {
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
	return gestures, nil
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
func dropRetyped(_ *Timeline, gestures []gesture) ([]gesture, error) {
	for i := len(gestures) - 2; i >= 0; i-- {
		if g := &gestures[i]; g.Fills() && g.Node >= 0 && refills(gestures[i+1:], g.node().Ref) {
			gestures = slices.Delete(gestures, i, i+1)
		}
	}
	return gestures, nil
}

// refills reports whether some gestures fill a field before they do anything but fill fields and move between them.
func refills(gestures []gesture, field backends.Ref) bool {
	for i := range gestures {
		g := &gestures[i]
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
