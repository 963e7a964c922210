package windows

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/backends/windows/internal/input"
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

var errUnpinned = errors.New("no application is attached")

// Attach pins the process that owns a window. It refuses one that would not get our input.
func (s *Screen) Attach(ctx context.Context, id backends.WindowID) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	pid := win32.Window(id).PID()
	if pid == 0 {
		return backends.ErrGone
	}
	app := &application{pid: pid, name: win32.Program(pid)}
	var err error
	if app.process, err = win32.OpenProcess(pid); err != nil {
		return fmt.Errorf("open the application's process, which may be another user's: %w", err)
	}
	if err = reachable(app.process); err == nil {
		app.unhook, err = win32.Listen(s.hooks(app))
	}
	if err != nil {
		return errors.Join(err, app.process.Close())
	}
	defer s.stir()
	return s.app.Swap(app).close()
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

// hooks notice a person, and the application's accessibility events.
func (s *Screen) hooks(app *application) win32.Hooks {
	touch := func() {
		now := time.Now()
		app.touched.Store(&now)
	}
	last := win32.Pointer()
	return win32.Hooks{
		Mouse: func(message uint32, e *win32.MSLLHOOKSTRUCT) bool {
			// Windows repeats the pointer's position when a window appears under it.
			at, aim := e.Pt.Point(), s.hand.aim.Load()
			still := message == win32.WM_MOUSEMOVE && (at == last || aim != nil && at == *aim)
			last = at
			if e.DwExtraInfo != s.hand.mark && !still {
				touch()
			}
			return false
		},
		Key: func(message uint32, e *win32.KBDLLHOOKSTRUCT) bool {
			if (&input.Raw{Message: message}).KeyDown() && e.DwExtraInfo != s.hand.mark {
				touch()
			}
			return false
		},
		Changed: func() { s.stir() },
		PID:     app.pid,
	}
}

// pinned returns the application, if it is still running.
func (s *Screen) pinned(ctx context.Context) (*application, error) {
	app := s.app.Load()
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case app == nil:
		return nil, errUnpinned
	case app.process.Exited():
		return nil, backends.ErrClosed
	}
	return app, nil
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
