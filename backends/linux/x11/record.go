//go:build linux

package x11

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jezek/xgb/xproto"

	"github.com/reprise/reprise/backends"
)

const (
	// backlog is how many events may wait for the handler: minutes of fast typing.
	backlog = 1 << 14
	// flushEvery bounds how long the server keeps the last event of a burst to itself.
	flushEvery = 20 * time.Millisecond
	// finishLimit bounds each wait for the server once the recording's context has ended.
	finishLimit = 5 * time.Second
	// clockSamples round trips set the clock to within a millisecond.
	clockSamples = 16

	opChangeKeyboardMapping = 100
)

var errLost = errors.New("the recording lost events")

// Record passes on what the server delivers to the application, so it never sees input to another
// one, to the window manager or to a lock screen. Button presses are held, except while a menu or
// another button has the pointer.
func (s *Screen) Record(ctx context.Context, handle func(backends.Event)) error {
	if err := s.need(extRecord, extInput, extKeys); err != nil {
		return err
	}
	windows, err := s.own(ctx)
	if err != nil {
		return err
	}
	r := &recording{screen: s, app: s.pinned(), handle: handle, items: make(chan item, backlog)}
	if r.grabber, err = s.openGrabber(ctx); err != nil {
		return err
	}
	defer r.grabber.close()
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
	app     *application
	handle  func(backends.Event)
	tap     *tap
	grabber *grabber
	items   chan item
	lost    atomic.Bool

	typist   typist
	pending  []deviceEvent // from the devices, and not yet delivered to the application
	released time.Time     // when the last held press was let go
}

func (r *recording) spans() []span {
	xkb := [2]byte{r.screen.opcodes[extKeys], r.screen.opcodes[extKeys]}
	presses := [2]byte{xproto.KeyPress, xproto.ButtonRelease}
	return []span{
		{Device: presses, Delivered: presses, Requests: [2]byte{opChangeKeyboardMapping, opChangeKeyboardMapping}},
		{Delivered: [2]byte{packetGeneric, packetGeneric}},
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
	if it.category == fromServer && it.client != 0 {
		if _, ok := r.deliveryOf(it.data); !ok || it.client != r.grabber.wire.client && !r.app.has(it.client) {
			return
		}
	}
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
		select {
		case it := <-r.items:
			if err := r.take(ctx, it); err != nil {
				return err
			}
		case <-flush.C:
			r.screen.flushTaps()
		case <-r.tap.done:
			return errors.Join(errLost, errDisconnected)
		case <-r.grabber.done:
			return errors.Join(errLost, errDisconnected)
		case <-ctx.Done():
			return r.finish(ctx)
		}
	}
	return errLost
}

// finish delivers what is queued, here and behind a held press in the server.
func (r *recording) finish(ctx context.Context) error {
	r.grabber.stop()
	for again := true; again; {
		limited, cancel := context.WithTimeout(context.WithoutCancel(ctx), finishLimit)
		err := errors.Join(r.grabber.sync(limited), r.tap.catchUp(limited))
		cancel()
		released := r.released
		for n := len(r.items); n > 0 && err == nil; n-- {
			err = r.take(ctx, <-r.items)
		}
		if err != nil || r.lost.Load() {
			return errors.Join(errLost, err)
		}
		again = r.released != released
	}
	return nil
}
