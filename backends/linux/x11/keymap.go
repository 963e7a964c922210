//go:build linux

package x11

import (
	"fmt"
	"slices"
	"unicode"

	"github.com/jezek/xgb/xproto"
)

// Requests of the XKEYBOARD extension.
const (
	xkbUseExtension   = 0
	xkbGetState       = 4
	xkbLatchLockState = 5
	xkbGetMap         = 8
	xkbSetMap         = 9
	xkbGetKbdByName   = 23

	coreKeyboard uint16 = 0x100
)

// The modifier bits of an event's state, as every standard layout assigns them.
const (
	maskShift  = xproto.ModMaskShift
	maskCaps   = xproto.ModMaskLock
	maskCtrl   = xproto.ModMaskControl
	maskAlt    = xproto.ModMask1
	maskNum    = xproto.ModMask2
	maskSuper  = xproto.ModMask4
	maskAltGr  = xproto.ModMask5
	groupShift = 13
)

// keyType says which modifiers choose which of a key's symbols.
type keyType struct {
	mask   byte
	levels map[byte]int
}

// keyGroup is a key's meaning in one of the keyboard's layouts.
type keyGroup struct {
	keyType
	symbols []keysym
}

// keymap holds the groups of each key code.
type keymap [256][]keyGroup

func (s *Screen) readKeymap() (*keymap, error) {
	const typesAndSymbols uint16 = 3
	reply, err := s.ask(request(s.opcodes[extKeys], xkbGetMap, coreKeyboard, typesAndSymbols, [20]byte{}))
	if err != nil {
		return nil, fmt.Errorf("read the keyboard layout: %w", err)
	}
	types, firstKey, keys, b := make([]keyType, reply[15]), int(reply[17]), int(reply[20]), reply[40:]
	for i := range types {
		types[i] = keyType{mask: b[0], levels: map[byte]int{}}
		entries, preserves := int(b[5]), int(b[6])
		for entry := range slices.Chunk(b[8:8+8*entries], 8) {
			if active := entry[0] != 0; active {
				types[i].levels[entry[1]] = int(entry[2])
			}
		}
		b = b[8+(8+4*preserves)*entries:]
	}
	var m keymap
	for code := firstKey; code < firstKey+keys; code++ {
		groups, width, count := int(b[4]&0xf), int(b[5]), int(order.Uint16(b[6:]))
		symbols := keysyms(b[8 : 8+4*count])
		for g := range groups {
			m[code] = append(m[code], keyGroup{types[b[g]], symbols[g*width:][:width]})
		}
		b = b[8+4*count:]
	}
	return &m, nil
}

func keysyms(b []byte) []keysym {
	symbols := make([]keysym, len(b)/4)
	for i := range symbols {
		symbols[i] = keysym(order.Uint32(b[4*i:]))
	}
	return symbols
}

// readLocks gives the lock keys that are on and the current layout, as an event's state holds them.
func (s *Screen) readLocks() (uint16, error) {
	reply, err := s.ask(request(s.opcodes[extKeys], xkbGetState, coreKeyboard))
	if err != nil {
		return 0, fmt.Errorf("read the keyboard's state: %w", err)
	}
	return uint16(reply[11]) | uint16(reply[12])<<groupShift, nil
}

// lock turns the locked modifiers in a mask on or off, without pressing a key.
func (s *Screen) lock(mask, on byte) {
	s.tell(request(s.opcodes[extKeys], xkbLatchLockState, coreKeyboard, mask, on, [8]byte{}))
}

// symbol is what a key means in a state.
func (m *keymap) symbol(code byte, state uint16) keysym {
	if len(m[code]) == 0 {
		return noSymbol
	}
	g := m[code][int(state>>groupShift&3)%len(m[code])]
	level := g.levels[byte(state)&g.mask]
	if level >= len(g.symbols) {
		return noSymbol
	}
	symbol := g.symbols[level]
	// Caps Lock capitalises what a key's type does not deal with itself.
	if r := symbol.char(); state&maskCaps != 0 && g.mask&maskCaps == 0 && unicode.IsLower(r) {
		return symbolOf(unicode.ToUpper(r))
	}
	return symbol
}

// rebind follows a core request to change a key, as the server reads it: a lone letter of the older
// symbol sets stands for both of its cases.
func (m *keymap) rebind(code byte, symbols []keysym) {
	plain, shifted := symbols[0], symbols[0]
	kind := keyType{mask: maskShift, levels: map[byte]int{maskShift: 1}}
	if r := plain.char(); len(symbols) > 1 && symbols[1] != noSymbol {
		shifted = symbols[1]
	} else if plain < unicodeSymbols && unicode.ToLower(r) != unicode.ToUpper(r) {
		plain, shifted = symbolOf(unicode.ToLower(r)), symbolOf(unicode.ToUpper(r))
	}
	m[code] = []keyGroup{{kind, []keysym{plain, shifted}}}
}
