//go:build linux

package x11

import "github.com/jezek/xgb/xproto"

// The requests that decide who gets input.
const (
	opGrabPointer   = 26
	opUngrabPointer = 27
	opGrabKeyboard  = 31
	opSetInputFocus = 42
	xiGrabDevice    = 51
	xiUngrabDevice  = 52
)

// focusTracker follows who gets the input at each point of a recording. Asking the server afterwards is
// too late: the Enter key that closes a dialog has moved the focus by then.
type focusTracker struct {
	server   *server
	app      *application
	recorder uint32 // the client that holds input back

	focused    bool   // the focus is in one of the application's windows
	taken      bool   // another program has grabbed the keyboard, as a lock screen does
	hasPointer bool   // the application has grabbed the pointer, as an open menu does
	catching   bool   // the recorder grabs single keys, which it passes on
	asking     uint32 // the client whose request for a grab is being carried out
}

func (a *focusTracker) hasKeys() bool { return a.focused && !a.taken }

func (a *focusTracker) request(client uint32, b []byte) {
	input := b[0] == a.server.opcodes[extInput]
	switch {
	case b[0] == opSetInputFocus && len(b) >= 8:
		a.focused = a.app.has(a.server.client(xproto.Window(order.Uint32(b[4:]))))
	case input && client == a.recorder && b[1] == xiPassiveGrab && b[26] == xiKeyGrab:
		a.catching = true
	case input && client == a.recorder && b[1] == xiPassiveUngrab && b[16] == xiKeyGrab:
		a.catching = false
	case b[0] == opGrabKeyboard:
		a.asking = client
	case b[0] == opGrabPointer, input && b[1] == xiGrabDevice:
		a.asking = client
		a.hasPointer = a.app.has(client)
	case b[0] == opUngrabPointer, input && b[1] == xiUngrabDevice:
		a.hasPointer = a.hasPointer && !a.app.has(client)
	}
}

// focusEvent takes the server's word that a grab has begun or ended.
func (a *focusTracker) focusEvent(b []byte) {
	switch mode := b[8]; {
	case mode == xproto.NotifyModeGrab:
		a.taken = !a.app.has(a.asking) && (a.asking != 0 || !a.catching)
	case mode != xproto.NotifyModeWhileGrabbed:
		a.taken = false
	}
}
