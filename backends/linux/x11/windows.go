//go:build linux

package x11

import (
	"context"
	"slices"
	"strings"

	"github.com/jezek/xgb/res"
	"github.com/jezek/xgb/xproto"
	"golang.org/x/sync/errgroup"
	"golang.org/x/text/encoding/charmap"

	"github.com/reprise/reprise/backends"
)

// frameDepth is how many levels of its own a window manager may put around a window.
const frameDepth = 3

// window is a showing top-level window.
type window struct {
	backends.Window
	frame xproto.Window // the child of the root that holds it
	outer backends.Rect // with its border and title bar
	pings bool          // it answers _NET_WM_PING
}

func (w window) xid() xproto.Window { return xproto.Window(w.ID) }

func (w window) popup() bool { return w.Kind == backends.PopupWindow }

func rectOf(r xproto.Rectangle) backends.Rect {
	return backends.Rect{X: int(r.X), Y: int(r.Y), W: int(r.Width), H: int(r.Height)}
}

// Windows lists the showing windows of every application, bottom to top.
func (s *Screen) Windows(ctx context.Context) ([]backends.Window, error) {
	all, err := s.list(ctx)
	windows := make([]backends.Window, len(all))
	for i, w := range all {
		windows[i] = w.Window
	}
	return windows, err
}

// list gives the windows as they are now. It asks the server only after an event that concerns them.
func (s *Screen) list(ctx context.Context) ([]window, error) {
	if err := s.sync(ctx); err != nil {
		return nil, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.relist.Swap(false) {
		return s.windows, nil
	}
	windows, err := s.readWindows()
	if err != nil {
		s.relist.Store(true)
		return nil, err
	}
	for i := range windows {
		windows[i].Ours = s.app.claim(windows[i], s.client(windows[i].xid()))
	}
	if !slices.Equal(ours(windows), ours(s.windows)) {
		s.Bump()
	}
	s.windows = windows
	return windows, nil
}

func ours(windows []window) []window {
	return slices.DeleteFunc(slices.Clone(windows), func(w window) bool { return !w.Ours })
}

func (s *Screen) readWindows() ([]window, error) {
	size := xproto.GetGeometry(s.conn, xproto.Drawable(s.root))
	tree, err := xproto.QueryTree(s.conn, s.root).Reply()
	if err != nil {
		return nil, errDisconnected
	}
	root, err := size.Reply()
	if err != nil {
		return nil, errDisconnected
	}
	s.area = backends.Rect{W: int(root.Width), H: int(root.Height)}
	windows := make([]window, len(tree.Children))
	var group errgroup.Group
	group.SetLimit(32)
	for i, frame := range tree.Children {
		group.Go(func() error {
			windows[i] = s.readWindow(frame)
			return nil
		})
	}
	err = group.Wait()
	return slices.DeleteFunc(windows, func(w window) bool { return w.ID == 0 }), err
}

// readWindow gives the zero window for one that does not show. A request fails here only when the
// window has just closed, and the event that says so has the list read again.
func (s *Screen) readWindow(frame xproto.Window) window {
	attributes, err := xproto.GetWindowAttributes(s.conn, frame).Reply()
	if err != nil || attributes.MapState != xproto.MapStateViewable || attributes.Class == xproto.WindowClassInputOnly {
		return window{}
	}
	id := s.managed(frame, frameDepth)
	popup := id == 0 && attributes.OverrideRedirect
	if id == 0 {
		id = frame
	}
	s.follow(id)
	inner := s.bounds(id)
	outer := s.bounds(frame)
	name := s.property(id, s.atoms.name)
	oldName := s.property(id, xproto.AtomWmName)
	class := s.property(id, xproto.AtomWmClass)
	owner := s.property(id, xproto.AtomWmTransientFor)
	kind := s.property(id, s.atoms.kind)
	protocols := s.property(id, s.atoms.protocols)

	w := window{frame: frame, outer: outer(), pings: holds(protocols(), s.atoms.ping)}
	w.Window = backends.Window{
		ID:     backends.WindowID(id),
		Kind:   backends.MainWindow,
		Title:  string(name()),
		PID:    s.process(id),
		Bounds: inner(),
	}
	w.App, _, _ = strings.Cut(string(class()), "\x00")
	if w.Title == "" {
		w.Title, _ = charmap.ISO8859_1.NewDecoder().String(string(oldName()))
	}
	switch kinds := kind(); {
	case w.Bounds.Intersect(s.area).Area() <= 1, holds(kinds, s.atoms.tooltip), holds(kinds, s.atoms.drag):
		return window{}
	case popup:
		w.Kind = backends.PopupWindow
		w.Title = ""
	case holds(kinds, s.atoms.dialog), len(owner()) > 0:
		w.Kind = backends.DialogWindow
	}
	return w
}

// follow asks for the events that change what is known of a window.
func (s *Screen) follow(w xproto.Window) {
	const mask = xproto.EventMaskPropertyChange | xproto.EventMaskStructureNotify | xproto.EventMaskFocusChange
	xproto.ChangeWindowAttributes(s.conn, w, xproto.CwEventMask, []uint32{mask})
}

// Modal reports whether a window tells the window manager that it blocks the application's others.
func (s *Screen) Modal(id backends.WindowID) bool {
	return holds(s.property(xproto.Window(id), s.atoms.hints)(), s.atoms.modal)
}

// managed finds the application's window inside a window manager's frame.
func (s *Screen) managed(w xproto.Window, depth int) xproto.Window {
	children := xproto.QueryTree(s.conn, w)
	if len(s.property(w, s.atoms.state)()) > 0 {
		return w
	}
	tree, err := children.Reply()
	if err != nil || depth == 0 {
		return 0
	}
	// A frame's decorations are the window manager's own windows, so another client's is tried first.
	for _, foreign := range []bool{true, false} {
		for _, child := range tree.Children {
			if (s.client(child) != s.client(w)) != foreign {
				continue
			}
			if foreign {
				s.follow(child) // A window manager may show its frame before it marks the window as managed.
			}
			if found := s.managed(child, depth-1); found != 0 {
				return found
			}
		}
	}
	return 0
}

// client identifies the connection that made a window.
func (s *Screen) client(w xproto.Window) uint32 { return uint32(w) &^ s.setup.ResourceIdMask }

// process prefers the server's word to the window's, which is wrong from inside a container.
func (s *Screen) process(w xproto.Window) int {
	if s.need(extRes) == nil {
		const queryClientIDs, pidOffset = 4, 44
		reply, err := s.ask(
			request(s.opcodes[extRes], queryClientIDs, uint32(1), w, uint32(res.ClientIdMaskLocalClientPID)),
		)
		if err == nil && len(reply) >= pidOffset+4 {
			return int(order.Uint32(reply[pidOffset:]))
		}
	}
	if pid := s.property(w, s.atoms.pid)(); len(pid) == 4 {
		return int(order.Uint32(pid))
	}
	return 0
}
