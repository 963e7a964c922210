//go:build linux

package x11

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/jezek/xgb/randr"
	"github.com/jezek/xgb/xproto"

	"github.com/reprise/reprise/backends"
)

// Wayland reports whether the display is XWayland, which shows only some of a desktop's windows.
func (s *Screen) Wayland() bool {
	const name = "XWAYLAND"
	if ext, err := xproto.QueryExtension(s.conn, uint16(len(name)), name).Reply(); err == nil && ext.Present {
		return true
	}
	// Before version 23.1 it has no such extension, and names its monitors after itself.
	if s.need(extRandR) != nil {
		return false
	}
	monitors, err := randr.GetScreenResourcesCurrent(s.conn, s.root).Reply()
	if err != nil || len(monitors.Outputs) == 0 {
		return false
	}
	first, err := randr.GetOutputInfo(s.conn, monitors.Outputs[0], monitors.ConfigTimestamp).Reply()
	return err == nil && strings.HasPrefix(string(first.Name), name)
}

// TryCapture takes a picture of the whole screen, and says what it found.
func (s *Screen) TryCapture(ctx context.Context) (string, error) {
	frame, err := s.Capture(ctx, backends.Rect{W: 1 << 15, H: 1 << 15})
	if err != nil {
		return "", err
	}
	return fmt.Sprintf("%dx%d pixels", frame.Area.W, frame.Area.H), s.need(extDamage)
}

// TryInput moves the pointer by one pixel and back, and reads the keyboard layout.
func (s *Screen) TryInput(ctx context.Context) (string, error) {
	if err := s.need(extTest, extKeys); err != nil {
		return "", err
	}
	if _, err := s.list(ctx); err != nil {
		return "", err
	}
	pointer, err := xproto.QueryPointer(s.conn, s.root).Reply()
	if err != nil {
		return "", err
	}
	at := backends.Point{X: int(pointer.RootX), Y: int(pointer.RootY)}
	_, err = (&sender{Screen: s}).approach(ctx, backends.Point{X: at.X ^ 1, Y: at.Y})
	s.fake(xproto.MotionNotify, 0, at)
	if err != nil {
		return "", err
	}
	keys, err := s.readKeymap()
	if err != nil {
		return "", err
	}
	spare := len(keys.layout(0).spare) + len(s.loans(keys))
	if spare == 0 {
		return "", errors.New("the keyboard layout has no spare key to type other characters with")
	}
	return fmt.Sprintf("the pointer moves; %d spare keys type what the layout lacks", spare), nil
}

// TryRecording opens a stream of the server's activity and waits for a mark to come through it.
func (s *Screen) TryRecording(ctx context.Context) (string, error) {
	if err := s.need(extRecord, extInput, extKeys); err != nil {
		return "", err
	}
	t, err := s.openTap(ctx, func(*tap, item) {})
	if err != nil {
		return "", err
	}
	defer t.close()
	return "the server passes its activity on", t.catchUp(ctx)
}
