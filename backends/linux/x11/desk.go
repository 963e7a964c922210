//go:build linux

package x11

import (
	"context"
	"slices"

	"github.com/jezek/xgb/screensaver"
	"github.com/jezek/xgb/xproto"

	"github.com/reprise/reprise/backends"
)

// Desk says who would receive input just now, and what lies top-most at a point.
func (s *Screen) Desk(ctx context.Context, at backends.Point) (backends.Desk, error) {
	windows, err := s.list(ctx)
	if err != nil {
		return backends.Desk{}, err
	}
	desk := backends.Desk{Front: s.front(windows).Window, Top: s.top(windows, at).Window, Locked: s.locked(windows)}
	if app := s.pinned(); app != nil {
		desk.Touched, err = app.person.touched(ctx)
	}
	return desk, err
}

func framed(windows []window, frame xproto.Window) window {
	if i := slices.IndexFunc(windows, func(w window) bool { return w.frame == frame || w.xid() == frame }); i >= 0 {
		return windows[i]
	}
	return window{}
}

// front finds the window that has the keyboard, which toolkits often give to a hidden child.
func (s *Screen) front(windows []window) window {
	focus, err := xproto.GetInputFocus(s.conn).Reply()
	if err != nil {
		return window{}
	}
	if focus.Focus == xproto.InputFocusPointerRoot {
		pointer, err := xproto.QueryPointer(s.conn, s.root).Reply()
		if err != nil {
			return window{}
		}
		return framed(windows, pointer.Child)
	}
	for id := focus.Focus; id != xproto.WindowNone && id != s.root; {
		if w := framed(windows, id); w.ID != 0 {
			return w
		}
		tree, err := xproto.QueryTree(s.conn, id).Reply()
		if err != nil {
			break
		}
		id = tree.Parent
	}
	return window{}
}

// top asks the server, which knows of windows that have holes or let clicks through. Where its answer
// is a tooltip, which leaves as the pointer comes, the window beneath counts.
func (s *Screen) top(windows []window, at backends.Point) window {
	if !s.size().Contains(at) {
		return window{}
	}
	hit, err := xproto.TranslateCoordinates(s.conn, s.root, s.root, int16(at.X), int16(at.Y)).Reply()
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
func (s *Screen) locked(windows []window) bool {
	if s.need(extSaver) == nil {
		saver, err := screensaver.QueryInfo(s.conn, xproto.Drawable(s.root)).Reply()
		if err == nil && saver.State == screensaver.StateOn && saver.Kind == screensaver.KindExternal {
			return true
		}
	}
	screen := s.size()
	centre := s.top(windows, screen.Center())
	return centre.Kind == backends.PopupWindow && !centre.Ours && centre.outer.Intersect(screen) == screen
}
