//go:build darwin || linux

package macos

import (
	"context"
	"slices"
	"strings"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/backends/macos/internal/apple"
)

// Desk says who has the keyboard, and whose window would take a click at a point.
func (s *Screen) Desk(ctx context.Context, at backends.Point) (backends.Desk, error) {
	return call(ctx, s, func(sc *apple.Scope) (desk backends.Desk, err error) {
		windows, err := s.list(sc)
		if err != nil {
			return desk, err
		}
		desk.Front = s.front(sc, windows)
		desk.Touched = s.echo.lastTouched()
		top := s.top(sc, windows, at)
		desk.Top = top.Window.Window
		// The window server draws the menu bar, for whichever application is in front.
		if bar := s.survey.Load().menuBar; desk.Front.Ours && bar.Bounds.Contains(at) &&
			(top.ID == 0 || top.Layer == apple.MenuBarLayer) {
			desk.Top = bar
		}
		desk.Locked, err = sc.Locked()
		return desk, err
	})
}

// front asks Accessibility, because NSWorkspace's answer goes stale in a program with no main run loop.
// Applications that do not answer are judged by the order of their windows.
func (s *Screen) front(sc *apple.Scope, windows []window) backends.Window {
	candidates := only(windows, func(w window) bool { return !w.decoration && w.Layer == apple.NormalLayer })
	if v, err := sc.Attribute(sc.SystemWide(), "AXFocusedApplication"); err == nil && v.Element() != 0 {
		pid, _ := sc.PID(v.Element()) // Without one no window matches, and none has the keyboard.
		candidates = only(
			windows,
			func(w window) bool { return !w.decoration && w.PID == pid && w.Layer < apple.MenuLayer },
		)
		if pid == s.pinned() {
			if i := nearest(candidates, keyFrame(sc, v.Element())); i >= 0 {
				candidates = candidates[i:]
			}
		}
	}
	if len(candidates) == 0 {
		return backends.Window{}
	}
	return candidates[0].Window.Window
}

// keyFrame is the frame of the window or sheet that holds an application's focus, if it says.
func keyFrame(sc *apple.Scope, app apple.Element) backends.Rect {
	focus, err := sc.Attribute(app, "AXFocusedUIElement")
	if err != nil || focus.Element() == 0 {
		return backends.Rect{}
	}
	return topLevelFrame(sc, focus.Element())
}

// topLevelFrame is the frame of the window or sheet around an element. AXWindow would skip a sheet.
func topLevelFrame(sc *apple.Scope, e apple.Element) backends.Rect {
	v, err := sc.Attributes(e, "AXRole", "AXTopLevelUIElement")
	if err != nil {
		return backends.Rect{}
	}
	if role := v[0].Text(); role != "AXWindow" && role != "AXSheet" && v[1].Element() != 0 {
		e = v[1].Element()
	}
	frame, _ := frameOf(sc, e) // An empty frame matches no window.
	return frame
}

func frameOf(sc *apple.Scope, e apple.Element) (backends.Rect, error) {
	v, err := sc.Attributes(e, "AXPosition", "AXSize")
	if err != nil {
		return backends.Rect{}, err
	}
	return apple.Frame(v[0], v[1]), nil
}

// top finds the window that takes a click. The Dock and others keep windows over the whole screen
// that let clicks through, and the list does not tell them from those that do not; a hit test does.
func (s *Screen) top(sc *apple.Scope, windows []window, at backends.Point) window {
	under := only(windows, func(w window) bool { return w.Bounds.Contains(at) })
	if len(under) == 0 {
		return window{}
	}
	if w := under[0]; !w.decoration && (w.Ours || w.Layer == apple.NormalLayer) {
		return w
	}
	hit, err := sc.At(sc.SystemWide(), at)
	if err != nil || hit == 0 {
		return under[0]
	}
	pid, _ := sc.PID(hit) // Without one no window matches, and the top-most counts.
	solid := only(under, func(w window) bool { return w.PID == pid && !w.decoration })
	if i := nearest(solid, topLevelFrame(sc, hit)); i >= 0 {
		return solid[i]
	}
	return under[max(slices.IndexFunc(under, func(w window) bool { return w.PID == pid }), 0)]
}

// sameTitle compares a window's AXTitle with the window server's name for it, which lacks a subtitle.
func sameTitle(title, name string) bool { return name != "" && strings.HasPrefix(title, name) }
