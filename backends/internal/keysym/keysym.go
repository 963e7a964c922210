package keysym

import (
	"slices"
	"unicode"

	"golang.org/x/text/encoding/charmap"

	"github.com/reprise/reprise/backends"
)

// Sym is X's name for the meaning of a key.
type Sym uint32

// The symbols that type nothing. A right-hand modifier follows its left-hand twin.
const (
	None     Sym = 0
	AltGr    Sym = 0xfe03
	NumLock  Sym = 0xff7f
	Shift    Sym = 0xffe1
	Ctrl     Sym = 0xffe3
	CapsLock Sym = 0xffe5
	Alt      Sym = 0xffe9
	Super    Sym = 0xffeb
	Unicode  Sym = 0x1000000 // plus a code point
)

// named lists each named key's symbol, then those that mean the same, such as the keypad's.
var named = map[backends.Key][]Sym{
	backends.Enter: {0xff0d, 0xff8d}, backends.Tab: {0xff09, 0xfe20, 0xff89}, backends.Escape: {0xff1b},
	backends.Space: {' ', 0xff80}, backends.Plus: {'+', 0xffab}, backends.Backspace: {0xff08},
	backends.Delete: {0xffff, 0xff9f}, backends.Insert: {0xff63, 0xff9e},
	backends.Home: {0xff50, 0xff95}, backends.End: {0xff57, 0xff9c},
	backends.PageUp: {0xff55, 0xff9a}, backends.PageDown: {0xff56, 0xff9b},
	backends.LeftKey: {0xff51, 0xff96}, backends.Up: {0xff52, 0xff97},
	backends.RightKey: {0xff53, 0xff98}, backends.Down: {0xff54, 0xff99},
	"f1": {0xffbe}, "f2": {0xffbf}, "f3": {0xffc0}, "f4": {0xffc1}, "f5": {0xffc2}, "f6": {0xffc3},
	"f7": {0xffc4}, "f8": {0xffc5}, "f9": {0xffc6}, "f10": {0xffc7}, "f11": {0xffc8}, "f12": {0xffc9},
}

// accents has, for each dead key, its combining mark and what it types on its own.
var accents = map[Sym][2]rune{
	0xfe50: {0x300, '`'}, 0xfe51: {0x301, '\''}, 0xfe52: {0x302, '^'}, 0xfe53: {0x303, '~'},
	0xfe54: {0x304, '¯'}, 0xfe55: {0x306, '˘'}, 0xfe56: {0x307, '˙'}, 0xfe57: {0x308, '"'},
	0xfe58: {0x30a, '°'}, 0xfe59: {0x30b, '˝'}, 0xfe5a: {0x30c, 'ˇ'}, 0xfe5b: {0x327, '¸'},
	0xfe5c: {0x328, '˛'}, 0xfe60: {0x323, '.'}, 0xfe61: {0x309, '?'},
}

// Symbols older than Unicode follow an 8-bit character set, which their high byte selects.
var olderSets = map[Sym]*charmap.Charmap{
	0x01: charmap.ISO8859_2, 0x02: charmap.ISO8859_3, 0x03: charmap.ISO8859_4, 0x05: charmap.ISO8859_6,
	0x06: charmap.KOI8R, 0x07: charmap.ISO8859_7, 0x0c: charmap.ISO8859_8, 0x0d: charmap.Windows874,
	0x13: charmap.ISO8859_15,
}

// olderRuns are the runs of symbols that depart from those sets.
var olderRuns = map[Sym][]rune{
	0x06a1: []rune("ђѓёєѕіїјљњћќґўџ№ЂЃЁЄЅІЇЈЉЊЋЌҐЎЏ"),
	0x07a1: []rune("ΆΈΉΊΪ\x00ΌΎΫ\x00Ώ\x00\x00΅―\x00άέήίϊΐόύϋΰώ"),
	0x07d2: []rune("Σ"), 0x07f2: []rune("σς"),
	0x0aa9: []rune("—–"), 0x0aae: []rune("…"), 0x0ad0: []rune("‘’“”"), 0x0afd: []rune("‚„"),
	0x20ac: []rune("€"),
}

// Char is the character that a symbol types, or zero.
func (k Sym) Char() rune {
	switch {
	case k >= ' ' && k <= '~', k >= 0xa0 && k <= 0xff:
		return rune(k)
	case k >= Unicode+' ' && k <= Unicode+0x10ffff:
		return rune(k - Unicode)
	case k.Keypad():
		return rune(k & 0x7f)
	case k < 0x100 || k > 0x20ff:
		return 0
	}
	for first, run := range olderRuns {
		if k >= first && int(k-first) < len(run) {
			return run[k-first]
		}
	}
	if set := olderSets[k>>8]; set != nil {
		return set.DecodeByte(byte(k))
	}
	return 0
}

// Keypad reports whether the symbol is one of the keypad's characters.
func (k Sym) Keypad() bool { return k == 0xff80 || k >= 0xffaa && k <= 0xffb9 || k == 0xffbd }

// Of is the symbol that types a character.
func Of(r rune) Sym {
	if r <= 0xff {
		return Sym(r)
	}
	return Unicode + Sym(r)
}

// Canonical gives all the symbols of one character the same value. The keypad's stay apart, as
// applications give them other meanings.
func (k Sym) Canonical() Sym {
	if r := k.Char(); r != 0 && !k.Keypad() {
		return Of(r)
	}
	return k
}

// Key is a symbol's name in a chord. It is "" for a modifier or a dead key.
func (k Sym) Key() backends.Key {
	for name, symbols := range named {
		if slices.Contains(symbols, k) {
			return name
		}
	}
	if r := k.Char(); r != 0 {
		return backends.Key(unicode.ToLower(r))
	}
	return ""
}
