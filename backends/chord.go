package backends

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Modifiers is a set of modifier keys.
type Modifiers uint8

// The modifier keys.
const (
	Ctrl Modifiers = 1 << iota
	Alt
	Shift
	Meta // Command, Windows or Super
	// Primary is the platform's key for shortcuts: Command on macOS, Ctrl elsewhere. A backend sends
	// it, and records the real key.
	Primary
)

var modifierNames = []string{"ctrl", "alt", "shift", "meta", "primary"}

// String writes the modifiers like "ctrl+shift".
func (m Modifiers) String() string {
	var held []string
	for i, name := range modifierNames {
		if m&(1<<i) != 0 {
			held = append(held, name)
		}
	}
	return strings.Join(held, "+")
}

// MarshalText writes the modifiers as String does.
func (m Modifiers) MarshalText() ([]byte, error) { return []byte(m.String()), nil }

// UnmarshalText reads modifiers such as "ctrl+shift", in any case.
func (m *Modifiers) UnmarshalText(text []byte) error {
	if len(text) == 0 {
		*m = 0
		return nil
	}
	return m.read(strings.Split(strings.ToLower(string(text)), "+"))
}

func (m *Modifiers) read(names []string) error {
	var held Modifiers
	for _, name := range names {
		i := slices.Index(modifierNames, name)
		if i < 0 {
			return fmt.Errorf("%q is not a modifier key; use %s", name, strings.Join(modifierNames, ", "))
		}
		held |= 1 << i
	}
	*m = held
	return nil
}

// Key is one lower-case character, or one of NamedKeys.
type Key string

// The keys that have a name, apart from f1 to f12.
const (
	Enter     Key = "enter"
	Tab       Key = "tab"
	Escape    Key = "escape"
	Space     Key = "space"
	Backspace Key = "backspace"
	Delete    Key = "delete"
	Insert    Key = "insert"
	Home      Key = "home"
	End       Key = "end"
	PageUp    Key = "pageup"
	PageDown  Key = "pagedown"
	Up        Key = "up"
	Down      Key = "down"
	LeftKey   Key = "left"
	RightKey  Key = "right"
	Plus      Key = "plus"
)

// NamedKeys lists every key that is not written as its character.
var NamedKeys = []Key{
	Enter, Tab, Escape, Space, Backspace, Delete, Insert, Home, End, PageUp, PageDown, Up, Down, LeftKey,
	RightKey, Plus, "f1", "f2", "f3", "f4", "f5", "f6", "f7", "f8", "f9", "f10", "f11", "f12",
}

// Validate checks that a key is one that a keyboard may have.
func (k Key) Validate() error {
	r, size := utf8.DecodeRuneInString(string(k))
	character := size > 0 && size == len(k) && unicode.IsPrint(r) && r != ' ' && r != utf8.RuneError
	if !character && !slices.Contains(NamedKeys, k) {
		return fmt.Errorf("%q is not a key; use one character or one of %v", k, NamedKeys)
	}
	return nil
}

// Chord is a key pressed with modifiers held, written like "ctrl+s".
type Chord struct {
	Mods Modifiers
	Key  Key
}

func (c Chord) String() string {
	if c.Mods == 0 {
		return string(c.Key)
	}
	return c.Mods.String() + "+" + string(c.Key)
}

// MarshalText writes the chord as String does.
func (c Chord) MarshalText() ([]byte, error) { return []byte(c.String()), nil }

// UnmarshalText reads a chord such as "ctrl+shift+s" or "Enter", in any case.
func (c *Chord) UnmarshalText(text []byte) error {
	parts := strings.Split(strings.ToLower(string(text)), "+")
	chord := Chord{Key: Key(parts[len(parts)-1])}
	if err := chord.Mods.read(parts[:len(parts)-1]); err != nil {
		return err
	}
	if err := chord.Key.Validate(); err != nil {
		return err
	}
	*c = chord
	return nil
}

func (Chord) input() {}
