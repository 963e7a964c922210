package compile

import (
	"fmt"
	"maps"
	"slices"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/replay/target"
	"github.com/reprise/reprise/teach/record"
	"github.com/reprise/reprise/verifier/learn"
	"github.com/reprise/reprise/verifier/source"
)

// demonstration is a recording, made ready for the passes. None of them changes it.
type demonstration struct {
	actions []*action
	// named are the values that the person named, by name.
	named map[string]string
	// recordText is the text of records on any screen, which no target may hold.
	recordText []string
	places     *places
	// evidence is nil when no database was watched.
	evidence *learn.Capture
	surface  surface
	// start is the address at which a web application was opened.
	start string
}

// newDemonstration also spells the values that the person named as they did, wherever OCR read them.
func newDemonstration(r *record.Recording) *demonstration {
	demo := &demonstration{named: r.Params, evidence: r.Evidence, surface: surfaceOf(r), start: r.Flow.URL}
	db := newDatabase(r.Evidence)
	demo.recordText = db.names()
	var identities []target.Identity
	for _, value := range slices.Sorted(maps.Values(r.Params)) {
		identities = append(identities, target.Identity{Value: value})
	}
	for _, s := range r.Screens {
		target.Correct(s, identities)
		demo.recordText = append(demo.recordText, s.RecordText()...)
	}
	slices.Sort(demo.recordText)
	demo.recordText = slices.Compact(demo.recordText)
	for _, a := range r.Actions {
		a.Node = lastingField(r, a)
		demo.actions = append(demo.actions, &action{
			Action:  a,
			before:  r.Screens[a.Before],
			after:   r.Screens[a.After],
			picture: r.Pictures[a.Before],
		})
	}
	markStartingCells(demo.actions)
	demo.places = findPlaces(demo.actions, r.Screens, db)
	typeUnreadDates(demo.actions)
	return demo
}

// lastingField gives the element that an action is on. Text for a cell is for the field in it, where the table has
// fields without the focus too, and so not one editor that comes and goes.
func lastingField(r *record.Recording, a record.Action) int {
	screen := r.Screens[a.Before]
	if a.Kind != bundles.Type || a.Node < 0 || screen.Nodes[a.Node].Role != backends.RoleCell {
		return a.Node
	}
	fields := screen.ChildrenWith(a.Node, backends.RoleTextbox)
	idle := func(s *target.Screen) bool {
		table := s.Find(screen.Nodes[max(screen.Enclosing(a.Node, backends.RoleTable), 0)].Ref)
		return table >= 0 && slices.ContainsFunc(s.Nodes[table:s.End(table)], func(n backends.Node) bool {
			return n.Role == backends.RoleTextbox && !n.Is(backends.Focused)
		})
	}
	if len(fields) == 1 && slices.ContainsFunc(r.Screens, idle) {
		return fields[0]
	}
	return a.Node
}

// wrote reports whether the demonstration wrote a value that passes a test.
func (d *demonstration) wrote(test func(source.Value) bool) bool {
	if d.evidence == nil {
		return false
	}
	for _, diff := range d.evidence.Actions {
		for _, change := range diff.Changes {
			for column, value := range change.After {
				if value != change.Before[column] && test(value) {
					return true
				}
			}
		}
	}
	return false
}

// action is a recorded action with its screens.
type action struct {
	record.Action
	before, after *target.Screen
	// picture is a PNG file of before, or nil.
	picture []byte
	// startsAtCell is set for a click on a cell from which keys go on through the grid, so its column matters.
	startsAtCell bool
}

// node is the element acted on, or the zero Node.
func (a *action) node() *backends.Node {
	if a.Node < 0 {
		return &backends.Node{}
	}
	return &a.before.Nodes[a.Node]
}

// on reports whether the element acted on has one of the roles.
func (a *action) on(roles ...backends.Role) bool { return slices.Contains(roles, a.node().Role) }

// enclosing returns the nearest element with a role around the one acted on, or -1.
func (a *action) enclosing(role backends.Role) int {
	if a.Node < 0 {
		return -1
	}
	return a.before.Enclosing(a.Node, role)
}

func (a *action) inDialog() bool {
	return a.Node >= 0 && a.before.Nodes[a.before.Root(a.Node)].Role == backends.RoleDialog
}

func (a *action) onDialogButton() bool { return a.on(backends.RoleButton) && a.inDialog() }

// form is an element of the form that the action is on.
func (a *action) form() int { return max(a.Node, a.before.TopDialog(), 0) }

// browses reports whether the action was done in the browser's own parts.
func (a *action) browses() bool {
	return a.Kind == bundles.OpenPage || a.Kind == bundles.Back || a.Kind == bundles.SwitchTab
}

// takes reports whether the action reads or downloads something.
func (a *action) takes() bool { return a.Kind == bundles.Read || a.Kind == bundles.Download }

// submits reports whether the action is one of the two usual ways to send a form.
func (a *action) submits() bool {
	return a.Presses(backends.Enter) || a.Kind == bundles.Click && a.on(backends.RoleButton)
}

// readsAsSave reports whether the action's label or shortcut says that it writes.
func (a *action) readsAsSave() bool {
	if a.Kind == bundles.Press {
		return target.SavingChord(a.Chord)
	}
	command := a.on(backends.RoleMenuItem) && !a.node().Is(backends.Expandable)
	button := command || a.on(backends.RoleButton, backends.RoleLink)
	return a.Kind == bundles.Click && button && target.ReadsAsSave(a.node().Name)
}

// answers reports whether the action is in a dialog that was not there at an earlier one.
func (a *action) answers(earlier *action) bool {
	dialog := a.before.TopDialog()
	return dialog >= 0 && earlier.before.Find(a.before.Nodes[dialog].Ref) < 0
}

// dialogOffersChoice reports whether the top dialog has several buttons. One with fewer only reports.
func (a *action) dialogOffersChoice() bool {
	dialog := a.before.TopDialog()
	buttons := 0
	for _, n := range a.before.Nodes[dialog:a.before.End(dialog)] {
		if n.Role == backends.RoleButton {
			buttons++
		}
	}
	return buttons > 1
}

// task is a list of actions, of which the first may sign in.
type task struct {
	actions []*action
	// setup is how many sign in.
	setup int
}

func (t task) signIn() []*action { return t.actions[:t.setup] }
func (t task) work() []*action   { return t.actions[t.setup:] }

// summary says what an action was, as a person would remember it.
func (a *action) summary() string {
	switch {
	case a.Kind == bundles.Press:
		return fmt.Sprint("the key ", a.Chord)
	case a.Node < 0:
		return string(a.Kind)
	}
	return fmt.Sprintf("%s on the %s %q", a.Kind, a.node().Role, a.before.Caption(a.Node))
}

// inUnlistedField reports whether text went into a field that no screen has, so that its element is only a container.
func (a *action) inUnlistedField() bool { return a.AtFocus && !a.on(backends.RoleCell) }

// changesValue reports whether a field held something else after an action.
func (a *action) changesValue() bool {
	i := a.after.Find(a.node().Ref)
	return a.Changes && i >= 0 && a.after.Nodes[i].Value != a.node().Value
}

func (a *action) movesFocus() bool { return focusOn(a.before) != focusOn(a.after) }
