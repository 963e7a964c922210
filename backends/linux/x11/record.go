//go:build linux

package x11

import (
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jezek/xgb/xproto"

	"github.com/reprise/reprise/backends"
)

const (
	// flushEvery bounds how long the server keeps the last event of a burst to itself.
	flushEvery = 20 * time.Millisecond
	// finishLimit bounds each wait for the server once the recording's context has ended.
	finishLimit = 5 * time.Second
	// clockSamples round trips set the clock to within a millisecond.
	clockSamples = 16

	opChangeKeyboardMapping = 100
)

// Record passes on the input that goes to the application, and none that goes to another one or to a
// lock screen. Button presses are held, except while a menu or another button has the pointer.
func (s *Screen) Record(ctx context.Context, handle func(backends.Event)) error {
	if err := s.need(extRecord, extInput, extKeys); err != nil {
		return err
	}
	windows, err := s.own(ctx)
	if err != nil {
		return err
	}
	r := &recording{
		screen: s,
		handle: handle,
		items:  make(chan item, backends.Backlog),
		down:   map[byte]backends.Button{},
	}
	r.audience = audience{screen: s, app: s.pinned(), hasPointer: slices.ContainsFunc(windows, window.popup)}
	if r.grabber, err = s.openGrabber(ctx); err != nil {
		return err
	}
	defer r.grabber.close()
	r.audience.recorder = r.grabber.wire.client
	if r.tap, err = s.openTap(ctx, r.enqueue, r.spans()...); err != nil {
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

	handle(backends.Event{Kind: backends.Listening, Time: time.Now()})
	return r.run(ctx)
}

// recording is one call of Record.
type recording struct {
	screen  *Screen
	handle  func(backends.Event)
	tap     *tap
	grabber *grabber
	items   chan item
	lost    atomic.Bool

	typist   typist
	audience audience
	courier  courier
	trail    trail
	held     *heldPress
	down     map[byte]backends.Button // pressed in the application
	lifted   deviceEvent              // the last release of a button
	released time.Time                // when the last held press was let go
}

func (r *recording) spans() []span {
	xkb := [2]byte{r.screen.opcodes[extKeys], r.screen.opcodes[extKeys]}
	input := [2]byte{r.screen.opcodes[extInput], r.screen.opcodes[extInput]}
	return []span{
		{Device: [2]byte{xproto.KeyPress, xproto.MotionNotify}, Delivered: [2]byte{xproto.FocusIn, xproto.FocusOut}},
		{Requests: [2]byte{opChangeKeyboardMapping, opChangeKeyboardMapping}},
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
	r.typist.down = map[byte]uint16{}
	if r.typist.keymap, err = r.screen.readKeymap(); err != nil {
		return err
	}
	if r.typist.locks, err = r.screen.readLocks(); err != nil {
		return err
	}
	for range clockSamples {
		if err := r.tap.catchUp(ctx); err != nil {
			return err
		}
	}
	r.audience.focused = r.screen.front(windows).Ours
	r.grabber.cover(windows)
	return r.grabber.sync(ctx)
}

func (r *recording) coverNewWindows(ctx context.Context) {
	// This ends with the context or the application, and neither is a fault of the recording's.
	_ = r.screen.until(ctx, func() (bool, error) {
		windows, err := r.screen.own(ctx)
		if err == nil {
			r.grabber.cover(windows)
		}
		return false, err
	})
}

func (r *recording) enqueue(_ *tap, it item) {
	if it.category == fromServer && it.client != 0 && it.client != r.screen.setup.ResourceIdBase {
		return // a focus event counts once, as it comes to us
	}
	if it.category == fromServer && it.client == 0 {
		e := deviceEventOf(it.data)
		r.trail.note(e)
		if e.kind == xproto.MotionNotify {
			return
		}
	}
	r.courier.note(it)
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
			r.screen.flushTaps()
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
