//go:build linux

package x11

import (
	"context"
	"maps"
	"sync"
	"time"

	"github.com/jezek/xgb/xproto"
)

const (
	opMapWindow   = 8
	opUnmapWindow = 10
	// openLimit is how long a window manager gets to show a window. It may keep one minimised, or on another workspace.
	openLimit = 5 * time.Second
	// openPoll stands in for an event, which a window that is kept from showing does not send.
	openPoll = 5 * time.Millisecond
)

// openings are the windows that the application has asked to have shown. It sends its input to a new dialog from
// then on, although a busy window manager shows that only later.
type openings struct {
	mu    sync.Mutex
	asked map[xproto.Window]time.Time
}

// note takes a request of the application's to map or unmap a window.
func (o *openings) note(request item) {
	o.mu.Lock()
	defer o.mu.Unlock()
	id := xproto.Window(order.Uint32(request.data[4:]))
	if request.data[0] != opMapWindow {
		delete(o.asked, id)
		return
	}
	if o.asked == nil {
		o.asked = map[xproto.Window]time.Time{}
	}
	o.asked[id] = request.time
}

// await returns once each has been shown, or is not going to be.
func (o *openings) await(ctx context.Context, s *server) error {
	for {
		o.mu.Lock()
		asked := maps.Clone(o.asked)
		o.mu.Unlock()
		waiting := false
		for id, since := range asked {
			if time.Since(since) < openLimit && unshown(s, id) {
				waiting = true
			} else {
				o.forget(id, since)
			}
		}
		if !waiting {
			return nil
		}
		if err := pause(ctx, openPoll); err != nil {
			return err
		}
	}
}

func (o *openings) forget(id xproto.Window, since time.Time) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.asked[id].Equal(since) {
		delete(o.asked, id)
	}
}

// unshown reports whether a window waits for the window manager. Only one at the top level has a class.
func unshown(s *server, id xproto.Window) bool {
	class := s.property(id, xproto.AtomWmClass)
	attributes, err := xproto.GetWindowAttributes(s.conn, id).Reply()
	return len(class()) > 0 && err == nil && attributes.MapState != xproto.MapStateViewable
}
