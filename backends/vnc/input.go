package vnc

import (
	"fmt"
	"slices"
	"strings"
	"time"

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
			out = append(out, character(r)...)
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

// shifted are the characters that take Shift on a US keyboard, apart from capitals.
const shifted = `~!@#$%^&*()_+{}|:"<>?`

// character holds Shift where a person would. Most servers need only the symbol, and mend the modifiers for their
// own layout. A virtual machine's console presses the symbol's key and nothing else.
func character(r rune) []byte {
	out := stroke(keysym.Of(r))
	if 'A' <= r && r <= 'Z' || strings.ContainsRune(shifted, r) {
		return message(key(keysym.Shift, true), out, key(keysym.Shift, false))
	}
	return out
}

// QEMU passes key events on at a fixed pace from a queue that holds 340 of them, and drops the rest. It answers
// at once, and lets the pointer overtake them.
const (
	consoleName = "QEMU"
	// consolePace is its default of 10 ms, and a little for its timer's lag.
	consolePace = 12 * time.Millisecond
	// consolePiece is how many characters are sent at once. Each takes up to four events.
	consolePiece = 16
	keyEventSize = 8
)

// pieces cuts an input into those that a server takes whole.
func pieces(in backends.Input, console bool) []backends.Input {
	text, typed := in.(backends.Text)
	if !typed || !console {
		return []backends.Input{in}
	}
	var all []backends.Input
	for piece := range slices.Chunk([]rune(text), consolePiece) {
		all = append(all, backends.Text(piece))
	}
	return all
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
