//go:build darwin || linux

package macos

import (
	"context"
	"errors"
	"slices"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/backends/internal/outline"
	"github.com/reprise/reprise/backends/macos/internal/apple"
)

var errChanging = errors.New("the application keeps changing while it is being read")

// read walks the tree, and starts again when an element or window comes or goes meanwhile.
func (b *Backend) read(ctx context.Context, scope backends.Scope) (backends.Snapshot, error) {
	const attempts = 4
	return inTree(ctx, b, func(sc *apple.Scope) (backends.Snapshot, error) {
		for range attempts {
			found, err := b.walk(ctx, sc, scope)
			if errors.Is(err, backends.ErrGone) {
				continue
			}
			if err != nil {
				return backends.Snapshot{}, err
			}
			b.handles.remember(found.snapshot.Nodes)
			b.survey.Store(found)
			return found.snapshot, nil
		}
		return backends.Snapshot{}, errChanging
	})
}

func newWalk(ctx context.Context, sc *apple.Scope, handles *handles) *walk {
	return &walk{
		ctx:     ctx,
		sc:      sc,
		handles: handles,
		windows: map[backends.WindowID]backends.Window{},
		visited: map[backends.Ref]bool{},
	}
}

func (b *Backend) walk(ctx context.Context, sc *apple.Scope, scope backends.Scope) (*survey, error) {
	listed, err := b.own(sc)
	if err != nil {
		return nil, err
	}
	w := newWalk(ctx, sc, b.handles)
	app := sc.Application(b.pinned())
	// Windows that had elements before come first, or a shade of the same size could take their place.
	w.scope, w.free = scope, slices.Concat(
		only(listed, b.survey.Load().holds),
		only(listed, func(w window) bool { return !b.survey.Load().holds(w) }),
	)
	v, err := sc.Attributes(app, "AXWindows", "AXMenuBar")
	if err != nil {
		return nil, err
	}
	found := &survey{listed: listed}
	if bar := v[1].Element(); bar != 0 && len(listed) > 0 {
		if found.menuBar, err = w.menuBar(bar, listed[0]); err != nil {
			return nil, err
		}
	}
	for _, e := range v[0].Elements() {
		if _, err := w.item(e, nil); err != nil {
			return nil, err
		}
	}
	if err := w.strayMenus(app); err != nil {
		return nil, err
	}
	if after, err := b.own(
		sc,
	); err != nil ||
		!slices.EqualFunc(listed, after, func(a, b window) bool { return a.ID == b.ID }) {
		return nil, errors.Join(err, backends.ErrGone)
	}
	if len(w.windows) == 0 && slices.ContainsFunc(listed, func(w window) bool { return w.Layer == apple.NormalLayer }) {
		return nil, backends.ErrNoTree
	}
	w.assemble(found)
	return found, nil
}

func (v *survey) holds(w window) bool {
	_, ok := v.snapshot.Window(w.ID)
	return ok
}

// menuBar reads the menu bar, which is in no window of the application's, and makes up a window for it.
func (w *walk) menuBar(e apple.Element, sibling window) (backends.Window, error) {
	it, err := w.item(e, nil)
	if it == nil || err != nil {
		return backends.Window{}, err
	}
	it.Window = 1<<32 | backends.WindowID(sibling.PID) // The window server's numbers have 32 bits.
	w.roots = append(w.roots, it)
	return backends.Window{
		ID:     it.Window,
		Kind:   backends.PopupWindow,
		App:    sibling.App,
		PID:    sibling.PID,
		Bounds: it.Bounds,
		Ours:   true,
	}, nil
}

// assemble orders windows and their elements from bottom to top. The menu bar is lowest, since it is
// always there and nothing waits for it to close.
func (w *walk) assemble(found *survey) {
	s := &found.snapshot
	if found.menuBar.ID != 0 {
		s.Windows = append(s.Windows, found.menuBar)
	}
	for _, listed := range slices.Backward(found.listed) {
		if window, ok := w.windows[listed.ID]; ok {
			s.Windows = append(s.Windows, window)
		}
	}
	level := func(it *outline.Item) int {
		return slices.IndexFunc(s.Windows, func(w backends.Window) bool { return w.ID == it.Window })
	}
	slices.SortFunc(w.roots, func(a, b *outline.Item) int { return level(a) - level(b) })
	outline.Fill(s, w.roots)
}
