package windows

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/backends/windows/internal/input"
	"github.com/reprise/reprise/backends/windows/internal/win32"
)

// describe reports false for a window that does not show or takes no input. A minimised window has no
// bounds, and is listed so that it can be pinned and brought back.
func (a *application) describe(w win32.Window) (backends.Window, bool) {
	if !w.Showing() {
		return backends.Window{}, false
	}
	traits, pid := w.Traits(), w.PID()
	d := backends.Window{
		ID:     backends.WindowID(w),
		Kind:   traits.Kind(),
		Title:  w.Title(),
		PID:    int(pid),
		Bounds: w.Bounds(),
		Ours:   a.has(w),
	}
	if d.Kind == "" || d.Bounds.Empty() {
		return backends.Window{}, false
	}
	if traits.Style&win32.WS_MINIMIZE != 0 {
		d.Bounds = backends.Rect{}
	}
	if a != nil && pid == a.pid {
		d.App = a.name
	} else {
		d.App = win32.Program(pid)
	}
	return d, true
}

func (a *application) list(wanted func(win32.Window) bool) ([]backends.Window, error) {
	all, err := win32.TopLevel()
	if err != nil {
		return nil, fmt.Errorf("list the windows: %w", err)
	}
	var found []backends.Window
	for _, w := range all {
		if w.Showing() && wanted(w) {
			if d, ok := a.describe(w); ok {
				found = append(found, d)
			}
		}
	}
	return found, nil
}

// Windows lists the showing top-level windows of every application, bottom to top.
func (s *Screen) Windows(ctx context.Context) ([]backends.Window, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	return s.app.Load().list(func(win32.Window) bool { return true })
}

// own lists the pinned application's windows.
func (s *Screen) own(ctx context.Context) ([]backends.Window, error) {
	app, err := s.pinned(ctx)
	if err != nil {
		return nil, err
	}
	return app.list(app.has)
}

// Desk says who would receive input just now, and which window lies top-most at a point.
func (s *Screen) Desk(ctx context.Context, at backends.Point) (desk backends.Desk, err error) {
	app := s.app.Load()
	desk.Front, _ = app.describe(win32.Foreground())
	if win32.Screen().Contains(at) {
		desk.Top, _ = app.describe(win32.WindowAt(at))
	}
	desk.Locked = locked()
	if app != nil {
		if touched := app.touched.Load(); touched != nil {
			desk.Touched = *touched
		}
	}
	return desk, ctx.Err()
}

// locked covers both parts of the lock screen. The picture that comes before the password box is an
// ordinary program on our own desktop.
func locked() bool {
	return win32.Secured() || strings.EqualFold(win32.Program(win32.Foreground().PID()), "LockApp")
}

const (
	// raiseLimit is how long each way of raising a window gets.
	raiseLimit = 500 * time.Millisecond
	// glance is the pause between two looks at something that announces no change.
	glance = 2 * time.Millisecond
)

// Activate brings a window to the front. Windows grants that to a program that is in front itself or
// sent the last input, so it tries each in turn.
func (s *Screen) Activate(ctx context.Context, id backends.WindowID) error {
	app, err := s.pinned(ctx)
	if err != nil {
		return err
	}
	w := win32.Window(id)
	if !app.has(w) {
		return backends.ErrGone
	}
	defer s.stir()
	minimised := func() bool { return w.Info().DwStyle&win32.WS_MINIMIZE != 0 }
	inFront := func() bool { return win32.Foreground() == w && !minimised() }
	if minimised() {
		w.Restore()
	}
	for _, raise := range []func(){
		w.Raise,
		func() {
			_, _ = win32.Send(input.Mark([]win32.INPUT{input.Nudge()}, s.hand.mark)) // The check below tells whether it helped.
			w.Raise()
		},
		func() {
			if front := win32.Foreground(); front.Ask(win32.WM_NULL, 0, 0, busy) && w.Ask(win32.WM_NULL, 0, 0, busy) {
				w.RaiseAs(front)
			}
		},
	} {
		raise()
		if await(ctx, raiseLimit, inFront) {
			// A window that is behind with its messages may give the front up again once it reads them.
			settle(ctx, w, 2)
			if inFront() {
				return nil
			}
		}
		if ctx.Err() != nil {
			return ctx.Err()
		}
	}
	return fmt.Errorf("the window %q stays in front; click the application once", win32.Foreground().Title())
}

// await reports whether a condition came to hold in time.
func await(ctx context.Context, limit time.Duration, holds func() bool) bool {
	for end := time.Now().Add(limit); !holds(); time.Sleep(glance) {
		if ctx.Err() != nil || time.Now().After(end) {
			return false
		}
	}
	return true
}
