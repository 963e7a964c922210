package input

import (
	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/backends/windows/internal/win32"
)

func mouse(flags uint32) win32.INPUT {
	return win32.INPUT{Type: win32.INPUT_MOUSE, Mi: win32.MOUSEINPUT{DwFlags: flags}}
}

const placed = win32.MOUSEEVENTF_MOVE | win32.MOUSEEVENTF_ABSOLUTE | win32.MOUSEEVENTF_VIRTUALDESK

// Move puts the pointer on a point of the screen, the rectangle around all monitors.
func Move(to backends.Point, screen backends.Rect) win32.INPUT { return At(mouse(0), to, screen) }

// Action is an event without its move. It reports false when nothing else is left.
func Action(in win32.INPUT) (win32.INPUT, bool) {
	if in.Type == win32.INPUT_KEYBOARD {
		return in, true
	}
	in.Mi.DwFlags = in.Mi.DwFlags &^ placed
	in.Mi.Dx = 0
	in.Mi.Dy = 0
	return in, in.Mi.DwFlags != 0
}

// At makes a mouse event happen at a point, wherever the pointer has got to.
func At(in win32.INPUT, to backends.Point, screen backends.Rect) win32.INPUT {
	in.Mi.DwFlags |= placed
	// Windows divides the screen into 65536 parts and rounds down, so this aims at the pixel's middle.
	in.Mi.Dx = int32(((to.X-screen.X)<<16 + 1<<15) / screen.W)
	in.Mi.Dy = int32(((to.Y-screen.Y)<<16 + 1<<15) / screen.H)
	return in
}

// Nudge moves the pointer by nothing.
func Nudge() win32.INPUT { return mouse(win32.MOUSEEVENTF_MOVE) }

// Button returns the press and the release of a button. SendInput names the physical buttons, which a
// left-handed setting swaps.
func Button(b backends.Button, swapped bool) (down, up win32.INPUT) {
	switch {
	case b == backends.Middle:
		return mouse(win32.MOUSEEVENTF_MIDDLEDOWN), mouse(win32.MOUSEEVENTF_MIDDLEUP)
	case (b == backends.Right) != swapped:
		return mouse(win32.MOUSEEVENTF_RIGHTDOWN), mouse(win32.MOUSEEVENTF_RIGHTUP)
	}
	return mouse(win32.MOUSEEVENTF_LEFTDOWN), mouse(win32.MOUSEEVENTF_LEFTUP)
}

// Notches returns one event for each notch of a scroll, since many controls take any event for one notch.
func Notches(s backends.Scroll) []win32.INPUT {
	var events []win32.INPUT
	turn := func(flag uint32, notches int) {
		in := mouse(flag)
		in.Mi.MouseData = uint32(max(-1, min(notches, 1)) * win32.WHEEL_DELTA)
		for range max(notches, -notches) {
			events = append(events, in)
		}
	}
	turn(win32.MOUSEEVENTF_WHEEL, -s.DY)
	turn(win32.MOUSEEVENTF_HWHEEL, s.DX)
	return events
}

// Mouse turns what a mouse hook sees into events.
type Mouse struct {
	// dx and dy gather the fractions of a notch that a touchpad sends.
	dx, dy int
}

var buttonMessages = map[uint32]backends.Event{
	win32.WM_LBUTTONDOWN: {Kind: backends.ButtonDown, Button: backends.Left},
	win32.WM_LBUTTONUP:   {Kind: backends.ButtonUp, Button: backends.Left},
	win32.WM_RBUTTONDOWN: {Kind: backends.ButtonDown, Button: backends.Right},
	win32.WM_RBUTTONUP:   {Kind: backends.ButtonUp, Button: backends.Right},
	win32.WM_MBUTTONDOWN: {Kind: backends.ButtonDown, Button: backends.Middle},
	win32.WM_MBUTTONUP:   {Kind: backends.ButtonUp, Button: backends.Middle},
}

// Event reports false for a move, an extra button and less than a notch.
func (m *Mouse) Event(message uint32, raw *win32.MSLLHOOKSTRUCT) (backends.Event, bool) {
	e, ok := buttonMessages[message]
	e.At = raw.Pt.Point()
	switch delta := int(int16(raw.MouseData >> 16)); message {
	case win32.WM_MOUSEWHEEL:
		m.dy -= delta
	case win32.WM_MOUSEHWHEEL:
		m.dx += delta
	default:
		return e, ok
	}
	e.Kind = backends.Wheel
	e.DX = m.dx / win32.WHEEL_DELTA
	e.DY = m.dy / win32.WHEEL_DELTA
	m.dx = m.dx % win32.WHEEL_DELTA
	m.dy = m.dy % win32.WHEEL_DELTA
	return e, e.DX != 0 || e.DY != 0
}
