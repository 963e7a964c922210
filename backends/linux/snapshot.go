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
		r.popups = slices.ContainsFunc(snapshot.Windows, func(w backends.Window) bool { return w.Kind == backends.PopupWindow })
		tops := append(now[[]object](r, r.root, children), r.strayPopups(snapshot.Windows)...)
		roots := compact(each(len(tops), func(i int) *element { return r.walk(tops[i], place{}) }))
		if err := context.Cause(r.ctx); err != nil {
			return err
		}
		if err := r.assemble(snapshot, roots); err != nil {
			return err
		}
		for i, n := range snapshot.Nodes {
			if r.qt && n.Parent < 0 && n.Role == backends.RoleDialog && b.Modal(n.Window) { // which Qt 5's tree does not say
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
	places := each(len(shown), func(i int) backends.Rect { return scaled(r.rect(r.ask(shown[i], extentsIfAny)), scale) })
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

// assembly flattens elements into a snapshot.
type assembly struct {
	*backends.Snapshot
	scale  float64
	hidden bool
	seen   map[backends.Ref]sighting
}

// sighting is an element as the last snapshot had it, with what Read needs of its surroundings.
type sighting struct {
	backends.Node
	window backends.Window
	clip   backends.Rect // the part of the window that can show it
	table  *element      // of a row or cell that the toolkit makes on demand
}

func (r *reader) assemble(snapshot *backends.Snapshot, roots []*element) error {
	scale, owners, err := match(snapshot.Windows, roots)
	if err != nil {
		return err
	}
	a := assembly{Snapshot: snapshot, scale: scale, hidden: r.hidden, seen: map[backends.Ref]sighting{}}
	for i, w := range snapshot.Windows {
		if root := owners[i]; root != nil && !a.shown(root) {
			shapeRoot(root, w)
			a.add(root, -1, w, w.Bounds)
		}
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.scale, r.seen = scale, a.seen
	return nil
}

// shown reports whether a popup's content is in the snapshot already, under the control that opened it.
func (a *assembly) shown(e *element) bool {
	if _, ok := a.seen[e.Ref]; ok {
		return true
	}
	return e.Role != backends.RoleMenuItem && slices.ContainsFunc(e.kids, a.shown)
}

func shapeRoot(root *element, w backends.Window) {
	switch {
	case w.Kind == backends.DialogWindow, root.Role == backends.RoleDialog:
		root.Role = backends.RoleDialog
	case root.Role == backends.RoleTable && w.Kind == backends.PopupWindow:
		shapeOptions(root)
	case root.Role != backends.RoleMenu:
		root.Role = backends.RoleWindow
	}
	if w.Kind != backends.PopupWindow {
		return
	}
	// A popup that holds nothing but a list offers completions.
	for e := root; len(e.kids) > 0; {
		content := slices.DeleteFunc(e.leaves(), func(k *element) bool { return k.Role == backends.RoleSlider })
		if len(content) == 0 {
			return
		}
		if e = content[0]; e.Role == backends.RoleTable {
			for _, list := range content {
				if list.Role == backends.RoleTable {
					shapeOptions(list)
				}
			}
			return
		}
	}
}

// add appends an element that is drawn in a window, of which clip can show it.
func (a *assembly) add(e *element, parent int, w backends.Window, clip backends.Rect) {
	n := e.Node
	n.Parent, n.Bounds = parent, scaled(e.Bounds, a.scale)
	if parent < 0 {
		n.Bounds = w.Bounds
	} else if a.Nodes[parent].Is(backends.Hidden) {
		n.State |= backends.Hidden
	}
	if popup, ok := popupAt(a.Windows, n.Bounds); ok && n.Role == backends.RoleMenu && parent >= 0 {
		w, clip = popup, popup.Bounds
	} else if n.Role == backends.RoleMenu && w.Kind != backends.PopupWindow || parked(n.Bounds, w.Bounds) && clip == w.Bounds {
		n.State |= backends.Hidden
	}
	if _, twice := a.seen[n.Ref]; twice || n.Is(backends.Hidden) && !a.hidden {
		return
	}
	if n.Window = w.ID; n.Is(backends.Hidden) {
		n.Bounds = backends.Rect{}
	} else if !n.Bounds.Empty() && n.Bounds.Intersect(clip).Empty() {
		n.State |= backends.Offscreen
	}
	index := len(a.Nodes)
	a.Nodes, a.seen[n.Ref] = append(a.Nodes, n), sighting{n, w, clip, e.table}
	if n.Role == backends.RoleScroll || n.Role == backends.RoleTable {
		clip = clip.Intersect(n.Bounds)
	}
	for _, kid := range e.kids {
		a.add(kid, index, w, clip)
	}
}

// parked recognises Qt's way of hiding a dock: it moves it above and to the left of the window.
func parked(r, window backends.Rect) bool {
	return r.Area() > 1 && r.X+r.W <= window.X && r.Y+r.H <= window.Y
}
