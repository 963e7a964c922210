//go:build linux

package x11

import (
	"fmt"
	"maps"
	"slices"
	"unicode"

	"github.com/jezek/xgb/xproto"

	"github.com/reprise/reprise/backends/internal/keysym"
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
	onlySymbols  uint16 = 2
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
	symbols []keysym.Sym
}

// keymap is a keyboard's layouts.
type keymap struct {
	device  byte
	types   []keyType
	keys    [256][]keyGroup
	encoded [256][]byte // each key as the server sent it
}

func (s *Screen) readKeymap() (*keymap, error) {
	const typesAndSymbols uint16 = 3
	reply, err := s.ask(request(s.opcodes[extKeys], xkbGetMap, coreKeyboard, typesAndSymbols, [20]byte{}))
	if err != nil {
		return nil, fmt.Errorf("read the keyboard layout: %w", err)
	}
	types := make([]keyType, reply[15])
	firstKey := int(reply[17])
	keys := int(reply[20])
	b := reply[40:]
	for i := range types {
		types[i] = keyType{mask: b[0], levels: map[byte]int{}}
		entries := int(b[5])
		preserves := int(b[6])
		for entry := range slices.Chunk(b[8:8+8*entries], 8) {
			if active := entry[0] != 0; active {
				types[i].levels[entry[1]] = int(entry[2])
			}
		}
		b = b[8+(8+4*preserves)*entries:]
	}
	m := &keymap{device: reply[1], types: types}
	m.readKeys(firstKey, keys, b)
	return m, nil
}

func (m *keymap) readKeys(first, count int, b []byte) {
	for code := first; code < min(first+count, len(m.keys)) && len(b) >= 8; code++ {
		groups := min(int(b[4]&0xf), 4)
		width := int(b[5])
		size := min(8+4*int(order.Uint16(b[6:])), len(b))
		symbols := keysyms(b[8:size])
		m.keys[code] = nil
		m.encoded[code] = b[:size]
		for g := 0; g < groups && int(b[g]) < len(m.types) && (g+1)*width <= len(symbols); g++ {
			m.keys[code] = append(m.keys[code], keyGroup{m.types[b[g]], symbols[g*width:][:width]})
		}
		b = b[size:]
	}
}

// bind gives keys a plain and a shifted symbol, or with none takes their meaning away. It is one
// request, which repeats the keys in between, because every program on the desktop reloads the
// layout after each.
func (s *Screen) bind(keys map[byte][]keysym.Sym) error {
	m, err := s.readKeymap()
	if err != nil {
		return err
	}
	for code, symbols := range keys {
		m.encoded[code] = make([]byte, 8)
		if len(symbols) > 0 {
			const twoLevelType = 1
			key := order.AppendUint32([]byte{twoLevelType, 0, 0, 0, 1, 2, 2, 0}, uint32(symbols[0]))
			m.encoded[code] = order.AppendUint32(key, uint32(symbols[len(symbols)-1]))
		}
	}
	codes := slices.Sorted(maps.Keys(keys))
	run := m.encoded[codes[0] : int(codes[len(codes)-1])+1]
	body := slices.Concat(run...)
	// Naming the master keyboard by its number leaves the real keyboards' own layouts alone.
	cookie := s.conn.NewCookie(true, false)
	s.conn.NewRequest(
		request(
			s.opcodes[extKeys],
			xkbSetMap,
			uint16(m.device),
			onlySymbols,
			uint16(0),
			s.setup.MinKeycode,
			s.setup.MaxKeycode,
			[2]byte{},
			codes[0],
			byte(len(run)),
			uint16(len(body)/4-2*len(run)),
			[18]byte{},
			body,
		),
		cookie,
	)
	if err := cookie.Check(); err != nil {
		return fmt.Errorf("change the spare keys: %w", err)
	}
	return nil
}

// follow applies a request like bind's, and reports whether it was one.
func (m *keymap) follow(request []byte) bool {
	const header = 36
	if len(request) < header || request[1] != xkbSetMap || order.Uint16(request[6:]) != onlySymbols {
		return false
	}
	m.readKeys(int(request[14]), int(request[15]), request[header:])
	return true
}

func keysyms(b []byte) []keysym.Sym {
	symbols := make([]keysym.Sym, len(b)/4)
	for i := range symbols {
		symbols[i] = keysym.Sym(order.Uint32(b[4*i:]))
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
func (m *keymap) symbol(code byte, state uint16) keysym.Sym {
	if len(m.keys[code]) == 0 {
		return keysym.None
	}
	g := m.keys[code][int(state>>groupShift&3)%len(m.keys[code])]
	level := g.levels[byte(state)&g.mask]
	if level >= len(g.symbols) {
		return keysym.None
	}
	symbol := g.symbols[level]
	// Caps Lock capitalises what a key's type does not deal with itself.
	if r := symbol.Char(); state&maskCaps != 0 && g.mask&maskCaps == 0 && unicode.IsLower(r) {
		return keysym.Of(unicode.ToUpper(r))
	}
	return symbol
}

// followCore applies a core request to change keys.
func (m *keymap) followCore(request []byte) {
	if len(request) < 8 || request[5] == 0 {
		return
	}
	code := request[4]
	width := int(request[5])
	for symbols := range slices.Chunk(keysyms(request[8:]), width) {
		m.rebind(code, symbols)
		code++
	}
}

// rebind reads a key's symbols as the server does: a lone letter of the older symbol sets stands for
// both of its cases.
func (m *keymap) rebind(code byte, symbols []keysym.Sym) {
	plain, shifted := symbols[0], symbols[0]
	kind := keyType{mask: maskShift, levels: map[byte]int{maskShift: 1}}
	if r := plain.Char(); len(symbols) > 1 && symbols[1] != keysym.None {
		shifted = symbols[1]
	} else if plain < keysym.Unicode && unicode.ToLower(r) != unicode.ToUpper(r) {
		plain = keysym.Of(unicode.ToLower(r))
		shifted = keysym.Of(unicode.ToUpper(r))
	}
	m.keys[code] = []keyGroup{{kind, []keysym.Sym{plain, shifted}}}
}

// modifierMasks has the left and right keys of each modifier.
var modifierMasks = map[keysym.Sym]uint16{
	keysym.Shift:     maskShift,
	keysym.Shift + 1: maskShift,
	keysym.Ctrl:      maskCtrl,
	keysym.Ctrl + 1:  maskCtrl,
	keysym.Alt:       maskAlt,
	keysym.Alt + 1:   maskAlt,
	keysym.Super:     maskSuper,
	keysym.Super + 1: maskSuper,
	keysym.AltGr:     maskAltGr,
}
