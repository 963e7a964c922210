package teach

import (
	"slices"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/bundles"
)

// combobox returns the list of choices that a gesture works, or -1. Typing into its text is not that.
func (g *gesture) combobox() int {
	switch role := g.node().Role; {
	case g.Node < 0 || g.fills() || role == backends.RoleTextbox || g.presses(backends.Tab) || g.Chord.Mods&(backends.Ctrl|backends.Meta) != 0:
		return -1
	case role == backends.RoleCombobox:
		return g.Node
	}
	return g.screen().Enclosing(g.Node, backends.RoleCombobox)
}

// foldChoices makes one choice of all that was done to pick from a list, by mouse or by keys.
func (x *interpreter) foldChoices() {
	for i := 0; i < len(x.gestures); i++ {
		first := x.gestures[i]
		box := first.combobox()
		if box < 0 {
			continue
		}
		choice := first
		choice.Action = Action{Kind: bundles.Choose, Node: box}
		was := *choice.node()
		end := i + 1
		picked := false
		for ; end < len(x.gestures) && !picked && (x.choosing(&x.gestures[end], was.Ref) || end == i+1 && x.inUnseenPopup(end)); end++ {
			g := &x.gestures[end]
			picked = g.Kind == bundles.Click && g.node().Role == backends.RoleOption
			if picked {
				choice.Text = g.node().Name
			}
			choice.next = g.next
			if choice.Choices == nil {
				choice.Choices = options(g.look)
			}
		}
		if now, ok := x.later(was.Ref, choice.next); ok && !picked {
			choice.Text = now.Value
			picked = now.Value != was.Value || end > i+1 && !x.gestures[end-1].presses(backends.Escape)
		}
		if picked && choice.Text == was.Value && end == i+2 && x.inUnseenPopup(i+1) {
			if late, changed := x.lateValue(was, choice.next); changed {
				choice.Text = late
			}
		}
		stepped := slices.ContainsFunc(rowKeys, first.presses) && first.Chord.Mods == 0 &&
			!x.gestures[end-1].presses(backends.Escape)
		if stepped && !picked {
			choice.Text, picked = x.lateValue(was, choice.next)
		}
		if picked {
			x.gestures = slices.Replace(x.gestures, i, end, choice)
		} else if !first.presses(backends.Enter) && !stepped { // Keys whose effect was never read stay, since they may have had one.
			x.gestures = slices.Delete(x.gestures, i, end)
			i--
		}
	}
}

// inUnseenPopup reports whether a click went to a list or menu that the click before opened and no reading
// caught. It was not held, as none in a popup is, and what lies beneath did not take it.
func (x *interpreter) inUnseenPopup(i int) bool {
	opener, g := &x.gestures[i-1], &x.gestures[i]
	opens := opener.combobox() >= 0 ||
		opener.node().Role == backends.RoleMenuItem && opener.node().Is(backends.Expandable)
	return opens && opener.Kind == bundles.Click && g.Kind == bundles.Click && x.events[opener.first].Held &&
		!x.events[g.first].Held &&
		!slices.ContainsFunc(g.screen().Windows, func(w backends.Window) bool { return w.Kind == backends.PopupWindow })
}

// lateValue finds the new value of a list that was slow to show it, after the events before next.
func (x *interpreter) lateValue(was backends.Node, next int) (string, bool) {
	from := x.timeOf(next - 1)
	for _, l := range x.startedAfter(from) {
		if i := l.screen.Find(was.Ref); i < 0 || l.start.After(from.Add(valueLag)) {
			break
		} else if now := l.screen.Nodes[i].Value; now != was.Value {
			return now, true
		}
	}
	return "", false
}

// choosing reports whether a gesture goes on with a choice in the given list.
func (x *interpreter) choosing(g *gesture, box backends.Ref) bool {
	if i := g.combobox(); i >= 0 {
		return g.screen().Nodes[i].Ref == box
	}
	open := slices.ContainsFunc(
		g.screen().Windows,
		func(w backends.Window) bool { return w.Kind == backends.PopupWindow },
	)
	return g.node().Role == backends.RoleOption ||
		open && !g.fills() && !g.presses(backends.Tab) && !x.events[g.first].Held
}

// options lists the choices on a screen, or nil when some are out of view.
func options(l *look) []string {
	var names []string
	for _, n := range l.screen.Nodes {
		if n.Role == backends.RoleOption && n.Is(backends.Offscreen) {
			return nil
		}
		if n.Role == backends.RoleOption && n.Name != "" {
			names = append(names, n.Name)
		}
	}
	return names
}

// foldCellChoices makes one choice of the clicks that opened a grid cell's drop-down list and picked from it.
func (x *interpreter) foldCellChoices() {
	for i := 1; i < len(x.gestures); i++ {
		pick, cell := x.gestures[i], x.gestures[i-1].node()
		if pick.Kind != bundles.Click || pick.node().Role != backends.RoleOption || pick.combobox() >= 0 ||
			cell.Role != backends.RoleCell {
			continue
		}
		first := i
		for first > 0 && x.gestures[first-1].node().Ref == cell.Ref && slices.Contains([]bundles.Action{bundles.Click, bundles.DoubleClick}, x.gestures[first-1].Kind) {
			first--
		}
		if first == i {
			continue
		}
		choice := x.gestures[first]
		choice.Action = Action{
			Kind:    bundles.Choose,
			Node:    choice.Node,
			Text:    pick.node().Name,
			Choices: options(pick.look),
		}
		choice.next = pick.next
		x.gestures = slices.Replace(x.gestures, first, i+1, choice)
		i = first
	}
}
