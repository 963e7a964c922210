package record

import (
	"errors"
	"slices"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/bundles"
)

// foldCellChoices makes one choice of the clicks that opened a grid cell's drop-down list and picked from it.
func foldCellChoices(_ *Timeline, gestures []gesture) ([]gesture, error) {
	for i := 1; i < len(gestures); i++ {
		pick := gestures[i]
		cell := gestures[i-1].node()
		picksOption := pick.Kind == bundles.Click && pick.on(backends.RoleOption) && pick.combobox() < 0
		if !picksOption || cell.Role != backends.RoleCell {
			continue
		}
		first := i
		for first > 0 && gestures[first-1].clicks() && gestures[first-1].node().Ref == cell.Ref {
			first--
		}
		if first == i {
			continue
		}
		choice := gestures[first]
		choice.Action = Action{
			Kind:    bundles.Choose,
			Node:    choice.Node,
			Text:    pick.node().Name,
			Choices: pick.reading.options(),
		}
		choice.next = pick.next
		gestures = slices.Replace(gestures, first, i+1, choice)
		i = first
	}
	return gestures, nil
}

// foldChoices makes one choice of all that was done to pick from a list, by mouse or by keys. What picked
// nothing is dropped.
func foldChoices(t *Timeline, gestures []gesture) ([]gesture, error) {
	var folded []gesture
	for len(gestures) > 0 {
		first := gestures[0]
		if first.combobox() < 0 {
			folded = append(folded, first)
			gestures = gestures[1:]
			continue
		}
		use := newListUse(t, gestures)
		used := len(use.gestures)
		if text, picked := use.picked(); picked {
			folded = append(folded, use.asChoice(text))
		} else if first.Presses(backends.Enter) || use.stepped() {
			// A key whose effect was never read stays, since it may have had one.
			folded = append(folded, first)
			used = 1
		}
		gestures = gestures[used:]
	}
	return folded, nil
}

// listUse is the gestures that worked one list of choices, from the first to the pick, if there was one.
type listUse struct {
	timeline *Timeline
	gestures []gesture
	// list is the combobox as it was before.
	list backends.Node
}

// newListUse takes as many of some gestures as work the list that the first one does.
func newListUse(t *Timeline, gestures []gesture) *listUse {
	first := &gestures[0]
	u := &listUse{timeline: t, gestures: gestures[:1], list: first.screen().Nodes[first.combobox()]}
	for i := 1; i < len(gestures) && !u.clickedOption(); i++ {
		continues := u.continuedBy(&gestures[i]) || i == 1 && inUnseenPopup(t, first, &gestures[i])
		if !continues {
			break
		}
		u.gestures = gestures[:i+1]
	}
	return u
}

func (u *listUse) last() *gesture { return fromEnd(u.gestures, 1) }

// continuedBy reports whether a gesture goes on with the choice.
func (u *listUse) continuedBy(g *gesture) bool {
	if i := g.combobox(); i >= 0 {
		return g.screen().Nodes[i].Ref == u.list.Ref
	}
	wentToPopup := g.reading.hasPopup() && !g.Fills() && !g.Presses(backends.Tab) && !u.timeline.held(g.first)
	return g.on(backends.RoleOption) || wentToPopup
}

// clickedOption reports whether the list was opened and an option clicked.
func (u *listUse) clickedOption() bool {
	return len(u.gestures) > 1 && u.last().Kind == bundles.Click && u.last().on(backends.RoleOption)
}

// stepped reports whether arrow keys moved through the list, and were not taken back.
func (u *listUse) stepped() bool {
	first := &u.gestures[0]
	return first.pressesRowKey() && first.Chord.Mods == 0 && !u.last().Presses(backends.Escape)
}

// picked gives the option that was picked, if any was.
func (u *listUse) picked() (text string, ok bool) {
	if u.clickedOption() {
		text, ok = u.last().node().Name, true
	} else if now := u.timeline.after(u.last().next).node(u.list.Ref); now != nil {
		confirmed := len(u.gestures) > 1 && !u.last().Presses(backends.Escape)
		text = now.Value
		ok = confirmed || now.Value != u.list.Value
	}
	if !ok && u.stepped() {
		return u.lateValue()
	}
	unseen := len(u.gestures) == 2 && inUnseenPopup(u.timeline, &u.gestures[0], u.last())
	if ok && unseen && text == u.list.Value {
		if late, changed := u.lateValue(); changed {
			return late, true
		}
	}
	return text, ok
}

// lateValue finds the new value of a list that was slow to show it.
func (u *listUse) lateValue() (string, bool) {
	from := u.timeline.timeOf(u.last().next - 1)
	for _, s := range u.timeline.startedAfter(from) {
		now := s.node(u.list.Ref)
		if now == nil || s.Start.After(from.Add(valueLag)) {
			break
		}
		if now.Value != u.list.Value {
			return now.Value, true
		}
	}
	return "", false
}

func (u *listUse) asChoice(text string) gesture {
	choice := u.gestures[0]
	choice.Action = Action{Kind: bundles.Choose, Node: choice.combobox(), Text: text}
	choice.next = u.last().next
	for _, g := range u.gestures[1:] {
		if choice.Choices == nil {
			choice.Choices = g.reading.options()
		}
	}
	return choice
}

// inUnseenPopup reports whether a click went to a list or menu that the click before opened and no reading
// caught. It was not held, as none in a popup is, and what lies beneath did not take it.
func inUnseenPopup(t *Timeline, opener, g *gesture) bool {
	opensMenu := opener.on(backends.RoleMenuItem) && opener.node().Is(backends.Expandable)
	opens := opener.Kind == bundles.Click && (opener.combobox() >= 0 || opensMenu)
	return opens && g.Kind == bundles.Click && t.held(opener.first) && !t.held(g.first) && !g.reading.hasPopup()
}

// checkPopupsSeen refuses a recording with a click in a menu that no reading caught.
func checkPopupsSeen(t *Timeline, gestures []gesture) ([]gesture, error) {
	for i := 1; i < len(gestures); i++ {
		if inUnseenPopup(t, &gestures[i-1], &gestures[i]) {
			return nil, errors.New(
				"a menu closed before it could be read; record again, and pause a moment in each menu",
			)
		}
	}
	return gestures, nil
}
