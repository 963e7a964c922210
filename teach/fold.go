package teach

import (
	"errors"
	"slices"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/bundles"
)

// later returns an element as it stood once the events before next had taken effect.
func (x *interpreter) later(ref backends.Ref, next int) (backends.Node, bool) {
	screen := x.after(next).screen
	if i := screen.Find(ref); i >= 0 {
		return screen.Nodes[i], true
	}
	return backends.Node{}, false
}

var rowKeys = []backends.Key{
	backends.Up,
	backends.Down,
	backends.PageUp,
	backends.PageDown,
	backends.Home,
	backends.End,
}

func (g *gesture) inRow() bool {
	return g.Node >= 0 && (g.node().Role == backends.RoleRow || g.screen().Enclosing(g.Node, backends.RoleRow) >= 0)
}

// foldRowKeys turns arrow keys in a list into a click on the row that they reached, which is then
// found by its value and not by how far down it was. Left as keys after a click on a row, they would
// lead every run to the neighbour of its record.
func (x *interpreter) foldRowKeys() error {
	moves := func(g *gesture) bool {
		inTable := g.node().Role == backends.RoleTable ||
			g.Node >= 0 && g.screen().Enclosing(g.Node, backends.RoleTable) >= 0
		return inTable && slices.ContainsFunc(rowKeys, g.presses)
	}
	for i := 0; i < len(x.gestures); i++ {
		end, clicked := i, i > 0 && x.gestures[i-1].Kind == bundles.Click && x.gestures[i-1].inRow()
		for ; end < len(x.gestures); end++ {
			g := &x.gestures[end]
			// The focus may have been read too early or too late. A field in which these keys do something is believed.
			field := g.node().Role == backends.RoleCombobox || g.node().Is(backends.Multiline)
			if clicked && !field && !moves(g) && slices.ContainsFunc(rowKeys, g.presses) {
				g.look = x.gestures[i-1].look
				g.Node = x.gestures[i-1].Node
			}
			if !moves(g) {
				break
			}
		}
		if end == i {
			continue
		}
		click := x.gestures[i]
		table := click.node().Ref
		if click.node().Role != backends.RoleTable {
			table = click.screen().Nodes[click.screen().Enclosing(click.Node, backends.RoleTable)].Ref
		}
		click.next = x.gestures[end-1].next
		click.look = x.after(click.next)
		screen := click.screen()
		at := screen.Find(table)
		cell := -1
		if at >= 0 {
			cell = slices.IndexFunc(
				screen.Nodes[at:screen.End(at)],
				func(n backends.Node) bool { return n.Role == backends.RoleCell && n.Is(backends.Selected) },
			)
		}
		if cell < 0 && clicked {
			return errors.New(
				"the row that the arrow keys reached could not be read in time; record again, and click that row",
			)
		}
		if cell < 0 {
			continue
		}
		click.Action = Action{Kind: bundles.Click, Node: at + cell, At: screen.Nodes[at+cell].Bounds.Center()}
		if clicked {
			i-- // That click only gave the list the focus.
			click.first = x.gestures[i].first
		}
		x.gestures = slices.Replace(x.gestures, i, end, click)
	}
	return nil
}

// foldStates says what a click or a key achieved, where doing the same again would undo it.
func (x *interpreter) foldStates() {
	for i := range x.gestures {
		g := &x.gestures[i]
		role := g.node().Role
		pushed := g.presses(backends.Space) ||
			g.presses(backends.Enter) && role != backends.RoleCheckbox && role != backends.RoleRadio
		if pushed &&
			slices.Contains(
				[]backends.Role{
					backends.RoleButton,
					backends.RoleCheckbox,
					backends.RoleRadio,
					backends.RoleLink,
					backends.RoleExpander,
				},
				role,
			) {
			g.Kind, g.Chord, g.At = bundles.Click, backends.Chord{}, g.node().Bounds.Center()
		}
		if g.Kind != bundles.Click && g.Kind != bundles.DoubleClick || g.Node < 0 {
			continue
		}
		opens := g.Node
		if role == backends.RoleCell {
			opens = g.node().Parent
		}
		was := &g.screen().Nodes[opens]
		switch now, _ := x.later(was.Ref, g.next); {
		case role == backends.RoleCheckbox:
			g.Kind = bundles.Check
			g.Checked = !x.checkedBefore(i)
		case (was.Role == backends.RoleRow || was.Role == backends.RoleExpander) && !was.Is(backends.Expanded) && now.Is(backends.Expanded):
			g.Kind = bundles.Expand
			g.Node = opens
		}
	}
}

// checkedBefore is a checkbox's state before a gesture, also when the last click on it came too lately to be read.
func (x *interpreter) checkedBefore(i int) bool {
	g := &x.gestures[i]
	if i > 0 && x.gestures[i-1].Kind == bundles.Check && x.gestures[i-1].node().Ref == g.node().Ref {
		return x.gestures[i-1].Checked
	}
	return g.node().Is(backends.Checked)
}

// dropRetyped keeps only the last value of a field that the person went back to, on the same form.
func (x *interpreter) dropRetyped() {
	for i := len(x.gestures) - 2; i >= 0; i-- {
		g := &x.gestures[i]
		for j := i + 1; g.fills() && g.Node >= 0 && j < len(x.gestures); j++ {
			next := &x.gestures[j]
			if next.fills() && next.node().Ref == g.node().Ref {
				x.gestures = slices.Delete(x.gestures, i, i+1)
				break
			}
			if !next.fills() && !next.presses(backends.Tab) &&
				(next.Kind == bundles.Press || next.node().Role != backends.RoleTextbox) {
				break
			}
		}
	}
}
