package input

import (
	"time"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/backends/windows/internal/win32"
)

// Raw is an event as a hook saw it. Message says whether Mouse or Key is set.
type Raw struct {
	Message uint32
	Mouse   win32.MSLLHOOKSTRUCT
	Key     win32.KBDLLHOOKSTRUCT
	Time    time.Time
}

// IsKey reports whether the event is the keyboard's.
func (r *Raw) IsKey() bool { return r.Message < win32.WM_MOUSEMOVE }

// KeyDown reports whether the event presses a key.
func (r *Raw) KeyDown() bool {
	return r.Message == win32.WM_KEYDOWN || r.Message == win32.WM_SYSKEYDOWN
}

// ButtonDown reports whether the event presses one of the three buttons.
func (r *Raw) ButtonDown() bool { return buttonMessages[r.Message].Kind == backends.ButtonDown }

// Mark is what the sender of an injected event put on it.
func (r *Raw) Mark() uintptr { return r.Mouse.DwExtraInfo | r.Key.DwExtraInfo }

// Replay returns the input that repeats the event, apart from the pointer's position. It keeps the time,
// by which Windows tells a double click. It reports false for what must not be kept back and repeated:
// moves, extra buttons, and the echo of a pen or finger, which the application may have seen already.
func (r *Raw) Replay(swapped bool) (in win32.INPUT, ok bool) {
	const penMask, penSignature = 0xFFFFFF00, 0xFF515700
	switch e, isButton := buttonMessages[r.Message]; {
	case r.IsKey():
		return r.keyAgain(), true
	case r.Mark()&penMask == penSignature:
		return in, false
	case e.Kind == backends.ButtonDown:
		in, _ = Button(e.Button, swapped)
	case isButton:
		_, in = Button(e.Button, swapped)
	case r.Message == win32.WM_MOUSEWHEEL:
		in = mouse(win32.MOUSEEVENTF_WHEEL)
	case r.Message == win32.WM_MOUSEHWHEEL:
		in = mouse(win32.MOUSEEVENTF_HWHEEL)
	default:
		return in, false
	}
	in.Mi.Time = r.Mouse.Time
	in.Mi.MouseData = uint32(int16(r.Mouse.MouseData >> 16))
	return in, true
}

func (r *Raw) keyAgain() win32.INPUT {
	k := win32.KEYBDINPUT{WVk: uint16(r.Key.VkCode), WScan: uint16(r.Key.ScanCode), Time: r.Key.Time}
	if k.WVk == win32.VK_PACKET {
		k.WVk = 0
		k.DwFlags = win32.KEYEVENTF_UNICODE
	} else if r.Key.Flags&win32.LLKHF_EXTENDED != 0 {
		k.DwFlags = win32.KEYEVENTF_EXTENDEDKEY
	}
	if !r.KeyDown() {
		k.DwFlags |= win32.KEYEVENTF_KEYUP
	}
	return keyboard(k)
}
