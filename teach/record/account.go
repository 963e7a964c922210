package record

import (
	"bytes"
	"image"
	"image/png"
	"slices"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/bundles"
)

// restoreLost puts back, as they were shown, the gestures that the passes neither kept nor made part of another,
// unless the screen was the same after them as before.
func restoreLost(t *Timeline, shown, kept []gesture) []gesture {
	covered := make([]bool, len(t.Events))
	for _, g := range kept {
		for event := g.first; event < g.next; event++ {
			covered[event] = true
		}
	}
	for start := 0; start < len(shown); start++ {
		end := start
		for end < len(shown) && !covered[shown[end].first] {
			end++
		}
		if lost := shown[start:end]; len(lost) > 0 && !t.changedNothing(lost[0].reading, shown[end-1].next) {
			for _, g := range lost {
				g.doubt("it changed the screen in a way that no step explains")
				kept = append(kept, g)
			}
		}
		start = end
	}
	slices.SortStableFunc(kept, func(a, b gesture) int { return a.first - b.first })
	return kept
}

func changedElements(before, after *ScreenReading) []backends.Ref {
	if before == after {
		return nil
	}
	was := make(map[backends.Ref]*backends.Node, len(before.Screen.Nodes))
	for i := range before.Screen.Nodes {
		was[before.Screen.Nodes[i].Ref] = &before.Screen.Nodes[i]
	}
	var changed []backends.Ref
	for _, n := range after.Screen.Nodes {
		old := was[n.Ref]
		if old != nil && (old.Name != n.Name || old.Value != n.Value || (old.State^n.State)&^backends.Focused != 0) {
			changed = append(changed, n.Ref)
		}
	}
	return changed
}

// changesScreen reports whether a gesture changed what some element shows, or how an element that tells nothing
// of its content looks.
func changesScreen(t *Timeline, g *gesture) bool {
	after := t.after(g.next)
	if t.contentDiffers(g.reading, after) {
		return true
	}
	drawnByHand := g.clicks() && g.Node >= 0 && g.screen().Opaque(g.Node) && !g.screen().Inferred
	return drawnByHand && after != g.reading && looksDiffer(g.reading, after, g.screen().Visible(g.Node))
}

// looksDiffer reports whether two readings both have a picture, and an area is not the same in them.
func looksDiffer(a, b *ScreenReading, area backends.Rect) bool {
	if a.Screen.Bounds() != b.Screen.Bounds() {
		return false
	}
	one, errA := png.Decode(bytes.NewReader(a.encoded))
	other, errB := png.Decode(bytes.NewReader(b.encoded))
	if errA != nil || errB != nil {
		return false
	}
	frame := backends.Frame{Image: &image.RGBA{Rect: one.Bounds()}, Area: a.Screen.Bounds()}
	pixels := frame.Pixels(area).Intersect(one.Bounds())
	for y := pixels.Min.Y; y < pixels.Max.Y; y++ {
		for x := pixels.Min.X; x < pixels.Max.X; x++ {
			if one.At(x, y) != other.At(x, y) {
				return true
			}
		}
	}
	return false
}

// markUnseenPopups marks each click in a menu or list that no reading caught. What lies beneath did not take it.
func markUnseenPopups(t *Timeline, gestures []gesture) []gesture {
	for i := 1; i < len(gestures); i++ {
		g := &gestures[i]
		if !inUnseenPopup(t, &gestures[i-1], g) {
			continue
		}
		g.InPopup = true
		if g.Node >= 0 {
			g.Node = g.screen().Root(g.Node)
		}
		g.doubt("the menu closed before it could be read, so only the place of the click is known")
	}
	return gestures
}

// findAnsweredDialogs puts each key that went to a dialog on a screen that has that dialog. Where no reading caught
// it, the dialog is known by its title alone.
func findAnsweredDialogs(t *Timeline, gestures []gesture) []gesture {
	for i := range gestures {
		g := &gestures[i]
		front := t.Events[g.first].Front
		hasFront := func(s *ScreenReading) bool { return s.root(front.ID) >= 0 }
		if g.Kind != bundles.Press || front.Kind != backends.DialogWindow || hasFront(g.reading) ||
			g.screen().Inferred {
			continue
		}
		readings := t.around(g.first)
		if caught := slices.IndexFunc(readings, hasFront); caught >= 0 {
			g.reading = readings[caught]
		} else {
			g.reading = g.reading.withDialog(front)
			g.doubt("its dialog closed before it could be read, so only the title is known")
		}
		g.Node = g.reading.root(front.ID)
	}
	return gestures
}

// readWindowEvent reads what was done to a window or a browser from outside its content.
func readWindowEvent(t *Timeline, g gesture) gesture {
	e := &t.Events[g.first]
	g.At = backends.Point{}
	switch e.Kind {
	case backends.WindowClosed:
		g.Kind = bundles.Close
		for _, s := range t.around(g.first) {
			if root := s.root(e.Window); root >= 0 {
				g.reading = s
				g.Node = root
				return g
			}
		}
		g.doubt("the window closed before it could be read")
	case backends.AddressOpened:
		g.Kind = bundles.OpenPage
		g.Address = withoutCredentials(e.Text)
	case backends.FileChosen:
		g.Kind = bundles.Upload
		g.Node = g.screen().Find(e.Target)
		g.Text = e.Text
	case backends.WentBack:
		g.Kind = bundles.Back
	case backends.TabSwitched:
		g.Kind = bundles.SwitchTab
		g.Tab = e.Tab
	case backends.Downloaded:
		g.Kind = bundles.Download
		g.Text = e.Text
	}
	return g
}
