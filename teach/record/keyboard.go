package record

import (
	"slices"
	"strings"
	"time"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/bundles"
)

var (
	caretKeys = []backends.Key{
		backends.Backspace, backends.Delete, backends.Insert,
		backends.LeftKey, backends.RightKey, backends.Home, backends.End,
	}
	// editShortcuts select all, copy, paste, cut, undo and redo.
	editShortcuts = []backends.Key{selectAll, "c", "v", "x", "z", "y"}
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

// keyboard reads keys as gestures.
type keyboard struct {
	timeline *Timeline
	fields   fieldReadings
	rules    []typingRule
}

func newKeyboard(t *Timeline) *keyboard {
	k := &keyboard{timeline: t, fields: t.fieldReadings(), rules: treeRules}
	if t.Screens[0].Screen.Inferred {
		k.rules = pixelRules
	}
	return k
}

// read reads a run of typing as one field's final text, and any other key as a press.
func (k *keyboard) read(g gesture, earlier []gesture) (gesture, error) {
	g.At = backends.Point{}
	typed, ok, err := k.readTyping(g, earlier)
	if ok || err != nil {
		return typed, err
	}
	g.Kind = bundles.Press
	g.Chord = k.timeline.Events[g.first].Chord
	g.Node = g.screen().Find(k.focusAt(g.first, fromEnd(earlier, 1)))
	return g, nil
}

// readTyping reports false when the keys are no typing.
func (k *keyboard) readTyping(g gesture, earlier []gesture) (gesture, bool, error) {
	end := k.runEnd(g.first, false)
	if end == g.first {
		return g, false, nil
	}
	typed, ok, err := k.attribute(g, end, earlier)
	// Only now may it be known that the field takes several lines.
	if ok && err == nil && typed.Kind == bundles.Type && typed.node().Is(backends.Multiline) {
		if further := k.runEnd(g.first, true); further > end {
			return k.attribute(g, further, earlier)
		}
	}
	return typed, ok, err
}

// attribute finds the field that took the keys up to end, by the first rule that applies.
func (k *keyboard) attribute(g gesture, end int, earlier []gesture) (gesture, bool, error) {
	g.Kind = bundles.Type
	g.next = end
	t := newTyping(k.timeline, k.fields, g, earlier)
	for _, rule := range k.rules {
		if v := rule(t); v != nil {
			return v.gesture, !v.notTyping, v.err
		}
	}
	return t.secretOfNoField().gesture, true, nil // Text that never shows is a secret.
}

// runEnd gives the first event that is no part of a run of typing.
func (k *keyboard) runEnd(first int, multiline bool) int {
	end := first
	for ; end < len(k.timeline.Events); end++ {
		e := k.timeline.Events[end].Event
		typed := edits(e) || editsLines(e) && (multiline || k.staysInField(first, end))
		if !typed {
			break
		}
	}
	return end
}

// staysInField reports whether a key that follows a run of typing went to a field of several lines.
// When no reading kept up with the typist, a later one that shows the line break proves it.
func (k *keyboard) staysInField(first, key int) bool {
	if k.fields.focusBy(k.timeline.timeOf(key)).Node.Is(backends.Multiline) {
		return true
	}
	run := newKeyRun(k.timeline, first, key+1)
	return len(run.tail) > 1 && slices.ContainsFunc(k.fields, func(r NodeReading) bool {
		soon := r.End.After(run.last) && r.Start.Before(run.shownBy())
		inField := r.Node.Is(backends.Multiline) && r.Node.Is(backends.Focused)
		return soon && inField && strings.Contains(r.Node.Value, run.tail)
	})
}

// focusAt gives the element that took a key. A reading from before the last click or Tab is out of
// date; an arrow key leaves the focus where it is, so for that the next reading will do.
func (k *keyboard) focusAt(key int, previous *gesture) backends.Ref {
	t := k.timeline
	if previous.Kind == bundles.Type && previous.next == key && previous.on(backends.RoleTextbox) {
		return previous.node().Ref
	}
	moved := key - 1
	for moved >= 0 && t.Events[moved].Kind == backends.KeyDown && t.Events[moved].Chord.Key != backends.Tab {
		moved--
	}
	next, readLater := k.fields.focusAfter(t.timeOf(key))
	nextWillDo := readLater && slices.Contains(rowKeys, t.Events[key].Chord.Key)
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
