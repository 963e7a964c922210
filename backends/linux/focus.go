//go:build linux

package linux

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/reprise/reprise/backends"
)

// Focused reads the element that takes the keys. That can be one that no snapshot holds, such as
// the editor of a table's cell.
func (b *Backend) Focused(ctx context.Context) (backends.Node, error) {
	app, err := b.current(ctx)
	if err != nil {
		return backends.Node{}, err
	}
	claims := app.claims()
	r := app.reader(ctx)
	if box := r.focusedCombobox(); r.failure() == nil && !box.null() {
		claims = []object{box}
	}
	for _, o := range slices.Backward(claims) {
		n, err := b.read(ctx, app, o.ref(""))
		if err == nil && n.Is(backends.Focused) && !n.Is(backends.Hidden) ||
			err != nil && !errors.Is(err, backends.ErrGone) {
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
			app.note(&app.focuses, focusHistory, o, true)
			n.Parent = -1
			return n, nil
		}
	}
	return backends.Node{}, fmt.Errorf("nothing has the focus: %w", backends.ErrGone)
}

func (a *application) claims() []object {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.focuses
}

// findFocusedCombobox gives the combo box whose inner button has the focus. GTK lists that button as
// nobody's child, and does not count its focus as the box's.
func (r *reader) findFocusedCombobox() object {
	if r.gtk3 {
		for _, claim := range slices.Backward(r.claims()) {
			if box := r.comboboxAround(claim); !box.null() {
				return box
			}
		}
	}
	return object{}
}

func (r *reader) comboboxAround(o object) object {
	const nesting = 3
	// The element may have gone, which is no fault of the read under way.
	own := r.reader(r.ctx)
	defer own.fail(nil)
	if nativeRole(now[int32](own, o, role)) != nativeToggle || !own.state(own.ask(o, state)).has(isFocused) {
		return object{}
	}
	for range nesting {
		o = now[object](own, o, parent)
		if o.null() || nativeRole(now[int32](own, o, role)) == nativeComboBox {
			return o
		}
	}
	return object{}
}
