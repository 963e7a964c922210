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
	mu     sync.Mutex
	hold   hold
	mouse  input.Mouse
	typist input.Typist
	// pressed holds the buttons that went down in the application, wherever they come up.
	pressed [backends.Middle + 1]bool
}

// Record listens through low-level hooks. Button presses are Held.
func (s *Screen) Record(ctx context.Context, handle func(backends.Event)) error {
	app, err := s.pinned(ctx)
	if err != nil {
		return err
	}
	r, unhook, err := listen(app)
	if err != nil {
		return err
	}
	defer unhook()
	handle(backends.Event{Kind: backends.Listening, Time: time.Now()})
	for ctx.Err() == nil && !r.lost.Load() {
		select {
		case e := <-r.events:
			handle(e)
		case <-r.waiting:
			r.release(handle)
		case <-ctx.Done():
		}
	}
	r.mu.Lock()
	r.hold.over = true
	r.mu.Unlock()
	r.release(handle)
	err = r.stillHooked(context.WithoutCancel(ctx))
	unhook()
	r.drain(handle)
	if r.lost.Load() {
		return backends.ErrLost
	}
	return err
}

func listen(app *application) (r *recording, unhook func(), err error) {
	r = &recording{
		app:     app,
		events:  make(chan backends.Event, backends.Backlog),
		waiting: make(chan struct{}, 1),
		mark:    uintptr(rand.Int32() | 1),
	}
	r.typist.CapsLock = win32.CapsLock()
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
		return fmt.Errorf(
			"%w: Windows stopped passing them on, as it does when the machine is very busy",
			backends.ErrLost,
		)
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
		e, ok = r.typist.Press(&raw.Key, modifiers(), front.Layout())
		ok = ok && r.app.has(front)
	} else if e, ok = r.mouse.Event(raw.Message, &raw.Mouse); ok && e.Kind == backends.ButtonUp {
		ok = r.pressed[e.Button]
		r.pressed[e.Button] = false
	} else if ok {
		ok = r.aimed(e.At)
		e.Chord.Mods = modifiers()
		if e.Kind == backends.ButtonDown {
			r.pressed[e.Button] = ok
		}
	}
	e.Time = raw.Time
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
