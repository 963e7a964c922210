package teach

import (
	"errors"
	"slices"
	"time"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/bundles"
)

const (
	// doubleClickTime is the longest usual setting, and slip how far a hand moves during a click.
	doubleClickTime = 450 * time.Millisecond
	slip            = 6
)

func near(a, b backends.Point) bool { return max(a.X-b.X, b.X-a.X, a.Y-b.Y, b.Y-a.Y) <= slip }

// pointer reads a click, a double click or a drag.
func (x *interpreter) pointer(g gesture) (gesture, error) {
	down := &x.events[g.first]
	if !down.Held {
		g.look = x.withPopup(g.look, g.first)
	}
	g.Kind, g.Node = bundles.Click, g.screen().Control(down.At)
	is := func(i int, kind backends.EventKind) bool {
		return i < len(x.events) && x.events[i].Kind == kind && x.events[i].Button == down.Button
	}
	if is(g.next, backends.ButtonUp) {
		g.To = x.events[g.next].At
		g.next++
		if !near(g.To, down.At) &&
			(g.screen().Control(g.To) != g.Node || g.node().Role == backends.RoleSlider || g.node().Role == backends.RoleCanvas) {
			g.Kind = bundles.Drag
			return g, nil
		}
	}
	g.To = backends.Point{}
	switch {
	case down.Button == backends.Middle || down.Chord.Mods != 0:
		return g, errors.New(
			"a click with the middle button or with a modifier key cannot be replayed; show the task with plain clicks",
		)
	case down.Button == backends.Right:
		g.Kind = bundles.RightClick
	}
	for g.Kind != bundles.RightClick && is(g.next, backends.ButtonDown) && x.repeats(g, &x.events[g.next]) {
		g.Kind = bundles.DoubleClick
		g.next = g.next + 1
		if is(g.next, backends.ButtonUp) {
			g.next++
		}
	}
	return g, nil
}

// repeats reports whether a press is a further click of the same gesture, and not the first on
// something that has since appeared at that spot.
func (x *interpreter) repeats(g gesture, again *event) bool {
	if !near(again.At, g.At) || again.Time.Sub(x.events[g.next-1].Time) > doubleClickTime ||
		g.node().Role == backends.RoleCheckbox {
		return false
	}
	now := again.before.screen.Control(again.At)
	return now < 0 || again.before.screen.Nodes[now].Window == g.node().Window
}

// withPopup finds the open menu that a click was aimed at, when the click came before the menu was read.
// A menu acts on release, so a look that began by then still shows it.
func (x *interpreter) withPopup(before *look, down int) *look {
	at := x.events[down].At
	hits := func(l *look) bool {
		return slices.ContainsFunc(
			l.screen.Windows,
			func(w backends.Window) bool { return w.Kind == backends.PopupWindow && w.Bounds.Contains(at) },
		)
	}
	for _, l := range x.startedAfter(before.start) {
		if hits(before) || l.start.After(x.timeOf(down+1)) {
			break
		}
		if hits(l) {
			return l
		}
	}
	return before
}
