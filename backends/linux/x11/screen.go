//go:build linux

package x11

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jezek/xgb"
	"github.com/jezek/xgb/damage"
	"github.com/jezek/xgb/xproto"

	"github.com/reprise/reprise/backends"
)

var errDisconnected = errors.New("the connection to the X display has ended")

// Screen is a connection to an X display, and a backend of kind Pixels.
type Screen struct {
	// Rewind makes a recorded click end where the button went up, although the pointer moved on while
	// it was held. A remote desktop's client passes that place on. Set it before Record.
	Rewind bool

	conn    *xgb.Conn
	display string
	setup   *xproto.SetupInfo
	root    xproto.Window
	mailbox xproto.Window // receives the messages that Screen sends itself
	atoms   atoms
	opcodes map[string]byte
	done    chan struct{} // closed when the connection ends

	tokens   atomic.Uint32 // numbers the echoes, pings and marks
	echoed   level
	ponged   level
	stirred  level // rises whenever a waiter should look again
	serial   atomic.Uint64
	relist   atomic.Bool // the list of windows is out of date
	inTurn   atomic.Bool // one ping proves that the application has taken its input
	unproved atomic.Bool // input went out that the application has not confirmed

	mu      sync.Mutex
	windows []window
	area    backends.Rect
	app     *application

	sending   turn
	swept     bool // keys that were down before the first input have been released
	lastClick click
	opened    time.Time
	repayment *time.Timer // set while keys are borrowed
	camera    camera
	pixels    pixelWatch
}

var _ backends.Backend = (*Screen)(nil)

// Open connects to a display, named as in the DISPLAY variable.
func Open(ctx context.Context, display string) (*Screen, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if display == "" {
		return nil, errors.New("there is no X display: DISPLAY is not set")
	}
	conn, err := xgb.NewConnDisplay(display)
	if err != nil {
		return nil, fmt.Errorf("open the X display: %w", err)
	}
	s := &Screen{
		conn:    conn,
		display: display,
		setup:   xproto.Setup(conn),
		done:    make(chan struct{}),
		sending: make(turn, 1),
		opened:  time.Now(),
	}
	s.relist.Store(true)
	if err := s.prepare(); err != nil {
		conn.Close()
		return nil, fmt.Errorf("open the X display %s: %w", display, err)
	}
	go s.pump()
	return s, nil
}

func (s *Screen) prepare() (err error) {
	if s.conn.DefaultScreen >= len(s.setup.Roots) {
		return errors.New("it has no such screen")
	}
	s.root = s.setup.DefaultScreen(s.conn).Root
	if err := s.loadExtensions(); err != nil {
		return err
	}
	if s.mailbox, err = xproto.NewWindowId(s.conn); err != nil {
		return err
	}
	xproto.CreateWindow(s.conn, 0, s.mailbox, s.root, 0, 0, 1, 1, 0, xproto.WindowClassInputOnly, 0, 0, nil)
	const mask = xproto.EventMaskSubstructureNotify | xproto.EventMaskStructureNotify | xproto.EventMaskPropertyChange
	return xproto.ChangeWindowAttributesChecked(s.conn, s.root, xproto.CwEventMask, []uint32{mask}).Check()
}

// pump takes events off the connection. It makes no request, so it can never wait for itself.
func (s *Screen) pump() {
	defer close(s.done)
	for {
		event, err := s.conn.WaitForEvent()
		switch e := event.(type) {
		case nil:
			// An error here is of a request about a window that has closed since.
			if err == nil {
				return
			}
		case xproto.ClientMessageEvent:
			s.onMessage(e)
		case xproto.PropertyNotifyEvent:
			s.onProperty(e)
		case xproto.MapNotifyEvent, xproto.UnmapNotifyEvent, xproto.ConfigureNotifyEvent,
			xproto.ReparentNotifyEvent, xproto.DestroyNotifyEvent, xproto.CirculateNotifyEvent:
			s.relist.Store(true)
			s.stirred.add()
		case xproto.FocusInEvent, xproto.FocusOutEvent:
			s.stirred.add()
		case damage.NotifyEvent:
			s.pixels.damaged(rectOf(e.Area))
			s.stirred.add()
		}
	}
}

func (s *Screen) onMessage(e xproto.ClientMessageEvent) {
	data := e.Data.Data32
	switch {
	case e.Window == s.mailbox:
		s.echoed.raise(uint64(data[0]))
	case e.Type == s.atoms.protocols && xproto.Atom(data[0]) == s.atoms.ping:
		if token, ours := s.pingToken(data[1]); ours {
			s.ponged.raise(uint64(token))
			s.stirred.add()
		}
	}
}

func (s *Screen) onProperty(e xproto.PropertyNotifyEvent) {
	switch e.Atom {
	case s.atoms.active:
		s.Bump()
	case s.atoms.name, xproto.AtomWmName, s.atoms.state, s.atoms.kind, xproto.AtomWmTransientFor, s.atoms.protocols:
		s.relist.Store(true)
		s.stirred.add()
	}
}

// sync returns once the server has run every earlier request and pump has seen every earlier event.
func (s *Screen) sync(ctx context.Context) error {
	token := s.tokens.Add(1)
	s.message(s.mailbox, s.mailbox, 0, xproto.AtomNotice, token)
	return s.echoed.await(ctx, uint64(token), s.done)
}

// message sends a client message about one window to another.
func (s *Screen) message(to, about xproto.Window, mask uint32, kind xproto.Atom, data ...uint32) {
	event := xproto.ClientMessageEvent{
		Format: 32, Window: about, Type: kind,
		Data: xproto.ClientMessageDataUnionData32New(append(data, make([]uint32, 5-len(data))...)),
	}
	xproto.SendEvent(s.conn, false, to, mask, string(event.Bytes()))
}

// Kind is Pixels.
func (*Screen) Kind() backends.Kind { return backends.Pixels }

// Display names the X server, without the screen: all of a server's screens share its input.
func (s *Screen) Display() string {
	host := s.display[:strings.LastIndex(s.display, ":")]
	if host == "unix" {
		host = ""
	}
	return fmt.Sprintf("x11 %s:%d", host, s.conn.DisplayNumber)
}

// Close ends the connection, after any input that is on its way.
func (s *Screen) Close() error {
	s.sending <- struct{}{}
	defer s.sending.leave()
	s.repay()
	if app := s.pinned(); app != nil {
		app.person.tap.close()
	}
	s.conn.Close()
	<-s.done
	s.camera.close()
	return nil
}
