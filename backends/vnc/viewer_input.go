package vnc

import (
	"encoding/binary"
	"time"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/backends/internal/keysym"
)

// viewerInput follows the buttons and modifier keys of a viewer.
type viewerInput struct {
	buttons uint8
	mods    backends.Modifiers
	accents keysym.Accents
	// pressed and at are when and where a button last went down.
	pressed time.Time
	at      backends.Point
}

func (v *viewerInput) events(m viewerMessage) []backends.Event {
	switch m.data[0] {
	case pointerEvent:
		return v.pointer(m)
	case keyEvent:
		return v.key(keysym.Sym(binary.BigEndian.Uint32(m.data[4:])), m.data[1] != 0, m.at)
	}
	return nil
}

func (v *viewerInput) pointer(m viewerMessage) (events []backends.Event) {
	buttons := []backends.Button{backends.Left, backends.Middle, backends.Right}
	wheel := [][2]int{{0, -1}, {0, 1}, {-1, 0}, {1, 0}}
	for bit := range len(buttons) + len(wheel) {
		e := backends.Event{
			Kind:  backends.ButtonUp,
			Time:  m.at,
			At:    pointerAt(m.data),
			Chord: backends.Chord{Mods: v.mods},
		}
		down := m.data[1]>>bit&1 != 0
		switch {
		case down == (v.buttons>>bit&1 != 0), bit >= len(buttons) && !down:
			continue
		case bit >= len(buttons):
			e.Kind = backends.Wheel
			e.DX = wheel[bit-len(buttons)][0]
			e.DY = wheel[bit-len(buttons)][1]
		case down:
			e.Kind = backends.ButtonDown
			e.Button = buttons[bit]
			e.Held = !v.repeats(e)
			v.pressed = m.at
			v.at = e.At
		default:
			e.Button = buttons[bit]
		}
		events = append(events, e)
	}
	v.buttons = m.data[1]
	return events
}

func (v *viewerInput) key(sym keysym.Sym, down bool, at time.Time) []backends.Event {
	for _, m := range modifierKeys {
		if sym == m.left || sym == m.left+1 {
			v.mods &^= m.mods
			if down {
				v.mods |= m.mods &^ backends.Primary
			}
			return nil
		}
	}
	if !down {
		return nil
	}
	sym = v.accents.Press(sym)
	e := backends.Event{Kind: backends.KeyDown, Time: at, Chord: backends.Chord{Mods: v.mods, Key: sym.Key()}}
	if e.Chord.Key == "" {
		return nil
	}
	// Windows gives AltGr as Ctrl and Alt together.
	const altGr = backends.Ctrl | backends.Alt
	types := v.mods&^backends.Shift == 0 || v.mods&altGr == altGr
	if r := sym.Char(); r != 0 && types {
		e.Text = v.accents.On(r)
	}
	v.accents = nil
	e.Held = e.Text == ""
	return []backends.Event{e}
}

// repeats reports whether a press may be the second of a double click, which holding it would undo.
func (v *viewerInput) repeats(e backends.Event) bool {
	const slip = 6
	return e.Time.Sub(v.pressed) <= backends.DoubleClickTime &&
		max(e.At.X-v.at.X, v.at.X-e.At.X, e.At.Y-v.at.Y, v.at.Y-e.At.Y) <= slip
}

func pointerAt(data []byte) backends.Point {
	return backends.Point{X: int(binary.BigEndian.Uint16(data[2:])), Y: int(binary.BigEndian.Uint16(data[4:]))}
}
