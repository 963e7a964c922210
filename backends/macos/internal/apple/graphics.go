//go:build darwin || linux

package apple

import (
	"errors"

	"github.com/reprise/reprise/backends"
)

type graphics struct {
	CGPreflightScreenCaptureAccess         func() bool
	CGMainDisplayID                        func() uint32
	CGGetActiveDisplayList                 func(most uint32, displays, count *uint32) int32
	CGDisplayBounds                        func(display uint32) cgRect
	CGDisplayCopyDisplayMode               func(display uint32) Ref
	CGDisplayModeGetPixelWidth             func(mode Ref) uint64
	CGSessionCopyCurrentDictionary         func() Ref
	CGWindowListCopyWindowInfo             func(options, relativeTo uint32) Ref
	CGRectMakeWithDictionaryRepresentation func(dictionary Ref, rect *cgRect) bool
	CGColorSpaceCreateWithName             func(name Ref) Ref
	CGBitmapContextCreate                  func(data *byte, width, height, bitsPerComponent, bytesPerRow uint64, space Ref, info uint32) Ref
	CGContextDrawImage                     func(context Ref, rect cgRect, image Ref)

	SRGB      Ref `symbol:"kCGColorSpaceSRGB"`
	Number    Ref `symbol:"kCGWindowNumber"`
	Layer     Ref `symbol:"kCGWindowLayer"`
	Bounds    Ref `symbol:"kCGWindowBounds"`
	Alpha     Ref `symbol:"kCGWindowAlpha"`
	OwnerPID  Ref `symbol:"kCGWindowOwnerPID"`
	OwnerName Ref `symbol:"kCGWindowOwnerName"`
	Name      Ref `symbol:"kCGWindowName"`
}

// Layer is a window's level.
type Layer int

// The levels that the backend tells apart.
const (
	NormalLayer  Layer = 0
	ModalLayer   Layer = 8
	MenuBarLayer Layer = 24
	MenuLayer    Layer = 101
)

// Window is what the window server knows of a window. Its Kind is not set.
type Window struct {
	backends.Window
	Layer Layer
}

var errNoSession = errors.New(
	"there is no desktop session; run this from a terminal on the Mac's own screen, not over SSH",
)

// Windows lists the windows on screen, front to back, apart from invisible ones and the desktop's.
func (s *Scope) Windows() ([]Window, error) {
	const onScreenOnly, excludeDesktop = 1 << 0, 1 << 4
	list := s.own(s.cg.CGWindowListCopyWindowInfo(onScreenOnly|excludeDesktop, 0))
	if list == 0 {
		return nil, errNoSession
	}
	var windows []Window
	for _, info := range (Value{s.System, list}).items() {
		var bounds cgRect
		if info.entry(s.cg.Alpha).False() ||
			!s.cg.CGRectMakeWithDictionaryRepresentation(info.entry(s.cg.Bounds).ref, &bounds) {
			continue
		}
		windows = append(windows, Window{
			Window: backends.Window{
				ID:     backends.WindowID(uint32(info.entry(s.cg.Number).Int())),
				Title:  info.entry(s.cg.Name).Text(),
				App:    info.entry(s.cg.OwnerName).Text(),
				PID:    info.entry(s.cg.OwnerPID).Int(),
				Bounds: bounds.rect(),
			},
			Layer: Layer(info.entry(s.cg.Layer).Int()),
		})
	}
	return windows, nil
}

// Locked reports whether the lock screen shows, or another user has the console.
func (s *Scope) Locked() (bool, error) {
	session := Value{s.System, s.own(s.cg.CGSessionCopyCurrentDictionary())}
	if session.ref == 0 {
		return false, errNoSession
	}
	// The first key is in no header. The window server adds it while the screen is locked.
	return session.entry(s.name("CGSSessionScreenIsLocked")).True() ||
		session.entry(s.name("kCGSSessionOnConsoleKey")).False(), nil
}

// Display is one monitor.
type Display struct {
	ID     uint32
	Bounds backends.Rect
	// Scale is how many pixels make a point.
	Scale int
}

// Displays lists the monitors that are on.
func (s *Scope) Displays() ([]Display, error) {
	var ids [32]uint32
	var count uint32
	if s.cg.CGGetActiveDisplayList(uint32(len(ids)), &ids[0], &count) != 0 {
		return nil, errNoSession
	}
	var displays []Display
	for _, id := range ids[:count] {
		bounds := s.cg.CGDisplayBounds(id)
		if mode := s.own(s.cg.CGDisplayCopyDisplayMode(id)); mode != 0 && bounds.W > 0 {
			scale := round(float64(s.cg.CGDisplayModeGetPixelWidth(mode)) / bounds.W)
			displays = append(displays, Display{id, bounds.rect(), max(scale, 1)})
		}
	}
	return displays, nil
}
