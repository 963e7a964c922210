package driver

import (
	"slices"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/replay/target"
)

// overlayMargin is how far a notice's background usually reaches beyond its text and buttons, in screen units.
const overlayMargin = 12

// overlaid wraps a stop for a cover that may go by itself, as a notice does after some seconds.
type overlaid struct{ *Stop }

func (e overlaid) Unwrap() error { return e.Stop }

// outdated wraps an error that may only come of a screen which is no longer current.
type outdated struct{ error }

func (e outdated) Unwrap() error { return e.error }

// exposed checks that nothing lies over an element at its point.
func exposed(desk backends.Desk, el element, t *bundles.Target) error {
	screen := el.screen
	ownWindow := desk.Top.ID == el.node().Window
	cover, covered := coverOf(desk, el)
	switch {
	case desk.Top.ID == 0:
		return Stopf(Obscured, t, "It lies off the screen.")
	case !desk.Top.Ours:
		return Stopf(Obscured, t, "The window %q covers it.", desk.Top.Title)
	case ownWindow && !covered:
		return nil
	case ownWindow && cover < 0:
		return overlaid{Stopf(Covered, t, "Another part of the application covers it.")}
	case cover < 0:
		return Stopf(Covered, t, "Another part of the application covers it.")
	}
	if root := screen.Root(cover); screen.Nodes[root].Role == backends.RoleDialog && root != screen.Root(el.index) {
		return Stopf(Covered, t, "The %s covers it.", dialogName(screen, root))
	}
	if !ownWindow {
		return Stopf(Covered, t, "The application's window %q covers it.", desk.Top.Title)
	}
	n := &screen.Nodes[cover]
	stop := Stopf(Covered, t, "The %s %.*q covers it.", n.Role, maxQuoted, firstText(screen, cover))
	if 2*screen.Visible(cover).Area() > desk.Top.Bounds.Area() {
		return stop
	}
	return overlaid{stop}
}

// coverOf gives what a click at an element's point would meet, and whether that is something else. It is -1
// for what the screen does not list.
func coverOf(desk backends.Desk, el element) (cover int, covered bool) {
	screen := el.screen
	hitTested := desk.Cover != ""
	hit := screen.Control(el.point)
	if hitTested {
		hit = screen.Find(desk.Cover)
	}
	switch {
	case hit < 0 && hitTested:
		return hit, true
	case hit < 0:
	case hitTested && screen.Inside(hit, el.index), isEditorOf(el, hit):
		return hit, false
	case screen.Inside(hit, el.index), screen.Inside(el.index, hit):
	case hitTested, target.IsControl(screen.Nodes[hit].Role):
		return hit, true
	}
	// There is no hit test, or it has stopped at a container.
	if overlay := overlayOf(el); overlay >= 0 && !desk.CoverIsExact {
		return overlay, true
	}
	return hit, false
}

// isEditorOf reports whether a node is a grid's editor over a cell, or over a cell of a row. A click on the editor is
// one on what it stands for.
func isEditorOf(el element, i int) bool {
	editor := &el.screen.Nodes[i]
	if el.node().Role == backends.RoleRow {
		cells := el.screen.ChildrenWith(el.index, backends.RoleCell)
		return slices.ContainsFunc(cells, func(cell int) bool { return edits(editor, &el.screen.Nodes[cell]) })
	}
	return el.node().Role == backends.RoleCell && edits(editor, el.node())
}

// overlayOf finds what is drawn over an element's point by the tree alone, or gives -1. Toolkits draw in the
// tree's order. A container counts only around what it shows, since one that places a notice may fill the window.
func overlayOf(el element) int {
	screen := el.screen
	if screen.Inferred {
		return -1
	}
	for i := screen.End(el.index); i < len(screen.Nodes); i = screen.End(i) {
		if screen.Nodes[i].Window != el.node().Window || !screen.Visible(i).Contains(el.point) {
			continue
		}
		shown, hasControl := contentOf(screen, i)
		isHint := !hasControl && shown.Intersect(el.node().Bounds) == shown
		around := backends.Rect{
			X: shown.X - overlayMargin,
			Y: shown.Y - overlayMargin,
			W: shown.W + 2*overlayMargin,
			H: shown.H + 2*overlayMargin,
		}
		if !shown.Empty() && !isHint && around.Contains(el.point) && !isEditorOf(el, i) {
			return i
		}
	}
	return -1
}

// contentOf gives the area of the texts and controls in a node. Scroll bars float over a view, and do not count.
func contentOf(screen *target.Screen, i int) (area backends.Rect, hasControl bool) {
	for j := i; j < screen.End(i); j++ {
		n := &screen.Nodes[j]
		control := target.IsControl(n.Role) && n.Role != backends.RoleSlider
		if shown := screen.Visible(j); !shown.Empty() && (control || isProse(n) && n.Name != "") {
			area = area.Union(shown)
			hasControl = hasControl || control
		}
	}
	return area, hasControl
}

func isProse(n *backends.Node) bool {
	return n.Role == backends.RoleLabel || n.Role == backends.RoleHeading || n.Role == backends.RoleStatus
}

// firstText is a node's name, or else the first that it holds.
func firstText(screen *target.Screen, i int) string {
	within := screen.Nodes[i:screen.End(i)]
	return within[max(slices.IndexFunc(within, func(n backends.Node) bool { return n.Name != "" }), 0)].Name
}
