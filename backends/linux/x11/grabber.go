//go:build linux

package x11

import (
	"context"
	"sync"

	"github.com/jezek/xgb/xproto"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/backends/linux/x11/internal/wire"
)

// Requests and values of version 2 of the input extension.
const (
	xiQueryVersion  = 47
	xiAllowEvents   = 53
	xiPassiveGrab   = 54
	xiPassiveUngrab = 55

	xiMasterDevices uint16 = 1
	xiAnyModifier   uint32 = 1 << 31
	xiReplay        byte   = 2
	xiThaw          byte   = 0
	xiKeyGrab       byte   = 1
)

// heldPress is a press that waits for release.
type heldPress struct {
	detail byte // the button or key
	state  uint16
	stamp  uint32
	window xproto.Window
	device uint16
}

// grabber holds back button presses on the application's windows, and all input behind them.
//
// Its grabs are on the windows themselves, through the input extension, which does not clash with a
// window manager's core grabs there. A released press then goes straight to the application. From a
// grab further out it would stop at the window manager first, while the keys behind it ran ahead.
type grabber struct {
	conn   *wire.Conn
	opcode byte
	done   chan struct{}
	synced counter
	held   chan *heldPress // the server holds one at a time for each pointer
	caught chan *heldPress // and one key for each keyboard

	mu      sync.Mutex
	grabbed map[xproto.Window]bool
	asked   uint64 // calls of sync
	stopped bool
}

func openGrabber(ctx context.Context, s *server) (*grabber, error) {
	w, err := s.dial(ctx)
	if err != nil {
		return nil, err
	}
	g := &grabber{conn: w, opcode: s.opcodes[extInput], done: make(chan struct{}), grabbed: map[xproto.Window]bool{}}
	g.held = make(chan *heldPress, 64)
	g.caught = make(chan *heldPress, 64)
	go g.read()
	g.write(wire.Request(g.opcode, xiQueryVersion, uint16(2), uint16(0)))
	return g, nil
}

func (g *grabber) read() {
	defer close(g.done)
	for {
		packet, err := g.conn.Next()
		switch {
		case err != nil:
			return
		case packet[0] == wire.PacketGeneric && packet[8] == xproto.ButtonPress:
			g.held <- heldPressOf(packet)
		case packet[0] == wire.PacketGeneric && packet[8] == xproto.KeyPress:
			g.caught <- heldPressOf(packet)
		case packet[0] == wire.PacketReply && packet[1] != xiQueryVersion && packet[1] != xiPassiveGrab:
			g.synced.add()
		}
	}
}

func heldPressOf(b []byte) *heldPress {
	return &heldPress{
		detail: b[16],
		state:  order.Uint16(b[72:]),
		stamp:  order.Uint32(b[12:]),
		window: xproto.Window(order.Uint32(b[24:])),
		device: order.Uint16(b[10:]),
	}
}

// write ignores a broken connection, which ends read and with it the recording.
func (g *grabber) write(request []byte) { _, _ = g.conn.Write(request) }

// sync waits until the server has run the earlier requests.
func (g *grabber) sync(ctx context.Context) error {
	const getInputFocus = 43
	g.mu.Lock()
	g.asked++
	asked := g.asked
	g.write(wire.Request(getInputFocus, 0))
	g.mu.Unlock()
	return g.synced.await(ctx, asked, g.done)
}

// cover grabs the buttons on each window that is new. Popups are left alone: they grab the pointer
// themselves, and no other grab can then begin.
func (g *grabber) cover(windows []window) {
	g.mu.Lock()
	defer g.mu.Unlock()
	showing := map[xproto.Window]bool{}
	for _, w := range windows {
		if g.stopped || w.Kind == backends.PopupWindow {
			continue
		}
		showing[w.xid()] = true
		for button := uint32(1); button <= 3 && !g.grabbed[w.xid()]; button++ {
			g.grab(w.xid(), xproto.ButtonPress, button, true)
		}
	}
	for id := range g.grabbed {
		for button := uint32(1); button <= 3 && !showing[id]; button++ {
			g.grab(id, xproto.ButtonPress, button, false)
		}
	}
	g.grabbed = showing
}

// grab has each press of a button or key in a window come to us and freeze both devices, or ends that.
func (g *grabber) grab(w xproto.Window, event byte, detail uint32, on bool) {
	var kind byte
	if event == xproto.KeyPress {
		kind = xiKeyGrab
	}
	if !on {
		g.write(wire.Request(g.opcode, xiPassiveUngrab, w, detail,
			xiMasterDevices, uint16(1), [4]byte{kind}, xiAnyModifier))
		return
	}
	g.write(wire.Request(g.opcode, xiPassiveGrab, uint32(xproto.TimeCurrentTime), w, uint32(xproto.CursorNone), detail,
		xiMasterDevices, uint16(1), uint16(1), [6]byte{kind}, uint32(1)<<event, xiAnyModifier))
}

func (g *grabber) catchKeys(root xproto.Window, codes []byte, on bool) {
	for _, code := range codes {
		g.grab(root, xproto.KeyPress, uint32(code), on)
	}
}

// swallow drops the caught key, and lets the input behind it through.
func (g *grabber) swallow(device uint16) {
	g.write(wire.Request(g.opcode, xiAllowEvents, uint32(xproto.TimeCurrentTime), device, xiThaw))
}

// stop lets later presses pass.
func (g *grabber) stop() {
	g.mu.Lock()
	g.stopped = true
	g.mu.Unlock()
	g.cover(nil)
}

// release hands the held press to the application.
func (g *grabber) release(device uint16) { g.write(g.replay(device)) }

func (g *grabber) replay(device uint16) []byte {
	return wire.Request(g.opcode, xiAllowEvents, uint32(xproto.TimeCurrentTime), device, xiReplay)
}

func (g *grabber) close() {
	g.conn.Close()
	<-g.done
}
