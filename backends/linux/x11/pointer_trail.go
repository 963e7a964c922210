//go:build linux

package x11

import (
	"slices"
	"sync"

	"github.com/jezek/xgb/xproto"

	"github.com/reprise/reprise/backends"
)

// pointerTrail is where the person has moved the pointer. The server gives each event that waited behind a held
// press the place where the pointer is now, so a click after which the mouse moved becomes a drag, and
// a second click lands wherever the mouse has gone since.
type pointerTrail struct {
	mu sync.Mutex
	// button is where one last went down or up, and before is where the pointer was until it came to now.
	button, before, now backends.Point
	// presses are those of a button since the last held one, oldest first.
	presses []deviceEvent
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
	if e.kind == xproto.ButtonPress && e.detail < wheelUp {
		t.presses = append(t.presses, e)
	}
}

// pressAfter forgets the presses up to a time, and gives the place of the next one, if there has been any.
func (t *pointerTrail) pressAfter(stamp uint32) (at backends.Point, found bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.presses = slices.DeleteFunc(t.presses, func(e deviceEvent) bool { return int32(e.stamp-stamp) <= 0 })
	if len(t.presses) == 0 {
		return at, false
	}
	return t.presses[0].at, true
}

func (t *pointerTrail) places() (button, before, now backends.Point) {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.button, t.before, t.now
}
