//go:build linux

package x11

import (
	"context"
	"fmt"
	"slices"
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
)

// delivery is a key or button event as a client got it. The server copies only an event's first 32
// bytes, so its place and state come from the device event with the same stamp.
type delivery struct {
	kind, detail byte
	stamp        uint32
	window       xproto.Window
	device       uint16
}

func (r *recording) deliveryOf(b []byte) (d delivery, ok bool) {
	d = delivery{kind: b[0], detail: b[1], stamp: order.Uint32(b[4:])}
	if b[0] == packetGeneric && b[1] == r.screen.opcodes[extInput] {
		d = delivery{kind: b[8], device: order.Uint16(b[10:]), stamp: order.Uint32(b[12:]), detail: b[16], window: xproto.Window(order.Uint32(b[24:]))}
	}
	return d, d.kind == xproto.KeyPress || d.kind == xproto.ButtonPress || d.kind == xproto.ButtonRelease
}

func (r *recording) take(ctx context.Context, it item) (err error) {
	switch {
	case it.category == fromClient && it.data[0] == opChangeKeyboardMapping:
		r.rebind(it.data)
	case it.category == fromClient:
		if !r.typist.keymap.follow(it.data) {
			r.typist.keymap, err = r.screen.readKeymap()
		}
	case it.client == 0:
		e := deviceEventOf(it.data)
		e.state = r.typist.state(e, !r.tap.when(e.stamp).After(r.released))
		if e.kind != xproto.KeyRelease {
			r.pending = append(r.pending[max(0, len(r.pending)-backlog):], e)
		}
	default:
		d, _ := r.deliveryOf(it.data)
		event, ok := r.eventOf(d)
		if it.client == r.grabber.wire.client {
			return r.hold(ctx, d, event, ok)
		}
		if ok {
			r.handle(event)
		}
	}
	return err
}

func (r *recording) rebind(request []byte) {
	if len(request) < 8 || request[5] == 0 {
		return
	}
	code, width := request[4], int(request[5])
	for symbols := range slices.Chunk(keysyms(request[8:]), width) {
		r.typist.keymap.rebind(code, symbols)
		code++
	}
}

// eventOf uses up the delivery's device event, so that input delivered twice counts once.
func (r *recording) eventOf(d delivery) (event backends.Event, ok bool) {
	i := slices.IndexFunc(r.pending, func(e deviceEvent) bool {
		return e.kind == d.kind && e.stamp == d.stamp && (e.detail == d.detail || e.kind != xproto.KeyPress)
	})
	if i < 0 {
		return event, false
	}
	e := r.pending[i]
	r.pending = slices.Delete(r.pending, i, i+1)
	event = backends.Event{Time: r.tap.when(e.stamp)}
	if e.kind == xproto.KeyPress {
		event.Kind = backends.KeyDown
		event.Chord, event.Text = r.typist.press(e.detail, e.state)
		return event, event.Chord.Key != ""
	}
	event.At = e.at
	if d.detail >= wheelUp && d.detail <= wheelRight {
		event.Kind = backends.Wheel
		event.DX, event.DY = [...]int{0, 0, -1, 1}[d.detail-wheelUp], [...]int{-1, 1, 0, 0}[d.detail-wheelUp]
		return event, e.kind == xproto.ButtonPress
	}
	event.Kind = backends.ButtonUp
	if e.kind == xproto.ButtonPress {
		event.Kind, event.Chord.Mods = backends.ButtonDown, modifiersOf(e.state)
	}
	for button, code := range buttonCodes {
		if code == d.detail {
			event.Button, ok = button, true
		}
	}
	return event, ok
}

// hold passes on a press that the application has not seen yet, and then lets it through.
func (r *recording) hold(ctx context.Context, d delivery, event backends.Event, known bool) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), holdLimit)
	defer cancel()
	watchdog := time.AfterFunc(holdLimit, func() {
		r.grabber.stop()
		r.grabber.release(d.device)
	})
	if known {
		// An application that stays busy is read as it is.
		limited, cancel := context.WithTimeout(ctx, catchUpLimit)
		_ = r.screen.drain(limited)
		cancel()
		event.Held = true
		r.handle(event)
	}
	if !watchdog.Stop() {
		return fmt.Errorf("%w: a click was held for more than %v", errLost, holdLimit)
	}
	r.focus(ctx, d.window)
	r.grabber.release(d.device)
	err := r.grabber.sync(context.WithoutCancel(ctx))
	r.released = time.Now().Add(time.Millisecond)
	return err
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
