//go:build darwin || linux

package apple

import (
	"errors"
	"unicode/utf16"

	"github.com/reprise/reprise/backends"
)

type quartzEvents struct {
	CGPreflightPostEventAccess       func() bool
	CGPreflightListenEventAccess     func() bool
	IsSecureEventInputEnabled        func() bool
	CGEventSourceCreate              func(state int32) Ref
	CGEventSourceCounterForEventType func(state int32, kind EventType) uint32
	CGEventCreate                    func(source Ref) Ref
	CGEventCreateMouseEvent          func(source Ref, kind EventType, at cgPoint, button uint32) Ref
	CGEventCreateKeyboardEvent       func(source Ref, key KeyCode, down bool) Ref
	CGEventCreateScrollWheelEvent2   func(source Ref, units, wheels uint32, first, second, third int32) Ref
	CGEventGetLocation               func(event Ref) cgPoint
	CGEventSetLocation               func(event Ref, at cgPoint)
	CGEventGetFlags                  func(event Ref) Flags
	CGEventSetFlags                  func(event Ref, flags Flags)
	CGEventGetIntegerValueField      func(event Ref, field uint32) int64
	CGEventSetIntegerValueField      func(event Ref, field uint32, value int64)
	CGEventKeyboardGetUnicodeString  func(event Ref, most uint64, length *uint64, units *uint16)
	CGEventKeyboardSetUnicodeString  func(event Ref, length uint64, units *uint16)
	CGEventPost                      func(location TapLocation, event Ref)
}

// EventType is a CGEventType.
type EventType uint32

// The types of event.
const (
	LeftDown     EventType = 1
	LeftUp       EventType = 2
	RightDown    EventType = 3
	RightUp      EventType = 4
	Moved        EventType = 5
	LeftDragged  EventType = 6
	KeyDown      EventType = 10
	KeyUp        EventType = 11
	FlagsChanged EventType = 12
	Wheel        EventType = 22
	OtherDown    EventType = 25
	OtherUp      EventType = 26
	// TapDisabled stands for both reasons for which the system turns a tap off.
	TapDisabled EventType = 0xFFFFFFFE
)

// Flags are the modifiers held during an event.
type Flags uint64

// The modifiers.
const (
	Shift   Flags = 1 << 17
	Control Flags = 1 << 18
	Option  Flags = 1 << 19
	Command Flags = 1 << 20
)

// KeyCode is a key's position on the keyboard, whatever the layout prints on it.
type KeyCode uint16

// The fields of an event.
const (
	fieldClickState = 1
	fieldButton     = 3
	fieldKeyCode    = 9
	fieldWheel1     = 11
	fieldWheel2     = 12
	fieldTargetPID  = 40
	fieldUserData   = 42
)

// The states of an event source.
const (
	privateState  = -1
	hardwareState = 1
)

// Event is a CGEvent as plain data.
type Event struct {
	Type  EventType
	At    backends.Point
	Flags Flags
	// Button has the values of CGMouseButton, and Clicks is 2 in the second half of a double click.
	Button backends.Button
	Clicks int
	// Up and Left are lines turned on the wheel.
	Up, Left int
	Key      KeyCode
	// Text is at most 20 UTF-16 units. When posting, "" leaves it to the layout.
	Text string
	// Mark is the poster's own data, and Target the process that the event is on its way to.
	Mark   int64
	Target int
}

// Post makes every event before it posts the first, so that no key goes down without coming up.
// Their source is private, which keeps keys that a person holds out of them.
func (s *Scope) Post(events ...Event) error {
	source := s.own(s.ev.CGEventSourceCreate(privateState))
	refs := make([]Ref, len(events))
	for i, e := range events {
		refs[i] = s.create(source, e)
		if refs[i] == 0 {
			return errors.New("the system refused to make an event")
		}
		s.ev.CGEventSetFlags(refs[i], e.Flags)
		s.ev.CGEventSetIntegerValueField(refs[i], fieldUserData, e.Mark)
	}
	for _, ref := range refs {
		s.ev.CGEventPost(hardwareTap, ref)
	}
	return nil
}

func (s *Scope) create(source Ref, e Event) (ref Ref) {
	const lines = 1
	at := cgPoint{float64(e.At.X), float64(e.At.Y)}
	switch e.Type {
	case KeyDown, KeyUp:
		ref = s.own(s.ev.CGEventCreateKeyboardEvent(source, e.Key, e.Type == KeyDown))
		if ref != 0 && e.Text != "" {
			units := utf16.Encode([]rune(e.Text))
			s.ev.CGEventKeyboardSetUnicodeString(ref, uint64(len(units)), &units[0])
		}
	case Wheel:
		ref = s.own(s.ev.CGEventCreateScrollWheelEvent2(source, lines, 2, int32(e.Up), int32(e.Left), 0))
		if ref != 0 {
			s.ev.CGEventSetLocation(ref, at)
		}
	default:
		ref = s.own(s.ev.CGEventCreateMouseEvent(source, e.Type, at, uint32(e.Button)))
		if ref != 0 {
			s.ev.CGEventSetIntegerValueField(ref, fieldClickState, int64(e.Clicks))
		}
	}
	return ref
}

func (sys *System) decode(kind EventType, ref Ref) Event {
	field := func(f uint32) int { return int(sys.ev.CGEventGetIntegerValueField(ref, f)) }
	e := Event{
		Type: kind, At: sys.ev.CGEventGetLocation(ref).point(), Flags: sys.ev.CGEventGetFlags(ref),
		Mark: int64(field(fieldUserData)), Target: field(fieldTargetPID),
	}
	switch kind {
	case KeyDown:
		e.Key = KeyCode(field(fieldKeyCode))
		e.Text = sys.typed(ref)
	case Wheel:
		e.Up = field(fieldWheel1)
		e.Left = field(fieldWheel2)
	default:
		e.Button = backends.Button(field(fieldButton))
	}
	return e
}

func (sys *System) typed(event Ref) string {
	var units [20]uint16
	var length uint64
	sys.ev.CGEventKeyboardGetUnicodeString(event, uint64(len(units)), &length, &units[0])
	return string(utf16.Decode(units[:min(length, uint64(len(units)))]))
}

// Types gives what a key types under the current layout. It asks an event that is never posted,
// since Text Input Sources may be called on the main thread only.
func (s *Scope) Types(key KeyCode, flags Flags) string {
	event := s.own(s.ev.CGEventCreateKeyboardEvent(0, key, true))
	if event == 0 {
		return ""
	}
	s.ev.CGEventSetFlags(event, flags)
	return s.typed(event)
}

// Pointer gives where the mouse is.
func (s *Scope) Pointer() backends.Point {
	return s.ev.CGEventGetLocation(s.own(s.ev.CGEventCreate(0))).point()
}

// SecureInput reports whether some program hides the keyboard from event taps, as password fields do.
func (sys *System) SecureInput() bool { return sys.ev.IsSecureEventInputEnabled() }

// KeysPressed counts key presses since the window server started, hidden or not.
func (sys *System) KeysPressed() uint32 {
	return sys.ev.CGEventSourceCounterForEventType(hardwareState, KeyDown)
}
