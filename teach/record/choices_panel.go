package record

import (
	"slices"
	"time"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/replay/choice"
	"github.com/reprise/reprise/replay/target"
)

const (
	// tallestFace is the height of a closed list, with room for a caption inside it, in screen units.
	tallestFace = 64
	// buttonGap is how far the button that opens a field's panel may lie from it, in lines of the field.
	buttonGap = 3
)

// foldPanel reads the use of a control that opens something: it opened, was worked and closed, and the control
// shows a value. Keys on a closed list count too, and a list that was only looked at leaves nothing.
func foldPanel(t *Timeline, gestures []gesture) ([]gesture, int) {
	u := newPanelUse(t, gestures)
	if u == nil {
		return nil, 0
	}
	if a, ok := u.outcome(); ok {
		return foldInto(u.gestures, u.before, a), len(u.gestures)
	}
	first := &gestures[0]
	// A key whose effect was never read stays, since it may have had one.
	if first.combobox() < 0 || u.typed() != nil || first.Presses(backends.Enter) || u.stepped() {
		return nil, 0
	}
	if u.last().clicks() && u.inPanel(u.last()) {
		return nil, 0
	}
	return nil, len(u.gestures)
}

// panelUse is the gestures that worked one control and what it opened.
type panelUse struct {
	timeline *Timeline
	gestures []gesture
	// before is the screen with the control closed, and worked is the element there that the first gesture worked.
	before *ScreenReading
	worked int
}

// newPanelUse takes as many of some gestures as work what the first one does. It gives nil if that is nothing.
func newPanelUse(t *Timeline, gestures []gesture) *panelUse {
	first := &gestures[0]
	u := &panelUse{timeline: t, gestures: gestures[:1], before: first.reading, worked: first.Node}
	switch {
	case first.Secret || isShortcut(first) || first.Node < 0 && !first.Presses(backends.Tab):
		return nil
	case first.Presses(backends.Tab): // A control may open as it gets the focus.
		u.worked = focusedOn(u.before, t.after(first.next))
	case first.Kind == bundles.Type:
		if i := t.Events[first.first].Before.Screen.Find(first.node().Ref); i >= 0 {
			u.before = t.Events[first.first].Before
			u.worked = i
		}
	case !first.clicks() && first.Kind != bundles.Press && first.combobox() < 0:
		return nil
	}
	if u.worked < 0 {
		return nil
	}
	u.worked = face(u.before.Screen, u.worked)
	if first.Presses(backends.Tab) && (len(gestures) == 1 || u.panel(gestures[1].reading) == nil) {
		return nil
	}
	for i := 1; i < len(gestures) && u.continuedBy(&gestures[i]); i++ {
		u.gestures = gestures[:i+1]
	}
	return u
}

func isShortcut(g *gesture) bool { return g.Chord.Mods&(backends.Ctrl|backends.Meta) != 0 }

// focusedOn finds on one screen the element that has the focus on another, or gives -1.
func focusedOn(s, other *ScreenReading) int {
	for _, n := range slices.Backward(other.Screen.Nodes) {
		if i := s.Screen.Find(n.Ref); i >= 0 && n.Is(backends.Focused) {
			return i
		}
	}
	return -1
}

// face gives the control that an element is a part of. With no role to say so, that is the outermost container
// that has the height of one line and a caption beside it.
func face(s *target.Screen, i int) int {
	if list := s.Enclosing(i, backends.RoleCombobox); list >= 0 {
		return list
	}
	if target.IsControl(s.Nodes[i].Role) {
		return i
	}
	for j := range s.Nodes { // A caption or a frame may be drawn over the field.
		n := &s.Nodes[j]
		covers := s.Nodes[i].Bounds.H <= tallestFace && n.Bounds.Contains(s.Nodes[i].Bounds.Center())
		if n.Role == backends.RoleCombobox && covers && s.Root(j) == s.Root(i) {
			return j
		}
	}
	for _, p := range append([]int{i}, slices.Collect(s.Ancestors(i))...) {
		n := &s.Nodes[p]
		if n.Role == backends.RoleGroup && n.Bounds.H <= tallestFace && choice.Caption(s, p) != "" {
			return p
		}
	}
	return i
}

func (u *panelUse) last() *gesture { return fromEnd(u.gestures, 1) }

func (u *panelUse) node(i int) *backends.Node { return &u.before.Screen.Nodes[i] }

// panel is what is open on a reading, or nil.
func (u *panelUse) panel(s *ScreenReading) *choice.Panel {
	p := choice.Opened(u.before.Screen, s.Screen, *u.node(u.worked))
	if p == nil || p.IsForm() {
		return nil
	}
	return p
}

// panels lists what was open at each gesture, and just before the next.
func (u *panelUse) panels() []*choice.Panel {
	var panels []*choice.Panel
	end := u.timeline.timeOf(u.last().next - 1)
	for _, s := range u.timeline.startedAfter(u.before.Start) {
		if s.Start.After(end) && s != u.last().reading {
			continue
		}
		if p := u.panel(s); p != nil {
			panels = append(panels, p)
		}
	}
	return panels
}

func pointer(g *gesture) bool {
	return g.clicks() || g.Kind == bundles.Scroll || g.Kind == bundles.Drag
}

// inPanel reports whether a gesture went to what is open. A panel that is fading away no longer takes a click.
func (u *panelUse) inPanel(g *gesture) bool {
	p := u.panel(g.reading)
	if p == nil {
		return false
	}
	if g.within(backends.RoleCombobox) >= 0 && !u.onControl(g) && !p.HasOptions() && p.Calendar() == nil {
		return false // It is another list, which was drawn anew.
	}
	certain := u.timeline.Events[g.first].Target != "" && target.IsControl(g.node().Role)
	return p.Has(g.Node) || pointer(g) && p.Bounds.Contains(g.At) && !certain
}

// onControl reports whether a gesture went to the element that was first worked.
func (u *panelUse) onControl(g *gesture) bool {
	i := g.screen().Find(u.node(u.worked).Ref)
	return i >= 0 && g.Node >= 0 && (g.screen().Inside(g.Node, i) || face(g.screen(), g.Node) == i)
}

// ends reports whether a gesture may have closed the panel.
func (u *panelUse) ends(g *gesture) bool {
	if g == &u.gestures[0] {
		return false
	}
	picks := g.clicks() && !u.onControl(g) || g.clicks() && u.inPanel(g)
	return picks && !g.on(backends.RoleTextbox) || g.Presses(backends.Enter) || g.Presses(backends.Escape)
}

// continuedBy reports whether a gesture goes on with the use.
func (u *panelUse) continuedBy(g *gesture) bool {
	last := u.last()
	open := u.panel(g.reading)
	if open == nil && (g.Kind == bundles.Scroll || g.pressesRowKey()) { // It may have been read only afterwards.
		open = u.panel(u.timeline.after(g.next))
	}
	switch {
	case len(u.gestures) > 1 && last.Presses(backends.Tab), g.Secret, isShortcut(g):
		return false
	case u.ends(last) && last.Kind == bundles.Press: // What is new beside the control may be the next field.
		return pointer(g) && u.inPanel(g) && !last.Presses(backends.Escape) && !u.showsNewValue(g.reading)
	case u.ends(last):
		return pointer(g) && u.inPanel(g) && !u.showsPick(g.reading)
	case len(u.gestures) == 1 && inUnseenPopup(u.timeline, last, g):
		return true
	case g.Presses(backends.Tab):
		return open != nil && u.tabPicks(g)
	case g.Kind == bundles.Press:
		return open != nil || u.takesKey(g)
	case open != nil && (g.Kind == bundles.Scroll || open.InPopup() && pointer(g) && !u.timeline.held(g.first)):
		return true
	}
	return u.inPanel(g) || u.onControl(g)
}

// takesKey reports whether a key works the control, although no reading shows its panel open. Only Tab and the
// mouse take the focus from a list, whatever a late reading says. Enter on a closed list is for the form.
func (u *panelUse) takesKey(g *gesture) bool {
	first := &u.gestures[0]
	switch {
	case u.typed() != nil:
		return u.onControl(g)
	case u.node(u.worked).Role != backends.RoleCombobox:
		return false
	case g.Presses(backends.Enter):
		opens := first.clicks() || first.Presses(backends.Space) || first.Chord.Mods == backends.Alt
		return opens || len(u.panels()) > 0
	}
	return g.pressesRowKey() || u.onControl(g)
}

// showsPick reports whether the last gesture clicked an entry, which a control shows on a reading.
func (u *panelUse) showsPick(s *ScreenReading) bool {
	entry, ok := u.clickedEntry()
	return ok && slices.ContainsFunc(u.controls(), func(i int) bool {
		now, _ := shownOn(s, u.node(i))
		return entry.Stands(choice.Exactly(now)) && now != choice.Shown(u.before.Screen, i)
	})
}

func (u *panelUse) showsNewValue(s *ScreenReading) bool {
	now, there := shownOn(s, u.node(u.worked))
	return there && now != choice.Shown(u.before.Screen, u.worked)
}

// tabPicks reports whether a Tab took the highlighted entry, as it does in some lists.
func (u *panelUse) tabPicks(tab *gesture) bool {
	control := u.node(u.worked)
	was, _ := shownOn(tab.reading, control)
	now, there := shownOn(u.timeline.after(tab.next), control)
	typed := u.typed()
	return there && now != was && (typed == nil || now != typed.Text) && u.offered(now)
}

func shownOn(s *ScreenReading, control *backends.Node) (text string, there bool) {
	i := choice.Find(s.Screen, control)
	if i < 0 {
		return "", false
	}
	return choice.Shown(s.Screen, i), true
}

// controls lists the elements that may show the value: a field that the worked element is a button of, and itself.
func (u *panelUse) controls() []int {
	button := u.node(u.worked)
	var controls []int
	if button.Role != backends.RoleTextbox && button.Role != backends.RoleCombobox && button.Role != backends.RoleCell {
		screen := u.before.Screen
		for i, n := range screen.Nodes {
			field := n.Role == backends.RoleCombobox || n.Role == backends.RoleTextbox && face(screen, i) == i
			middle := button.Bounds.Center().Y
			level := middle >= n.Bounds.Y && middle < n.Bounds.Y+n.Bounds.H
			near := n.Window == button.Window && choice.Near(n.Bounds, button.Bounds, buttonGap*n.Bounds.H)
			if field && level && near {
				controls = append(controls, i)
			}
		}
	}
	return append(controls, u.worked)
}

// typed gives the last typing among the gestures, or nil.
func (u *panelUse) typed() *gesture {
	for i := len(u.gestures) - 1; i >= 0; i-- {
		if u.gestures[i].Kind == bundles.Type {
			return &u.gestures[i]
		}
	}
	return nil
}

// stepped reports whether arrow keys moved through the list, and were not taken back.
func (u *panelUse) stepped() bool {
	first := &u.gestures[0]
	return first.pressesRowKey() && first.Chord.Mods == 0 && !u.last().Presses(backends.Escape)
}

// offered reports whether a panel had an entry for a value.
func (u *panelUse) offered(text string) bool {
	return slices.ContainsFunc(u.panels(), func(p *choice.Panel) bool {
		return len(p.Entries().Matching(choice.Exactly(text))) > 0
	})
}

// clickedEntry gives the entry that the last gesture clicked.
func (u *panelUse) clickedEntry() (choice.Entry, bool) {
	g := u.last()
	if len(u.gestures) == 1 || !g.clicks() || !u.inPanel(g) {
		return choice.Entry{}, false
	}
	return u.panel(g.reading).EntryAt(g.At)
}

// outcome gives the action that the gestures amount to, if they left a control with a value.
func (u *panelUse) outcome() (Action, bool) {
	last := u.last()
	if last.Presses(backends.Escape) || last.Kind == bundles.Type || last.Kind == bundles.Scroll && u.inPanel(last) {
		return Action{}, false
	}
	for _, read := range []func() (Action, bool){u.pickedDay, u.pickedEntry, u.pickedByKeys, u.setByPanel} {
		if a, ok := read(); ok {
			return a, true
		}
	}
	return Action{}, false
}

// awaitValue finds the first control to show a value that passes a test, once the panel has closed.
func (u *panelUse) awaitValue(passes func(control int, text string) bool) (control int, text string, ok bool) {
	readings := readingsAfter(u.timeline, u.last())
	entries := u.panel(u.last().reading)
	closed := func(s *ScreenReading) bool {
		now := u.panel(s)
		worked := u.node(u.worked).Ref
		return now == nil || isExpanded(u.last().reading, worked) && !isExpanded(s, worked) ||
			entries == nil || !now.Entries().Same(entries.Entries()) && now.Calendar() == nil
	}
	if !slices.ContainsFunc(readings, closed) {
		return 0, "", false
	}
	for _, s := range readings {
		for _, i := range u.controls() {
			if text, there := shownOn(s, u.node(i)); there && text != "" && passes(i, text) {
				return i, text, true
			}
		}
	}
	return 0, "", false
}

func isExpanded(s *ScreenReading, control backends.Ref) bool {
	n := s.node(control)
	return n != nil && n.Is(backends.Expanded)
}

func (u *panelUse) changed(control int, text string) bool {
	typed := u.typed()
	return text != choice.Shown(u.before.Screen, control) && (typed == nil || text != typed.Text)
}

// pickedDay applies when a day of a calendar was clicked.
func (u *panelUse) pickedDay() (Action, bool) {
	g := u.last()
	if len(u.gestures) == 1 || !g.clicks() || !u.inPanel(g) {
		return Action{}, false
	}
	calendar := u.panel(g.reading).Calendar()
	if calendar == nil {
		return Action{}, false
	}
	date, onDay := calendar.DateAt(g.At)
	control, text, ok := u.awaitValue(u.changed)
	if !ok { // It may be the day that the field held already.
		control, text, ok = u.awaitValue(func(_ int, text string) bool { return hasDigits(text) })
	}
	a := u.choose(control, text)
	a.Date = date.Format(time.DateOnly)
	return a, ok && onDay
}

// pickedEntry applies when an entry was clicked, and a control came to show it.
func (u *panelUse) pickedEntry() (Action, bool) {
	entry, ok := u.clickedEntry()
	if !ok {
		return Action{}, false
	}
	g := u.last()
	inTable := g.screen().Enclosing(entry.Node, backends.RoleTable) >= 0 && !u.panel(g.reading).InPopup()
	isOption := g.screen().Nodes[entry.Node].Role == backends.RoleOption
	whole := func(_ int, text string) bool { return text == entry.Text && isOption }
	stands := func(control int, text string) bool {
		// The results of a search are no suggestions, although one may read as the text that was searched for.
		return entry.Stands(choice.Exactly(text)) && (u.changed(control, text) || !inTable)
	}
	if control, text, ok := u.awaitValue(func(i int, text string) bool {
		return whole(i, text) || stands(i, text) && u.changed(i, text)
	}); ok {
		return u.choose(control, text), true
	}
	if control, text, ok := u.awaitValue(stands); ok {
		return u.choose(control, text), true
	}
	// The control may have been drawn anew, or be a cell that shows its value only once it is left.
	role := u.node(u.worked).Role
	_, _, showsOther := u.awaitValue(u.changed)
	isList := role == backends.RoleCombobox && (u.typed() == nil || !showsOther) ||
		role == backends.RoleCell && u.typed() == nil
	return u.choose(u.worked, entry.Text), isOption && isList
}

// pickedByKeys applies when keys, or a click in a list that no reading caught, left a control showing an entry.
func (u *panelUse) pickedByKeys() (Action, bool) {
	last := u.last()
	unseen := len(u.gestures) == 2 && u.gestures[0].combobox() >= 0 && inUnseenPopup(u.timeline, &u.gestures[0], last)
	if u.node(u.worked).Role == backends.RoleCell || last.clicks() && !unseen && !u.inPanel(last) {
		return Action{}, false
	}
	fixed := u.node(u.worked).Role == backends.RoleCombobox && choice.TextField(u.before.Screen, u.worked) < 0
	isEntry := func(text string) bool { return fixed || unseen || u.offered(text) }
	confirmed := len(u.gestures) > 1 && (last.Presses(backends.Enter) || last.Presses(backends.Space) || unseen)
	control, text, ok := u.awaitValue(func(i int, text string) bool { return u.changed(i, text) && isEntry(text) })
	if !ok && confirmed {
		control, text, ok = u.awaitValue(func(_ int, text string) bool { return isEntry(text) })
	}
	return u.choose(control, text), ok
}

// setByPanel applies when work in a panel that cannot be read as a list changed a field that also takes text.
func (u *panelUse) setByPanel() (Action, bool) {
	worked := slices.ContainsFunc(u.gestures[1:], func(g gesture) bool { return u.inPanel(&g) })
	control, text, ok := u.awaitValue(u.changed)
	field := -1
	if ok && worked && u.typed() == nil {
		field = choice.TextField(u.before.Screen, control)
	}
	isMenu := slices.ContainsFunc(u.gestures, func(g gesture) bool { return g.on(backends.RoleMenuItem) })
	return Action{Kind: bundles.Type, Node: field, Text: text}, field >= 0 && !isMenu
}

// choose is the choice of a value in a control. It has the control's options if one reading showed them all.
func (u *panelUse) choose(control int, text string) Action {
	a := Action{Kind: bundles.Choose, Node: control, Text: text}
	opener := u.node(u.worked)
	isButton := opener.Role != backends.RoleGroup && opener.Role != backends.RoleLabel
	if control != u.worked && isButton && u.gestures[0].Kind != bundles.Type {
		a.Via = opener.Ref
	}
	p := u.panel(u.last().reading)
	searchable := u.typed() != nil || choice.TextField(u.before.Screen, control) >= 0
	if p != nil && p.HasOptions() && !p.Overflows() && !searchable && p.SearchField() < 0 {
		a.Choices = p.Entries().Texts()
	}
	return a
}
