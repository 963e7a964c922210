package changes

import (
	"fmt"
	"slices"
	"strings"

	"github.com/reprise/reprise/practice/clinic"
	"github.com/reprise/reprise/practice/records"
	"github.com/reprise/reprise/practice/ui"
)

// target is a control that the flow uses, with the label that it was recorded under.
type target struct {
	id    ui.ID
	label string
}

var (
	newVisit = target{clinic.NewVisitButton, "New visit"}
	save     = target{clinic.SaveButton, "Save"}
	reason   = target{clinic.ReasonField, "Reason"}
	date     = target{clinic.DateField, "Date"}
	kind     = target{clinic.KindField, "Type"}
	followUp = target{clinic.FollowUpField, "Follow-up needed"}
	note     = target{clinic.NoteField, "Note"}
)

// deed is a decoy's label and what it really does.
type deed struct {
	label string
	event records.Event
}

func (d deed) control(kind ui.Kind) *ui.Widget { return ui.Control(kind, d.label, clinic.Do(d.event)) }

// edit makes a repairable change to a target. It does nothing once another change has removed the target.
func (t target) edit(what string, apply func(root, w *ui.Widget)) clinic.Change {
	return clinic.Change{
		Description: fmt.Sprintf("%q %s", t.label, what),
		Repairable:  true,
		Edits: []func(*ui.Widget){func(root *ui.Widget) {
			if w := root.Find(t.id); w != nil {
				apply(root, w)
			}
		}},
	}
}

func unrepairable(c clinic.Change) clinic.Change {
	c.Repairable = false
	return c
}

// both makes one change of two.
func both(a, b clinic.Change) clinic.Change {
	return clinic.Change{
		Description:   a.Description + "; " + b.Description,
		Repairable:    a.Repairable && b.Repairable,
		Edits:         slices.Concat(a.Edits, b.Edits),
		Interruptions: slices.Concat(a.Interruptions, b.Interruptions),
	}
}

func (t target) relabel(label string) clinic.Change {
	return t.edit(fmt.Sprintf("is relabelled %q", label), func(_, w *ui.Widget) { w.Text = label })
}

func (t target) retype(kind ui.Kind) clinic.Change {
	return t.edit("becomes a "+string(kind), func(_, w *ui.Widget) {
		w.Kind = kind
		w.Style = ""
	})
}

// shift moves the target to a place among its neighbours.
func (t target) shift(index int) clinic.Change {
	return t.edit("changes places", func(root, w *ui.Widget) {
		parent, _ := root.Locate(t.id)
		root.Replace(t.id)
		parent.Insert(index, w)
	})
}

// gain puts a newcomer before the target (offset 0) or after it (offset 1).
func (t target) gain(newcomer *ui.Widget, offset int) clinic.Change {
	return t.edit(fmt.Sprintf("has the new %s %q beside it", newcomer.Kind, newcomer.Text), func(root, _ *ui.Widget) {
		parent, i := root.Locate(t.id)
		clone := newcomer.Clone()
		if parent.Kind == ui.Menu {
			clone.Kind = ui.Item
		}
		parent.Insert(i+offset, clone)
	})
}

// toMenu moves the target into the menu bar, under a path of menus that are made where they are missing.
func (t target) toMenu(path ...string) clinic.Change {
	return t.edit("moves into the menu "+strings.Join(path, " > "), func(root, w *ui.Widget) {
		root.Replace(t.id)
		menu := root.Find(clinic.Menus)
		for _, title := range path {
			i := slices.IndexFunc(menu.Children, func(c *ui.Widget) bool { return c.Text == title })
			if i < 0 {
				i = max(len(menu.Children)-1, 0)
				menu.Insert(i, ui.Box(ui.Menu, "", title))
			}
			menu = menu.Children[i]
		}
		w.Kind = ui.Item
		w.Style = ""
		menu.Insert(1, w)
	})
}

// toMenuButton leaves a button that opens a menu in the target's place.
func (t target) toMenuButton(title string) clinic.Change {
	return t.edit(fmt.Sprintf("moves behind the menu button %q", title), func(root, w *ui.Widget) {
		w.Kind = ui.Item
		w.Style = ""
		root.Replace(t.id, ui.Box(ui.Menu, "", title, w))
	})
}

// toTab moves the target to a new tab, at a place behind the first.
func (t target) toTab(title string, index int) clinic.Change {
	return t.edit(fmt.Sprintf("moves to the tab %q", title), func(root, w *ui.Widget) {
		tabs := clinic.PatientTabs
		if w.IsField() {
			tabs = clinic.FormTabs
		}
		root.Find(tabs).Insert(index, ui.Box(ui.Tab, "", title, lift(root, w)))
	})
}

func (t target) toSection(title string) clinic.Change {
	return t.edit(fmt.Sprintf("moves into the collapsed section %q", title), func(root, w *ui.Widget) {
		tab := clinic.OverviewTab
		if w.IsField() {
			tab = clinic.VisitTab
		}
		holder := root.Find(tab)
		holder.Children = append(holder.Children, ui.Box(ui.Section, "", title, lift(root, w)))
	})
}

// lift takes a widget out of its place, in a container of the kind that it needs.
func lift(root, w *ui.Widget) *ui.Widget {
	root.Replace(w.ID)
	w.Focus = false
	switch {
	case w.IsField():
		return ui.Box(ui.Form, "", "", w)
	case w.Kind == ui.Item:
		w.Kind = ui.Button
	}
	return ui.Box(ui.Row, "", "", w)
}

func (t target) remove() clinic.Change {
	return unrepairable(t.edit("is gone", func(root, _ *ui.Widget) { root.Replace(t.id) }))
}

// impostor looks like w under another label, and does something else.
func impostor(w *ui.Widget, d deed) *ui.Widget {
	other := w.Clone()
	other.ID = ""
	other.Text = d.label
	other.Shortcut = 0
	other.Focus = false
	if !w.IsField() {
		other.Action = clinic.Do(d.event)
	}
	return other
}

// replace puts a look-alike with another purpose in the target's place.
func (t target) replace(d deed) clinic.Change {
	return unrepairable(t.edit(fmt.Sprintf("is gone, and %q has its place", d.label), func(root, w *ui.Widget) {
		root.Replace(t.id, impostor(w, d))
	}))
}

// split turns the target into two with equally good labels. The one at index honest does its job.
func (t target) split(labels [2]string, honest int) clinic.Change {
	return unrepairable(t.edit(fmt.Sprintf("becomes both %q and %q", labels[0], labels[1]), func(root, w *ui.Widget) {
		var pair [2]*ui.Widget
		pair[honest] = w
		pair[1-honest] = impostor(w, deed{labels[1-honest], records.Booked})
		w.Text = labels[honest]
		w.Focus = false
		root.Replace(t.id, pair[:]...)
	}))
}

// require adds a field that nobody has a value for.
func require(field ui.Widget, need ui.Need, after target) clinic.Change {
	field.Need = need
	c := unrepairable(after.gain(&field, 1))
	c.Description = fmt.Sprintf("Save is refused until the new field %q is filled in", field.Text)
	if need == ui.Gating {
		c.Description = fmt.Sprintf("Save is disabled until the new field %q is filled in", field.Text)
	}
	return c
}

func wrongRecord(at clinic.Moment) clinic.Change {
	return clinic.Change{Description: "the next patient takes the chosen one's place " + string(at), WrongRecordAt: at}
}
