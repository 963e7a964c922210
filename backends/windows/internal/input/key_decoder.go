package input

import (
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/backends/windows/internal/win32"
)

// KeyDecoder turns the key presses that a hook sees into events.
type KeyDecoder struct {
	CapsLock bool
	// accent is the dead key that waits for its letter, and surrogate the first half of a pair.
	accent    string
	surrogate rune
}

// Press takes a key press with the modifiers held at the time. It reports false for a key that does
// nothing on its own.
func (t *KeyDecoder) Press(raw *win32.KBDLLHOOKSTRUCT, mods backends.Modifiers, layout Layout) (backends.Event, bool) {
	key := uint16(raw.VkCode)
	e := backends.Event{Kind: backends.KeyDown, Chord: backends.Chord{Mods: mods, Key: keyNames[key]}}
	switch key {
	case win32.VK_CAPITAL:
		t.CapsLock = !t.CapsLock
		return e, false
	case win32.VK_PACKET:
		e.Text = t.packet(rune(raw.ScanCode))
	default:
		text, dead := t.typed(key, uint16(raw.ScanCode), mods, layout)
		if dead {
			t.accent = text
			return e, false
		}
		e.Text = text
	}
	if strings.ContainsFunc(e.Text, unicode.IsControl) {
		e.Text = ""
	}
	if e.Text != "" {
		e.Text = combine(t.accent, e.Text)
		e.Chord.Mods &^= backends.Ctrl | backends.Alt // Together they are AltGr.
	}
	if e.Chord.Key == "" {
		e.Chord.Key = characterKey(key, e.Text, layout)
	}
	if e.Chord.Key != "" {
		t.accent = ""
	}
	return e, e.Chord.Key != ""
}

// packet reads a character that an on-screen keyboard or another program sent as such.
func (t *KeyDecoder) packet(unit rune) string {
	if !utf16.IsSurrogate(unit) {
		return string(unit)
	}
	pair := utf16.DecodeRune(t.surrogate, unit)
	t.surrogate = unit
	if pair == utf8.RuneError {
		return ""
	}
	return string(pair)
}

func (t *KeyDecoder) typed(key, scan uint16, mods backends.Modifiers, layout Layout) (text string, dead bool) {
	if shortcut := mods &^ backends.Shift; shortcut != 0 && shortcut != backends.Ctrl|backends.Alt {
		return "", false
	}
	const down, toggled = 0x80, 0x01
	var state [256]byte
	for _, m := range modifiers {
		if mods&m.flag != 0 {
			state[m.either] = down
			state[m.left] = down
		}
	}
	if t.CapsLock {
		state[win32.VK_CAPITAL] = toggled
	}
	return layout.Type(key, scan, &state)
}

func characterKey(key uint16, text string, layout Layout) backends.Key {
	char, _ := utf8.DecodeRuneInString(text)
	switch {
	case text != "":
	case key >= 'A' && key <= 'Z' || key >= '0' && key <= '9':
		char = rune(key)
	default:
		char = rune(layout.Map(key, win32.MAPVK_VK_TO_CHAR))
	}
	switch {
	case char == '+':
		return backends.Plus
	case unicode.IsSpace(char):
		return backends.Space
	case unicode.IsControl(char):
		return ""
	}
	return backends.Key(unicode.ToLower(char))
}

// marks gives the combining form of the accents on dead keys.
var marks = map[string]string{
	"`": "\u0300",
	"´": "\u0301",
	"'": "\u0301",
	"΄": "\u0301",
	"^": "\u0302",
	"~": "\u0303",
	"˘": "\u0306",
	"˙": "\u0307",
	"¨": "\u0308",
	`"`: "\u0308",
	"°": "\u030A",
	"˝": "\u030B",
	"ˇ": "\u030C",
	"¸": "\u0327",
	"˛": "\u0328",
}

// combine puts a pending accent on a letter. The layout has done so already if the application read
// the dead key before this key was pressed.
func combine(accent, text string) string {
	if accent == "" {
		return text
	}
	if text == " " {
		return accent
	}
	letter := norm.NFC.String(text + marks[accent])
	if letter != text && utf8.RuneCountInString(letter) == 1 && norm.NFD.IsNormalString(text) {
		return letter
	}
	if strings.HasPrefix(text, accent) || !norm.NFD.IsNormalString(text) {
		return text
	}
	return accent + text
}
