package teach

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/replay/target"
)

var errUnseen = errors.New(
	"the application was too slow to show which field took some text; record again, a little more slowly",
)

// burst is a run of keystrokes, as far as the keys alone tell.
type burst struct {
	from, last, until time.Time
	// text is what the keys type, and tail the part of it since the caret last moved.
	text, tail string
	// plain is set when text is all that they did.
	plain bool
}

func (x *interpreter) burst(first, end int) burst {
	b := burst{from: x.timeOf(first), last: x.timeOf(end - 1), until: x.unseenUntil(end), plain: true}
	var text, tail []rune
	for _, e := range x.events[first:end] {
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
		case e.Chord.Key == "a":
			text = nil
			tail = nil
			b.plain = true
		default:
			tail = nil
			b.plain = b.plain && len(text) == 0 && e.Chord.Mods == 0
		}
	}
	b.text = string(text)
	b.tail = string(tail)
	return b
}

// typing finds the field that took a run of keys. The evidence is, in order: a password field with
// the focus, a field that came to show the text, and the focus alone. Text that never shows is a secret.
func (x *interpreter) typing(g gesture, end int) (_ gesture, ok bool, _ error) {
	b := x.burst(g.first, end)
	g.Kind = bundles.Type
	g.next = end
	g.At = backends.Point{}
	focus := x.focusBy(b.until)
	clicked := x.clickedField(g.first)
	field, shown := x.shownIn(b, focus.node.Ref)
	hidden, masked := x.secretField(b)
	switch {
	// On pixels a field that is slow to show its text looks like a password field until it does.
	case focus.node.Is(backends.Secret) && (focus.start.After(b.from) && !g.screen().Inferred || !shown):
		field = focus.node
		g.Secret = true
	case x.overCell(&g, b, focus.node, shown) || !shown && x.inNextCell(&g, b):
		if shown {
			g.Text = field.Value
		}
		return g, true, nil
	case shown:
		g.Text = field.Value
	case clicked != nil && !g.screen().Inferred && b.plain && b.text != "" && !focus.start.After(b.last):
		field = *clicked
		g.Text = b.text
		g.Secret = clicked.Is(backends.Secret)
	case x.clickedAway(g.first, focus):
		return g, false, errUnseen
	case clicked == nil && b.plain && b.text != "" && x.tabbedOutOf(&g, focus.node, b.text):
		field = focus.node
		g.Text = x.finalText(b, focus.node)
	case masked && b.text != "":
		field = hidden
		g.Secret = true
	case g.screen().Inferred && len([]rune(strings.TrimSpace(b.text))) >= 2: // On pixels the focus alone proves nothing.
		g.Secret = true
		g.secret = b.text
		return g, true, nil
	case b.text != "" && x.tabbedAway(focus.node):
		return g, false, errUnseen
	case focus.node.Role == backends.RoleTextbox && b.text == "" && b.plain:
		return gesture{next: end}, true, nil // Only the caret moved.
	case focus.node.Role == backends.RoleTextbox && focus.start.After(b.last):
		field = focus.node
		g.Text = x.finalText(b, focus.node)
	case focus.node.Role == backends.RoleTextbox && b.plain:
		field = focus.node
		g.Text = b.text
	case focus.node.Role == backends.RoleTextbox:
		return g, false, errors.New(
			"a field closed before its text could be read; record again, with a short pause before Enter",
		)
	case len([]rune(strings.TrimSpace(b.text))) < 2 || x.inCombobox(g, focus.node.Ref):
		return g, false, nil
	case target.IsControl(focus.node.Role) && focus.node.Role != backends.RoleCanvas:
		return g, false, fmt.Errorf(
			"text was typed while a %s had the focus, and no field took it; record again",
			focus.node.Role,
		)
	default:
		g.Secret = true
		g.secret = b.text
		return g, true, nil
	}
	if g.Secret {
		g.Text = ""
		g.secret = b.text
	}
	return g, true, x.place(&g, field)
}

// finalText is a field's text by a reading made after the last key. When that shows only the start of
// what was typed, the application was behind, unless the field still shows no more much later.
func (x *interpreter) finalText(b burst, field backends.Node) string {
	if b.plain && strings.HasPrefix(b.text, field.Value) && !slices.ContainsFunc(x.readings, func(r glimpse) bool {
		return r.node.Ref == field.Ref && r.node.Value == field.Value && r.start.After(b.last.Add(valueLag))
	}) {
		return b.text
	}
	return field.Value
}

// shownIn finds a field whose text changed to hold what was typed, as it stood at the end. The field
// with the focus wins, and else the first to change.
func (x *interpreter) shownIn(b burst, focus backends.Ref) (field backends.Node, found bool) {
	was, changed := map[backends.Ref]string{}, map[backends.Ref]bool{}
	for _, r := range x.readings {
		n := r.node
		switch {
		case n.Role != backends.RoleTextbox || n.Is(backends.Secret):
			continue
		case !r.end.After(b.from):
			was[n.Ref] = n.Value
			continue
		case r.end.After(b.until) && (found && field.Ref == focus && b.tail == "" || r.start.After(b.last.Add(valueLag)) || found && b.plain && strings.HasSuffix(field.Value, b.text)):
			return field, found
		}
		changed[n.Ref] = changed[n.Ref] || n.Value != was[n.Ref]
		fits := changed[n.Ref] && strings.Contains(strings.ToLower(n.Value), strings.ToLower(b.tail)) &&
			(b.tail != "" || n.Ref == focus)
		if fits && (!found || n.Ref == field.Ref || n.Ref == focus) {
			field, found = n, true
		}
	}
	return field, found
}
