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
	if made != "" || known && needsContext(before.Node) {
		if n, ok := b.readInPlace(ctx, app, o, before); ok {
			return n, nil
		}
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
		n.State = n.State | backends.Hidden
		n.Bounds = backends.Rect{}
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
	case backends.RoleRow,
		backends.RoleCell,
		backends.RoleHeader,
		backends.RoleOption,
		backends.RoleMenu,
		backends.RoleMenuItem:
		return true
	}
	return n.Parent < 0
}

// readInPlace reads a row, a cell or a menu's entry whose window and table are where they were. When
// it cannot, a snapshot says what has become of the element.
func (b *Backend) readInPlace(
	ctx context.Context,
	app *application,
	o object,
	before sighting,
) (n backends.Node, ok bool) {
	r := app.reader(ctx)
	var e *element
	switch {
	case before.Is(backends.Hidden):
	case before.table != nil:
		e = r.rereadRow(o, before)
	case before.Role == backends.RoleOption, before.Role == backends.RoleMenuItem:
		r.popups = before.window.Kind == backends.PopupWindow
		if r.popups { // an item of a menu bar can lie on a page that has been left since
			e = r.walk(o, place{depth: 1, parent: backends.RoleMenu})
		}
	}
	if r.failure() != nil || e == nil {
		return n, false
	}
	if before.Role == backends.RoleOption {
		shapeOption(e)
	}
	windows, err := b.Screen.Snapshot(ctx, backends.Showing)
	app.mu.Lock()
	defer app.mu.Unlock()
	n = e.Node
	n.Parent = -1
	n.Window = before.Window
	n.Bounds = scaled(e.Bounds, app.scale)
	return n, err == nil && slices.Contains(windows.Windows, before.window) && !n.Bounds.Intersect(before.clip).Empty()
}

// rereadRow reads the one row that a cell is in now, and gives the row or the cell.
func (r *reader) rereadRow(cell object, before sighting) *element {
	t := before.table
	status := r.ask(t.object, state)
	bounds := r.ask(t.object, extents)
	width := r.ask(t.object, columnCount)
	index := r.rowOf(t, cell)
	if index < 0 || !r.state(status).has(isShowing) || r.rect(bounds) != t.Bounds {
		return nil
	}
	row := r.readRow(t, index, r.readHeaders(t, int(get[int32](r, width))))
	if row == nil {
		return nil
	}
	for _, e := range append(row.kids, row) {
		if e.Ref == before.Ref {
			return e
		}
	}
	return nil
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
