//go:build linux

package mac

import (
	"encoding/binary"
	"slices"
	"strings"

	"github.com/reprise/reprise/backends"
)

// The types of event, from IOLLEvent.h.
const (
	leftDown, leftUp, rightDown, rightUp, moved, dragged = 1, 2, 3, 4, 5, 6
	keyDown, keyUp, flagsChanged                         = 10, 11, 12
	wheel, otherDown, otherUp                            = 22, 25, 26
	tapDisabled                                          = 0xFFFFFFFE
)

// The fields of an event, from CGEventTypes.h.
const (
	clickState, buttonNumber, keyCode = 1, 3, 9
	wheelUp, wheelLeft, targetPID     = 11, 12, 40
)

const capsLock, shift, control, option, command = 1 << 16, 1 << 17, 1 << 18, 1 << 19, 1 << 20

// event is a CGEvent.
type event struct {
	kind, flags int
	at          backends.Point
	fields      [48]int64
	// text, where it is set, overrides the layout.
	text string
}

func eventOf(o object) event {
	e := event{kind: o.int(), at: backends.Point{X: int(o.numbers[1]), Y: int(o.numbers[2])}, flags: int(o.numbers[3])}
	_, _ = binary.Decode(o.bytes, order, &e.fields) // The library keeps the bytes that it was given.
	if len(o.items) > 0 {
		e.text = o.items[len(o.items)-1].text()
	}
	return e
}

func (e event) object() object {
	o := numbered(kindEvent, e.kind, e.at.X, e.at.Y, e.flags)
	o.bytes, _ = binary.Append(nil, order, e.fields)
	if e.text != "" {
		o.items = []object{wrap(e.text)}
	}
	return o
}

func (e event) isKey() bool { return e.kind == keyDown || e.kind == keyUp }

// inputState is what the window server remembers of the mouse and keyboard.
type inputState struct {
	posted      []event
	pointer     backends.Point
	flags       int
	keysPressed int
	// down holds the keys that are down, and the buttons as negative numbers.
	down map[int64]bool
	// grabbed is the element that the last button went down on.
	grabbed *Element
}

// Held reports whether any key, modifier or mouse button is down.
func (m *Mac) Held() (held bool) {
	m.Do(func() { held = len(m.input.down) > 0 || m.input.flags != 0 })
	return held
}

func (m *Mac) heldFlags() int {
	if m.CapsLock {
		return m.input.flags | capsLock
	}
	return m.input.flags
}

func (m *Mac) secure() bool {
	if m.front != nil {
		if e := m.front.focused(); e != nil && e.Subrole == "AXSecureTextField" {
			return true
		}
	}
	return m.SecureEntry
}

// settle moves waiting events on, and tells observers that something may have changed.
func (m *Mac) settle() {
	for again := true; again; {
		again = false
		for _, a := range m.apps {
			for len(a.pending) > 0 && !a.Frozen {
				e := a.pending[0]
				a.pending = a.pending[1:]
				a.take(e)
			}
		}
		if len(m.input.posted) > 0 && !m.Stalled {
			e := m.input.posted[0]
			m.input.posted = m.input.posted[1:]
			again = true
			m.route(e)
		}
	}
	for _, l := range m.listeners {
		if l.observed != nil && slices.Contains(l.notifications, "AXValueChanged") {
			_ = send(l.conn, list(kindArray, l.observed.root, "AXValueChanged")) // Its observer may have gone.
		}
	}
	m.changed.Broadcast()
}

// route takes an event through the taps to an application.
func (m *Mac) route(e event) {
	const sessionTap, annotatedTap = 1, 2
	in, target := &m.input, m.front
	if in.down == nil {
		in.down = map[int64]bool{}
	}
	switch e.kind {
	case flagsChanged:
		in.flags = e.flags &^ capsLock
	case keyDown:
		in.keysPressed++
		in.down[e.fields[keyCode]] = true
	case keyUp:
		delete(in.down, e.fields[keyCode])
	case leftDown, rightDown, otherDown:
		in.down[-1-e.fields[buttonNumber]] = true
		in.grabbed = m.elementAt(e.at, nil)
	case leftUp, rightUp, otherUp:
		delete(in.down, -1-e.fields[buttonNumber])
	case wheel:
		in.grabbed = m.elementAt(e.at, nil)
	}
	if !e.isKey() && e.kind != flagsChanged {
		in.pointer = e.at
		target = nil
		if in.grabbed != nil && e.kind != moved {
			target = in.grabbed.up(func(e *Element) bool { return e.app != nil }).app
		}
	}
	for _, location := range []int{sessionTap, annotatedTap} {
		if location == annotatedTap && target != nil {
			e.fields[targetPID] = int64(target.PID)
		}
		for _, l := range m.listeners {
			if l.location == location && !l.disabled && l.mask&(1<<e.kind) != 0 && (!e.isKey() || !m.secure()) {
				l.disabled = send(l.conn, e.object()) != nil
			}
		}
	}
	if target != nil && !m.Locked {
		target.pending = append(target.pending, e)
	}
}

// Layout is what the keys with the codes 0 to 50 type: plainly, and with Shift.
type Layout [2]string

// The layouts. A NUL is a dead key or none.
var (
	US = Layout{
		"asdfhgzxcv§bqweryt123465=97-80]ou[ip\rlj'k;\\,/nm.\t `",
		"ASDFHGZXCV±BQWERYT!@#$^%+(&_*)}OU{IP\rLJ\"K:|<?NM>\t ~",
	}
	French = Layout{
		"qsdfhgwxcv@bazeryt&é\"'§(-çè)!à$ou\x00ip\rljùkm\x00;=n,:\t <",
		"QSDFHGWXCV#BAZERYT123465_97°80*OU\x00IP\rLJ%KM£.+N?/\t >",
	}
	Russian = Layout{
		"фывапрячсм>ийцукне123465=97-80ъщгхшз\rдоэлжёб/тью\t ]",
		"ФЫВАПРЯЧСМ<ИЙЦУКНЕ!\"№%,:+(._;)ЪЩГХШЗ\rДОЭЛЖЁБ?ТЬЮ\t [",
	}
)

// keyNames are the keys that are the same under every layout, from Events.h.
var keyNames = map[int64]backends.Key{
	36:  backends.Enter,
	48:  backends.Tab,
	49:  backends.Space,
	51:  backends.Backspace,
	53:  backends.Escape,
	69:  backends.Plus,
	114: backends.Insert,
	115: backends.Home,
	116: backends.PageUp,
	117: backends.Delete,
	119: backends.End,
	121: backends.PageDown,
	123: backends.LeftKey,
	124: backends.RightKey,
	125: backends.Down,
	126: backends.Up,
	122: "f1",
	120: "f2",
	99:  "f3",
	118: "f4",
	96:  "f5",
	97:  "f6",
	98:  "f7",
	100: "f8",
	101: "f9",
	109: "f10",
	103: "f11",
	111: "f12",
}

func (m *Mac) textOf(e event) string {
	keys := []rune(m.Layout[min(e.flags&shift, 1)])
	switch code := e.fields[keyCode]; {
	case e.text != "":
		return e.text
	case int(code) >= len(keys):
		return "\uF700" // the first of the function keys' characters
	case e.flags&capsLock != 0:
		return strings.ToUpper(strings.Trim(string(keys[code]), "\x00"))
	default:
		return strings.Trim(string(keys[code]), "\x00")
	}
}

var flagsOf = map[backends.Modifiers]int{
	backends.Shift: shift,
	backends.Ctrl:  control,
	backends.Alt:   option,
	backends.Meta:  command,
}

// chordOf names a key as AppKit's key equivalents do: by the layout, or by the US one where that has no Latin letters.
func (m *Mac) chordOf(e event) (c backends.Chord) {
	for mod, flag := range flagsOf {
		if e.flags&flag != 0 {
			c.Mods |= mod
		}
	}
	keys := []rune(m.shortcutLayout()[0])
	c.Key = keyNames[e.fields[keyCode]]
	if c.Key == "" && int(e.fields[keyCode]) < len(keys) {
		c.Key = backends.Key(keys[e.fields[keyCode]])
	}
	return c
}

func (m *Mac) shortcutLayout() Layout {
	if strings.Contains(m.Layout[0], "a") {
		return m.Layout
	}
	return US
}
