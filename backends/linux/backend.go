//go:build linux

package linux

import (
	"context"
	"errors"
	"os"
	"strings"
	"sync/atomic"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/backends/linux/x11"
)

// Backend drives an application on an X11 desktop through its accessibility tree.
type Backend struct {
	*x11.Screen
	address string // of the accessibility bus
	app     atomic.Pointer[application]
}

var _ backends.Backend = (*Backend)(nil)

// Open connects to the desktop that this process runs on.
func Open(ctx context.Context) (*Backend, error) { return OpenEnv(ctx, os.Environ()) }

// OpenEnv connects to the desktop that a list of NAME=VALUE variables describes.
func OpenEnv(ctx context.Context, env []string) (*Backend, error) {
	screen, err := x11.Open(ctx, environment(env).get("DISPLAY"))
	if err != nil {
		return nil, err
	}
	address, err := busAddress(ctx, env, screen)
	if err != nil {
		screen.Close()
		return nil, err
	}
	return &Backend{Screen: screen, address: address}, nil
}

type environment []string

// get gives a variable's last value, as a child process would see it.
func (e environment) get(name string) (value string) {
	for _, variable := range e {
		if v, ok := strings.CutPrefix(variable, name+"="); ok {
			value = v
		}
	}
	return value
}

// Kind is Tree.
func (*Backend) Kind() backends.Kind { return backends.Tree }

// Attach pins the application that owns the window. It fails with ErrNoTree when that application
// is not on the accessibility bus.
func (b *Backend) Attach(ctx context.Context, id backends.WindowID) error {
	window, err := b.Pin(ctx, id)
	if err != nil {
		return err
	}
	app, err := openApplication(ctx, b.address, window, b.Bump)
	b.app.Swap(app).close()
	if err != nil {
		return err
	}
	if app.gtk3 {
		b.AnswersInTurn()
		return nil
	}
	// Qt announces no change to a table or to the layout, so what it draws has to stand in.
	return b.WatchPixels(ctx)
}

// current returns the pinned application, once it has taken our input and we have heard its events.
func (b *Backend) current(ctx context.Context) (*application, error) {
	app := b.app.Load()
	if app == nil {
		return nil, errors.New("no application is pinned: call Attach first")
	}
	if err := b.Settle(ctx); err != nil {
		return nil, err
	}
	return app, app.hear(ctx)
}

// Serial counts the application's changes. It waits while the application is busy.
func (b *Backend) Serial(ctx context.Context) (uint64, error) {
	if _, err := b.current(ctx); err != nil {
		return 0, err
	}
	return b.Screen.Serial(ctx)
}

// Close ends the connections to the application and the display.
func (b *Backend) Close() error {
	b.app.Swap(nil).close()
	return b.Screen.Close()
}
