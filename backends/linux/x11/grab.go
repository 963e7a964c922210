//go:build linux

package x11

import (
	"context"
	"sync"

	"github.com/jezek/xgb/xproto"

	"github.com/reprise/reprise/backends"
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
)

// heldPress is a press that waits for release.
type heldPress struct {
	button byte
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
	wire   *wire
	opcode byte
	done   chan struct{}
	synced level
	held   chan *heldPress // the server holds one at a time for each pointer

	mu      sync.Mutex
	grabbed map[xproto.Window]bool
	asked   uint64 // calls of sync
	stopped bool
}

func (s *Screen) openGrabber(ctx context.Context) (*grabber, error) {
	w, err := s.dial(ctx)
	if err != nil {
		return nil, err
	}
	g := &grabber{wire: w, opcode: s.opcodes[extInput], done: make(chan struct{}), held: make(chan *heldPress, 64), grabbed: map[xproto.Window]bool{}}
	go g.read()
	g.write(request(g.opcode, xiQueryVersion, uint16(2), uint16(0)))
	return g, nil
}

func (g *grabber) read() {
	defer close(g.done)
	for {
		packet, err := g.wire.next()
		switch {
		case err != nil:
			return
		case packet[0] == packetGeneric && packet[8] == xproto.ButtonPress:
			g.held <- &heldPress{packet[16], order.Uint32(packet[12:]), xproto.Window(order.Uint32(packet[24:])), order.Uint16(packet[10:])}
		case packet[0] == packetReply && packet[1] != xiQueryVersion && packet[1] != xiPassiveGrab:
			g.synced.add()
		}
	}
}

// write ignores a broken connection, which ends read and with it the recording.
func (g *grabber) write(request []byte) { _, _ = g.wire.Write(request) }

// sync waits until the server has run the earlier requests.
func (g *grabber) sync(ctx context.Context) error {
	const getInputFocus = 43
	g.mu.Lock()
	g.asked++
	asked := g.asked
	g.write(request(getInputFocus, 0))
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
			var buttonGrabThatFreezesBothDevices [6]byte
			g.write(request(g.opcode, xiPassiveGrab, uint32(xproto.TimeCurrentTime), w.xid(), uint32(xproto.CursorNone), button,
				xiMasterDevices, uint16(1), uint16(1), buttonGrabThatFreezesBothDevices, uint32(1<<xproto.ButtonPress), xiAnyModifier))
		}
	}
	for id := range g.grabbed {
		for button := uint32(1); button <= 3 && !showing[id]; button++ {
			g.write(request(g.opcode, xiPassiveUngrab, id, button, xiMasterDevices, uint16(1), [4]byte{}, xiAnyModifier))
		}
	}
	g.grabbed = showing
}

// stop lets later presses pass.
func (g *grabber) stop() {
	g.mu.Lock()
	g.stopped = true
	g.mu.Unlock()
	g.cover(nil)
}

// release hands the held press to the application.
func (g *grabber) release(device uint16) {
	g.write(request(g.opcode, xiAllowEvents, uint32(xproto.TimeCurrentTime), device, xiReplay))
}

func (g *grabber) close() {
	g.wire.Close()
	<-g.done
}
