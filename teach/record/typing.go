package record

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/replay/target"
)

var (
	errFieldUnseen = errors.New(
		"the application was too slow to show which field took some text; record again, a little more slowly",
	)
	errFieldClosed = errors.New(
		"a field closed before its text could be read; record again, with a short pause before Enter",
	)
	errFieldGone = errors.New(
		"text was typed into a field that was gone before it could be read; record again, a little more slowly",
	)
)

// A typingRule weighs one kind of evidence for where a run of keys went. It gives nil when it does not apply.
type typingRule func(*typing) *attribution

// The rules are tried in order, the strongest evidence first: a password field with the focus, a field that
// came to show the text, the gestures before, and the focus alone.
var (
	treeRules = []typingRule{
		(*typing).passwordFocusedMeanwhile,
		(*typing).passwordFocused,
		(*typing).clickedCell,
		(*typing).nextCell,
		(*typing).shownInField,
		(*typing).shownLateInClickedField,
		(*typing).passwordShownLate,
		(*typing).clickedField,
		(*typing).clickedUnlistedField,
		(*typing).openingField,
		(*typing).anyPassword,
		(*typing).focusLeftBehind,
		(*typing).clickNotYetTaken,
		(*typing).focusedField,
		(*typing).focusedControl,
	}
	// On pixels neither a click nor the focus proves where text went, and a field that is slow to show its
	// text looks like a password field until it does.
	pixelRules = []typingRule{
		(*typing).passwordFocused,
		(*typing).clickedCell,
		(*typing).nextCell,
		(*typing).shownInField,
		(*typing).anyPassword,
		(*typing).neverShown,
		(*typing).focusLeftBehind,
		(*typing).focusedField,
		(*typing).focusedControl,
	}
)

// attribution is what a rule makes of a run of keys: a gesture, no typing at all, or a refusal.
type attribution struct {
	gesture   gesture
	notTyping bool
	err       error
}

// typing is a run of keys, with the evidence for the field that took it.
type typing struct {
	timeline *Timeline
	fields   fieldReadings
	// gesture has the run's events, and no element or text yet.
	gesture gesture
	keys    keyRun
	// last and beforeLast are the two gestures before it.
	last, beforeLast *gesture
	// focus is the last reading of the focus before the next event.
	focus NodeReading
	// shown is the field that came to show the text, or nil.
	shown *backends.Node
}

func newTyping(timeline *Timeline, fields fieldReadings, g gesture, earlier []gesture) *typing {
	t := &typing{
		timeline:   timeline,
		fields:     fields,
		gesture:    g,
		keys:       newKeyRun(timeline, g.first, g.next),
		last:       fromEnd(earlier, 1),
		beforeLast: fromEnd(earlier, 2),
	}
	t.focus = fields.focusBy(t.keys.until)
	if field, found := fields.showing(t.keys, t.focus.Node.Ref); found {
		t.shown = &field
	}
	return t
}

// passwordFocusedMeanwhile applies when a password field was seen with the focus after the first key.
func (t *typing) passwordFocusedMeanwhile() *attribution {
	if !t.focus.Node.Is(backends.Secret) || !t.focus.Start.After(t.keys.from) {
		return nil
	}
	return t.secretInto(t.focus.Node)
}

// passwordFocused applies when the focus was last seen in a password field, and no other shows the text.
func (t *typing) passwordFocused() *attribution {
	if !t.focus.Node.Is(backends.Secret) || t.shown != nil {
		return nil
	}
	return t.secretInto(t.focus.Node)
}

// clickedCell ties typing to the cell that was just clicked, unless a field elsewhere has the focus and shows it.
// A grid's editor may be gone before it is read, and a side panel that mirrors the cell is not the field.
func (t *typing) clickedCell() *attribution {
	click := t.last
	if t.keys.text == "" || click.Kind == bundles.Press || click.Fills() || !click.on(backends.RoleCell) {
		return nil
	}
	editing := t.focusInField() && click.reading.cellUnder(t.focus.Node) == click.Node
	if t.focusInField() && !editing && t.shown != nil {
		return nil
	}
	text := t.keys.text
	if t.shown != nil {
		text = t.shown.Value
	}
	for _, s := range t.timeline.startedAfter(t.keys.last) {
		cell := s.node(click.node().Ref)
		if cell == nil && s.onForm(t.focus.Node) {
			return nil // A form has taken the list's place.
		}
		if editing || cell != nil && strings.Contains(cell.Name, t.keys.tail) {
			return t.intoCell(click.reading, click.Node, text)
		}
	}
	return nil
}

// nextCell ties typing whose editor was never read to the cell that came to show it, further along the row
// that a Tab was pressed in.
func (t *typing) nextCell() *attribution {
	left := t.beforeLast
	tabbedOn := t.last.Presses(backends.Tab) && left.Fills() && left.on(backends.RoleCell)
	if !tabbedOn || t.shown != nil || t.keys.text == "" {
		return nil
	}
	later := t.timeline.startedAfter(t.keys.last)
	for cell := range left.screen().Children(left.node().Parent) {
		was := &left.screen().Nodes[cell]
		showsText := func(s *ScreenReading) bool {
			now := s.node(was.Ref)
			return now != nil && now.Name == t.keys.text
		}
		if cell > left.Node && was.Name != t.keys.text && slices.ContainsFunc(later, showsText) {
			return t.intoCell(left.reading, cell, t.keys.text)
		}
	}
	return nil
}

// shownInField applies when a field came to show the text.
func (t *typing) shownInField() *attribution {
	if t.shown == nil {
		return nil
	}
	return t.into(*t.shown, t.shown.Value)
}

// shownLateInClickedField applies when the field that was just clicked came to show the text, however late,
// and before the person typed the same again.
func (t *typing) shownLateInClickedField() *attribution {
	if !t.typesAfterClickOnOpenField() {
		return nil
	}
	field, text := *t.last.node(), t.keys.text
	retyped := t.timeline.nextTyped(t.gesture.next, text)
	for _, r := range t.fields.of(field.Ref, t.keys.from) {
		value := r.Node.Value
		added, grew := insertedStart(field.Value, value, text)
		switch {
		case r.End.After(retyped):
			return nil
		case added == text || value == text && value != field.Value:
			return t.into(field, value)
		case !grew && !strings.HasPrefix(text, value):
			return nil // The field changed in a way that these keys do not explain.
		}
	}
	return nil
}

// passwordShownLate applies when the field that was just clicked stayed as it was, and a password field was
// seen with the focus, however late, that no later typing accounts for.
func (t *typing) passwordShownLate() *attribution {
	if !t.typesAfterClickOnOpenField() {
		return nil
	}
	nextText := t.timeline.nextTyped(t.gesture.next, "")
	password, found := t.fields.passwordBetween(t.keys.from, nextText)
	typedIntoLater := nextText.Before(endOfTime) && t.fields.focusBy(nextText).Node.Is(backends.Secret)
	if !found || typedIntoLater {
		return nil
	}
	field := t.last.node()
	for _, r := range t.fields.of(field.Ref, t.keys.from) {
		if r.Node.Value != field.Value {
			return nil
		}
		if !r.Start.Before(password.Start) {
			return t.secretInto(password.Node)
		}
	}
	return nil
}

// clickedField applies when a field was just clicked, and the focus was not read after the last key.
func (t *typing) clickedField() *attribution {
	if !t.followsClickOnField() || !t.keys.onlyTypes() || t.focus.Start.After(t.keys.last) {
		return nil
	}
	return t.intoClickedField()
}

// clickNotYetTaken applies when a field was just clicked, and the focus was read after the last key but still
// lay where it had before the click. The application, or its tree, is behind: that field shows none of the text.
func (t *typing) clickNotYetTaken() *attribution {
	if !t.followsClickOnField() || !t.keys.onlyTypes() || !t.focusInField() {
		return nil
	}
	before := t.fields.focusBy(t.timeline.unseenUntil(t.last.first)).Node
	now := t.focus.Node
	catchingUp := t.beforeLast.node().Ref == now.Ref && strings.HasPrefix(t.beforeLast.Text, now.Value)
	tookKeys := now.Value != before.Value && !catchingUp
	if now.Ref == t.last.node().Ref || now.Ref != before.Ref || tookKeys {
		return nil
	}
	return t.intoClickedField()
}

// clickedUnlistedField refuses typing after a click on what may be an unlisted field, when the focus has not
// been seen in it.
func (t *typing) clickedUnlistedField() *attribution {
	click := t.last
	if !t.followsClick() || click.Node < 0 {
		return nil
	}
	mayBeField := click.screen().Opaque(click.Node) && click.screen().Label(click.Node) != ""
	focusSeen := click.node().Bounds.Contains(t.focus.Node.Bounds.Center()) || t.focus.Start.After(t.keys.from)
	if !mayBeField || focusSeen {
		return nil
	}
	return &attribution{err: errFieldUnseen}
}

// openingField ties typing that was never seen to a field that had the focus as its form opened, as a user
// name does. No key had moved the focus since, and a Tab left it.
func (t *typing) openingField() *attribution {
	events := t.timeline.Events
	first, next := t.gesture.first, t.gesture.next
	opening := first == 0 || events[first-1].Kind == backends.ButtonUp
	tabbedOut := next < len(events) && events[next].Chord == backends.Chord{Key: backends.Tab}
	fits := t.keys.onlyTypes() && t.focusInField() && strings.HasPrefix(t.keys.text, t.focus.Node.Value)
	if !opening || !tabbedOut || !fits || t.followsClickOnField() {
		return nil
	}
	return t.into(t.focus.Node, t.fields.finalText(t.keys, t.focus.Node))
}

// anyPassword ties text that no field shows to a password field: one that had the focus during the keys or
// just after, or else any on the screen.
func (t *typing) anyPassword() *attribution {
	if t.keys.text == "" {
		return nil
	}
	if password, found := t.fields.passwordBetween(t.keys.from, t.keys.shownBy()); found {
		return t.secretInto(password.Node)
	}
	for _, n := range t.timeline.endedBy(t.keys.until).Screen.Nodes {
		if n.Is(backends.Secret) {
			return t.secretInto(n)
		}
	}
	return nil
}

// neverShown takes text that no field shows for a secret.
func (t *typing) neverShown() *attribution {
	if !t.keys.isText() {
		return nil
	}
	return t.secretOfNoField()
}

// focusLeftBehind refuses typing when the focus was last seen in the field that was just typed into and
// left with a Tab.
func (t *typing) focusLeftBehind() *attribution {
	left := t.beforeLast
	tabbedOn := t.last.Presses(backends.Tab) && left.Kind == bundles.Type && left.Node >= 0
	if !tabbedOn || t.keys.text == "" || !t.focusInField() {
		return nil
	}
	if left.node().Ref != t.focus.Node.Ref && left.reading.cellUnder(t.focus.Node) != left.Node {
		return nil
	}
	return &attribution{err: errFieldUnseen}
}

// focusedField goes by the focus alone.
func (t *typing) focusedField() *attribution {
	switch {
	case !t.focusInField():
		return nil
	case t.keys.text == "" && t.keys.plain:
		return &attribution{gesture: gesture{next: t.gesture.next}} // Only the caret moved.
	case t.focus.Start.After(t.keys.last):
		return t.into(t.focus.Node, t.fields.finalText(t.keys, t.focus.Node))
	case t.keys.plain:
		return t.into(t.focus.Node, t.keys.text)
	}
	return &attribution{err: errFieldClosed}
}

// focusedControl takes keys outside any field for presses, if they are a shortcut or search a list. It refuses
// other text that went to a control.
func (t *typing) focusedControl() *attribution {
	role := t.focus.Node.Role
	switch {
	case !t.keys.isText() || t.focusInList():
		return &attribution{notTyping: true}
	case target.IsControl(role) && role != backends.RoleCanvas:
		err := fmt.Errorf("text was typed while a %s had the focus, and no field took it; record again", role)
		return &attribution{err: err}
	}
	return nil
}

func (t *typing) focusInField() bool { return t.focus.Node.Role == backends.RoleTextbox }

// focusInList reports whether the focus is in a list of choices or a menu.
func (t *typing) focusInList() bool {
	screen := t.gesture.screen()
	i := screen.Find(t.focus.Node.Ref)
	if i < 0 {
		return false
	}
	return screen.Nodes[i].Role == backends.RoleCombobox ||
		screen.Enclosing(i, backends.RoleCombobox, backends.RoleMenu) >= 0
}

// followsClick reports whether the event before the first key ended a click.
func (t *typing) followsClick() bool {
	return t.last.Kind == bundles.Click && t.last.next == t.gesture.first
}

func (t *typing) followsClickOnField() bool {
	return t.followsClick() && t.last.on(backends.RoleTextbox)
}

// typesAfterClickOnOpenField reports whether the keys only type, after a click on a field that shows its text.
func (t *typing) typesAfterClickOnOpenField() bool {
	return t.followsClickOnField() && t.keys.onlyTypes() && !t.last.node().Is(backends.Secret)
}

func (t *typing) intoClickedField() *attribution {
	field := *t.last.node()
	if field.Is(backends.Secret) {
		return t.secretInto(field)
	}
	return t.into(field, t.keys.text)
}

func (t *typing) intoCell(s *ScreenReading, cell int, text string) *attribution {
	g := t.gesture
	g.reading = s
	g.Node = cell
	g.Text = text
	return &attribution{gesture: g}
}

func (t *typing) into(field backends.Node, text string) *attribution {
	g := t.gesture
	g.Text = text
	return t.placed(g, field)
}

func (t *typing) secretInto(field backends.Node) *attribution {
	return t.placed(t.secretOfNoField().gesture, field)
}

func (t *typing) secretOfNoField() *attribution {
	g := t.gesture
	g.Secret = true
	g.secret = t.keys.text
	return &attribution{gesture: g}
}

// placed ties a gesture to a field's element on some screen. A grid's editor stands for the cell that it lies
// over, and a field that no screen lists for the opaque element that it lies in.
func (t *typing) placed(g gesture, field backends.Node) *attribution {
	screens := append([]*ScreenReading{g.reading}, t.timeline.startedAfter(g.reading.Start)...)
	firstOnForm := slices.IndexFunc(screens, func(s *ScreenReading) bool { return s.onForm(field) })
	for _, s := range screens[max(firstOnForm, 0):] {
		i := s.Screen.Find(field.Ref)
		if cell := s.cellUnder(field); cell >= 0 && !s.onForm(field) {
			i = cell
		}
		if i >= 0 {
			g.reading = s
			g.Node = i
			return &attribution{gesture: g}
		}
	}
	screen := g.screen()
	i := screen.At(field.Bounds.Center())
	if i < 0 || g.Secret || !screen.Opaque(i) || screen.Nodes[i].Window != field.Window || screen.Label(i) == "" {
		return &attribution{err: errFieldGone}
	}
	g.Node = i
	return &attribution{gesture: g}
}
