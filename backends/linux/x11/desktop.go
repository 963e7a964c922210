//go:build linux

package x11

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jezek/xgb/screensaver"
	"github.com/jezek/xgb/xproto"
	"golang.org/x/sync/errgroup"
	"golang.org/x/text/encoding/charmap"

	"github.com/reprise/reprise/backends"
)

// frameDepth is how many levels of its own a window manager may put around a window.
const frameDepth = 3

// activateLimit is how long a window manager gets to bring a window forward.
const activateLimit = 3 * time.Second

var errDetached = errors.New("no application is pinned: call Attach first")

// window is a showing top-level window.
type window struct {
	backends.Window
	frame   xproto.Window // the child of the root that holds it
	outer   backends.Rect // with its border and title bar
	pings   bool          // it answers _NET_WM_PING
	tooltip bool
}

func (w window) xid() xproto.Window { return xproto.Window(w.ID) }

func (w window) popup() bool { return w.Kind == backends.PopupWindow }

func rectOf(r xproto.Rectangle) backends.Rect {
	return backends.Rect{X: int(r.X), Y: int(r.Y), W: int(r.Width), H: int(r.Height)}
}

func framed(windows []window, frame xproto.Window) window {
	if i := slices.IndexFunc(windows, func(w window) bool { return w.frame == frame || w.xid() == frame }); i >= 0 {
		return windows[i]
	}
	return window{}
}

func ours(windows []window) []window {
	return slices.DeleteFunc(slices.Clone(windows), func(w window) bool { return !w.Ours })
}

// desktop is the display's top-level windows, and which of them are the pinned application's.
type desktop struct {
	server *server
	stale  atomic.Bool // the list of windows is out of date

	mu       sync.Mutex
	windows  []window
	tooltips []window
	promoted backends.WindowID // the tooltip that counts as a popup
	area     backends.Rect
	app      *application
}

func newDesktop(s *server) *desktop {
	d := &desktop{server: s}
	d.stale.Store(true)
	return d
}

// changed takes an event that concerns the windows.
func (d *desktop) changed() {
	d.stale.Store(true)
	d.server.wake()
}

func (d *desktop) pin(app *application) (previous *application) {
	d.mu.Lock()
	defer d.mu.Unlock()
	previous = d.app
	d.app = app
	d.stale.Store(true)
	return previous
}

func (d *desktop) pinned() *application {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.app
}

func (d *desktop) size() backends.Rect {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.area
}

// lastListed gives the windows without asking the server.
func (d *desktop) lastListed() []window {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.windows
}

// list gives the windows as they are now. It asks the server only after an event that concerns them.
func (d *desktop) list(ctx context.Context) ([]window, error) {
	if err := d.server.sync(ctx); err != nil {
		return nil, err
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	if !d.stale.Swap(false) {
		return d.windows, nil
	}
	windows, err := d.readWindows()
	if err != nil {
		d.stale.Store(true)
		return nil, err
	}
	for i := range windows {
		windows[i].Ours = d.app.claim(windows[i], d.server.client(windows[i].xid()))
	}
	windows = d.setTooltipsAside(windows)
	if !slices.Equal(ours(windows), ours(d.windows)) {
		d.server.bump()
	}
	d.windows = windows
	return windows, nil
}

func (d *desktop) setTooltipsAside(all []window) (windows []window) {
	if framed(all, xproto.Window(d.promoted)).ID == 0 {
		d.promoted = 0
	}
	d.tooltips = nil
	for _, w := range all {
		if w.tooltip && w.ID != d.promoted {
			d.tooltips = append(d.tooltips, w)
		} else {
			windows = append(windows, w)
		}
	}
	return windows
}

func (d *desktop) ownTooltips(ctx context.Context) (tooltips []backends.Window, err error) {
	_, err = d.list(ctx)
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, w := range ours(d.tooltips) {
		tooltips = append(tooltips, w.Window)
	}
	return tooltips, err
}

func (d *desktop) promote(id backends.WindowID) {
	d.mu.Lock()
	d.promoted = id
	d.mu.Unlock()
	d.changed()
}

// own lists the pinned application's windows.
func (d *desktop) own(ctx context.Context) ([]window, error) {
	app := d.pinned()
	if app == nil {
		return nil, errDetached
	}
	all, err := d.list(ctx)
	if err != nil {
		return nil, err
	}
	windows := ours(all)
	if len(windows) == 0 {
		if err := app.activity.tap.catchUp(ctx); err != nil {
			return nil, err
		}
	}
	if app.closed.Load() {
		return nil, backends.ErrClosed
	}
	return windows, nil
}

func (d *desktop) find(ctx context.Context, id backends.WindowID) (window, error) {
	windows, err := d.list(ctx)
	if err != nil {
		return window{}, err
	}
	i := slices.IndexFunc(windows, func(w window) bool { return w.ID == id })
	if i < 0 {
		return window{}, fmt.Errorf("window %#x: %w", uint64(id), backends.ErrGone)
	}
	return windows[i], nil
}

func (d *desktop) readWindows() ([]window, error) {
	size := xproto.GetGeometry(d.server.conn, xproto.Drawable(d.server.root))
	tree, err := xproto.QueryTree(d.server.conn, d.server.root).Reply()
	if err != nil {
		return nil, errDisconnected
	}
	root, err := size.Reply()
	if err != nil {
		return nil, errDisconnected
	}
	d.area = backends.Rect{W: int(root.Width), H: int(root.Height)}
	windows := make([]window, len(tree.Children))
	var group errgroup.Group
	group.SetLimit(32)
	for i, frame := range tree.Children {
		group.Go(func() error {
			windows[i] = d.readWindow(frame)
			return nil
		})
	}
	err = group.Wait()
	return slices.DeleteFunc(windows, func(w window) bool { return w.ID == 0 }), err
}

// readWindow gives the zero window for one that does not show. A request fails here only when the
// window has just closed, and the event that says so has the list read again.
func (d *desktop) readWindow(frame xproto.Window) window {
	attributes, err := xproto.GetWindowAttributes(d.server.conn, frame).Reply()
	if err != nil || attributes.MapState != xproto.MapStateViewable || attributes.Class == xproto.WindowClassInputOnly {
		return window{}
	}
	id := d.managed(frame, frameDepth)
	popup := id == 0 && attributes.OverrideRedirect
	if id == 0 {
		id = frame
	}
	d.server.follow(id)
	inner := d.server.bounds(id)
	outer := d.server.bounds(frame)
	name := d.server.property(id, d.server.atoms.name)
	oldName := d.server.property(id, xproto.AtomWmName)
	class := d.server.property(id, xproto.AtomWmClass)
	owner := d.server.property(id, xproto.AtomWmTransientFor)
	kind := d.server.property(id, d.server.atoms.kind)
	protocols := d.server.property(id, d.server.atoms.protocols)

	w := window{frame: frame, outer: outer(), pings: holds(protocols(), d.server.atoms.ping)}
	w.Window = backends.Window{
		ID:     backends.WindowID(id),
		Kind:   backends.MainWindow,
		Title:  string(name()),
		PID:    d.server.process(id),
		Bounds: inner(),
	}
	w.App, _, _ = strings.Cut(string(class()), "\x00")
	if w.Title == "" {
		w.Title, _ = charmap.ISO8859_1.NewDecoder().String(string(oldName()))
	}
	kinds := kind()
	w.tooltip = holds(kinds, d.server.atoms.tooltip)
	switch {
	case w.Bounds.Intersect(d.area).Area() <= 1, holds(kinds, d.server.atoms.drag):
		return window{}
	case popup, w.tooltip:
		w.Kind = backends.PopupWindow
		w.Title = ""
	case holds(kinds, d.server.atoms.dialog), len(owner()) > 0:
		w.Kind = backends.DialogWindow
	}
	return w
}

// managed finds the application's window inside a window manager's frame.
func (d *desktop) managed(w xproto.Window, depth int) xproto.Window {
	children := xproto.QueryTree(d.server.conn, w)
	if len(d.server.property(w, d.server.atoms.state)()) > 0 {
		return w
	}
	tree, err := children.Reply()
	if err != nil || depth == 0 {
		return 0
	}
	// A frame's decorations are the window manager's own windows, so another client's is tried first.
	for _, foreign := range []bool{true, false} {
		for _, child := range tree.Children {
			if (d.server.client(child) != d.server.client(w)) != foreign {
				continue
			}
			if foreign {
				d.server.follow(child) // A window manager may show its frame before it marks the window as managed.
			}
			if found := d.managed(child, depth-1); found != 0 {
				return found
			}
		}
	}
	return 0
}

// minimised reports whether a window that does not show is the application's, and still managed.
func (d *desktop) minimised(id xproto.Window) bool {
	app := d.pinned()
	return app != nil && app.has(d.server.client(id)) && len(d.server.property(id, d.server.atoms.state)()) > 0
}

// front finds the window that has the keyboard, which toolkits often give to a hidden child.
func (d *desktop) front(windows []window) window {
	focus, err := xproto.GetInputFocus(d.server.conn).Reply()
	if err != nil {
		return window{}
	}
	if focus.Focus == xproto.InputFocusPointerRoot {
		pointer, err := xproto.QueryPointer(d.server.conn, d.server.root).Reply()
		if err != nil {
			return window{}
		}
		return framed(windows, pointer.Child)
	}
	for id := focus.Focus; id != xproto.WindowNone && id != d.server.root; {
		if w := framed(windows, id); w.ID != 0 {
			return w
		}
		tree, err := xproto.QueryTree(d.server.conn, id).Reply()
		if err != nil {
			break
		}
		id = tree.Parent
	}
	return window{}
}

// top asks the server, which knows of windows that have holes or let clicks through. Where its answer
// is a tooltip, which leaves as the pointer comes, the window beneath counts.
func (d *desktop) top(windows []window, at backends.Point) window {
	if !d.size().Contains(at) {
		return window{}
	}
	hit, err := xproto.TranslateCoordinates(d.server.conn, d.server.root, d.server.root, int16(at.X), int16(at.Y)).
		Reply()
	if err != nil || hit.Child == xproto.WindowNone {
		return window{}
	}
	if w := framed(windows, hit.Child); w.ID != 0 {
		return w
	}
	for _, w := range slices.Backward(windows) {
		if w.outer.Contains(at) {
			return w
		}
	}
	return window{}
}

// locked recognises a screen saver program, and a locker's unmanaged window over the whole screen.
// The server's own blanking does not count: it hides nothing from us, and any input ends it.
func (d *desktop) locked(windows []window) bool {
	if d.server.need(extSaver) == nil {
		saver, err := screensaver.QueryInfo(d.server.conn, xproto.Drawable(d.server.root)).Reply()
		if err == nil && saver.State == screensaver.StateOn && saver.Kind == screensaver.KindExternal {
			return true
		}
	}
	screen := d.size()
	centre := d.top(windows, screen.Center())
	return centre.Kind == backends.PopupWindow && !centre.Ours && centre.outer.Intersect(screen) == screen
}

func (d *desktop) bringForward(ctx context.Context, w window) error {
	if len(d.server.property(w.xid(), d.server.atoms.state)()) == 0 { // no window manager
		xproto.ConfigureWindow(d.server.conn, w.frame, xproto.ConfigWindowStackMode, []uint32{xproto.StackModeAbove})
		xproto.SetInputFocus(d.server.conn, xproto.InputFocusPointerRoot, w.xid(), xproto.TimeCurrentTime)
	} else {
		const fromPager = 2 // exempt from the rules against stealing the focus
		const mask = xproto.EventMaskSubstructureRedirect | xproto.EventMaskSubstructureNotify
		d.server.message(d.server.root, w.xid(), mask, d.server.atoms.active, fromPager)
	}
	return d.server.until(ctx, func() (bool, error) {
		windows, err := d.list(ctx)
		if err != nil {
			return false, err
		}
		front := d.front(windows)
		return front.ID == w.ID || front.Ours && front.Kind == backends.DialogWindow && d.blocks(front, w), nil
	})
}

// blocks reports whether a dialog belongs to a window, directly or through other dialogs.
func (d *desktop) blocks(dialog, w window) bool {
	const maxNesting = 16
	id := dialog.xid()
	for range maxNesting {
		owner := d.server.property(id, xproto.AtomWmTransientFor)()
		if len(owner) != 4 {
			return w.Kind == backends.MainWindow
		}
		id = xproto.Window(order.Uint32(owner))
		if id == w.xid() {
			return true
		}
	}
	return false
}
