//go:build linux

package linux

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/reprise/reprise/backends"
)

const (
	// changeLimit is how long elements may keep coming and going under a read before it fails.
	changeLimit = 3 * time.Second
	// moveRetries is how often a read is repeated for elements that only move, as in an animation.
	// After that the snapshot's serial shows that it is out of date.
	moveRetries = 1
	// layoutLimit is how long new elements get to be given a place. GTK lays out 60 times a second.
	layoutLimit = 150 * time.Millisecond
)

var errChanged = errors.New("the application's elements keep changing")

// Snapshot reads the application's windows and elements, again if they change meanwhile.
func (b *Backend) Snapshot(ctx context.Context, scope backends.Scope) (snapshot *backends.Snapshot, err error) {
	err = b.steadily(ctx, func(r *reader) error {
		if snapshot, err = b.Screen.Snapshot(ctx, scope); err != nil {
			return err
		}
		r.hidden = scope == backends.Everything
		r.popups = slices.ContainsFunc(
			snapshot.Windows,
			func(w backends.Window) bool { return w.Kind == backends.PopupWindow },
		)
		tops := append(now[[]object](r, r.root, children), r.strayPopups(snapshot.Windows)...)
		roots := compact(each(len(tops), func(i int) *element { return r.walk(tops[i], place{}) }))
		if err := context.Cause(r.ctx); err != nil {
			return err
		}
		if err := r.assemble(snapshot, roots); err != nil {
			return err
		}
		for i, n := range snapshot.Nodes {
			if r.qt && n.Parent < 0 && n.Role == backends.RoleDialog &&
				b.Modal(n.Window) { // which Qt 5's tree does not say
				snapshot.Nodes[i].State |= backends.Modal
			}
		}
		return nil
	})
	if err != nil {
		return nil, fmt.Errorf("read the application: %w", err)
	}
	return snapshot, nil
}

// strayPopups finds Qt's context menus and completions, which are nobody's children, among what has
// lately begun to show.
func (r *reader) strayPopups(windows []backends.Window) (popups []object) {
	if !r.qt || !r.popups {
		return nil
	}
	r.mu.Lock()
	shown, scale := r.shown, r.scale
	r.mu.Unlock()
	places := each(
		len(shown),
		func(i int) backends.Rect { return scaled(r.rect(r.ask(shown[i], extentsIfAny)), scale) },
	)
	for _, w := range windows {
		for i, o := range slices.Backward(shown) {
			if w.Kind == backends.PopupWindow && overlap(w.Bounds, places[i]) > 0.9 {
				popups = append(popups, o)
				break
			}
		}
	}
	return popups
}

// steadily repeats a read until no element came or went during it.
func (b *Backend) steadily(ctx context.Context, read func(*reader) error) error {
	app, err := b.current(ctx)
	if err != nil {
		return err
	}
	var first time.Time
	for try := 0; ; try++ {
		reshaped, moved := app.reshaped.Load(), app.moved.Load()
		r := app.reader(ctx)
		err := read(r)
		if failure := r.failure(); failure != nil {
			err = failure
		}
		if err := app.hear(ctx); err != nil {
			return err
		}
		switch {
		case errors.Is(err, backends.ErrGone):
			app.memory.clear()
			err = fmt.Errorf("%w: %s", errChanged, err.Error())
		case errors.Is(err, errUnmatched):
		case err != nil:
			return err
		case app.reshaped.Load() != reshaped:
			err = errChanged
		case r.unplaced.Load() && (first.IsZero() || time.Since(first) < layoutLimit):
			err = errChanged
		case app.moved.Load() == moved || try >= moveRetries:
			return nil
		default:
			continue
		}
		if first.IsZero() {
			first = time.Now()
		}
		if time.Since(first) > changeLimit && try > 2 {
			return err
		}
		select {
		case <-ctx.Done():
			return errors.Join(err, ctx.Err())
		case <-time.After(time.Since(first) / 8):
		}
	}
}
