package windows

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"sync/atomic"
	"time"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/backends/windows/internal/input"
	"github.com/reprise/reprise/backends/windows/internal/win32"
)

const (
	// backlog is how many events may wait for the handler: minutes of fast typing.
	backlog = 1 << 14
	// probeLimit is how long a hook that is still installed may take to show it.
	probeLimit = 3 * time.Second
)

var errLost = errors.New("the recording lost events")

// recording is one call of Record. Only the hooks' thread uses the fields that are not atomic.
type recording struct {
	app    *application
	events chan backends.Event
	lost   atomic.Bool

	// probe marks the events that test the hooks.
	probe               uintptr
	mouseSeen, keysSeen atomic.Bool

	mouse  input.Mouse
	typist input.Typist
	// pressed holds the buttons that went down in the application, wherever they come up.
	pressed [backends.Middle + 1]bool
}

// Record listens through low-level hooks. They cannot hold an event back, so none is Held.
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
		case <-ctx.Done():
		}
	}
	err = r.stillHooked(context.WithoutCancel(ctx))
	for unhook(); len(r.events) > 0 && !r.lost.Load(); {
		handle(<-r.events)
	}
	if r.lost.Load() {
		return errLost
	}
	return err
}

func listen(app *application) (r *recording, unhook func(), err error) {
	r = &recording{app: app, events: make(chan backends.Event, backlog), probe: uintptr(rand.Int32() | 1)}
	r.typist.CapsLock = win32.CapsLock()
	unhook, err = win32.Listen(win32.Hooks{Mouse: r.onMouse, Key: r.onKey})
	return r, unhook, err
}

// stillHooked sends each hook an event that does nothing. Windows removes a hook that was slow once,
// and tells nobody.
func (r *recording) stillHooked(ctx context.Context) error {
	if _, err := win32.Send(input.Mark([]win32.INPUT{input.Nudge(), input.Idle()}, r.probe)); err != nil {
		return fmt.Errorf("check that the recording is complete: %w", err)
	}
	if !await(ctx, probeLimit, func() bool { return r.mouseSeen.Load() && r.keysSeen.Load() }) {
		return fmt.Errorf("%w: Windows stopped passing them on, as it does when the machine is very busy", errLost)
	}
	return nil
}

func (r *recording) onMouse(message uint32, raw *win32.MSLLHOOKSTRUCT) {
	if raw.DwExtraInfo == r.probe {
		r.mouseSeen.Store(true)
	}
	e, ok := r.mouse.Event(message, raw)
	if !ok {
		return
	}
	if e.Kind == backends.ButtonUp {
		ok, r.pressed[e.Button] = r.pressed[e.Button], false
	} else {
		w := win32.WindowAt(e.At)
		ok, e.Chord.Mods = r.app.has(w) && w.Inside().Contains(e.At), modifiers()
	}
	if e.Kind == backends.ButtonDown {
		r.pressed[e.Button] = ok
	}
	if ok {
		r.enqueue(e)
	}
}

func (r *recording) onKey(down bool, raw *win32.KBDLLHOOKSTRUCT) {
	if raw.DwExtraInfo == r.probe {
		r.keysSeen.Store(true)
	}
	if !down {
		return
	}
	front := win32.Foreground()
	if e, ok := r.typist.Press(raw, modifiers(), front.Layout()); ok && r.app.has(front) {
		r.enqueue(e)
	}
}

// modifiers asks the system, which has taken in every event before the one that the hook is shown.
func modifiers() backends.Modifiers { return input.Modifiers(win32.Held) }

func (r *recording) enqueue(e backends.Event) {
	e.Time = time.Now()
	select {
	case r.events <- e:
	default:
		r.lost.Store(true)
	}
}
