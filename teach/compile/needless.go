package compile

import (
	"errors"
	"slices"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/replay/target"
)

// dropNeedless leaves out what replay does by itself: giving a field the focus and scrolling to a target.
func dropNeedless(t task, found *analysis, saves saveMarks, on surface) (task, error) {
	var kept task
	var next *action // the next that is kept
	for i, a := range slices.Backward(t.actions) {
		// A key after typing into a new line ends the cell's editor, which a click elsewhere may cancel.
		endsEditor := a.Kind == bundles.Press && i > 0 && t.actions[i-1].Fills() &&
			found.newLines[t.actions[i-1]] != nil
		if saves[a] == "" && !endsEditor && needless(a, next, on) {
			continue
		}
		next = a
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

// needless reports whether an action adds nothing to the next, which is nil after the last.
func needless(a, next *action, on surface) bool {
	nextAims := next != nil && next.Kind != bundles.Press && next.Node >= 0
	unchanged := a.before.SameElements(a.after)
	switch {
	case a.Fills() || a.Kind == bundles.HandOver:
		return false
	case a.Kind == bundles.Press:
		return a.Presses(backends.Tab) && nextAims
	case scrolls(a):
		return !a.on(backends.RoleCanvas) && on.scrollsByItself(a) && !loadsRows(a)
	case a.Kind == bundles.RightClick:
		return false
	case nextAims && doubleClicksRowTwice(a, next):
		return unchanged // The person tried again, since nothing came of it.
	case a.on(backends.RoleTextbox):
		return nextAims && (next.Fills() || unchanged)
	case a.on(backends.RoleCell) && next != nil && next.Kind == bundles.Type && next.on(backends.RoleCell):
		return true
	}
	mayAct := target.IsControl(a.node().Role) || a.on(backends.RoleRow, backends.RoleImage) || a.Kind == bundles.Drag
	return unchanged && !mayAct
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
