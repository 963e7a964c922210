package backends

import (
	"fmt"
	"iter"
)

// WindowID is a backend's handle for a window. Zero is no window.
type WindowID uint64

// WindowKind tells an application's main windows from those that come and go above them.
type WindowKind string

// The kinds of window.
const (
	MainWindow   WindowKind = "main"
	DialogWindow WindowKind = "dialog"
	PopupWindow  WindowKind = "popup" // menus and drop-down lists; tooltips are left out altogether
)

// Window is a top-level window.
type Window struct {
	ID    WindowID   `json:"id"`
	Kind  WindowKind `json:"kind"`
	Title string     `json:"title"`
	// App is the program's name, the same on every start.
	App    string `json:"app"`
	PID    int    `json:"pid"`
	Bounds Rect   `json:"bounds"`
	// Address is that of the page in a browser's window.
	Address string `json:"address,omitempty"`
	// Ours is set when the window belongs to the pinned application.
	Ours bool `json:"ours,omitempty"`
}

// Scope says how much of the tree a snapshot holds.
type Scope int

// The scopes.
const (
	// Showing is the elements of the current pages, those scrolled out of view included.
	Showing Scope = iota
	// Everything adds what the platform knows of closed menus, tabs and sections, marked Hidden.
	Everything
)

// Snapshot is the pinned application at one moment.
type Snapshot struct {
	// Serial is the backend's serial when the read began.
	Serial uint64 `json:"serial"`
	// Windows are the application's showing windows, bottom to top.
	Windows []Window `json:"windows"`
	// Nodes are in document order: each is followed by its descendants.
	Nodes []Node `json:"nodes"`
	// Inferred is set when the nodes were read from a picture, so that their text is OCR's.
	Inferred bool `json:"inferred,omitempty"`
}

// Validate checks that a snapshot from a file is a tree, as the other methods assume.
func (s *Snapshot) Validate() error {
	for i, n := range s.Nodes {
		if n.Parent < -1 || n.Parent >= i {
			return fmt.Errorf("element %d does not follow its parent", i)
		}
	}
	return nil
}

// Ancestors yields the positions of a node's ancestors, nearest first.
func (s *Snapshot) Ancestors(i int) iter.Seq[int] {
	return func(yield func(int) bool) {
		for p := s.Nodes[i].Parent; p >= 0 && yield(p); p = s.Nodes[p].Parent {
		}
	}
}

// End is the position just past a node's last descendant.
func (s *Snapshot) End(i int) int {
	end := i + 1
	for end < len(s.Nodes) && s.Nodes[end].Parent >= i {
		end++
	}
	return end
}

// Children yields the positions of a node's children.
func (s *Snapshot) Children(i int) iter.Seq[int] {
	return func(yield func(int) bool) {
		for c := i + 1; c < len(s.Nodes) && s.Nodes[c].Parent >= i; c++ {
			if s.Nodes[c].Parent == i && !yield(c) {
				return
			}
		}
	}
}

// Inside reports whether node i is the given ancestor or one of its descendants.
func (s *Snapshot) Inside(i, ancestor int) bool {
	for i > ancestor {
		i = s.Nodes[i].Parent
	}
	return i == ancestor
}

// Find returns the position of the node with the given handle, or -1.
func (s *Snapshot) Find(ref Ref) int {
	for i := range s.Nodes {
		if s.Nodes[i].Ref == ref {
			return i
		}
	}
	return -1
}

// Window returns one of the application's windows.
func (s *Snapshot) Window(id WindowID) (Window, bool) {
	for _, w := range s.Windows {
		if w.ID == id {
			return w, true
		}
	}
	return Window{}, false
}

// Bounds is the area that the application's windows cover together.
func (s *Snapshot) Bounds() Rect {
	var all Rect
	for _, w := range s.Windows {
		all = all.Union(w.Bounds)
	}
	return all
}

// Visible is the part of a node that its window and the scrolling containers around it let show.
func (s *Snapshot) Visible(i int) Rect {
	n := &s.Nodes[i]
	w, ok := s.Window(n.Window)
	if !ok || n.Is(Offscreen|Hidden) {
		return Rect{}
	}
	r := n.Bounds.Intersect(w.Bounds)
	for p := i; s.Nodes[p].Parent >= 0 && !s.Floats(s.Nodes[p]); {
		p = s.Nodes[p].Parent
		if a := &s.Nodes[p]; a.Window == n.Window && (a.Role == RoleScroll || a.Role == RoleTable) {
			r = r.Intersect(a.Bounds)
		}
	}
	return r
}

// Floats reports whether an element is a combobox's open list, which reaches past the containers around it.
func (s *Snapshot) Floats(n Node) bool {
	return n.Role == RoleMenu && n.Parent >= 0 && s.Nodes[n.Parent].Role == RoleCombobox
}

// At returns the position of the element at a point, or -1: the smallest visible one that holds the
// point in the top-most window there. Platforms' own hit tests are often wrong, and this is not.
func (s *Snapshot) At(p Point) int {
	var top WindowID
	for _, w := range s.Windows {
		if w.Bounds.Contains(p) {
			top = w.ID
		}
	}
	best := -1
	for i := range s.Nodes {
		n := &s.Nodes[i]
		if n.Window != top || !n.Bounds.Contains(p) || !s.Visible(i).Contains(p) {
			continue
		}
		if best < 0 || n.Bounds.Area() <= s.Nodes[best].Bounds.Area() {
			best = i
		}
	}
	return best
}
