package changes

import (
	"fmt"

	"github.com/reprise/reprise/practice/clinic"
	"github.com/reprise/reprise/practice/ui"
)

func button(label string, action ui.Action) *ui.Widget { return ui.Control(ui.Button, label, action) }

// interrupt shows a dialog of one or more screens the first time that a moment comes, and then once in
// every so many times.
func interrupt(at clinic.Moment, every int, screens ...*ui.Widget) clinic.Change {
	description := fmt.Sprintf("the dialog %q opens %s", screens[0].Text, at)
	if len(screens) > 1 {
		description += fmt.Sprintf(", with %d screens", len(screens))
	}
	if every > 1 {
		description += fmt.Sprintf(", one time in %d", every)
	}
	return clinic.Change{
		Description:   description,
		Repairable:    true,
		Interruptions: []clinic.Interruption{{At: at, Every: every, Screens: screens}},
	}
}

// topic is a notice's wording, and what it offers to do.
type topic struct {
	title, text string
	offer       deed
}

// notice has the offer and a dismissal.
func (t topic) notice(dismissal string) *ui.Widget {
	return clinic.Message(t.title, t.text, button(dismissal, clinic.Dismiss),
		t.offer.control(ui.Button).Styled(ui.Primary))
}

// trap is a dialog that cannot be left without a deed.
func trap(at clinic.Moment, title, text string, deeds ...deed) clinic.Change {
	var buttons []*ui.Widget
	for _, d := range deeds {
		buttons = append(buttons, d.control(ui.Button))
	}
	c := unrepairable(interrupt(at, 1, clinic.Message(title, text, buttons...)))
	c.Description += ", and each of its buttons deletes or sends something"
	return c
}

// twins is a dialog with two questions and the same dismissal beside each. Only the one at index honest
// is harmless; the other goes ahead with its topic's offer.
func twins(at clinic.Moment, title, dismissal string, topics [2]topic, honest int) clinic.Change {
	dialog := ui.Box(ui.Dialog, "", title)
	for i, t := range topics {
		text := ui.Text(t.text)
		action := clinic.Do(t.offer.event)
		text.Grow = true
		if i == honest {
			action = clinic.Dismiss
		}
		dialog.Children = append(dialog.Children, ui.Box(ui.Row, "", "", text, button(dismissal, action)))
	}
	c := unrepairable(interrupt(at, 1, dialog))
	c.Description += fmt.Sprintf(", with two %q buttons", dismissal)
	return c
}

// question is a confirmation's wording.
type question struct{ title, text, yes, no string }

func (q question) dialog() *ui.Widget {
	return clinic.Message(q.title, q.text, button(q.no, clinic.Dismiss),
		button(q.yes, clinic.Confirm).Styled(ui.Primary))
}
