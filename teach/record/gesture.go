package record

import (
	"cmp"
	"slices"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/replay/target"
)

// gesture is an Action while it still refers to the timeline. One with no Kind did nothing.
type gesture struct {
	Action
	// first is its first event, and next the first that is not its own.
	first, next int
	// reading holds Node.
	reading *ScreenReading
	// secret is the text of a password, which goes no further than this.
	secret string
}

// doubt marks the gesture as one that can only be repeated as it was shown. The first reason stands.
func (g *gesture) doubt(reason string) { g.AsShown = cmp.Or(g.AsShown, reason) }

func (g *gesture) screen() *target.Screen { return g.reading.Screen }

// node is the element acted on, or the zero Node.
func (g *gesture) node() *backends.Node {
	if g.Node < 0 {
		return &backends.Node{}
	}
	return &g.screen().Nodes[g.Node]
}

// on reports whether the element acted on has one of the roles.
func (g *gesture) on(roles ...backends.Role) bool { return slices.Contains(roles, g.node().Role) }

// within returns the element acted on if it has a role, or else the nearest one around it that does, or -1.
func (g *gesture) within(role backends.Role) int {
	if g.Node < 0 || g.on(role) {
		return g.Node
	}
	return g.screen().Enclosing(g.Node, role)
}

func (g *gesture) clicks() bool { return g.Kind == bundles.Click || g.Kind == bundles.DoubleClick }

// aimLike puts the gesture on another's element, as its own screen has that if it can.
func (g *gesture) aimLike(other *gesture) {
	g.Node = g.screen().Find(other.node().Ref)
	if g.Node < 0 {
		g.reading = other.reading
		g.Node = other.Node
	}
}

// isShort reports whether the gesture has too few keys for a password.
func (g *gesture) isShort() bool { return g.next-g.first <= longestCommand }

// rowKeys move through the rows of a list.
var rowKeys = []backends.Key{
	backends.Up, backends.Down, backends.PageUp, backends.PageDown, backends.Home, backends.End,
}

func (g *gesture) pressesRowKey() bool { return slices.ContainsFunc(rowKeys, g.Presses) }

// combobox returns the list of choices that a gesture works, or -1. Typing into its text is not that.
func (g *gesture) combobox() int {
	shortcut := g.Chord.Mods&(backends.Ctrl|backends.Meta) != 0
	if g.Fills() || g.on(backends.RoleTextbox) || g.Presses(backends.Tab) || shortcut {
		return -1
	}
	return g.within(backends.RoleCombobox)
}

// fromEnd returns the nth gesture from the end of a list, counting from one. Where there is none, it
// returns one that did nothing to no element.
func fromEnd(gestures []gesture, n int) *gesture {
	if n > len(gestures) {
		return &gesture{Action: Action{Node: -1}}
	}
	return &gestures[len(gestures)-n]
}
