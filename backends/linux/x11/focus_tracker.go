//go:build linux

package x11

import (
	"sync"

	"github.com/jezek/xgb/xproto"

	"github.com/reprise/reprise/backends"
)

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

	// given and givenBefore are the last two places to which the focus was given.
	given, givenBefore focusRequest
	// seen maps the id of each window that the application has had to that backends.Window.
	seen sync.Map
}

// focusRequest is a client's request to give a window the focus.
type focusRequest struct {
	client uint32
	window xproto.Window
}

// see notes the application's windows. Any goroutine may call it.
func (f *focusTracker) see(windows []window) {
	for _, w := range windows {
		f.seen.Store(w.xid(), w.Window)
	}
}

// front gives the window that has the keys, or the zero Window. An application may pass the focus that the window
// manager gave it on to an unseen child.
func (f *focusTracker) front() backends.Window {
	w, ok := f.seen.Load(f.given.window)
	if !ok && f.given.client != f.givenBefore.client {
		w, _ = f.seen.Load(f.givenBefore.window)
	}
	front, _ := w.(backends.Window)
	return front
}

func (f *focusTracker) hasKeys() bool { return f.focused && !f.taken }

func (f *focusTracker) request(client uint32, b []byte) {
	input := b[0] == f.server.opcodes[extInput]
	switch {
	case b[0] == opSetInputFocus && len(b) >= 8:
		to := xproto.Window(order.Uint32(b[4:]))
		f.focused = f.app.has(f.server.client(to))
		if to != f.given.window {
			f.givenBefore = f.given
			f.given = focusRequest{client: client, window: to}
		}
	case input && client == f.recorder && b[1] == xiPassiveGrab && b[26] == xiKeyGrab:
		f.catching = true
	case input && client == f.recorder && b[1] == xiPassiveUngrab && b[16] == xiKeyGrab:
		f.catching = false
	case b[0] == opGrabKeyboard:
		f.asking = client
	case b[0] == opGrabPointer, input && b[1] == xiGrabDevice:
		f.asking = client
		f.hasPointer = f.app.has(client)
	case b[0] == opUngrabPointer, input && b[1] == xiUngrabDevice:
		f.hasPointer = f.hasPointer && !f.app.has(client)
	}
}

// focusEvent takes the server's word that a grab has begun or ended.
func (f *focusTracker) focusEvent(b []byte) {
	switch mode := b[8]; {
	case mode == xproto.NotifyModeGrab:
		f.taken = !f.app.has(f.asking) && (f.asking != 0 || !f.catching)
	case mode != xproto.NotifyModeWhileGrabbed:
		f.taken = false
	}
}
