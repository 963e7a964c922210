//go:build linux

package linux

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/reprise/reprise/backends"
)

// Read reads one element afresh.
func (b *Backend) Read(ctx context.Context, ref backends.Ref) (backends.Node, error) {
	app, err := b.current(ctx)
	if err != nil {
		return backends.Node{}, err
	}
	return b.read(ctx, app, ref)
}

func (b *Backend) read(ctx context.Context, app *application, ref backends.Ref) (backends.Node, error) {
	o, made, ok := parseRef(ref)
	if !ok {
		return backends.Node{}, fmt.Errorf("%q: %w", ref, backends.ErrGone)
	}
	app.mu.Lock()
	before, known := app.seen[ref]
	scale, scaleKnown := app.scale, app.seen != nil
	app.mu.Unlock()
	if !scaleKnown {
		if _, err := b.Snapshot(ctx, backends.Showing); err != nil {
			return backends.Node{}, err
		}
		return b.read(ctx, app, ref)
	}
	if made != "" || known && needsContext(before) {
		return b.readInContext(ctx, ref)
	}
	r := app.reader(ctx)
	r.hidden = true
	e := r.walk(o, place{alone: before.Role != backends.RoleCombobox && before.Role != backends.RoleButton})
	if e != nil && e.Role == backends.RoleCell {
		r.fillCell(e)
	}
	if err := r.failure(); err != nil || e == nil {
		return backends.Node{}, errors.Join(app.hear(ctx), err, goneUnless(err))
	}
	if known && e.Bounds.Empty() { // only its surroundings say whether it is hidden or scrolled away
		if n, err := b.readInContext(ctx, ref); !errors.Is(err, backends.ErrGone) {
			return n, err
		}
		e.State = e.State&^backends.Offscreen | backends.Hidden
	}
	windows, err := b.Screen.Snapshot(ctx, backends.Showing)
	if err != nil {
		return backends.Node{}, err
	}
	n := e.Node
	n.Parent, n.Bounds, n.Window, n.Index = -1, scaled(n.Bounds, scale), before.Window, before.Index
	if !known {
		n.Window = windowAt(windows.Windows, n.Bounds)
	}
	if n.Label == "" {
		n.Label = before.Label
	}
	if _, showing := windows.Window(n.Window); !showing {
		n.State, n.Bounds = n.State|backends.Hidden, backends.Rect{}
	} else if !e.state.has(isShowing) && !n.Is(backends.Hidden) {
		n.State |= backends.Offscreen
	}
	return n, nil
}

func goneUnless(err error) error {
	if err != nil {
		return nil
	}
	return backends.ErrGone
}

// needsContext reports whether what a node is, or where, follows from the elements around it.
func needsContext(n backends.Node) bool {
	switch n.Role {
	case backends.RoleRow, backends.RoleCell, backends.RoleHeader, backends.RoleOption, backends.RoleMenu, backends.RoleMenuItem:
		return true
	}
	return n.Parent < 0
}

func (b *Backend) readInContext(ctx context.Context, ref backends.Ref) (backends.Node, error) {
	snapshot, err := b.Snapshot(ctx, backends.Showing)
	if err != nil {
		return backends.Node{}, err
	}
	if i := snapshot.Find(ref); i >= 0 {
		n := snapshot.Nodes[i]
		n.Parent = -1
		return n, nil
	}
	return backends.Node{}, backends.ErrGone
}

func windowAt(windows []backends.Window, r backends.Rect) backends.WindowID {
	for _, w := range slices.Backward(windows) {
		if w.Bounds.Contains(r.Center()) {
			return w.ID
		}
	}
	return 0
}

// Focused reads the element that takes the keys. That can be one that no snapshot holds, such as
// the editor of a table's cell.
func (b *Backend) Focused(ctx context.Context) (backends.Node, error) {
	app, err := b.current(ctx)
	if err != nil {
		return backends.Node{}, err
	}
	app.mu.Lock()
	claims := app.focuses
	app.mu.Unlock()
	for _, o := range slices.Backward(claims) {
		n, err := b.read(ctx, app, o.ref(""))
		if err == nil && n.Is(backends.Focused) && !n.Is(backends.Hidden) || err != nil && !errors.Is(err, backends.ErrGone) {
			return n, err
		}
	}
	// The focus has not moved since Attach, or moved without an event.
	snapshot, err := b.Snapshot(ctx, backends.Showing)
	if err != nil {
		return backends.Node{}, err
	}
	for _, n := range slices.Backward(snapshot.Nodes) {
		if n.Is(backends.Focused) {
			o, _, _ := parseRef(n.Ref)
			listener{app}.onState(o, "focused", true)
			n.Parent = -1
			return n, nil
		}
	}
	return backends.Node{}, fmt.Errorf("nothing has the focus: %w", backends.ErrGone)
}
