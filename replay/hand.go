package replay

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/reprise/reprise/backends"
)

// hand is what the driver remembers of its own input.
type hand struct {
	// sent counts the inputs that may have gone out.
	sent int
	// window and root are where the last one went, and meaning is what the screen meant then.
	window  backends.WindowID
	root    backends.Ref
	meaning uint64
	// awaited is set when the last input should make the screen change.
	awaited bool
	click   backends.Point
	clickAt time.Time
	escaped time.Time
}

const (
	// doubleClickTime and doubleClickReach cover the settings of the usual toolkits.
	doubleClickTime  = 500 * time.Millisecond
	doubleClickReach = 8
	// personGone is how long the mouse and keyboard must rest before a run goes on.
	personGone = time.Second
)

// points lists where to try clicking the visible area of an element, best first.
func (h *hand) points(area, bounds backends.Rect, at []int) []backends.Point {
	if at != nil {
		return []backends.Point{{X: bounds.X + (bounds.W-1)*at[0]/100, Y: bounds.Y + (bounds.H-1)*at[1]/100}}
	}
	c := area.Center()
	points := []backends.Point{c, {X: area.X + area.W/4, Y: c.Y}, {X: area.X + area.W*3/4, Y: c.Y}}
	near := func(a, b int) bool { return max(a-b, b-a) <= doubleClickReach }
	if time.Since(h.clickAt) < doubleClickTime && near(c.X, h.click.X) && near(c.Y, h.click.Y) {
		slices.Reverse(points)
	}
	return points
}

// desk checks that the screen is ours to drive.
func (d *Driver) desk(ctx context.Context, at backends.Point) (backends.Desk, error) {
	ctx, cancel := context.WithTimeout(ctx, readLimit)
	defer cancel()
	desk, err := d.backend.Desk(ctx, at)
	switch {
	case err != nil:
		return desk, err
	case desk.Locked:
		return desk, stopf(Locked, nil, "The screen is locked.")
	case time.Since(desk.Touched) < personGone:
		return desk, stopf(Person, nil, "Someone is using the mouse or keyboard.")
	case desk.Front.Ours:
		return desk, nil
	}
	// At the start, and when the window that had our input has closed, the focus is not stolen but
	// merely elsewhere.
	if _, open := d.sight.screen.Window(d.hand.window); !open {
		if err := d.Raise(ctx); err != nil {
			return desk, err
		}
		if desk, err = d.backend.Desk(ctx, at); err != nil || desk.Front.Ours {
			return desk, err
		}
	}
	if desk.Front.ID == 0 {
		return desk, stopf(FocusLost, nil, "The application has lost the focus.")
	}
	return desk, stopf(FocusLost, nil, "The window %q took the focus.", desk.Front.Title)
}

// Raise brings the application's top-most window to the front.
func (d *Driver) Raise(ctx context.Context) error {
	screen, err := d.Look(ctx)
	if err != nil {
		return err
	}
	for _, w := range slices.Backward(screen.Windows) {
		if w.Kind == backends.PopupWindow {
			continue
		}
		ctx, cancel := context.WithTimeout(ctx, settled)
		defer cancel()
		if err := d.backend.Activate(ctx, w.ID); err != nil {
			return stopf(FocusLost, nil, "The application cannot be brought to the front: %v.", err)
		}
		d.hand.window = w.ID
		break
	}
	return nil
}

// send checks the desk once more, and sends one input to an element.
func (d *Driver) send(ctx context.Context, el element, in backends.Input) error {
	desk, err := d.desk(ctx, el.point)
	if err != nil {
		return disturbance(err)
	}
	click, clicking := in.(backends.Click)
	own, _ := el.screen.Window(el.node().Window)
	switch in.(type) {
	case backends.Text, backends.Chord:
		if own.Kind != backends.PopupWindow && desk.Front.ID != own.ID {
			return disturbed{stopf(FocusLost, nil, "The window %q took the focus.", desk.Front.Title)}
		}
	default:
		if desk.Top.ID != own.ID {
			return disturbed{stopf(Obscured, nil, "The window %q covers it.", desk.Top.Title)}
		}
	}
	ctx, cancel := context.WithTimeout(ctx, readLimit)
	defer cancel()
	err = d.backend.Send(ctx, in)
	if backends.MaybeSent(err) {
		d.sight.stale = true
		d.hand.sent++
		d.hand.window = el.node().Window
		d.hand.root = el.screen.Nodes[el.screen.Root(el.index)].Ref
		d.hand.meaning = d.sight.meaning
		d.hand.awaited = true
		if clicking {
			d.hand.click = click.At
			d.hand.clickAt = time.Now()
		}
	}
	return err
}

func disturbance(err error) error {
	var stop *Stop
	if errors.As(err, &stop) {
		return disturbed{stop}
	}
	return err
}
