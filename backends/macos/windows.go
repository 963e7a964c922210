//go:build darwin || linux

package macos

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/backends/macos/internal/apple"
)

// window is a window on screen.
type window struct {
	apple.Window
	// decoration is set for a window of ours that holds no elements, such as a tooltip or the shade behind a sheet.
	decoration bool
}

// survey is what the last reading of the tree found out about the application's windows.
type survey struct {
	snapshot backends.Snapshot
	// listed holds each window that the application had then, decorations too.
	listed  []window
	menuBar backends.Window
}

// list gives the windows on screen, front to back.
func (s *Screen) list(sc *apple.Scope) ([]window, error) {
	raw, err := sc.Windows()
	known := s.survey.Load()
	windows := make([]window, len(raw))
	for i, r := range raw {
		w := window{Window: r}
		w.Ours = w.PID == s.pinned()
		w.Kind = guessKind(r, raw[i+1:])
		w.decoration = w.Ours && w.Layer > apple.MenuLayer
		if seen, ok := known.snapshot.Window(w.ID); ok {
			w.Kind = seen.Kind
			w.decoration = false
		} else if known.lists(w.ID) {
			w.decoration = true
		}
		windows[i] = w
	}
	return windows, err
}

func (v *survey) lists(id backends.WindowID) bool {
	return slices.ContainsFunc(v.listed, func(w window) bool { return w.ID == id })
}

// guessKind goes by what the window server knows. A sheet is an untitled window above another of its application.
func guessKind(w apple.Window, below []apple.Window) backends.WindowKind {
	sibling := func(o apple.Window) bool { return o.PID == w.PID && o.Layer == apple.NormalLayer }
	switch {
	case w.Layer > apple.ModalLayer:
		return backends.PopupWindow
	case w.Layer != apple.NormalLayer || w.Title == "" && slices.ContainsFunc(below, sibling):
		return backends.DialogWindow
	}
	return backends.MainWindow
}

func only(windows []window, keep func(window) bool) []window {
	return slices.DeleteFunc(slices.Clone(windows), func(w window) bool { return !keep(w) })
}

func (s *Screen) own(sc *apple.Scope) ([]window, error) {
	if err := s.ready(); err != nil {
		return nil, err
	}
	windows, err := s.list(sc)
	return only(windows, func(w window) bool { return w.Ours }), err
}

// plain gives windows from bottom to top, without decorations.
func plain(windows []window) []backends.Window {
	var all []backends.Window
	for _, w := range slices.Backward(windows) {
		if !w.decoration {
			all = append(all, w.Window.Window)
		}
	}
	return all
}

// nearest finds the window with an element's frame, since no public call names an element's window.
// The two are read at different moments, so a moving window need only overlap. It is -1 when there is none.
func nearest(windows []window, frame backends.Rect) int {
	best, most := -1, 0.5
	for i, w := range windows {
		both := w.Bounds.Intersect(frame).Area()
		if share := float64(both) / float64(max(w.Bounds.Area()+frame.Area()-both, 1)); share > most {
			best, most = i, share
		}
	}
	return best
}

// Windows lists the windows of every application, bottom to top.
func (s *Screen) Windows(ctx context.Context) ([]backends.Window, error) {
	windows, err := call(ctx, s, s.list)
	return plain(windows), err
}

func (s *Screen) find(sc *apple.Scope, id backends.WindowID) (window, error) {
	windows, err := s.list(sc)
	if i := slices.IndexFunc(windows, func(w window) bool { return w.ID == id }); i >= 0 {
		return windows[i], nil
	}
	if err == nil {
		err = backends.ErrGone
	}
	return window{}, err
}

// Attach pins the process that owns a window.
func (s *Screen) Attach(ctx context.Context, id backends.WindowID) error {
	s.pid.Store(0)
	w, err := call(ctx, s, func(sc *apple.Scope) (window, error) { return s.find(sc, id) })
	if err == nil {
		s.pid.Store(int64(w.PID))
		s.survey.Store(&survey{})
		s.echo.touched.Store(0)
		s.serial.Stir()
	}
	return err
}

// activationPoll is how often Activate looks; the switch takes the window server about a frame.
const activationPoll = 15 * time.Millisecond

// Activate brings a window to the front.
func (s *Screen) Activate(ctx context.Context, id backends.WindowID) error {
	defer s.serial.Stir()
	if err := s.do(ctx, func(sc *apple.Scope) error { return s.raise(sc, id) }); err != nil {
		return err
	}
	for {
		front, err := call(ctx, s, func(sc *apple.Scope) (backends.Window, error) {
			windows, err := s.list(sc)
			return s.front(sc, windows), err
		})
		// A window's sheet or dialog takes the keyboard in its place.
		if err != nil || front.ID == id || front.Ours && front.Kind == backends.DialogWindow {
			return err
		}
		select {
		case <-time.After(activationPoll):
		case <-ctx.Done():
			return fmt.Errorf("%q stays in front: %w", front.Title, ctx.Err())
		}
	}
}

func (s *Screen) raise(sc *apple.Scope, id backends.WindowID) error {
	w, err := s.find(sc, id)
	if err != nil {
		return err
	}
	if !w.Ours {
		return errors.New("the window belongs to another application")
	}
	app := sc.Application(w.PID)
	// What these report proves nothing, since one that times out may still happen. Activate looks.
	_ = sc.SetTrue(app, "AXFrontmost")
	roots, _ := sc.Attribute(app, "AXWindows")
	for _, root := range roots.Elements() {
		v, err := sc.Attributes(root, "AXPosition", "AXSize", "AXTitle")
		if err == nil && apple.Frame(v[0], v[1]) == w.Bounds && (w.Title == "" || sameTitle(v[2].Text(), w.Title)) {
			_ = sc.Perform(root, "AXRaise")
			break
		}
	}
	return nil
}
