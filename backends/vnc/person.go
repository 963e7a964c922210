package vnc

import (
	"encoding/binary"
	"time"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/backends/internal/keysym"
)

// person follows the buttons and modifier keys of a viewer.
type person struct {
	buttons uint8
	mods    backends.Modifiers
	accents keysym.Accents
	// pressed and at are when and where a button last went down.
	pressed time.Time
	at      backends.Point
}

func (p *person) events(m said) []backends.Event {
	switch m.data[0] {
	case pointerEvent:
		return p.pointer(m)
	case keyEvent:
		return p.key(keysym.Sym(binary.BigEndian.Uint32(m.data[4:])), m.data[1] != 0, m.at)
	}
	return nil
}

func (p *person) pointer(m said) (events []backends.Event) {
	buttons := []backends.Button{backends.Left, backends.Middle, backends.Right}
	wheel := [][2]int{{0, -1}, {0, 1}, {-1, 0}, {1, 0}}
	for bit := range len(buttons) + len(wheel) {
		e := backends.Event{
			Kind:  backends.ButtonUp,
			Time:  m.at,
			At:    pointerAt(m.data),
			Chord: backends.Chord{Mods: p.mods},
		}
		down := m.data[1]>>bit&1 != 0
		switch {
		case down == (p.buttons>>bit&1 != 0), bit >= len(buttons) && !down:
			continue
		case bit >= len(buttons):
			e.Kind = backends.Wheel
			e.DX = wheel[bit-len(buttons)][0]
			e.DY = wheel[bit-len(buttons)][1]
		case down:
			e.Kind, e.Button, e.Held, p.pressed = backends.ButtonDown, buttons[bit], !p.repeats(e), m.at
			p.at = e.At
		default:
			e.Button = buttons[bit]
		}
		events = append(events, e)
	}
	p.buttons = m.data[1]
	return events
}

func (p *person) key(sym keysym.Sym, down bool, at time.Time) []backends.Event {
	for _, m := range modifierKeys {
		if sym == m.left || sym == m.left+1 {
			p.mods &^= m.mods
			if down {
				p.mods |= m.mods &^ backends.Primary
			}
			return nil
		}
	}
	if !down {
		return nil
	}
	sym = p.accents.Press(sym)
	e := backends.Event{Kind: backends.KeyDown, Time: at, Chord: backends.Chord{Mods: p.mods, Key: sym.Key()}}
	if e.Chord.Key == "" {
		return nil
	}
	// Windows gives AltGr as Ctrl and Alt together.
	if r, both := sym.Char(), backends.Ctrl|backends.Alt; r != 0 &&
		(p.mods&^backends.Shift == 0 || p.mods&both == both) {
		e.Text = p.accents.On(r)
	}
	p.accents = nil
	e.Held = e.Text == ""
	return []backends.Event{e}
}

// repeats reports whether a press may be the second of a double click.
func (p *person) repeats(e backends.Event) bool {
	const slip = 6
	return e.Time.Sub(p.pressed) <= backends.DoubleClickTime &&
		max(e.At.X-p.at.X, p.at.X-e.At.X, e.At.Y-p.at.Y, p.at.Y-e.At.Y) <= slip
}
