//go:build linux

package x11

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jezek/xgb/xproto"

	"github.com/reprise/reprise/backends"
)

// activateLimit is how long a window manager gets to bring a window forward.
const activateLimit = 3 * time.Second

var errDetached = errors.New("no application is pinned: call Attach first")

// application is the pinned program.
type application struct {
	pid     int
	clients sync.Map // its connections to the server
	closed  atomic.Bool
	person  *person
}

func (a *application) has(client uint32) bool {
	_, ok := a.clients.Load(client)
	return ok && !a.closed.Load()
}

// claim reports whether a window is the application's, and if so remembers the connection that made it.
func (a *application) claim(w window, client uint32) bool {
	if a == nil {
		return false
	}
	if a.pid != 0 && a.pid == w.PID {
		a.clients.Store(client, true)
	}
	return a.has(client)
}

// lose forgets a connection that has ended. The server gives its number to the next program to start.
func (a *application) lose(client uint32) (closed bool) {
	if _, had := a.clients.LoadAndDelete(client); !had {
		return false
	}
	for range a.clients.Range {
		return false
	}
	a.closed.Store(true)
	return true
}

func (s *Screen) pinned() *application {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.app
}

// Attach pins the application that owns the window, and has its drawing count as change.
func (s *Screen) Attach(ctx context.Context, id backends.WindowID) error {
	if _, err := s.Pin(ctx, id); err != nil {
		return err
	}
	return s.WatchPixels(ctx)
}

// Pin is Attach for a backend that learns of changes in another way. It returns the window.
func (s *Screen) Pin(ctx context.Context, id backends.WindowID) (backends.Window, error) {
	w, err := s.find(ctx, id)
	if err != nil {
		return backends.Window{}, err
	}
	app := &application{pid: w.PID}
	app.clients.Store(s.client(w.xid()), true)
	if app.person, err = s.watchPerson(ctx, app); err != nil {
		return backends.Window{}, err
	}
	s.pixels.stop(s)
	s.inTurn.Store(false)
	s.mu.Lock()
	previous := s.app
	s.app = app
	s.relist.Store(true)
	s.mu.Unlock()
	if previous != nil {
		previous.person.tap.close()
	}
	s.unproved.Store(false)
	s.Bump()
	return w.Window, nil
}

func (s *Screen) find(ctx context.Context, id backends.WindowID) (window, error) {
	windows, err := s.list(ctx)
	if err != nil {
		return window{}, err
	}
	i := slices.IndexFunc(windows, func(w window) bool { return w.ID == id })
	if i < 0 {
		return window{}, fmt.Errorf("window %#x: %w", uint64(id), backends.ErrGone)
	}
	return windows[i], nil
}

// own lists the pinned application's windows.
func (s *Screen) own(ctx context.Context) ([]window, error) {
	app := s.pinned()
	if app == nil {
		return nil, errDetached
	}
	all, err := s.list(ctx)
	if err != nil {
		return nil, err
	}
	windows := ours(all)
	if len(windows) == 0 {
		if err := app.person.tap.catchUp(ctx); err != nil {
			return nil, err
		}
	}
	if app.closed.Load() {
		return nil, backends.ErrClosed
	}
	return windows, nil
}

// minimised reports whether a window that does not show is the application's, and still managed.
func (s *Screen) minimised(id xproto.Window) bool {
	app := s.pinned()
	return app != nil && app.has(s.client(id)) && len(s.property(id, s.atoms.state)()) > 0
}

// Activate asks the window manager to restore, raise and focus a window, and waits until it has. A
// dialog of the application's that stays above the window counts as the window.
func (s *Screen) Activate(ctx context.Context, id backends.WindowID) error {
	w, err := s.find(ctx, id)
	if errors.Is(err, backends.ErrGone) && s.minimised(xproto.Window(id)) {
		title := s.property(xproto.Window(id), s.atoms.name)()
		w.Window = backends.Window{ID: id, Kind: backends.MainWindow, Title: string(title), Ours: true}
		err = nil
	}
	if err != nil {
		return err
	}
	if !w.Ours {
		return fmt.Errorf("the window %q is not the pinned application's", w.Title)
	}
	limited, cancel := context.WithTimeout(ctx, activateLimit)
	defer cancel()
	if err := s.bringForward(limited, w); err != nil {
		return fmt.Errorf("the window %q did not come to the front: %w", w.Title, err)
	}
	return s.confirm(ctx)
}

func (s *Screen) bringForward(ctx context.Context, w window) error {
	if len(s.property(w.xid(), s.atoms.state)()) == 0 { // no window manager
		xproto.ConfigureWindow(s.conn, w.frame, xproto.ConfigWindowStackMode, []uint32{xproto.StackModeAbove})
		xproto.SetInputFocus(s.conn, xproto.InputFocusPointerRoot, w.xid(), xproto.TimeCurrentTime)
	} else {
		const fromPager = 2 // exempt from the rules against stealing the focus
		s.message(
			s.root,
			w.xid(),
			xproto.EventMaskSubstructureRedirect|xproto.EventMaskSubstructureNotify,
			s.atoms.active,
			fromPager,
		)
	}
	return s.until(ctx, func() (bool, error) {
		windows, err := s.list(ctx)
		if err != nil {
			return false, err
		}
		front := s.front(windows)
		return front.ID == w.ID || front.Ours && front.Kind == backends.DialogWindow && s.blocks(front, w), nil
	})
}

// blocks reports whether a dialog belongs to a window, directly or through other dialogs.
func (s *Screen) blocks(dialog, w window) bool {
	const maxNesting = 16
	id := dialog.xid()
	for range maxNesting {
		owner := s.property(id, xproto.AtomWmTransientFor)()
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
