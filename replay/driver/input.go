package driver

import (
	"context"
	"slices"
	"time"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/replay/target"
)

const (
	// doubleClickReach is how near two clicks must be to make a double click, under the usual settings.
	doubleClickReach = 8
	// personGone is how long the mouse and keyboard must rest before a run goes on.
	personGone = time.Second
)

// input sends input to the application, and only while the desk is ours to drive.
type input struct {
	backend backends.Backend
	view    *view
	sent    sentInput
	// escaped is the contentSince of the last screen on which Escape was pressed to close a popup.
	escaped time.Time
}

// sentInput is what has been sent so far.
type sentInput struct {
	// count is how many inputs may have gone out.
	count int
	// window and root are where the last one went, and content is the screen's contentHash at the time.
	window  backends.WindowID
	root    backends.Ref
	content uint64
	// awaitsAnswer is set when the last input should make the screen change.
	awaitsAnswer bool
	// click and clickTime are those of the last click.
	click     backends.Point
	clickTime time.Time
}

// expectNoAnswer says that the screen's content need not change after the last input.
func (in *input) expectNoAnswer() { in.sent.awaitsAnswer = false }

// answered reports whether the screen has changed since the last input, or need not.
func (in *input) answered() bool {
	return !in.sent.awaitsAnswer || in.view.changes.content != in.sent.content
}

// click clicks an element at its point.
func (in *input) click(ctx context.Context, el element) error {
	return in.send(ctx, el, backends.Click{At: el.point})
}

// press sends a key with no modifier to an element's window.
func (in *input) press(ctx context.Context, el element, key backends.Key) error {
	return in.send(ctx, el, backends.Chord{Key: key})
}

// send checks the desk once more, and sends one input to an element.
func (in *input) send(ctx context.Context, el element, what backends.Input) error {
	desk, err := in.desk(ctx, el.point)
	if err != nil {
		return disturbance(err)
	}
	if err := wouldArrive(desk, el, what); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, callLimit)
	defer cancel()
	err = in.backend.Send(ctx, what)
	if backends.MaybeSent(err) {
		in.remember(el, what)
	}
	return err
}

// sendAside sends an input that is no part of a step, and of which nothing should come.
func (in *input) sendAside(ctx context.Context, el element, what backends.Input) error {
	before := in.sent
	err := in.send(ctx, el, what)
	in.sent = before
	return err
}

// wouldArrive checks that an input would go to an element's window.
func wouldArrive(desk backends.Desk, el element, what backends.Input) error {
	own, _ := el.screen.Window(el.node().Window)
	switch what.(type) {
	case backends.CloseWindow, backends.OpenAddress, backends.GoBack, backends.SwitchTab: // They name where they go.
	case backends.Text, backends.Chord:
		if own.Kind != backends.PopupWindow && desk.Front.ID != own.ID {
			return disturbed{focusTaken(desk.Front)}
		}
	default:
		if desk.Top.ID != own.ID {
			return disturbed{Stopf(Obscured, nil, "The window %q covers it.", desk.Top.Title)}
		}
	}
	return nil
}

func focusTaken(by backends.Window) *Stop {
	return Stopf(FocusLost, nil, "The window %q took the focus.", by.Title)
}

func (in *input) remember(el element, what backends.Input) {
	in.view.invalidate()
	in.sent.count++
	in.sent.window = el.node().Window
	in.sent.root = el.screen.Nodes[el.screen.Root(el.index)].Ref
	in.sent.content = in.view.changes.content
	in.sent.awaitsAnswer = true
	if click, ok := what.(backends.Click); ok {
		in.sent.click = click.At
		in.sent.clickTime = time.Now()
	}
}

// desk checks that the screen is ours to drive, and says what lies at a point.
func (in *input) desk(ctx context.Context, at backends.Point) (backends.Desk, error) {
	ctx, cancel := context.WithTimeout(ctx, callLimit)
	defer cancel()
	desk, err := in.unlockedDesk(ctx, at)
	switch {
	case err != nil:
		return desk, err
	case time.Since(desk.Touched) < personGone:
		return desk, Stopf(Person, nil, "Someone is using the mouse or keyboard.")
	case desk.Front.Ours:
		return desk, nil
	}
	// At the start, and when the window that had our input has closed, the focus is not stolen but
	// merely elsewhere.
	if _, open := in.view.screen.Window(in.sent.window); !open {
		if err := in.raise(ctx); err != nil {
			return desk, err
		}
		desk, err = in.unlockedDesk(ctx, at)
		if err != nil || desk.Front.Ours {
			return desk, err
		}
	}
	if desk.Front.ID == 0 {
		return desk, Stopf(FocusLost, nil, "The application has lost the focus.")
	}
	return desk, focusTaken(desk.Front)
}

func (in *input) unlockedDesk(ctx context.Context, at backends.Point) (backends.Desk, error) {
	desk, err := in.backend.Desk(ctx, at)
	if err == nil && desk.Locked {
		return desk, Stopf(Locked, nil, "The screen is locked.")
	}
	return desk, err
}

// raise brings the application's top-most window to the front.
func (in *input) raise(ctx context.Context) error {
	screen, err := in.view.look(ctx)
	if err != nil {
		return err
	}
	for _, w := range slices.Backward(screen.Windows) {
		if w.Kind != backends.PopupWindow {
			return in.activate(ctx, w.ID)
		}
	}
	return nil
}

func (in *input) activate(ctx context.Context, window backends.WindowID) error {
	ctx, cancel := context.WithTimeout(ctx, SettleTime)
	defer cancel()
	if err := in.backend.Activate(ctx, window); err != nil {
		return Stopf(FocusLost, nil, "The application cannot be brought to the front: %v.", err)
	}
	in.sent.window = window
	return nil
}

// closePopup closes a menu or a list of suggestions that would swallow a click on an element. It
// returns nil only when there is none.
func (in *input) closePopup(ctx context.Context, el element) error {
	own, _ := el.screen.Window(el.node().Window)
	partOfMenu := own.Kind == backends.PopupWindow || el.screen.Enclosing(el.index, backends.RoleMenuBar) >= 0
	if !popupOnTop(el.screen) || partOfMenu {
		return nil
	}
	open := Stopf(Covered, nil, "An open menu or list is in the way.")
	since := in.view.changes.contentSince
	if at := since.Add(afterMotion); time.Now().Before(at) {
		return tooSoon{open, at} // It may be closing by itself, and Escape would then reach the form.
	}
	if in.escaped.Equal(since) {
		return open
	}
	in.escaped = since
	if err := in.press(ctx, el, backends.Escape); err != nil {
		return err
	}
	return open
}

func popupOnTop(screen *target.Screen) bool {
	return screen.Windows[len(screen.Windows)-1].Kind == backends.PopupWindow
}

// clickPoints lists where to try clicking the visible area of an element, best first. A target's own place
// in the bounds, in percent, is the only one.
func (in *input) clickPoints(area, bounds backends.Rect, at []int) []backends.Point {
	if at != nil {
		return []backends.Point{placeIn(bounds, at)}
	}
	middle := area.Center()
	points := []backends.Point{middle, {X: area.X + area.W/4, Y: middle.Y}, {X: area.X + area.W*3/4, Y: middle.Y}}
	if in.wouldDoubleClick(middle) {
		slices.Reverse(points)
	}
	return points
}

// wouldDoubleClick reports whether a click at a point would make a double click with the last one.
func (in *input) wouldDoubleClick(p backends.Point) bool {
	near := func(a, b int) bool { return max(a-b, b-a) <= doubleClickReach }
	recent := time.Since(in.sent.clickTime) < backends.SeparateClickTime
	return recent && near(p.X, in.sent.click.X) && near(p.Y, in.sent.click.Y)
}
