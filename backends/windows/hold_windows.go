package windows

import (
	"context"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/backends/windows/internal/input"
	"github.com/reprise/reprise/backends/windows/internal/win32"
)

// hold keeps a press from the application until the handler has read the screen. A hook may not wait,
// so it swallows the press and all that follows, and they are sent again in order. Moves go through,
// so the pointer does not stall.
type hold struct {
	// on is set from the press until the last event has been sent again, and over once no new hold may begin.
	on, over bool
	kept     []input.Raw
	// pointer is where the person last put it. While it is borrowed for a repeat, it stays there for them.
	pointer  win32.POINT
	borrowed bool
}

// keepBack reports whether an event is swallowed: it joins a hold, or begins one. The lock is held.
func (r *recording) keepBack(raw input.Raw) bool {
	h := &r.hold
	switch {
	case raw.IsKey():
	case !h.borrowed:
		h.pointer = raw.Mouse.Pt
	case raw.Message == win32.WM_MOUSEMOVE:
		return true
	default:
		raw.Mouse.Pt = h.pointer
	}
	if _, repeatable := raw.Again(
		false,
	); !repeatable ||
		!h.on && (h.over || !raw.ButtonDown() || !r.aimed(h.pointer.Point())) {
		return false
	}
	if len(h.kept) == backends.Backlog {
		r.lost.Store(true)
		return false
	}
	h.on = true
	h.kept = append(h.kept, raw)
	select {
	case r.waiting <- struct{}{}:
	default:
	}
	return true
}

// release passes on all that is kept back, each press after the handler has seen it.
func (r *recording) release(handle func(backends.Event)) {
	for {
		r.mu.Lock()
		r.hold.on = len(r.hold.kept) > 0
		if !r.hold.on {
			r.mu.Unlock()
			return
		}
		raw := r.hold.kept[0]
		r.hold.kept = r.hold.kept[1:]
		e, ours := r.decode(raw)
		r.mu.Unlock()

		e.Held = ours && raw.ButtonDown()
		if e.Held {
			r.drain(handle)
			handle(e)
		} else if ours {
			r.enqueue(e)
		}
		r.repeat(raw)
		r.returnPointer()
	}
}

// repeat sends an event again, where it happened. It then lets the window take it, since many ask where
// the pointer is, and what the next event is aimed at may depend on it.
func (r *recording) repeat(raw input.Raw) {
	in, _ := raw.Again(swapped())
	events, to := []win32.INPUT{in}, win32.Foreground().Focus()
	if at := raw.Mouse.Pt.Point(); !raw.IsKey() {
		to = win32.WindowAt(at)
		if win32.Pointer() != at {
			events = []win32.INPUT{input.Move(at, win32.Screen()), in}
			r.mu.Lock()
			r.hold.borrowed = true
			r.mu.Unlock()
		}
	}
	r.resend(events...)
	settle(context.Background(), to, len(events)+1)
}

// returnPointer puts a borrowed pointer back, unless a release comes next: moving away before that
// would make a drag of a click.
func (r *recording) returnPointer() {
	r.mu.Lock()
	h := r.hold
	r.mu.Unlock()
	if !h.borrowed || len(h.kept) > 0 && !h.kept[0].IsKey() && !h.kept[0].ButtonDown() {
		return
	}
	win32.PlacePointer(h.pointer.Point()) // An absolute move can miss.
	r.mu.Lock()
	r.hold.borrowed = false
	r.mu.Unlock()
}

func (r *recording) resend(events ...win32.INPUT) {
	if _, err := win32.Send(input.Mark(events, r.mark)); err != nil {
		r.lost.Store(true)
	}
}
