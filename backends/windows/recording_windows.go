package windows

import (
	"context"
	"fmt"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"time"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/backends/windows/internal/input"
	"github.com/reprise/reprise/backends/windows/internal/win32"
)

// probeLimit is how long a hook that is still installed may take to show it.
const probeLimit = 3 * time.Second

// recording is one call of Record.
type recording struct {
	app    *application
	events chan backends.Event
	lost   atomic.Bool
	// mark is on the events that the recording sends itself, and seen says that each hook got one.
	mark                uintptr
	mouseSeen, keysSeen atomic.Bool
	// waiting is signalled when a hold begins.
	waiting chan struct{}

	// mu guards the rest. It is never held during a call that waits, since the hooks take it.
	mu    sync.Mutex
	hold  heldInput
	mouse input.Mouse
	keys  input.KeyDecoder
	// pressed holds the buttons that went down in the application, wherever they come up.
	pressed [backends.Middle + 1]bool
}

func listen(app *application) (r *recording, unhook func(), err error) {
	r = &recording{
		app:     app,
		events:  make(chan backends.Event, backends.Backlog),
		waiting: make(chan struct{}, 1),
		mark:    uintptr(rand.Int32() | 1),
	}
	r.keys.CapsLock = win32.CapsLock()
	unhook, err = win32.Listen(win32.Hooks{
		Mouse: func(message uint32, e *win32.MSLLHOOKSTRUCT) bool {
			return r.see(input.Raw{Message: message, Mouse: *e})
		},
		Key: func(message uint32, e *win32.KBDLLHOOKSTRUCT) bool {
			return r.see(input.Raw{Message: message, Key: *e})
		},
	})
	return r, unhook, err
}

// stillHooked sends each hook an event that does nothing. Windows removes a hook that was slow once,
// and tells nobody.
func (r *recording) stillHooked(ctx context.Context) error {
	r.mouseSeen.Store(false)
	r.keysSeen.Store(false)
	if _, err := win32.Send(input.Mark([]win32.INPUT{input.Nudge(), input.Idle()}, r.mark)); err != nil {
		return fmt.Errorf("check that the recording is complete: %w", err)
	}
	if !await(ctx, probeLimit, func() bool { return r.mouseSeen.Load() && r.keysSeen.Load() }) {
		return fmt.Errorf("%w: Windows stopped passing them on, as it does when the machine is very busy",
			backends.ErrLost)
	}
	return nil
}

// see is both hooks. It reports whether to keep the event from its application.
func (r *recording) see(raw input.Raw) (keep bool) {
	raw.Time = time.Now()
	switch {
	case raw.Mark() == r.mark && raw.IsKey():
		r.keysSeen.Store(true)
	case raw.Mark() == r.mark:
		r.mouseSeen.Store(true)
	default:
		r.mu.Lock()
		defer r.mu.Unlock()
		if r.keepBack(raw) {
			return true
		}
		if e, ok := r.decode(raw); ok {
			r.enqueue(e)
		}
	}
	return false
}

// aimed reports whether a point lies inside one of the application's windows.
func (r *recording) aimed(at backends.Point) bool {
	w := win32.WindowAt(at)
	return r.app.has(w) && w.Inside().Contains(at)
}

// decode reads an event that is just about to be delivered, and reports whether it is the application's.
func (r *recording) decode(raw input.Raw) (e backends.Event, ok bool) {
	if raw.KeyDown() {
		front := win32.Foreground()
		e, ok = r.keys.Press(&raw.Key, modifiers(), front.Layout())
		e.Time = raw.Time
		return e, ok && r.app.has(front)
	}
	e, ok = r.mouse.Event(raw.Message, &raw.Mouse)
	e.Time = raw.Time
	switch {
	case !ok:
	case e.Kind == backends.ButtonUp:
		ok = r.pressed[e.Button]
		r.pressed[e.Button] = false
	default:
		ok = r.aimed(e.At)
		e.Chord.Mods = modifiers()
		if e.Kind == backends.ButtonDown {
			r.pressed[e.Button] = ok
		}
	}
	return e, ok
}

// modifiers asks the system, which has taken in every event before the one that a hook is shown.
func modifiers() backends.Modifiers { return input.Modifiers(win32.Held) }

func (r *recording) enqueue(e backends.Event) {
	select {
	case r.events <- e:
	default:
		r.lost.Store(true)
	}
}

func (r *recording) drain(handle func(backends.Event)) {
	for len(r.events) > 0 {
		handle(<-r.events)
	}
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
	if _, repeatable := raw.Replay(false); !repeatable {
		return false
	}
	if !h.on && (h.over || !raw.ButtonDown() || !r.aimed(h.pointer.Point())) {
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
	in, _ := raw.Replay(swapped())
	events, to := []win32.INPUT{in}, win32.Foreground().Focus()
	if !raw.IsKey() {
		at := raw.Mouse.Pt.Point()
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

// heldInput keeps a press from the application until the handler has read the screen. A hook may not wait,
// so it swallows the press and all that follows, and they are sent again in order. Moves go through,
// so the pointer does not stall.
type heldInput struct {
	// on is set from the press until the last event has been sent again, and over once no new hold may begin.
	on, over bool
	kept     []input.Raw
	// pointer is where the person last put it. While it is borrowed for a repeat, it stays there for them.
	pointer  win32.POINT
	borrowed bool
}
