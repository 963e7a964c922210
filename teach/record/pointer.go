package record

import (
	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/replay/target"
)

// slip is how far a hand moves during a click, in screen units.
const slip = 6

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
func readClick(t *Timeline, g gesture) gesture {
	down := &t.Events[g.first]
	g.Kind = bundles.Click
	g.Holding = down.Chord.Mods
	aim(t, &g)
	nextIs := func(kind backends.EventKind) bool {
		return g.next < len(t.Events) && t.Events[g.next].Kind == kind && t.Events[g.next].Button == down.Button
	}
	if nextIs(backends.ButtonUp) {
		to := t.Events[g.next].At
		g.next++
		if isDrag(t, &g, to) {
			g.Kind = bundles.Drag
			g.To = to
			if down.Button != backends.Left || g.Holding != 0 {
				g.Obstacle = "it drags with a modifier key or another button than the left, which a flow cannot do"
			}
			return g
		}
	}
	switch down.Button {
	case backends.Right:
		g.Kind = bundles.RightClick
		return g
	case backends.Middle:
		g.Kind = bundles.MiddleClick
		return g
	}
	for nextIs(backends.ButtonDown) && repeatsClick(t, &g) {
		g.Kind = bundles.DoubleClick
		g.next++
		if nextIs(backends.ButtonUp) {
			g.next++
		}
	}
	return g
}

// aim finds the element that took a press: the one that the platform names, or else the one that lies there.
func aim(t *Timeline, g *gesture) {
	down := &t.Events[g.first]
	if !down.Held {
		g.reading = withPopup(t, g.first)
	}
	g.Node = g.screen().Control(down.At)
	if !findTarget(t, g) && down.Unread {
		g.doubt("the screen could not be read before the click")
	}
	if target.TakesText(g.node()) && g.within(backends.RoleTable) < 0 {
		if cell := g.reading.cellUnder(*g.node()); cell >= 0 {
			g.Node = cell // The editor moves on, and the cell stays.
		}
	}
	if table := g.reading.layoutTable(g.Node); table >= 0 {
		g.Node = table
		g.doubt("the application does not say what lies there")
	}
}

// findTarget aims a gesture at the element that the platform says took it, if it says so and a reading has that.
func findTarget(t *Timeline, g *gesture) bool {
	down := &t.Events[g.first]
	if down.Target == "" {
		return false
	}
	for _, s := range append([]*ScreenReading{g.reading}, t.around(g.first)...) {
		if hit := s.Screen.Find(down.Target); hit >= 0 {
			g.reading = s
			g.Node = controlOf(s.Screen, hit, down.At)
			return true
		}
	}
	if g.Node >= 0 {
		g.Node = g.screen().Root(g.Node) // What lies there by its bounds did not take the click.
	}
	g.doubt("what took the click was gone before it could be read")
	return true
}

// controlOf gives the control that an element which took a click is part of, or else that element.
func controlOf(screen *target.Screen, hit int, at backends.Point) int {
	switch role := screen.Nodes[hit].Role; {
	case target.IsControl(role):
		return hit
	case role == backends.RoleTable || role == backends.RoleRow:
		if part := screen.Control(at); part >= 0 && screen.Inside(part, hit) {
			return part
		}
		return hit
	}
	for i := range screen.Ancestors(hit) {
		around := &screen.Nodes[i]
		if target.IsControl(around.Role) && around.Window == screen.Nodes[hit].Window && around.Bounds.Contains(at) {
			return i
		}
	}
	return hit
}

// isDrag reports whether a press that is released at a point drags something.
func isDrag(t *Timeline, g *gesture, to backends.Point) bool {
	switch {
	case near(g.At, to):
		return false
	case g.screen().Control(to) != g.screen().Control(g.At), g.on(backends.RoleSlider, backends.RoleCanvas):
		return true
	}
	return g.on(backends.RoleGroup, backends.RoleImage) && t.contentDiffers(g.reading, t.after(g.next))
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
