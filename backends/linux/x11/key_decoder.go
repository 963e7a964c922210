//go:build linux

package x11

import (
	"unicode"
	"unicode/utf8"

	"github.com/jezek/xgb/xproto"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/backends/internal/keysym"
)

// keyDecoder works out what a person's keys mean.
type keyDecoder struct {
	keymap *keymap
	locks  uint16          // lock keys and the layout
	down   map[byte]uint16 // modifier keys
	dead   keysym.Accents
}

// state follows the keyboard through a device event, and gives the state that the event had. The
// server leaves that out of events that arrive while a click is held back.
func (d *keyDecoder) state(e deviceEvent, duringHold bool) uint16 {
	const lockBits = maskCaps | maskNum | 3<<groupShift
	state := e.state
	if duringHold && state == 0 {
		state = d.locks
		for _, mask := range d.down {
			state |= mask
		}
	}
	switch symbol := d.keymap.symbol(e.detail, 0); {
	case e.kind == xproto.KeyRelease:
		delete(d.down, e.detail)
	case e.kind != xproto.KeyPress:
	case symbol == keysym.CapsLock:
		d.locks = state&lockBits ^ maskCaps
	case symbol == keysym.NumLock:
		d.locks = state&lockBits ^ maskNum
	default:
		d.locks = state & lockBits
		d.down[e.detail] = modifierMasks[symbol]
	}
	return state
}

func modifiersOf(state uint16) (mods backends.Modifiers) {
	for mask, mod := range map[uint16]backends.Modifiers{
		maskCtrl: backends.Ctrl, maskAlt: backends.Alt, maskShift: backends.Shift, maskSuper: backends.Meta,
	} {
		if state&mask != 0 {
			mods |= mod
		}
	}
	return mods
}

// press gives a key's chord and text. The chord has no key for a modifier or a dead key.
func (d *keyDecoder) press(code byte, state uint16) (chord backends.Chord, text string) {
	symbol := d.dead.Press(d.keymap.symbol(code, state))
	if symbol == keysym.None {
		return chord, ""
	}
	chord.Mods = modifiersOf(state)
	shortcut := chord.Mods&^backends.Shift != 0
	if shortcut {
		symbol = d.latin(code, state, symbol)
	}
	r := symbol.Char()
	chord.Key = symbol.Key()
	if chord.Key == "" {
		return backends.Chord{}, ""
	}
	// Shift is no part of a chord when it only serves to reach a sign or digit.
	if r != 0 && !unicode.IsLetter(r) && symbol != d.keymap.symbol(code, state&^maskShift) {
		chord.Mods &^= backends.Shift
	}
	if r != 0 && !shortcut {
		text = d.dead.On(r)
	}
	d.dead = nil
	return chord, text
}

// latin names a shortcut as toolkits do under a non-Latin layout: by the key's letter in another layout.
func (d *keyDecoder) latin(code byte, state uint16, symbol keysym.Sym) keysym.Sym {
	if r := symbol.Char(); !unicode.IsLetter(r) || unicode.Is(unicode.Latin, r) {
		return symbol
	}
	for group := range uint16(4) {
		if other := d.keymap.symbol(code, state&0xff|group<<groupShift); other < utf8.RuneSelf && other != keysym.None {
			return other
		}
	}
	return symbol
}
