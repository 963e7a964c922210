//go:build linux

package x11

import (
	"context"
	"errors"
	"sync"

	"github.com/jezek/xgb/xproto"

	"github.com/reprise/reprise/backends"
)

// trail is where the person's hand has been. The server gives each event that waited behind a held
// press the place where the pointer is now, so a click whose hand has moved on becomes a drag.
type trail struct {
	mu sync.Mutex
	// button is where one last went down or up, and before is where the pointer was until it came to now.
	button, before, now backends.Point
}

// note runs ahead of the recording's handler, as device events come in.
func (t *trail) note(e deviceEvent) {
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

func (t *trail) places() (button, before, now backends.Point) {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.button, t.before, t.now
}

// release lets a held press through. With Rewind the pointer is back at the last button's place meanwhile.
func (r *recording) release(ctx context.Context, click *heldPress) error {
	if !r.screen.Rewind {
		r.grabber.release(click.device)
		return nil
	}
	button, _, _ := r.trail.places()
	r.grabber.write(append(r.warp(button), r.grabber.replay(click.device)...))
	err := errors.Join(r.grabber.sync(ctx), r.tap.catchUp(ctx))
	// A hand that has moved since then has put the pointer where it wants it.
	if _, before, now := r.trail.places(); now == button && before != button {
		r.grabber.write(r.warp(before))
	}
	return err
}

func (r *recording) warp(to backends.Point) []byte {
	const warpPointer = 41
	return request(warpPointer, 0, uint32(xproto.WindowNone), r.screen.root, [4]uint16{}, int16(to.X), int16(to.Y))
}
