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
	opening openings
	last    atomic.Pointer[time.Time]
	faked   deviceEvent
	pointer backends.Point
}

// watchActivity also notes the application's new windows and its exit, which the same stream carries.
func watchActivity(ctx context.Context, s *server, app *application) (p *activity, err error) {
	p = &activity{}
	watched := recordRange{Device: [2]byte{xproto.KeyPress, xproto.MotionNotify}, Deaths: true}
	watched.Requests = [2]byte{opMapWindow, opUnmapWindow}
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
		case it.data[0] <= opUnmapWindow:
			if app.has(it.client) && len(it.data) >= 8 {
				p.opening.note(it)
			}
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

// touched is as recent as the tap's last catching up.
func (a *activity) touched() time.Time {
	if last := a.last.Load(); last != nil {
		return *last
	}
	return time.Time{}
}
