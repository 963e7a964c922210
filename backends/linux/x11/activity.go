//go:build linux

package x11

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/jezek/xgb/xproto"

	"github.com/reprise/reprise/backends"
)

const xtestFakeInput = 2

// deviceEvent is a key, button or motion as it left the device.
type deviceEvent struct {
	kind, detail byte
	stamp        uint32
	at           backends.Point
	state        uint16
}

func deviceEventOf(b []byte) deviceEvent {
	return deviceEvent{
		kind:   b[0] & 0x7f,
		detail: b[1],
		stamp:  order.Uint32(b[4:]),
		at:     pointAt(b[20:]),
		state:  order.Uint16(b[28:]),
	}
}

func pointAt(b []byte) backends.Point {
	return backends.Point{X: int(int16(order.Uint16(b))), Y: int(int16(order.Uint16(b[2:])))}
}

// activity notices input that is not ours. The server runs a request for fake input at once, so our
// own events are exactly those that directly follow one of our requests and match it.
type activity struct {
	tap     *tap
	last    atomic.Pointer[time.Time]
	faked   deviceEvent
	pointer backends.Point
}

// watchActivity also reports the application's exit, which the same stream carries.
func watchActivity(ctx context.Context, s *server, app *application) (p *activity, err error) {
	p = &activity{}
	watched := recordRange{Device: [2]byte{xproto.KeyPress, xproto.MotionNotify}, Deaths: true}
	if opcode := s.opcodes[extTest]; opcode != 0 {
		watched.Extension = [2]byte{opcode, opcode}
		watched.Minor = [2]uint16{xtestFakeInput, xtestFakeInput}
	}
	p.tap, err = openTap(ctx, s, func(t *tap, it item) {
		switch {
		case it.category == clientDied:
			if app.lose(it.client) {
				s.bump()
			}
		case it.category == fromServer:
			p.saw(t, deviceEventOf(it.data))
		case it.client == s.setup.ResourceIdBase:
			p.faked = deviceEvent{kind: it.data[4], detail: it.data[5], at: pointAt(it.data[24:])}
		default:
			p.faked = deviceEvent{}
		}
	}, watched)
	return p, err
}

func (a *activity) saw(t *tap, e deviceEvent) {
	faked := a.faked
	a.faked = deviceEvent{}
	switch e.kind {
	case xproto.KeyRelease, xproto.ButtonRelease:
		return // such as that of the Enter key that started the run
	case xproto.MotionNotify:
		moved := e.at != a.pointer
		a.pointer = e.at
		if !moved || faked.kind == e.kind && faked.at == e.at {
			return
		}
	default:
		if faked.kind == e.kind {
			return
		}
	}
	when := t.when(e.stamp)
	a.last.Store(&when)
}

func (a *activity) touched(ctx context.Context) (time.Time, error) {
	err := a.tap.catchUp(ctx)
	if last := a.last.Load(); last != nil {
		return *last, err
	}
	return time.Time{}, err
}
