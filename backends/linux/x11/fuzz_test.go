//go:build linux

package x11

import (
	"bytes"
	"slices"
	"testing"

	"github.com/jezek/xgb/xproto"

	"github.com/reprise/reprise/backends/linux/x11/internal/wire"
)

// FuzzRequests reads what any program on the display may send, which the server shows before it checks it.
func FuzzRequests(f *testing.F) {
	f.Add(
		wire.Request(140, xkbSetMap, uint16(3), onlySymbols, [6]byte{}, byte(254), byte(3), [20]byte{},
			[]byte{1, 0, 0, 0, 1, 2, 2, 0}, [2]uint32{'a', 'A'}),
	)
	f.Add(slices.Concat(wire.Request(opNoOperation, 0, uint32(7)), wire.Request(opGrabKeyboard, 0), []byte{
		1, 2, 0, 0, 9,
	}))
	f.Fuzz(func(t *testing.T, data []byte) {
		keys := &keymap{types: make([]keyType, 2)}
		size := 0
		listener := &tap{server: &server{setup: &xproto.SetupInfo{}}}
		listener.readRequests(item{client: 1}, data, func(_ *tap, it item) {
			keys.follow(it.data)
			size += len(it.data)
		})
		if size > len(data) {
			t.Fatalf("%d bytes read as %d", len(data), size)
		}
	})
}

func FuzzAtomList(f *testing.F) {
	f.Add([]byte{1, 0, 0, 0, 7, 0, 0, 0, 7}, uint32(7))
	f.Fuzz(func(t *testing.T, property []byte, atom uint32) {
		word := order.AppendUint32(nil, atom)
		if holds(property, xproto.Atom(atom)) && !bytes.Contains(property, word) ||
			!holds(append(word, property...), xproto.Atom(atom)) {
			t.Fatalf("wrong about %d in %v", atom, property)
		}
	})
}
