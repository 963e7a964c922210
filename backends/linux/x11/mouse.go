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

// wheelSteps gives the way that each of the wheel's buttons scrolls.
var wheelSteps = map[byte]backends.Point{wheelUp: {Y: -1}, wheelDown: {Y: 1}, wheelLeft: {X: -1}, wheelRight: {X: 1}}

const (
	// Toolkits join two clicks within 5 pixels, or 10 at double scale.
	doubleDistance = 10

	tooltipLimit = 3 * time.Second
	// A toolkit starts a drag and looks for its target when idle or at its next frame, and announces
	// neither. So each step takes a frame, and the pointer stays over the target for some more.
	dragPace   = 17 * time.Millisecond
	dragLinger = 3
	// buttonsUpLimit is how long a window manager or a recorder may hold a click back before Send returns.
	buttonsUpLimit = 15 * time.Second
)

var buttonCodes = map[backends.Button]byte{backends.Left: 1, backends.Middle: 2, backends.Right: 3}

// click is the last click that the application may have had.
type click struct {
	at   backends.Point
	when time.Time
	ours bool // this Screen sent it
}

// delay is how long the next click must wait, so that the application does not join the two.
// A click that repeats one of ours on the very same point is meant to join it.
func (last click) delay(next backends.Click, now time.Time) time.Duration {
	near := max(abs(last.at.X-next.At.X), abs(last.at.Y-next.At.Y)) <= doubleDistance
	repeats := last.ours && last.at == next.At
	// GTK's lists miss a double click that closely follows a click anywhere else in them.
	if next.Double || near && !repeats {
		return max(backends.DoubleClickTime-now.Sub(last.when), 0)
	}
	return 0
}

// mouse sends clicks, drags and turns of the wheel. Its callers have the sender's turn.
type mouse struct {
	server  *server
	desktop *desktop
	pinger  *pinger
	out     *sender

	lastClick click
}

// click holds the given keys until the window manager has let the buttons through.
func (m *mouse) click(ctx context.Context, c backends.Click, modifiers []byte) error {
	code := buttonCodes[c.Button]
	if delay := m.lastClick.delay(c, time.Now()); delay > 0 {
		if err := pause(ctx, delay); err != nil {
			return err
		}
	}
	buttons, err := m.approach(ctx, c.At)
	if err != nil {
		return err
	}
	for _, key := range modifiers {
		m.out.emit(xproto.KeyPress, key)
		defer m.out.emit(xproto.KeyRelease, key)
	}
	m.press(buttons(code))
	if c.Double {
		m.press(buttons(code))
	}
	m.lastClick = click{at: c.At, when: time.Now(), ours: true}
	return m.awaitButtonsUp(ctx)
}

func (m *mouse) drag(ctx context.Context, d backends.Drag) (err error) {
	if err := m.onScreen(d.To); err != nil {
		return err
	}
	buttons, err := m.approach(ctx, d.From)
	if err != nil {
		return err
	}
	m.out.emit(xproto.ButtonPress, buttons(1))
	path := gesture.Path(d)
	for step := 0; step < len(path)+dragLinger && err == nil; step++ {
		m.server.fake(xproto.MotionNotify, 0, path[min(step, len(path)-1)])
		err = cmp.Or(m.pinger.confirm(ctx), pause(ctx, dragPace))
	}
	m.out.emit(xproto.ButtonRelease, buttons(1))
	return errors.Join(err, m.awaitButtonsUp(ctx))
}

func (m *mouse) scroll(ctx context.Context, w backends.Scroll) error {
	buttons, err := m.approach(ctx, w.At)
	if err != nil {
		return err
	}
	for i, notches := range []int{-w.DY, w.DY, -w.DX, w.DX} {
		for ; notches > 0 && ctx.Err() == nil; notches-- {
			m.press(buttons(wheelUp + byte(i)))
		}
	}
	return m.awaitButtonsUp(ctx)
}

func (m *mouse) onScreen(p backends.Point) error {
	if !m.desktop.size().Contains(p) {
		return fmt.Errorf("the point (%d, %d) is not on the screen", p.X, p.Y)
	}
	return nil
}

// approach moves the pointer to a point. It gives the button to press for each meaning, which differs
// on a left-handed mouse.
func (m *mouse) approach(ctx context.Context, p backends.Point) (func(byte) byte, error) {
	if err := m.onScreen(p); err != nil {
		return nil, err
	}
	if err := m.clearTooltip(ctx, p); err != nil {
		return nil, err
	}
	// Menus ignore a pointer that appears on an item without moving over it.
	m.server.fake(xproto.MotionNotify, 0, backends.Point{X: p.X ^ 1, Y: p.Y})
	m.server.fake(xproto.MotionNotify, 0, p)
	mapping := xproto.GetPointerMapping(m.server.conn)
	pointer, err := xproto.QueryPointer(m.server.conn, m.server.root).Reply()
	if err != nil {
		return nil, errDisconnected
	}
	// The server stops the pointer at the edge of a monitor, or of a window that confines it.
	x := int(pointer.RootX)
	y := int(pointer.RootY)
	if x != p.X || y != p.Y {
		return nil, fmt.Errorf("the pointer went to (%d, %d) instead of (%d, %d)", x, y, p.X, p.Y)
	}
	buttons, err := mapping.Reply()
	if err != nil {
		return nil, errDisconnected
	}
	// A killed program can leave a button down, and the server would then drop our press. Away from where
	// it went down, its release clicks nothing. It has no effect on one under a person's finger.
	for button := range byte(3) {
		if pointer.Mask&(xproto.ButtonMask1<<button) != 0 {
			m.server.fake(xproto.ButtonRelease, byte(bytes.IndexByte(buttons.Map, button+1)+1), backends.Point{})
		}
	}
	m.out.sent = true
	return func(meaning byte) byte { return byte(bytes.IndexByte(buttons.Map, meaning) + 1) }, nil
}

// clearTooltip moves onto a tooltip that lies over a point, and waits for it to go. It would swallow
// the click.
func (m *mouse) clearTooltip(ctx context.Context, p backends.Point) error {
	limited, cancel := context.WithTimeout(ctx, tooltipLimit)
	defer cancel()
	err := m.server.until(limited, func() (bool, error) {
		windows, err := m.desktop.list(limited)
		if err != nil {
			return false, err
		}
		hit, err := xproto.TranslateCoordinates(m.server.conn, m.server.root, m.server.root, int16(p.X), int16(p.Y)).
			Reply()
		if err != nil {
			return false, errDisconnected
		}
		if hit.Child == xproto.WindowNone || framed(windows, hit.Child).ID != 0 {
			return true, nil
		}
		m.server.fake(xproto.MotionNotify, 0, p)
		return false, nil
	})
	if err != nil && ctx.Err() == nil && limited.Err() != nil {
		return fmt.Errorf("a tooltip or an invisible window stays over the point (%d, %d)", p.X, p.Y)
	}
	return err
}

func (m *mouse) press(button byte) {
	m.out.emit(xproto.ButtonPress, button)
	m.out.emit(xproto.ButtonRelease, button)
}

// awaitButtonsUp waits until the buttons are up. A window manager holds each press back while it decides on
// the focus, and keys or a ping would overtake it. No event says when it lets go, so this polls.
func (m *mouse) awaitButtonsUp(ctx context.Context) error {
	const anyButton = xproto.ButtonMask1 | xproto.ButtonMask2 | xproto.ButtonMask3 | xproto.ButtonMask4 | xproto.ButtonMask5
	for start := time.Now(); time.Since(start) < buttonsUpLimit; {
		pointer, err := xproto.QueryPointer(m.server.conn, m.server.root).Reply()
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
