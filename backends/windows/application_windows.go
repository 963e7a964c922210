package windows

import (
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/backends/windows/internal/win32"
)

// application is the pinned process.
type application struct {
	pid     uint32
	name    string
	process win32.Process
	unhook  func()
	// touched is when a person last used the mouse or keyboard.
	touched atomic.Pointer[time.Time]
}

// reachable compares integrity levels, since Windows drops input to a higher one and reports success.
func reachable(p win32.Process) error {
	ours, err := win32.Self().Integrity()
	if err != nil {
		return err
	}
	if theirs, err := p.Integrity(); err != nil || theirs > ours {
		return errors.New(
			"the application runs as administrator or as another user, so Windows would drop all input to it; start both programs the same way",
		)
	}
	return nil
}

// maxOwners ends a chain of owners, which changes while it is followed.
const maxOwners = 32

// has is true also of another process's window that one of ours owns, as an embedded browser's popups are.
func (a *application) has(w win32.Window) bool {
	for i := 0; a != nil && w != 0 && i < maxOwners; i, w = i+1, w.Owner() {
		if w.PID() == a.pid {
			return true
		}
	}
	return false
}

func (a *application) close() error {
	if a == nil {
		return nil
	}
	a.unhook()
	return a.process.Close()
}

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
