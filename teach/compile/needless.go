package compile

import (
	"errors"
	"slices"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/replay/target"
)

// dropNeedless leaves out what changed nothing, and what replay does by itself: giving a field the focus and
// scrolling to a target.
func dropNeedless(t task, found *analysis, saves saveMarks, on surface) (task, error) {
	if err := checkObstacles(t.actions); err != nil {
		return task{}, err
	}
	var kept task
	var next *action
	focusMatters := false
	for i, a := range slices.Backward(t.actions) {
		n := neighbours{action: a, next: next, focusMatters: focusMatters, found: found, surface: on}
		if i > 0 {
			n.previous = t.actions[i-1]
		}
		if saves[a] == "" && n.needless() {
			continue
		}
		next = a
		focusMatters = n.needsFocus() || focusMatters && n.keepsFocus()
		kept.actions = append(kept.actions, a)
		if i < t.setup {
			kept.setup++
		}
	}
	slices.Reverse(kept.actions)
	if len(kept.work()) == 0 {
		return kept, errors.New("nothing that was done in the application makes a step")
	}
	return kept, nil
}

// neighbours is an action between the one before it and the next that is kept. Either may be nil.
type neighbours struct {
	*action
	previous, next *action
	// focusMatters is set when a later action goes to wherever this one leaves the focus.
	focusMatters bool
	found        *analysis
	surface      surface
}

// needless reports whether the action adds nothing to the next.
func (n neighbours) needless() bool {
	switch {
	case n.Fills() || n.Kind == bundles.HandOver || n.browses() || n.takes():
		return false
	case n.next != nil && n.next.Kind == bundles.Download:
		return false
	case n.Kind == bundles.Close:
		return n.next == nil && n.closesApplication()
	case n.Kind == bundles.Press:
		return n.Presses(backends.Tab) && n.onlyMovesFocus()
	case scrolls(n.action):
		nextByPlace := n.next != nil && n.found.targets[n.next].asShown != ""
		return !n.on(backends.RoleCanvas) && n.surface.scrollsByItself(n.action) && !loadsRows(n.action) && !nextByPlace
	case n.Kind == bundles.RightClick || n.Kind == bundles.MiddleClick || n.AsShown != "":
		return false
	case n.focusMatters && (n.movesFocus() || n.next.Kind == bundles.Type):
		return false
	case n.nextAims() && doubleClicksRowTwice(n.action, n.next):
		return n.before.SameElements(n.after) && !n.changesBesideList() // The person tried again.
	case n.on(backends.RoleTextbox):
		refilled := n.nextAims() && n.next.Fills() && (n.next.node().Ref == n.node().Ref || !n.changesValue())
		return refilled || n.nextAims() && n.before.SameElements(n.after) && !n.changesValue()
	case n.on(backends.RoleCell) && n.nextAims() && n.next.Kind == bundles.Type && n.next.on(backends.RoleCell):
		return true
	}
	mayAct := target.IsControl(n.node().Role) || n.on(backends.RoleRow, backends.RoleImage) || n.Kind == bundles.Drag
	leavesField := n.movesFocus() && n.next != nil && !n.nextTakesFocus()
	return n.before.SameElements(n.after) && !n.Changes && !mayAct && !leavesField
}

// needsFocus reports whether the action is typing or a plain key, and goes to wherever the focus is.
func (n neighbours) needsFocus() bool {
	if n.Kind == bundles.Press {
		return n.Chord.Mods&^backends.Shift == 0 && !n.on(backends.RoleTextbox)
	}
	atFocus := n.AtFocus || n.Node < 0 || n.found.targets[n.action].column != ""
	return n.Kind == bundles.Type && atFocus && n.found.newLines[n.action] == nil
}

// keepsFocus reports whether the action neither moves the focus nor is given it by replay.
func (n neighbours) keepsFocus() bool {
	if n.Kind == bundles.Press {
		return !n.on(backends.RoleTextbox)
	}
	was := focusOn(n.before)
	return !n.Fills() && !n.on(backends.RoleTextbox, backends.RoleCell) && was != "" && was == focusOn(n.after)
}

// nextAims reports whether the next action finds its own element, wherever the focus is.
func (n neighbours) nextAims() bool {
	return n.next != nil && n.next.Kind != bundles.Press && n.next.Node >= 0 && !n.focusMatters
}

// nextTakesFocus reports whether the next action leaves the field that has the focus, which is when many a field
// takes its value. A menu, a toolbar and a title bar do not.
func (n neighbours) nextTakesFocus() bool {
	if !n.nextAims() || n.next.Kind == bundles.Close || n.next.on(backends.RoleMenuItem) {
		return false
	}
	return n.next.Fills() || n.next.enclosing(backends.RoleToolbar) < 0
}

// onlyMovesFocus reports whether a Tab did no more than the next action does by itself. It did more when it ended a
// cell's editor, which a click elsewhere may cancel, or when it brought up the next action's element.
func (n neighbours) onlyMovesFocus() bool {
	field := n.previous
	if field == nil || field.Kind != bundles.Type {
		endsEditor := n.on(backends.RoleCell) || field != nil && field.Fills() && n.found.newLines[field] != nil
		return n.nextAims() && !endsEditor
	}
	if !n.nextTakesFocus() || field.on(backends.RoleCell) && !n.before.Inferred || n.found.newLines[field] != nil {
		return false
	}
	typed := n.before.Find(field.node().Ref)
	if typed < 0 || n.before.Nodes[typed].Value != field.Text || n.before.Inferred {
		return true // The screen is from before the typing had its effect, so it tells nothing of the Tab's.
	}
	ready := func(s *target.Screen) bool {
		i := s.Find(n.next.node().Ref)
		return i >= 0 && !s.Nodes[i].Is(backends.Disabled)
	}
	return ready(n.before) || !ready(n.next.before)
}

// closesApplication reports whether the action closed the only window, which is a way to end a demonstration.
func (n neighbours) closesApplication() bool {
	return len(n.before.Windows) == 1 && n.on(backends.RoleWindow)
}

// changesBesideList reports whether a label, a heading or a field showed something else after the action.
func (n neighbours) changesBesideList() bool {
	return n.Changes && !slices.EqualFunc(n.before.Nodes, n.after.Nodes, func(a, b backends.Node) bool {
		return a.Name == b.Name && a.Value == b.Value
	})
}

func focusOn(s *target.Screen) backends.Ref {
	for _, n := range s.Nodes {
		if n.Is(backends.Focused) {
			return n.Ref
		}
	}
	return ""
}

// scrolls reports whether an action turns the wheel or works a scroll bar.
func scrolls(a *action) bool {
	return a.Kind == bundles.Scroll || a.on(backends.RoleSlider) && a.enclosing(backends.RoleScroll) == a.node().Parent
}

func doubleClicksRowTwice(a, next *action) bool {
	both := a.Kind == bundles.DoubleClick && next.Kind == bundles.DoubleClick
	return both && next.node().Ref == a.node().Ref && a.enclosing(backends.RoleTable) >= 0
}

// loadsRows reports whether a list grew, as one does that fetches more when it is scrolled to its end.
func loadsRows(a *action) bool {
	return slices.ContainsFunc(a.before.Nodes, func(n backends.Node) bool {
		if n.Role != backends.RoleTable {
			return false
		}
		i := a.after.Find(n.Ref)
		return i >= 0 && a.after.Nodes[i].Rows > n.Rows
	})
}
