//go:build linux

package linux

import (
	"slices"

	"github.com/reprise/reprise/backends"
)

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
	r.scale = scale
	r.seen = a.seen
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
		e = content[0]
		if e.Role == backends.RoleTable {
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
	n.Parent = parent
	n.Bounds = scaled(e.Bounds, a.scale)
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
	n.Window = w.ID
	if n.Is(backends.Hidden) {
		n.Bounds = backends.Rect{}
	} else if !n.Bounds.Empty() && n.Bounds.Intersect(clip).Empty() {
		n.State |= backends.Offscreen
	}
	index := len(a.Nodes)
	a.Nodes = append(a.Nodes, n)
	a.seen[n.Ref] = sighting{n, w, clip, e.table}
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
