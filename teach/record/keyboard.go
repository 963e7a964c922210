package record

import (
	"slices"
	"strings"
	"time"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/replay/target"
)

var (
	caretKeys = []backends.Key{
		backends.Backspace, backends.Delete, backends.Insert,
		backends.LeftKey, backends.RightKey, backends.Home, backends.End,
	}
	// editShortcuts select all, copy, paste, cut, undo and redo.
	editShortcuts = []backends.Key{selectAll, copyKey, pasteKey, "x", "z", "y"}
	sidewaysKeys  = []backends.Key{backends.LeftKey, backends.RightKey, backends.Home, backends.End}
	lineKeys      = []backends.Key{backends.Enter, backends.Up, backends.Down}
)

const selectAll backends.Key = "a"

// edits reports whether a key, in a field, would only change its text, caret or selection.
func edits(e backends.Event) bool {
	switch {
	case e.Kind != backends.KeyDown:
		return false
	case e.Text != "":
		return true
	case e.Chord.Mods&backends.Alt != 0:
		return false
	}
	shortcut := e.Chord.Mods&(backends.Ctrl|backends.Meta) != 0
	return slices.Contains(caretKeys, e.Chord.Key) || shortcut && slices.Contains(editShortcuts, e.Chord.Key)
}

// editsLines reports the same of the further keys that stay inside a field of several lines.
func editsLines(e backends.Event) bool {
	return e.Kind == backends.KeyDown && e.Chord.Mods&^backends.Shift == 0 && slices.Contains(lineKeys, e.Chord.Key)
}

// keyRun is a run of typing, as far as the keys alone tell.
type keyRun struct {
	// from and last are when its first and last keys were pressed. Up to until, the application had seen
	// no later event.
	from, last, until time.Time
	// text is what the keys type, and tail the part of it since the caret last moved.
	text, tail string
	// plain is set when text is all that they did.
	plain bool
}

// newKeyRun reads the events from first up to end.
func newKeyRun(t *Timeline, first, end int) keyRun {
	run := keyRun{from: t.timeOf(first), last: t.timeOf(end - 1), until: t.unseenUntil(end), plain: true}
	var text, tail []rune
	for _, e := range t.Events[first:end] {
		switch {
		case e.Chord.Key == backends.Enter:
			text = append(text, '\n')
			tail = append(tail, '\n')
		case e.Text != "":
			text = append(text, []rune(e.Text)...)
			tail = append(tail, []rune(e.Text)...)
		case e.Chord == backends.Chord{Key: backends.Backspace} && len(text) > 0:
			text = text[:len(text)-1]
			tail = tail[:max(len(tail)-1, 0)]
		case e.Chord.Key == selectAll:
			text = nil
			tail = nil
			run.plain = true
		default:
			tail = nil
			run.plain = run.plain && len(text) == 0 && e.Chord.Mods == 0
		}
	}
	run.text = string(text)
	run.tail = string(tail)
	return run
}

// shownBy is when even a busy application has shown what was typed.
func (r keyRun) shownBy() time.Time { return r.last.Add(valueLag) }

// onlyTypes reports whether the keys type some text and do nothing else.
func (r keyRun) onlyTypes() bool { return r.plain && r.text != "" }

// isText reports whether the keys type more than one character, which alone may be a shortcut.
func (r keyRun) isText() bool { return len([]rune(strings.TrimSpace(r.text))) > 1 }

// dressedIn reports whether a field's text holds what was last typed, with a mask's characters among it.
func (r keyRun) dressedIn(text string) bool {
	typed := lettersAndDigits(r.tail)
	return typed != "" && containsFold(lettersAndDigits(text), typed)
}

// shownAs reports whether a text is just what the keys typed, or the same number in a format.
func (r keyRun) shownAs(text string) bool {
	_, formatted := numberFormat(r.text, text, text)
	return formatted || strings.TrimSpace(text) == strings.TrimSpace(r.text)
}

// spelledBy reports whether a list of choices with the focus holds just the letters typed, as only a field would.
func (r keyRun) spelledBy(n backends.Node) bool {
	return n.Role == backends.RoleCombobox && n.Is(backends.Focused) && r.isText() && n.Value == r.text
}

// keyboard reads keys as gestures.
type keyboard struct {
	timeline *Timeline
	fields   fieldReadings
	rules    []typingRule
	// rest is the last run of keys that no field took, which is read a piece at a time.
	rest attribution
}

func newKeyboard(t *Timeline) *keyboard {
	k := &keyboard{timeline: t, fields: t.fieldReadings(), rules: treeRules}
	if t.Screens[0].Screen.Inferred {
		k.rules = pixelRules
	}
	return k
}

// read reads a run of typing as one field's final text, and any other key as a press.
func (k *keyboard) read(g gesture, earlier []gesture) gesture {
	g.At = backends.Point{}
	if g.first >= k.rest.gesture.next {
		found := k.readTyping(g, earlier)
		if found.raw == "" && !found.presses {
			return found.gesture
		}
		k.rest = *found
	}
	if typed, ok := k.readRawText(g); ok {
		return typed
	}
	g.Kind = bundles.Press
	g.Chord = k.timeline.Events[g.first].Chord
	g.AsShown = k.rest.raw
	if s := k.timeline.dialogAnsweredBy(g.first); s != nil {
		g.reading = s
		return g
	}
	last := fromEnd(earlier, 1)
	if last.Fills() && g.reading.node(last.node().Ref) == nil && last.reading.Start.After(g.reading.Start) {
		g.reading = last.reading // The form that was just typed into was read only after this key.
	}
	g.Node = g.screen().Find(k.focusAt(g.first, last))
	if target.TakesText(g.node()) && !k.timeline.livesInCell(g.node().Ref) {
		if cell := g.reading.cellUnder(*g.node()); cell >= 0 {
			g.Node = cell
		}
	}
	return g
}

// readRawText reads as much of a run that can only be repeated as just types text.
func (k *keyboard) readRawText(g gesture) (gesture, bool) {
	events := k.timeline.Events
	if k.rest.presses || events[g.first].Text == "" {
		return g, false
	}
	typed := 1
	for ; g.next < k.rest.gesture.next; g.next++ {
		e := &events[g.next]
		if e.Text != "" {
			typed++
			continue
		}
		typed--
		if typed == 0 || e.Chord != (backends.Chord{Key: backends.Backspace}) {
			break
		}
	}
	g.Kind = bundles.Type
	g.Text = newKeyRun(k.timeline, g.first, g.next).text
	g.AtFocus = true
	g.Node = g.screen().TopDialog()
	g.doubt(k.rest.raw)
	return g, true
}

// readTyping says what the keys from a gesture's first on did.
func (k *keyboard) readTyping(g gesture, earlier []gesture) *attribution {
	end := k.runEnd(g.first, false)
	if end == g.first || k.worksControl(g.first) {
		return &attribution{gesture: g, presses: true}
	}
	found := k.attribute(g, end, earlier)
	// Only now may it be known that the field takes several lines.
	if typed := &found.gesture; typed.Kind == bundles.Type && typed.node().Is(backends.Multiline) {
		if further := k.runEnd(g.first, true); further > end {
			return k.attribute(g, further, earlier)
		}
	}
	return found
}

// worksControl reports whether a key is a Space that a page says went to a control which takes no text. A search
// field that opens for it is not where it went.
func (k *keyboard) worksControl(key int) bool {
	e := &k.timeline.Events[key]
	took := e.Before.node(e.Target)
	return e.Text == " " && e.Field == nil && took != nil && took.Role == backends.RoleCombobox
}

// attribute finds the field that took the keys up to end, by the first rule that applies.
func (k *keyboard) attribute(g gesture, end int, earlier []gesture) *attribution {
	g.Kind = bundles.Type
	g.next = end
	t := newTyping(k.timeline, k.fields, g, earlier)
	for _, rule := range k.rules {
		if found := rule(t); found != nil {
			return found
		}
	}
	return t.unplaced()
}

// runEnd gives the first event that is no part of a run of typing.
func (k *keyboard) runEnd(first int, multiline bool) int {
	end := first
	for ; end < len(k.timeline.Events); end++ {
		e := k.timeline.Events[end].Event
		typed := edits(e) && !k.movesInGrid(end) && !copies(k.timeline.Events, end) ||
			editsLines(e) && (multiline || k.staysInField(first, end))
		if !typed {
			break
		}
	}
	return end
}

// movesInGrid reports whether a key that would move a field's caret moved to another cell of a grid instead.
func (k *keyboard) movesInGrid(key int) bool {
	t := k.timeline
	e := &t.Events[key]
	if e.Text != "" || !slices.Contains(sidewaysKeys, e.Chord.Key) {
		return false
	}
	was := k.fields.focusBy(e.Time).Node
	if was.Role == backends.RoleCell {
		return true
	}
	if !target.TakesText(&was) || !k.editsCell(key, was) {
		return false
	}
	cell := e.Before.cellUnder(was)
	// The reading straight after a key may be from before the application took it.
	now := k.fields.focusBy(t.timeOf(key + 1)).Node
	typesNext := key+1 < len(t.Events) && t.Events[key+1].Text != ""
	if next, read := k.fields.focusAfter(t.timeOf(key + 1)); read && typesNext {
		now = next.Node
	}
	return now.Role == backends.RoleCell || target.TakesText(&now) && e.Before.cellUnder(now) != cell
}

// editsCell reports whether the field that took a key is a grid's editor, which Enter leaves whatever its state says.
func (k *keyboard) editsCell(key int, field backends.Node) bool {
	before := k.timeline.Events[key].Before
	cell := before.cellUnder(field)
	return cell >= 0 && before.layoutTable(cell) < 0 && !k.timeline.livesInCell(field.Ref)
}

// staysInField reports whether a key that follows a run of typing went to a field of several lines.
// When no reading kept up with the typist, a later one that shows the line break proves it.
func (k *keyboard) staysInField(first, key int) bool {
	focus := k.fields.focusBy(k.timeline.timeOf(key)).Node
	if focus.Is(backends.Multiline) && !k.editsCell(key, focus) {
		return true
	}
	run := newKeyRun(k.timeline, first, key+1)
	return len(run.tail) > 1 && slices.ContainsFunc(k.fields, func(r NodeReading) bool {
		soon := r.End.After(run.last) && r.Start.Before(run.shownBy())
		inField := r.Node.Is(backends.Multiline) && r.Node.Is(backends.Focused)
		return soon && inField && strings.Contains(r.Node.Value, run.tail)
	})
}

// focusAt gives the element that took a key, if need be from readings. One from before the last click or Tab is out of
// date; an arrow key leaves the focus where it is, so for that the next reading will do.
func (k *keyboard) focusAt(key int, previous *gesture) backends.Ref {
	t := k.timeline
	e := &t.Events[key]
	if took := e.Before.node(e.Target); took != nil && took.Parent >= 0 {
		return e.Target
	}
	if previous.Kind == bundles.Type && previous.next == key && previous.on(backends.RoleTextbox) {
		return previous.node().Ref
	}
	moved := key - 1
	for moved >= 0 && t.Events[moved].Kind == backends.KeyDown && t.Events[moved].Chord.Key != backends.Tab {
		moved--
	}
	next, readLater := k.fields.focusAfter(t.timeOf(key))
	nextWillDo := readLater && slices.Contains(rowKeys, e.Chord.Key)
	// A reading just after a Tab may be from before the application took it, so the later one is the better.
	if nextWillDo && next.Start.Before(t.timeOf(key+1)) {
		return next.Node.Ref
	}
	if focus := k.fields.focusBy(t.unseenUntil(key)); moved < 0 || focus.Start.After(t.timeOf(moved)) {
		return focus.Node.Ref
	}
	if nextWillDo {
		return next.Node.Ref
	}
	return ""
}
