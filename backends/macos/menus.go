//go:build darwin || linux

package macos

import (
	"errors"

	"github.com/reprise/reprise/backends/macos/internal/apple"
)

// strayMenus reads the open menus that hang from no element of the walk, as a table's context menu does.
func (w *walk) strayMenus(app apple.Element) error {
	for _, menu := range only(w.free, func(f window) bool { return f.Layer == apple.MenuLayer }) {
		e, err := w.sc.At(app, menu.Bounds.Center())
		if err == nil {
			e, err = enclosing(w.sc, e, "AXMenu")
		}
		if errors.Is(err, apple.ErrCannotComplete) {
			return err
		}
		if e == 0 {
			continue
		}
		it, err := w.item(e, nil)
		if err != nil {
			return err
		}
		if it != nil && it.Window != 0 {
			w.roots = append(w.roots, it)
		}
	}
	return nil
}

// enclosing finds the nearest element with a role, from an element upwards, or 0.
func enclosing(sc *apple.Scope, e apple.Element, role string) (apple.Element, error) {
	const deepest = 200
	for depth := 0; e != 0 && depth < deepest; depth++ {
		v, err := sc.Attributes(e, "AXRole", "AXParent")
		if err != nil {
			return 0, err
		}
		if v[0].Text() == role {
			return e, nil
		}
		e = v[1].Element()
	}
	return 0, nil
}
