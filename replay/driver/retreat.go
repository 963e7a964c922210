package driver

import (
	"context"
	"slices"
	"time"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/replay/target"
)

// retreatTime is how long the screen may take to answer Escape, or a request to close a window.
const retreatTime = time.Second

// Retreat backs out of what is on top by the two means that mean the same in every application: Escape, and a
// window's own way to close. It presses no button.
type Retreat struct {
	view   *view
	input  *input
	waiter *waiter
}

// Escape presses Escape in the top-most window, and gives the screen that follows. It reports whether that differs.
func (r Retreat) Escape(ctx context.Context) (*target.Screen, bool) {
	return r.send(ctx, func(backends.WindowID) backends.Input { return backends.Chord{Key: backends.Escape} })
}

// CloseWindow asks the top-most window to close, and is otherwise as Escape. The screen is nil when the
// application has ended.
func (r Retreat) CloseWindow(ctx context.Context) (*target.Screen, bool) {
	return r.send(ctx, func(id backends.WindowID) backends.Input { return backends.CloseWindow{Window: id} })
}

// Leave tries Escape, and then closes the top-most window unless it is the application's only one.
func (r Retreat) Leave(ctx context.Context) (*target.Screen, bool) {
	screen, changed := r.Escape(ctx)
	if changed || screen == nil || len(screen.Windows) == 1 {
		return screen, changed
	}
	return r.CloseWindow(ctx)
}

func (r Retreat) send(ctx context.Context, to func(backends.WindowID) backends.Input) (*target.Screen, bool) {
	before, err := r.view.look(ctx)
	if err != nil || len(before.Windows) == 0 {
		return nil, false
	}
	top := before.Windows[len(before.Windows)-1]
	root := slices.IndexFunc(before.Nodes, func(n backends.Node) bool { return n.Window == top.ID })
	content := r.view.changes.content
	if root < 0 {
		return before, false
	}
	// A window that has just opened may not have the keyboard yet.
	el := element{before, root, top.Bounds.Center()}
	var failure error
	r.waiter.await(ctx, func(*target.Screen) bool {
		failure = r.input.send(ctx, el, to(top.ID))
		return !hasCause(failure, FocusLost) && !hasCause(failure, Person)
	})
	if failure != nil {
		return before, false
	}
	changed := func(*target.Screen) bool { return r.view.changes.content != content }
	if screen := r.view.poll(ctx, retreatTime, changed); screen == nil || !changed(screen) {
		return screen, screen == nil
	}
	// A question about unsaved work may follow a moment after the first change.
	atRest := func(*target.Screen) bool { return time.Since(r.view.changes.contentSince) >= questionSettleTime }
	return r.view.poll(ctx, retreatTime, atRest), true
}
