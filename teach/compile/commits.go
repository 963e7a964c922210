package compile

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/internal/lexicon"
	"github.com/reprise/reprise/replay/target"
)

// markCommits marks each step that submits a filled form or acts on a picked record, and is no save. It spares those
// that the demonstration shows only to open, find or fill in something.
func markCommits(steps []*draft) {
	achieves := func(d *draft) bool { return d.step.Sends() || d.takes() }
	opening := markCommands(steps, false)
	if slices.ContainsFunc(steps, achieves) {
		return
	}
	// A task is for something. If no other step does anything, a button that turned the page may have, or one that
	// acts on no record in particular, as "Send all reminders" does.
	for _, d := range opening {
		d.step.Commits = true
		d.mayOnlyOpen = true
	}
	alarming := func(d *draft) bool { return readsAsHarmful(d) && !d.on(backends.RoleLink) }
	if first := slices.IndexFunc(steps, alarming); first >= 0 && opening == nil {
		markCommands(steps[first:], true)
	}
}

// markCommands marks the steps that commit, and gives those that it spared for turning a page. Picked says that they
// have something to act on from the first.
func markCommands(steps []*draft, picked bool) (opening []*draft) {
	c := command{picked: picked}
	for i, d := range steps {
		c.draft = d
		c.rest = steps[i+1:]
		c.picked = c.picked || d.picksRecord
		switch {
		case d.step.Saves != "":
			c.saved = d
			c.filled = nil
		case d.Fills():
			c.filled = append(c.filled, d)
		case d.step.Each == "" && isCommand(d.action) && c.commits():
			d.step.Commits = true
			if i > 0 && c.closesAfter(steps[i-1]) {
				steps[i-1].step.Commits = true
			}
			c.filled = nil
		case d.step.Each == "" && c.picked && c.turnsPage():
			opening = append(opening, d)
		}
	}
	return opening
}

// turnsPage reports whether a button has led to other controls, and not to a dialog or an entry.
func (c command) turnsPage() bool {
	button := isCommand(c.action) && c.Kind == bundles.Click && c.on(backends.RoleButton)
	return button && !c.opensOver() && !c.leadsToEntry() && c.opensInPlace()
}

// isCommand reports whether an action tells the application to do something, as against moving about in it.
func isCommand(a *action) bool {
	if a.Kind == bundles.Press {
		deletes := a.Chord.Key == backends.Delete && !a.node().Is(backends.Editable)
		return a.Chord.Key == backends.Enter || deletes || isShortcut(a.Chord)
	}
	control := a.on(backends.RoleButton, backends.RoleLink, backends.RoleMenuItem, backends.RoleImage)
	return a.Kind == bundles.Click && control && !a.node().Is(backends.Expandable)
}

// editingKeys select, copy, paste, cut, undo and redo with the platform's modifier, in any application.
const editingKeys = "acvxzy"

// isShortcut reports whether a chord is one to which an application gives a meaning of its own.
func isShortcut(c backends.Chord) bool {
	key := string(c.Key)
	if utf8.RuneCountInString(key) > 1 {
		return key[0] == 'f' // The other named keys move about, with any modifier.
	}
	held := c.Mods &^ backends.Shift
	return held&backends.Alt != 0 || held != 0 && !strings.Contains(editingKeys, key)
}

// command is a step that may commit, with what led up to it and what follows.
type command struct {
	*draft
	// filled are the fields that were filled since anything was last sent.
	filled []*draft
	picked bool
	// saved is the latest save before it, or nil.
	saved *draft
	rest  []*draft
}

func (c command) commits() bool {
	switch {
	case len(c.filled) == 0 && !c.picked && c.saved == nil:
		return false
	case c.opensOver() && !onlyReports(c.after), c.onDialogButton() && onlyReports(c.before):
		return false // What counts is the answer to a question, and the step that a report follows.
	case readsAsHarmful(c.draft) && !c.leadsToNewEntry():
		return true
	case c.leadsToEntry(), c.fetches(), c.returnsToForm(), c.closesSavedForm():
		return false
	case len(c.filled) > 0 && !c.saveFollows():
		return true
	}
	// Before a save, Enter ends an entry.
	endsEntry := c.Presses(backends.Enter) && !c.closes()
	return !endsEntry && !c.opensInPlace()
}

func readsAsHarmful(d *draft) bool {
	return d.Kind == bundles.Click && isCommand(d.action) && lexicon.Harmful.HasAny(target.Words(d.node().Name))
}

func (c command) saveFollows() bool {
	return slices.ContainsFunc(c.rest, func(d *draft) bool { return d.step.Saves != "" })
}

// layers counts the windows, dialogs and menus that lie over one another.
func layers(s *target.Screen, kinds ...backends.Role) int {
	count := 0
	for i := range s.Nodes {
		if n := &s.Nodes[i]; slices.Contains(kinds, n.Role) && !n.Is(backends.Hidden) {
			count++
		}
	}
	return count
}

func dialogs(s *target.Screen) int { return layers(s, backends.RoleWindow, backends.RoleDialog) }

// opensOver reports whether a window, a dialog or a menu has come up.
func (c command) opensOver() bool {
	top := c.after.TopDialog()
	another := top >= 0 && c.before.TopDialog() >= 0 && c.before.Find(c.after.Nodes[top].Ref) < 0 &&
		dialogs(c.after) == dialogs(c.before) && c.after.Key(top) != c.before.Key(c.before.TopDialog())
	menu := layers(c.after, backends.RoleMenu) > layers(c.before, backends.RoleMenu)
	return another || menu || dialogs(c.after) > dialogs(c.before)
}

func (c command) closes() bool { return dialogs(c.after) < dialogs(c.before) }

// onlyReports reports whether a screen's top dialog has one button, and nothing to fill in or pick.
func onlyReports(s *target.Screen) bool {
	top := s.TopDialog()
	if top < 0 {
		return false
	}
	controls := slices.DeleteFunc(s.ShowingControls(), func(i int) bool { return !s.Inside(i, top) })
	return len(controls) == 1 && s.Nodes[controls[0]].Role == backends.RoleButton
}

// next is the first later step that does more than close a report, or nil.
func (c command) next() *draft {
	for _, d := range c.rest {
		if !d.onDialogButton() || !onlyReports(d.before) {
			return d
		}
	}
	return nil
}

// leadsToEntry reports whether the person went on to fill in a field, or to pick from what was found.
func (c command) leadsToEntry() bool {
	next := c.next()
	if next == nil {
		return false
	}
	inList := next.on(backends.RoleRow, backends.RoleCell, backends.RoleOption, backends.RoleTab)
	return next.Fills() || next.picksRecord || inList || len(next.step.Target().Params()) > 0
}

// fetches reports whether the step has a file downloaded, or brings up what is then read.
func (c command) fetches() bool {
	next := c.next()
	return next != nil && (next.Kind == bundles.Download || next.Kind == bundles.Read && c.on(backends.RoleLink))
}

func (c command) leadsToNewEntry() bool { return c.leadsToEntry() && c.brought(c.next()) }

// returnsToForm reports whether the step hands what was entered to a form that stays open, and is saved later.
func (c command) returnsToForm() bool {
	if !c.saveFollows() {
		return false
	}
	stays := func(field *draft) bool {
		if field.Node < 0 {
			return false
		}
		i := c.after.Find(field.node().Ref)
		return i >= 0 && !c.after.Nodes[i].Is(backends.Hidden) && c.after.Text(i) != ""
	}
	staying := len(slices.DeleteFunc(slices.Clone(c.filled), func(field *draft) bool { return !stays(field) }))
	if c.closes() {
		return staying > 0 || dialogs(c.after) > 1
	}
	return staying > 0 && staying < len(c.filled)
}

// closesAfter reports whether the step closes a filled dialog straight after another of its buttons. Either may be the
// one that hands the entries on.
func (c command) closesAfter(before *draft) bool {
	sameDialog := before.onDialogButton() && dialogs(before.before) == dialogs(c.before)
	return c.closes() && len(c.filled) > 0 && sameDialog && before.step.Each == "" && before.step.Saves == ""
}

// closesSavedForm reports whether the step only closes the dialog or the tab in which a save was made.
func (c command) closesSavedForm() bool {
	if c.saved == nil || len(c.filled) > 0 {
		return false
	}
	return c.closes() && !c.answers(c.saved.action) || c.Kind == bundles.Press && closesTab(c.Chord)
}

// closesTab reports whether a chord is one with which applications close a tab or a document.
func closesTab(c backends.Chord) bool {
	return (c.Mods == backends.Ctrl || c.Mods == backends.Meta) && (c.Key == "w" || c.Key == "f4")
}

// opensInPlace reports whether the step has brought up the next one's control or, as the last step, another page.
func (c command) opensInPlace() bool {
	if c.closes() {
		return false
	}
	if next := c.next(); next != nil {
		return c.brought(next) && !c.enables(next)
	}
	controls := c.after.ShowingControls()
	kept := slices.DeleteFunc(slices.Clone(controls), func(i int) bool { return !usable(c.before, c.after.Key(i)) })
	return c.on(backends.RoleLink) || 2*len(kept) < len(controls)
}

// brought reports whether a later step's element could not be used before this one.
func (c command) brought(later *draft) bool {
	return later.Node >= 0 && later.Kind != bundles.Press && !usable(c.before, later.before.Key(later.Node))
}

// enables reports whether the step has turned on the button of a save, as a change to an open document does.
func (c command) enables(later *draft) bool {
	if later.step.Saves == "" || later.Node < 0 {
		return false
	}
	i := c.before.Find(later.node().Ref)
	return i >= 0 && c.before.Nodes[i].Is(backends.Disabled) && !c.before.Nodes[i].Is(backends.Hidden)
}

func usable(s *target.Screen, key target.Key) bool {
	for i := range s.Nodes {
		n := &s.Nodes[i]
		if n.Role == key.Role && !n.Is(backends.Hidden) && !n.Is(backends.Disabled) && s.Key(i) == key {
			return true
		}
	}
	return false
}
