package record

import (
	"errors"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/bundles"
)

// slip is how far a hand moves during a click, in screen units.
const slip = 6

var errOddClick = errors.New(
	"a click with the middle button or with a modifier key cannot be replayed; show the task with plain clicks",
)

func near(a, b backends.Point) bool { return max(a.X-b.X, b.X-a.X, a.Y-b.Y, b.Y-a.Y) <= slip }

// readScroll reads a run of turns of the wheel.
func readScroll(t *Timeline, g gesture) gesture {
	g.Kind = bundles.Scroll
	g.Node = g.screen().At(g.At)
	for g.next = g.first; g.next < len(t.Events) && t.Events[g.next].Kind == backends.Wheel; g.next++ {
		g.DX += t.Events[g.next].DX
		g.DY += t.Events[g.next].DY
	}
	return g
}

// readClick reads a click, a double click or a drag.
func readClick(t *Timeline, g gesture) (gesture, error) {
	down := &t.Events[g.first]
	if !down.Held {
		g.reading = withPopup(t, g.first)
	}
	g.Kind = bundles.Click
	g.Node = g.screen().Control(down.At)
	nextIs := func(kind backends.EventKind) bool {
		return g.next < len(t.Events) && t.Events[g.next].Kind == kind && t.Events[g.next].Button == down.Button
	}
	if nextIs(backends.ButtonUp) {
		to := t.Events[g.next].At
		g.next++
		if isDrag(&g, to) {
			g.Kind = bundles.Drag
			g.To = to
			return g, nil
		}
	}
	if down.Button == backends.Middle || down.Chord.Mods != 0 {
		return g, errOddClick
	}
	if down.Button == backends.Right {
		g.Kind = bundles.RightClick
		return g, nil
	}
	for nextIs(backends.ButtonDown) && repeatsClick(t, &g) {
		g.Kind = bundles.DoubleClick
		g.next++
		if nextIs(backends.ButtonUp) {
			g.next++
		}
	}
	return g, nil
}

// isDrag reports whether a press that is released at a point drags something.
func isDrag(g *gesture, to backends.Point) bool {
	if near(g.At, to) {
		return false
	}
	return g.screen().Control(to) != g.Node || g.on(backends.RoleSlider, backends.RoleCanvas)
}

// repeatsClick reports whether the press that follows a click is a further click of the same gesture, and
// not the first on something that has since appeared at that spot.
func repeatsClick(t *Timeline, g *gesture) bool {
	again := &t.Events[g.next]
	late := again.Time.Sub(t.timeOf(g.next-1)) > backends.DoubleClickTime
	if late || !near(again.At, g.At) || g.on(backends.RoleCheckbox) {
		return false
	}
	screen := again.Before.Screen
	now := screen.Control(again.At)
	return now < 0 || screen.Nodes[now].Window == g.node().Window
}

// withPopup finds the open menu that a press was aimed at, when it came before the menu was read. A menu
// acts on release, so a reading that began by then still shows it. With no such menu it gives the screen
// before the press.
func withPopup(t *Timeline, press int) *ScreenReading {
	down := &t.Events[press]
	if down.Before.hasPopupAt(down.At) {
		return down.Before
	}
	for _, s := range t.startedAfter(down.Before.Start) {
		if s.Start.After(t.timeOf(press + 1)) {
			break
		}
		if s.hasPopupAt(down.At) {
			return s
		}
	}
	return down.Before
}
