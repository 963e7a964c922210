//go:build linux

package x11

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jezek/xgb/xproto"

	"github.com/reprise/reprise/backends"
)

const (
	// holdLimit is how long a handler may keep the whole desktop's input waiting.
	holdLimit = 10 * time.Second
	// catchUpLimit is how long a held press waits for the application to take the input before it.
	catchUpLimit = 2 * time.Second
	// focusLimit is how long a held press waits for its window to get the keyboard.
	focusLimit = 250 * time.Millisecond
	// secondPress is how many milliseconds after a release a press in the same place continues a double click.
	secondPress = 200
)

func (r *recording) take(ctx context.Context, it item) (err error) {
	switch {
	case it.category == fromServer && it.client == 0:
		return r.input(ctx, deviceEventOf(it.data))
	case it.category == fromServer:
		r.audience.focusEvent(it.data)
	case it.data[0] == opChangeKeyboardMapping:
		r.typist.keymap.followCore(it.data)
	case it.data[0] != r.screen.opcodes[extKeys]:
		r.audience.request(it.client, it.data)
	case !r.typist.keymap.follow(it.data):
		r.typist.keymap, err = r.screen.readKeymap()
	}
	return err
}

func (r *recording) input(ctx context.Context, e deviceEvent) error {
	event := backends.Event{Time: r.tap.when(e.stamp)}
	state := r.typist.state(e, !event.Time.After(r.released))
	r.audience.asking = 0
	if e.kind == xproto.KeyPress && r.audience.hasKeys() {
		event.Kind = backends.KeyDown
		event.Chord, event.Text = r.typist.press(e.detail, state)
		if event.Chord.Key != "" {
			r.handle(event)
		}
	}
	if e.kind != xproto.ButtonPress && e.kind != xproto.ButtonRelease {
		return nil
	}
	event.At = e.at
	if e.kind == xproto.ButtonPress {
		event.Chord.Mods = modifiersOf(state)
		return r.press(ctx, e, event)
	}
	if button, ok := r.down[e.detail]; ok {
		delete(r.down, e.detail)
		r.lifted = e
		event.Kind = backends.ButtonUp
		event.Button = button
		r.handle(event)
	}
	return nil
}

func (r *recording) press(ctx context.Context, e deviceEvent, event backends.Event) error {
	limited, cancel := context.WithTimeout(context.WithoutCancel(ctx), finishLimit)
	defer cancel()
	// Every earlier press has been let go, so the server has now either held this one or passed it on.
	if err := r.grabber.sync(limited); err != nil {
		return err
	}
	if r.held == nil && len(r.grabber.held) > 0 {
		r.held = <-r.grabber.held
	}
	meaning := e.detail
	if r.held != nil && r.held.stamp == e.stamp && e.detail < wheelUp {
		meaning = r.held.detail
		event.Held = true
	} else if r.audience.taken || !r.audience.hasPointer && !r.inside(limited, e.at) {
		return nil // a lock screen that took the press may have gone by now
	}
	if meaning >= wheelUp && meaning <= wheelRight {
		event.Kind = backends.Wheel
		event.DX = [...]int{0, 0, -1, 1}[meaning-wheelUp]
		event.DY = [...]int{-1, 1, 0, 0}[meaning-wheelUp]
		r.handle(event)
	}
	for button, code := range buttonCodes {
		if code != meaning {
			continue
		}
		event.Kind = backends.ButtonDown
		event.Button = button
		r.down[e.detail] = button
		if event.Held {
			return r.hold(ctx, e.at == r.lifted.at && e.stamp-r.lifted.stamp < secondPress, func() { r.handle(event) })
		}
		r.handle(event)
	}
	return nil
}

func (r *recording) inside(ctx context.Context, at backends.Point) bool {
	windows, err := r.screen.list(ctx)
	top := r.screen.top(windows, at)
	return err == nil && top.Ours && top.Bounds.Contains(at)
}

// hold reports a press that the application has not seen yet, and then lets it through. The second press of
// a double click does not wait for the application, which would take it for a single one.
func (r *recording) hold(ctx context.Context, second bool, report func()) error {
	d := r.held
	r.held = nil
	r.audience.focused = true
	r.audience.hasPointer = false
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), holdLimit)
	defer cancel()
	watchdog := time.AfterFunc(holdLimit, func() {
		r.grabber.stop()
		r.grabber.release(d.device)
	})
	if !second {
		limited, stop := context.WithTimeout(ctx, catchUpLimit)
		_ = r.screen.drain(limited) // An application that stays busy is read as it is.
		stop()
	}
	report()
	if !watchdog.Stop() {
		return fmt.Errorf("%w: a click was held for more than %v", backends.ErrLost, holdLimit)
	}
	r.focus(ctx, d.window)
	limited, stop := context.WithTimeout(context.WithoutCancel(ctx), holdLimit)
	defer stop()
	err := r.letGo(limited, d)
	r.released = time.Now().Add(time.Millisecond)
	if err != nil {
		return errors.Join(backends.ErrLost, err)
	}
	return nil
}

// focus does what the window manager would have done with the press, which bypasses it.
func (r *recording) focus(ctx context.Context, id xproto.Window) {
	ctx, cancel := context.WithTimeout(ctx, focusLimit)
	defer cancel()
	if windows, err := r.screen.list(ctx); err == nil && r.screen.front(windows).xid() != id {
		// A window that refuses the focus still gets its click.
		_ = r.screen.bringForward(ctx, framed(windows, id))
	}
}
