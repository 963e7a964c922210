//go:build linux

package x11

import (
	"encoding/binary"
	"fmt"
	"io"
	"sync"

	"github.com/jezek/xgb"
	"github.com/jezek/xgb/xproto"
)

const (
	extDamage = "DAMAGE"
	extInput  = "XInputExtension"
	extKeys   = "XKEYBOARD"
	extRandR  = "RANDR"
	extRecord = "RECORD"
	extRes    = "X-Resource"
	extSaver  = "MIT-SCREEN-SAVER"
	extShm    = "MIT-SHM"
	extTest   = "XTEST"
)

// order is the byte order that every connection here asks the server for.
var order = binary.LittleEndian

// decoders guards xgb's tables of event and error decoders, which all connections share.
var decoders sync.Mutex

// xgb logs to standard error what it also returns, and that a display needs no password.
func init() { xgb.Logger.SetOutput(io.Discard) }

type atoms struct {
	active, kind, name, pid, ping, protocols, state           xproto.Atom
	dialog, tooltip, drag, accessibility, loans, hints, modal xproto.Atom
}

// loadExtensions does the work of xgb's Init functions. Those write the shared tables on every call,
// which crashes a process whose other connection is reading an event just then.
func (s *Screen) loadExtensions() error {
	s.opcodes = map[string]byte{}
	decoders.Lock()
	defer decoders.Unlock()
	for _, name := range []string{extDamage, extInput, extKeys, extRandR, extRecord, extRes, extSaver, extShm, extTest} {
		ext, err := xproto.QueryExtension(s.conn, uint16(len(name)), name).Reply()
		if err != nil {
			return err
		}
		if !ext.Present {
			continue
		}
		s.opcodes[name] = ext.MajorOpcode
		s.conn.Extensions[name] = ext.MajorOpcode
		addMissing(xgb.NewEventFuncs, xgb.NewExtEventFuncs[name], ext.FirstEvent)
		addMissing(xgb.NewErrorFuncs, xgb.NewExtErrorFuncs[name], ext.FirstError)
	}
	if s.need(extKeys) == nil {
		if _, err := s.ask(request(s.opcodes[extKeys], xkbUseExtension, uint16(1), uint16(0))); err != nil {
			return err
		}
	}
	a := &s.atoms
	for name, atom := range map[string]*xproto.Atom{
		"_NET_ACTIVE_WINDOW": &a.active, "_NET_WM_WINDOW_TYPE": &a.kind, "_NET_WM_NAME": &a.name,
		"_NET_WM_PID": &a.pid, "_NET_WM_PING": &a.ping, "WM_PROTOCOLS": &a.protocols, "WM_STATE": &a.state,
		"_NET_WM_WINDOW_TYPE_DIALOG": &a.dialog, "_NET_WM_WINDOW_TYPE_TOOLTIP": &a.tooltip,
		"_NET_WM_WINDOW_TYPE_DND": &a.drag, "AT_SPI_BUS": &a.accessibility,
		"_REPRISE_BORROWED_KEYS": &a.loans, "_NET_WM_STATE": &a.hints, "_NET_WM_STATE_MODAL": &a.modal,
	} {
		reply, err := xproto.InternAtom(s.conn, false, uint16(len(name)), name).Reply()
		if err != nil {
			return err
		}
		*atom = reply.Atom
	}
	return nil
}

func addMissing[F any](table, from map[int]F, first byte) {
	for n, f := range from {
		if _, ok := table[int(first)+n]; !ok {
			table[int(first)+n] = f
		}
	}
}

func (s *Screen) need(extensions ...string) error {
	for _, name := range extensions {
		if s.opcodes[name] == 0 {
			return fmt.Errorf("the X server lacks the %s extension", name)
		}
	}
	return nil
}

// request encodes a request that xgb has no code for, from fields of fixed size.
func request(major, minor byte, fields ...any) []byte {
	b := []byte{major, minor, 0, 0}
	for _, field := range fields {
		var err error
		if b, err = binary.Append(b, order, field); err != nil {
			panic(err)
		}
	}
	b = padded(b)
	order.PutUint16(b[2:], uint16(len(b)/4))
	return b
}

func padded(b []byte) []byte { return append(b, make([]byte, xgb.Pad(len(b))-len(b))...) }

func (s *Screen) ask(request []byte) ([]byte, error) {
	cookie := s.conn.NewCookie(true, true)
	s.conn.NewRequest(request, cookie)
	return cookie.Reply()
}

func (s *Screen) tell(request []byte) { s.conn.NewRequest(request, s.conn.NewCookie(false, false)) }

// AccessibilityBus is the address of the accessibility bus that the display advertises, if any.
func (s *Screen) AccessibilityBus() string {
	return string(s.property(s.root, s.atoms.accessibility)())
}
