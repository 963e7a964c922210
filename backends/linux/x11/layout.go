//go:build linux

package x11

import "github.com/reprise/reprise/backends/internal/keysym"

// stroke is a key and the modifier keys to hold for it.
type stroke struct {
	code byte
	held []byte
}

// layout is how to type each symbol on the keyboard as it is now.
type layout struct {
	strokes map[keysym.Sym]stroke
	spare   []byte // key codes with no meaning
}

func (l layout) lacks(symbol keysym.Sym) bool { return l.strokes[symbol].code == 0 }

func (m *keymap) layout(state uint16) layout {
	l := layout{strokes: map[keysym.Sym]stroke{}}
	add := func(mask uint16, modifiers ...keysym.Sym) {
		var held []byte
		for _, modifier := range modifiers {
			key, ok := l.strokes[modifier]
			if !ok || key.held != nil {
				return
			}
			held = append(held, key.code)
		}
		for code := range m.keys {
			symbol := m.symbol(byte(code), state|mask).Canonical()
			if _, known := l.strokes[symbol]; !known && symbol != keysym.None {
				l.strokes[symbol] = stroke{byte(code), held}
			}
		}
	}
	add(0)
	add(maskShift, keysym.Shift)
	add(maskAltGr, keysym.AltGr)
	add(maskAltGr|maskShift, keysym.AltGr, keysym.Shift)
	const firstCode = 9 // 8 stands for no key in some toolkits
	for code := firstCode; code < len(m.keys); code++ {
		if len(m.keys[code]) == 0 {
			l.spare = append(l.spare, byte(code))
		}
	}
	return l
}
