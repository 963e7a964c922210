//go:build linux

package x11

import (
	"sync"

	"github.com/jezek/xgb/xproto"

	"github.com/reprise/reprise/backends"
)

// pointerTrail is where the person has moved the pointer. The server gives each event that waited behind a held
// press the place where the pointer is now, so a click after which the mouse moved becomes a drag.
type pointerTrail struct {
	mu sync.Mutex
	// button is where one last went down or up, and before is where the pointer was until it came to now.
	button, before, now backends.Point
}

// note runs ahead of the recording's handler, as device events come in.
func (t *pointerTrail) note(e deviceEvent) {
	t.mu.Lock()
	defer t.mu.Unlock()
	switch e.kind {
	case xproto.MotionNotify:
		t.before = t.now
		t.now = e.at
	case xproto.ButtonPress, xproto.ButtonRelease:
		t.button = e.at
		t.now = e.at
	}
}

func (t *pointerTrail) places() (button, before, now backends.Point) {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.button, t.before, t.now
}
