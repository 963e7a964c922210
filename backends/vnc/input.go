package vnc

import (
	"fmt"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/backends/internal/gesture"
	"github.com/reprise/reprise/backends/internal/keysym"
)

// buttonMasks are the buttons' bits in a pointer event.
var buttonMasks = map[backends.Button]uint8{backends.Left: 1, backends.Middle: 2, backends.Right: 4}

// input writes the events for one input. They go out in one piece, so no key is left down.
func input(in backends.Input) ([]byte, error) {
	switch in := in.(type) {
	case backends.Click:
		button := buttonMasks[in.Button]
		if in.Double {
			return presses(in.At, button, 2), nil
		}
		return presses(in.At, button, 1), nil
	case backends.Scroll:
		const up, down, left, right = 8, 16, 32, 64
		return message(
			presses(in.At, up, -in.DY),
			presses(in.At, down, in.DY),
			presses(in.At, left, -in.DX),
			presses(in.At, right, in.DX),
		), nil
	case backends.Drag:
		out := append(pointer(in.From, 0), pointer(in.From, 1)...)
		for _, at := range gesture.Path(in) {
			out = append(out, pointer(at, 1)...)
		}
		return append(out, pointer(in.To, 0)...), nil
	case backends.Chord:
		out := stroke(keysym.OfKey(in.Key))
		for _, m := range modifierKeys {
			if in.Mods&m.mods != 0 {
				out = message(key(m.left, true), out, key(m.left, false))
			}
		}
		return out, nil
	case backends.Text:
		var out []byte
		for _, r := range string(in) {
			out = append(out, stroke(keysym.Of(r))...)
		}
		return out, nil
	}
	return nil, fmt.Errorf("unknown input %T", in)
}

// modifierKeys are the keysyms of each modifier. The right key's follows the left's.
var modifierKeys = []struct {
	mods backends.Modifiers
	left keysym.Sym
}{
	{backends.Shift, keysym.Shift},
	{backends.Ctrl | backends.Primary, keysym.Ctrl},
	{backends.Alt, keysym.Alt},
	{backends.Meta, keysym.Super},
}

func key(sym keysym.Sym, down bool) []byte { return message(keyEvent, down, uint16(0), sym) }

func stroke(sym keysym.Sym) []byte { return append(key(sym, true), key(sym, false)...) }

func pointer(at backends.Point, buttons uint8) []byte {
	return message(pointerEvent, buttons, uint16(at.X), uint16(at.Y))
}

func presses(at backends.Point, button uint8, times int) []byte {
	out := pointer(at, 0)
	for range times {
		out = append(append(out, pointer(at, button)...), pointer(at, 0)...)
	}
	return out
}
