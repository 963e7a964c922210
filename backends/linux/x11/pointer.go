//go:build linux

package x11

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jezek/xgb/xproto"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/backends/internal/gesture"
)

// The buttons that stand for the wheel.
const (
	wheelUp = 4 + iota
	wheelDown
	wheelLeft
	wheelRight
)

const (
	// Toolkits join two clicks within 5 pixels, or 10 at double scale.
	doubleDistance = 10

	tooltipLimit = 3 * time.Second
	// A toolkit starts a drag and looks for its target when idle or at its next frame, and announces
	// neither. So each step takes a frame, and the pointer stays over the target for some more.
	dragPace   = 17 * time.Millisecond
	dragLinger = 3
	// thawLimit is how long a window manager or a recorder may hold a click back before Send returns.
	thawLimit = 15 * time.Second
)

var buttonCodes = map[backends.Button]byte{backends.Left: 1, backends.Middle: 2, backends.Right: 3}

type click struct {
	at   backends.Point
	when time.Time
}

func (s *sender) click(ctx context.Context, c backends.Click) error {
	code := buttonCodes[c.Button]
	last, joins := s.lastClick, s.lastClick.at != c.At
	if last.when.IsZero() { // A run that has just ended may have clicked where the pointer is.
		pointer, err := xproto.QueryPointer(s.conn, s.root).Reply()
		if err != nil {
			return errDisconnected
		}
		last = click{backends.Point{X: int(pointer.RootX), Y: int(pointer.RootY)}, s.opened}
		joins = true
	}
	// GTK's lists miss a double click that closely follows a click anywhere else in them.
	if c.Double || joins && max(abs(last.at.X-c.At.X), abs(last.at.Y-c.At.Y)) <= doubleDistance {
		if err := pause(ctx, backends.DoubleClickTime-time.Since(last.when)); err != nil {
			return err
		}
	}
	buttons, err := s.approach(ctx, c.At)
	if err != nil {
		return err
	}
	s.press(buttons(code))
	if c.Double {
		s.press(buttons(code))
	}
	s.lastClick = click{c.At, time.Now()}
	return s.thawed(ctx)
}

func (s *sender) drag(ctx context.Context, d backends.Drag) (err error) {
	if err := s.onScreen(d.To); err != nil {
		return err
	}
	buttons, err := s.approach(ctx, d.From)
	if err != nil {
		return err
	}
	s.emit(xproto.ButtonPress, buttons(1))
	path := gesture.Path(d)
	for step := 0; step < len(path)+dragLinger && err == nil; step++ {
		s.fake(xproto.MotionNotify, 0, path[min(step, len(path)-1)])
		err = cmp.Or(s.confirm(ctx), pause(ctx, dragPace))
	}
	s.emit(xproto.ButtonRelease, buttons(1))
	return errors.Join(err, s.thawed(ctx))
}

func (s *sender) scroll(ctx context.Context, w backends.Scroll) error {
	buttons, err := s.approach(ctx, w.At)
	if err != nil {
		return err
	}
	for i, notches := range []int{-w.DY, w.DY, -w.DX, w.DX} {
		for ; notches > 0 && ctx.Err() == nil; notches-- {
			s.press(buttons(wheelUp + byte(i)))
		}
	}
	return s.thawed(ctx)
}

func (s *sender) onScreen(p backends.Point) error {
	if !s.size().Contains(p) {
		return fmt.Errorf("the point (%d, %d) is not on the screen", p.X, p.Y)
	}
	return nil
}

// approach moves the pointer to a point. It gives the button to press for each meaning, which differs
// on a left-handed mouse.
func (s *sender) approach(ctx context.Context, p backends.Point) (func(byte) byte, error) {
	if err := s.onScreen(p); err != nil {
		return nil, err
	}
	if err := s.clearTooltip(ctx, p); err != nil {
		return nil, err
	}
	// Menus ignore a pointer that appears on an item without moving over it.
	s.fake(xproto.MotionNotify, 0, backends.Point{X: p.X ^ 1, Y: p.Y})
	s.fake(xproto.MotionNotify, 0, p)
	mapping := xproto.GetPointerMapping(s.conn)
	pointer, err := xproto.QueryPointer(s.conn, s.root).Reply()
	if err != nil {
		return nil, errDisconnected
	}
	// The server stops the pointer at the edge of a monitor, or of a window that confines it.
	if int(pointer.RootX) != p.X || int(pointer.RootY) != p.Y {
		return nil, fmt.Errorf(
			"the pointer went to (%d, %d) instead of (%d, %d)",
			pointer.RootX,
			pointer.RootY,
			p.X,
			p.Y,
		)
	}
	buttons, err := mapping.Reply()
	if err != nil {
		return nil, errDisconnected
	}
	// A killed program can leave a button down, and the server would then drop our press. Away from where
	// it went down, its release clicks nothing. It has no effect on one under a person's finger.
	for button := range byte(3) {
		if pointer.Mask&(xproto.ButtonMask1<<button) != 0 {
			s.fake(xproto.ButtonRelease, byte(bytes.IndexByte(buttons.Map, button+1)+1), backends.Point{})
		}
	}
	s.sent = true
	return func(meaning byte) byte { return byte(bytes.IndexByte(buttons.Map, meaning) + 1) }, nil
}

// clearTooltip moves onto a tooltip that lies over a point, and waits for it to go. It would swallow
// the click.
func (s *sender) clearTooltip(ctx context.Context, p backends.Point) error {
	limited, cancel := context.WithTimeout(ctx, tooltipLimit)
	defer cancel()
	err := s.until(limited, func() (bool, error) {
		windows, err := s.list(limited)
		if err != nil {
			return false, err
		}
		hit, err := xproto.TranslateCoordinates(s.conn, s.root, s.root, int16(p.X), int16(p.Y)).Reply()
		if err != nil {
			return false, errDisconnected
		}
		if hit.Child == xproto.WindowNone || framed(windows, hit.Child).ID != 0 {
			return true, nil
		}
		s.fake(xproto.MotionNotify, 0, p)
		return false, nil
	})
	if err != nil && ctx.Err() == nil && limited.Err() != nil {
		return fmt.Errorf("a tooltip or an invisible window stays over the point (%d, %d)", p.X, p.Y)
	}
	return err
}

func (s *sender) press(button byte) {
	s.emit(xproto.ButtonPress, button)
	s.emit(xproto.ButtonRelease, button)
}

// thawed waits until the buttons are up. A window manager holds each press back while it decides on
// the focus, and keys or a ping would overtake it. No event says when it lets go, so this polls.
func (s *sender) thawed(ctx context.Context) error {
	const anyButton = xproto.ButtonMask1 | xproto.ButtonMask2 | xproto.ButtonMask3 | xproto.ButtonMask4 | xproto.ButtonMask5
	for start := time.Now(); time.Since(start) < thawLimit; {
		pointer, err := xproto.QueryPointer(s.conn, s.root).Reply()
		if err != nil {
			return errDisconnected
		}
		if pointer.Mask&anyButton == 0 {
			return nil
		}
		if err := pause(ctx, time.Since(start)/4); err != nil {
			return err
		}
	}
	return errors.New("a mouse button stays down: a person or another program is holding it")
}

func abs(n int) int { return max(n, -n) }
