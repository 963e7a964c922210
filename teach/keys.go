package teach

import (
	"slices"
	"strings"
	"time"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/bundles"
)

// valueLag is how long after a keystroke a busy application may take to show it.
const valueLag = 2 * time.Second

var caretKeys = []backends.Key{
	backends.Backspace,
	backends.Delete,
	backends.Insert,
	backends.LeftKey,
	backends.RightKey,
	backends.Home,
	backends.End,
}

// edits reports whether a key, in a field, would only change its text, caret or selection.
func edits(e backends.Event) bool {
	shortcut := e.Chord.Mods&(backends.Ctrl|backends.Meta) != 0 && e.Chord.Mods&backends.Alt == 0
	return e.Kind == backends.KeyDown && (e.Text != "" ||
		slices.Contains(caretKeys, e.Chord.Key) && e.Chord.Mods&backends.Alt == 0 ||
		shortcut && len(e.Chord.Key) == 1 && strings.Contains("acvxzy", string(e.Chord.Key)))
}

// editsLines reports the same of the further keys that stay inside a field of several lines.
func editsLines(e backends.Event) bool {
	return e.Kind == backends.KeyDown && e.Chord.Mods&^backends.Shift == 0 &&
		(e.Chord.Key == backends.Enter || e.Chord.Key == backends.Up || e.Chord.Key == backends.Down)
}

// focusBy returns the last reading of the focused element that had ended by a moment.
func (x *interpreter) focusBy(moment time.Time) glimpse {
	for _, r := range slices.Backward(x.readings) {
		if r.node.Is(backends.Focused) && !r.end.After(moment) {
			return r
		}
	}
	return glimpse{}
}

// staysInField reports whether a key that follows a run of typing went to a field of several lines.
// When no reading kept up with the typist, a later one that shows the line break proves it.
func (x *interpreter) staysInField(first, key int) bool {
	if x.focusBy(x.timeOf(key)).node.Is(backends.Multiline) {
		return true
	}
	b := x.burst(first, key+1)
	return len(b.tail) > 1 && slices.ContainsFunc(x.readings, func(r glimpse) bool {
		soon := r.end.After(b.last) && r.start.Before(b.last.Add(valueLag))
		return soon && r.node.Is(backends.Multiline) && r.node.Is(backends.Focused) &&
			strings.Contains(r.node.Value, b.tail)
	})
}

// runEnd gives the first event that is no part of a run of typing.
func (x *interpreter) runEnd(first int, multiline bool) int {
	end := first
	for end < len(x.events) && (edits(x.events[end].Event) || editsLines(x.events[end].Event) && (multiline || x.staysInField(first, end))) {
		end++
	}
	return end
}

// keys reads a run of typing as one field's final text, and any other key as a press.
func (x *interpreter) keys(g gesture) (gesture, error) {
	if end := x.runEnd(g.first, false); end > g.first {
		typing, ok, err := x.typing(g, end)
		// Only now may it be known that the field takes several lines.
		if ok && err == nil && typing.Kind == bundles.Type && typing.Node >= 0 && typing.node().Is(backends.Multiline) {
			if further := x.runEnd(g.first, true); further > end {
				typing, ok, err = x.typing(g, further)
			}
		}
		if ok || err != nil {
			return typing, err
		}
	}
	g.Kind = bundles.Press
	g.Chord = x.events[g.first].Chord
	g.At = backends.Point{}
	g.Node = g.screen().Find(x.focusAt(g.first))
	return g, nil
}

// focusAt gives the element that took a key. A reading from before the last click or Tab is out of
// date; an arrow key leaves the focus where it is, so for that the next reading will do.
func (x *interpreter) focusAt(key int) backends.Ref {
	if n := len(
		x.gestures,
	); n > 0 && x.gestures[n-1].next == key && x.gestures[n-1].Kind == bundles.Type &&
		x.gestures[n-1].node().Role == backends.RoleTextbox {
		return x.gestures[n-1].node().Ref
	}
	moved := key - 1
	for moved >= 0 && x.events[moved].Kind == backends.KeyDown && x.events[moved].Chord.Key != backends.Tab {
		moved--
	}
	next := slices.IndexFunc(x.readings, func(r glimpse) bool {
		return r.node.Is(backends.Focused) && r.start.After(x.timeOf(key))
	})
	arrow := slices.Contains(rowKeys, x.events[key].Chord.Key)
	// A reading just after a Tab may be from before the application took it, so the later one is the better.
	if arrow && next >= 0 && x.readings[next].start.Before(x.timeOf(key+1)) {
		return x.readings[next].node.Ref
	}
	if focus := x.focusBy(x.unseenUntil(key)); moved < 0 || focus.start.After(x.timeOf(moved)) {
		return focus.node.Ref
	}
	if arrow && next >= 0 {
		return x.readings[next].node.Ref
	}
	return ""
}
