//go:build linux

package x11

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jezek/xgb/xproto"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/backends/internal/keysym"
	"github.com/reprise/reprise/backends/linux/x11/internal/wire"
)

const (
	// flushEvery bounds how long the server keeps the last event of a burst to itself.
	flushEvery = 20 * time.Millisecond
	// finishLimit bounds each wait for the server once the recording's context has ended.
	finishLimit = 5 * time.Second
	// clockSamples round trips set the clock to within a millisecond.
	clockSamples = 16

	opSendEvent             = 25
	opChangeKeyboardMapping = 100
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

// recording is one call of Record.
type recording struct {
	server  *server
	desktop *desktop
	pinger  *pinger
	handle  func(backends.Event)
	tap     *tap
	grabber *grabber
	items   chan item
	lost    atomic.Bool

	keys      keyDecoder
	focus     focusTracker
	forwarder keyForwarder
	trail     pointerTrail
	held      *heldPress
	// shortcut is a chord that waits for the server's next word, which says whether the window manager took it.
	shortcut *backends.Event
	down     map[byte]backends.Button // pressed in the application
	lifted   deviceEvent              // the last release of a button
	released time.Time                // when the last held press was let go
}

func (r *recording) record(ctx context.Context) error {
	if err := r.server.need(extRecord, extInput, extKeys); err != nil {
		return err
	}
	windows, err := r.desktop.own(ctx)
	if err != nil {
		return err
	}
	if r.grabber, err = openGrabber(ctx, r.server); err != nil {
		return err
	}
	defer r.grabber.close()
	r.focus = focusTracker{
		server:     r.server,
		app:        r.desktop.pinned(),
		recorder:   r.grabber.conn.Client,
		hasPointer: slices.ContainsFunc(windows, window.popup),
	}
	if r.tap, err = openTap(ctx, r.server, r.enqueue, r.ranges()...); err != nil {
		return err
	}
	defer r.tap.close()
	if err := r.prepare(ctx, windows); err != nil {
		return err
	}
	watching, stop := context.WithCancel(ctx)
	var watcher sync.WaitGroup
	defer watcher.Wait()
	defer stop()
	watcher.Go(func() { r.coverNewWindows(watching) })
	r.handle(backends.Event{Kind: backends.Listening, Time: time.Now()})
	return r.run(ctx)
}

func (r *recording) ranges() []recordRange {
	xkb := [2]byte{r.server.opcodes[extKeys], r.server.opcodes[extKeys]}
	input := [2]byte{r.server.opcodes[extInput], r.server.opcodes[extInput]}
	return []recordRange{
		{Device: [2]byte{xproto.KeyPress, xproto.MotionNotify}, Delivered: [2]byte{xproto.FocusIn, xproto.FocusOut}},
		{Requests: [2]byte{opChangeKeyboardMapping, opChangeKeyboardMapping}},
		{Requests: [2]byte{opSendEvent, opSendEvent}},
		{Requests: [2]byte{opGrabPointer, opUngrabPointer}},
		{Requests: [2]byte{opGrabKeyboard, opGrabKeyboard}},
		{Requests: [2]byte{opSetInputFocus, opSetInputFocus}},
		{Extension: input, Minor: [2]uint16{xiGrabDevice, xiUngrabDevice}},
		{Extension: input, Minor: [2]uint16{xiPassiveGrab, xiPassiveUngrab}},
		{Extension: xkb, Minor: [2]uint16{xkbSetMap, xkbSetMap}},
		{Extension: xkb, Minor: [2]uint16{xkbGetKbdByName, xkbGetKbdByName}},
	}
}

func (r *recording) prepare(ctx context.Context, windows []window) (err error) {
	r.keys.down = map[byte]uint16{}
	if r.keys.keymap, err = r.server.readKeymap(); err != nil {
		return err
	}
	if r.keys.locks, err = r.server.readLocks(); err != nil {
		return err
	}
	for range clockSamples {
		if err := r.tap.catchUp(ctx); err != nil {
			return err
		}
	}
	r.focus.focused = r.desktop.front(windows).Ours
	r.grabber.cover(windows)
	return r.grabber.sync(ctx)
}

func (r *recording) coverNewWindows(ctx context.Context) {
	// This ends with the context or the application, and neither is a fault of the recording's.
	_ = r.server.until(ctx, func() (bool, error) {
		windows, err := r.desktop.own(ctx)
		if err == nil {
			r.focus.see(windows)
			r.grabber.cover(windows)
		}
		return false, err
	})
}

func (r *recording) enqueue(_ *tap, it item) {
	if it.category == fromServer && it.client != 0 && it.client != r.server.setup.ResourceIdBase {
		return // a focus event counts once, as it comes to us
	}
	if it.category == fromServer && it.client == 0 {
		e := deviceEventOf(it.data)
		r.trail.note(e)
		if e.kind == xproto.MotionNotify {
			return
		}
	}
	if it.category == fromClient && it.data[0] == opSendEvent && r.closedBy(it.data) == 0 {
		return
	}
	r.forwarder.note(it)
	select {
	case r.items <- it:
	default:
		r.lost.Store(true)
	}
}

func (r *recording) run(ctx context.Context) error {
	flush := time.NewTicker(flushEvery)
	defer flush.Stop()
	for !r.lost.Load() {
		if r.held != nil {
			if err := r.catchUp(ctx); err != nil {
				return err
			}
			continue
		}
		select {
		case it := <-r.items:
			if err := r.take(ctx, it); err != nil {
				return err
			}
		case r.held = <-r.grabber.held:
		case <-flush.C:
			r.server.flushTaps()
			if r.shortcut == nil {
				continue
			}
			if err := r.catchUp(ctx); err != nil {
				return err
			}
		case <-r.tap.done:
			return errors.Join(backends.ErrLost, errDisconnected)
		case <-r.grabber.done:
			return errors.Join(backends.ErrLost, errDisconnected)
		case <-ctx.Done():
			return r.finish(ctx)
		}
	}
	return backends.ErrLost
}

// catchUp delivers all that has happened so far, and so deals with the press that is held now.
func (r *recording) catchUp(ctx context.Context) error {
	held := r.held
	limited, cancel := context.WithTimeout(context.WithoutCancel(ctx), finishLimit)
	err := r.tap.catchUp(limited)
	cancel()
	for n := len(r.items); n > 0 && err == nil; n-- {
		err = r.take(ctx, <-r.items)
	}
	if len(r.items) == 0 {
		r.passShortcut()
	}
	if err == nil && held != nil && r.held == held {
		// The window manager kept it from us until it had been reported as not held.
		err = r.hold(ctx, false, func() {})
	}
	return err
}

// finish delivers what is queued, here and behind a held press in the server.
func (r *recording) finish(ctx context.Context) error {
	r.grabber.stop()
	limited, cancel := context.WithTimeout(context.WithoutCancel(ctx), finishLimit)
	defer cancel()
	err := r.grabber.sync(limited)
	if r.held == nil && len(r.grabber.held) > 0 {
		r.held = <-r.grabber.held
	}
	if err = errors.Join(err, r.catchUp(ctx)); err != nil || r.lost.Load() {
		return errors.Join(backends.ErrLost, err)
	}
	return nil
}

func (r *recording) take(ctx context.Context, it item) (err error) {
	if it.category == fromServer && it.client != 0 {
		r.focus.focusEvent(it.data)
		if r.focus.taken {
			r.shortcut = nil
		}
		return nil
	}
	r.passShortcut()
	switch {
	case it.category == fromServer:
		return r.input(ctx, deviceEventOf(it.data))
	case it.data[0] == opSendEvent:
		r.handle(backends.Event{Kind: backends.WindowClosed, Time: it.time, Window: r.closedBy(it.data)})
	case it.data[0] == opChangeKeyboardMapping:
		r.keys.keymap.followCore(it.data)
	case it.data[0] != r.server.opcodes[extKeys]:
		r.focus.request(it.client, it.data)
	case !r.keys.keymap.follow(it.data):
		r.keys.keymap, err = r.server.readKeymap()
	}
	return err
}

func (r *recording) passShortcut() {
	if e := r.shortcut; e != nil {
		r.shortcut = nil
		r.handle(*e)
	}
}

// closedBy gives the application's window that a SendEvent request asks to close, or zero.
func (r *recording) closedBy(request []byte) backends.WindowID {
	const eventAt = 12
	if len(request) < eventAt+wire.PacketSize {
		return 0
	}
	event := request[eventAt:]
	atoms := &r.server.atoms
	id := xproto.Window(order.Uint32(event[4:]))
	closes := xproto.Atom(order.Uint32(event[8:])) == atoms.protocols &&
		xproto.Atom(order.Uint32(event[12:])) == atoms.close
	if event[0]&0x7f != xproto.ClientMessage || !closes || !r.focus.app.has(r.server.client(id)) {
		return 0
	}
	return backends.WindowID(id)
}

func (r *recording) input(ctx context.Context, e deviceEvent) error {
	event := backends.Event{Time: r.tap.when(e.stamp)}
	state := r.keys.state(e, !event.Time.After(r.released))
	r.focus.asking = 0
	if e.kind == xproto.KeyPress && r.focus.hasKeys() {
		event.Kind = backends.KeyDown
		event.Front = r.focus.front()
		event.Chord, event.Text = r.keys.press(e.detail, state)
		switch {
		case event.Chord.Key == "":
		case event.Chord.Mods&(backends.Alt|backends.Meta) != 0:
			r.shortcut = &event
		default:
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
	} else if r.focus.taken || !r.focus.hasPointer && !r.inside(limited, e.at) {
		return nil // a lock screen that took the press may have gone by now
	}
	if meaning >= wheelUp && meaning <= wheelRight {
		event.Kind = backends.Wheel
		event.DX = wheelSteps[meaning].X
		event.DY = wheelSteps[meaning].Y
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
			second := e.at == r.lifted.at && e.stamp-r.lifted.stamp < secondPress
			return r.hold(ctx, second, func() { r.handle(event) })
		}
		r.handle(event)
	}
	return nil
}

func (r *recording) inside(ctx context.Context, at backends.Point) bool {
	windows, err := r.desktop.list(ctx)
	top := r.desktop.top(windows, at)
	return err == nil && top.Ours && top.Bounds.Contains(at)
}

// hold reports a press that the application has not seen yet, and then lets it through. The second press of
// a double click does not wait for the application, which would take it for a single one.
func (r *recording) hold(ctx context.Context, second bool, report func()) error {
	d := r.held
	r.held = nil
	r.focus.focused = true
	r.focus.hasPointer = false
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), holdLimit)
	defer cancel()
	watchdog := time.AfterFunc(holdLimit, func() {
		r.grabber.stop()
		r.grabber.release(d.device)
	})
	if !second {
		limited, stop := context.WithTimeout(ctx, catchUpLimit)
		_ = r.pinger.drain(limited) // An application that stays busy is read as it is.
		stop()
	}
	report()
	if !watchdog.Stop() {
		return fmt.Errorf("%w: a click was held for more than %v", backends.ErrLost, holdLimit)
	}
	r.giveFocus(ctx, d.window)
	limited, stop := context.WithTimeout(context.WithoutCancel(ctx), holdLimit)
	defer stop()
	err := r.releaseClick(limited, d)
	r.released = time.Now().Add(time.Millisecond)
	if err != nil {
		return errors.Join(backends.ErrLost, err)
	}
	return nil
}

// giveFocus does what the window manager would have done with the press, which bypasses it.
func (r *recording) giveFocus(ctx context.Context, id xproto.Window) {
	ctx, cancel := context.WithTimeout(ctx, focusLimit)
	defer cancel()
	if windows, err := r.desktop.list(ctx); err == nil && r.desktop.front(windows).xid() != id {
		// A window that refuses the focus still gets its click.
		_ = r.desktop.bringForward(ctx, framed(windows, id))
	}
}

// releaseClick hands a held click to the application, and after it the keys that waited.
func (r *recording) releaseClick(ctx context.Context, click *heldPress) error {
	if err := r.tap.catchUp(ctx); err != nil {
		return err
	}
	codes := r.forwarder.since(click.stamp)
	r.grabber.catchKeys(r.server.root, codes, true)
	if err := r.release(ctx, click); err != nil {
		return err
	}
	if len(codes) == 0 {
		return r.grabber.sync(ctx)
	}
	m, err := r.server.readKeymap()
	if err != nil {
		return err
	}
	spare := slices.DeleteFunc(m.layout(0).spare, func(code byte) bool { return slices.Contains(codes, code) })
	if len(spare) == 0 {
		return errors.New("the keyboard layout has no spare key")
	}
	own := spare[len(spare)-1]
	err = r.forwardKeys(ctx, own)
	// A key can still be caught while the grab is being taken off.
	r.grabber.catchKeys(r.server.root, codes, false)
	return errors.Join(err, r.forwardKeys(ctx, own), r.server.bind(map[byte][]keysym.Sym{own: nil}))
}

// forwardKeys delivers caught keys on a spare one of our own, until the application has taken all its input.
func (r *recording) forwardKeys(ctx context.Context, own byte) error {
	for {
		err := errors.Join(r.pinger.awaitKeys(ctx), r.grabber.sync(ctx), r.tap.catchUp(ctx))
		if err != nil || len(r.grabber.caught) == 0 {
			return err
		}
		key := <-r.grabber.caught
		if err := r.server.bind(map[byte][]keysym.Sym{own: {r.forwarder.meaning(key)}}); err != nil {
			return err
		}
		focus, err := xproto.GetInputFocus(r.server.conn).Reply()
		if err != nil {
			return errDisconnected
		}
		// Real input would queue up behind the keys that still wait.
		event := xproto.KeyPressEvent{
			Detail:     xproto.Keycode(own),
			Time:       xproto.Timestamp(key.stamp),
			Root:       r.server.root,
			Event:      focus.Focus,
			State:      key.state &^ (maskShift | maskCaps),
			SameScreen: true,
		}.Bytes()
		for _, event[0] = range []byte{xproto.KeyPress, xproto.KeyRelease} {
			xproto.SendEvent(r.server.conn, false, xproto.SendEventDestItemFocus, 0, string(event))
		}
		if err := r.server.sync(ctx); err != nil {
			return err
		}
		r.grabber.swallow(key.device)
	}
}

// release lets a held press through, and with it the input up to the next press, all at the place where the
// pointer then is. Qt's buttons, and a remote desktop's client, would take a click for a drag away. So the pointer is
// meanwhile put where that press was made, or else where a button last went up or down.
func (r *recording) release(ctx context.Context, click *heldPress) error {
	lastButton, _, pointer := r.trail.places()
	place, waiting := r.trail.pressAfter(click.stamp)
	if !waiting {
		place = lastButton
	}
	if place == pointer {
		r.grabber.release(click.device)
		return nil
	}
	r.grabber.write(append(r.warp(place), r.grabber.replay(click.device)...))
	err := errors.Join(r.grabber.sync(ctx), r.tap.catchUp(ctx))
	// A person who has moved the mouse since then has put the pointer where they want it.
	if _, before, now := r.trail.places(); now == place && before != place {
		r.grabber.write(r.warp(before))
	}
	return err
}

func (r *recording) warp(to backends.Point) []byte {
	const warpPointer = 41
	return wire.Request(warpPointer, 0, uint32(xproto.WindowNone), r.server.root, [4]uint16{}, int16(to.X), int16(to.Y))
}
