//go:build linux

package linux

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/backends/internal/outline"
)

// lastSeen is an element as the last snapshot had it, with what Read needs of its surroundings.
type lastSeen struct {
	backends.Node
	view  outline.View
	table *element // of a row or cell that the toolkit makes on demand
}

// placer puts AT-SPI's elements on the screen. The toolkits give places in their own units, and do not
// say which window an element is drawn in.
type placer struct {
	snapshot *backends.Snapshot
	scale    float64
	hidden   bool // what does not show is wanted too
	tables   *sync.Map
	seen     map[backends.Ref]lastSeen
}

// placed reports whether a popup's content is in the snapshot already, under the control that opened it.
func (p *placer) placed(it *outline.Item) bool {
	if _, ok := p.seen[it.Ref]; ok {
		return true
	}
	return it.Role != backends.RoleMenuItem && slices.ContainsFunc(it.Children, p.placed)
}

// place is an outline.Placer.
func (p *placer) place(n *backends.Node, view *outline.View) bool {
	n.Bounds = scaled(n.Bounds, p.scale)
	if n.Parent < 0 {
		n.Bounds = view.Window.Bounds
	}
	if !p.moveToPopup(n, view) && putAway(n, *view) {
		n.State |= backends.Hidden
	}
	if _, twice := p.seen[n.Ref]; twice || n.Is(backends.Hidden) && !p.hidden {
		return false
	}
	if n.Is(backends.Hidden) {
		n.Bounds = backends.Rect{}
	}
	p.seen[n.Ref] = lastSeen{view: *view}
	return true
}

// moveToPopup reports whether a node is a menu that is drawn in a popup, and if so makes that its view.
func (p *placer) moveToPopup(n *backends.Node, view *outline.View) bool {
	if n.Role != backends.RoleMenu || n.Parent < 0 {
		return false
	}
	popup, ok := popupAt(p.snapshot.Windows, n.Bounds)
	if ok {
		*view = outline.ViewOf(popup)
	}
	return ok
}

// finish completes what is known of each node, once the snapshot has them all.
func (p *placer) finish() {
	nodes := p.snapshot.Nodes
	tables := make([]*element, len(nodes)) // the table that each node is, or is in
	for i, n := range nodes {
		seen := p.seen[n.Ref]
		seen.Node = n
		if n.Parent >= 0 && n.Role != backends.RoleHeader {
			seen.table = tables[n.Parent]
		}
		p.seen[n.Ref] = seen
		tables[i] = seen.table
		if t, ok := p.tables.Load(n.Ref); ok {
			tables[i] = t.(*element)
		}
	}
}

// putAway recognises a menu that has no popup, and a dock that Qt has hidden.
func putAway(n *backends.Node, view outline.View) bool {
	w := view.Window
	closedMenu := n.Role == backends.RoleMenu && w.Kind != backends.PopupWindow
	return closedMenu || parked(n.Bounds, w.Bounds) && view.Clip == w.Bounds
}

// parked recognises Qt's way of hiding a dock: it moves it above and to the left of the window.
func parked(r, window backends.Rect) bool {
	return r.Area() > 1 && r.X+r.W <= window.X && r.Y+r.H <= window.Y
}

func shapeRoot(root *outline.Item, w backends.Window) {
	switch {
	case w.Kind == backends.DialogWindow, root.Role == backends.RoleDialog:
		root.Role = backends.RoleDialog
	case root.Role == backends.RoleTable && w.Kind == backends.PopupWindow:
		root.Options()
	case root.Role != backends.RoleMenu:
		root.Role = backends.RoleWindow
	}
	if w.Kind == backends.PopupWindow {
		root.Completions()
	}
}

// minOverlap allows for a title bar that is as tall as a small dialog's content.
const minOverlap = 0.4

var errUnmatched = fmt.Errorf("%w: a window shows, but the application does not describe it", backends.ErrNoTree)

// scales are the display scales that toolkits offer. They report places in their own units, and do
// not say which scale is in force.
var scales = []float64{1, 2, 3, 4, 1.25, 1.5, 1.75, 2.5}

// match pairs each window with its root element, at the scale where their places agree best. Menus
// can lack a root, as they hang under the control that opened them.
func match(windows []backends.Window, roots []*element) (scale float64, owners []*element, err error) {
	best := -1.0
	for _, s := range scales {
		if paired, score := pair(windows, roots, s); score > best {
			scale = s
			owners = paired
			best = score
		}
	}
	for i, w := range windows {
		if owners[i] == nil && w.Kind != backends.PopupWindow {
			err = errors.Join(err, fmt.Errorf("%w: %q", errUnmatched, w.Title))
		}
	}
	return scale, owners, err
}

// pair takes the best pairs first. A title decides between windows in the same place, and after that
// being active does, for the top one.
func pair(windows []backends.Window, roots []*element, scale float64) (owners []*element, total float64) {
	owners = make([]*element, len(windows))
	taken := make([]bool, len(roots))
	for {
		best := 0.0
		window := 0
		root := 0
		for i, w := range windows {
			for j, e := range roots {
				score := w.Bounds.Overlap(scaled(e.Bounds, scale))
				if owners[i] != nil || taken[j] || score < minOverlap {
					continue
				}
				if w.Title == e.Name {
					score += 0.25
				}
				if e.state.has(isActive) {
					score += float64(i) / 1000
				}
				if score > best {
					best = score
					window = i
					root = j
				}
			}
		}
		if best == 0 {
			return owners, total
		}
		owners[window] = roots[root]
		taken[root] = true
		total += best
	}
}

// popupAt finds the popup that a menu is drawn in. A long menu reaches beyond it.
func popupAt(windows []backends.Window, menu backends.Rect) (popup backends.Window, ok bool) {
	best := 0.0
	for _, w := range windows {
		share := float64(w.Bounds.Intersect(menu).Area()) / float64(max(min(w.Bounds.Area(), menu.Area()), 1))
		if score := w.Bounds.Overlap(menu); w.Kind == backends.PopupWindow && share > 0.8 && score > best {
			popup = w
			ok = true
			best = score
		}
	}
	return popup, ok
}

func scaled(r backends.Rect, scale float64) backends.Rect {
	at := func(v int) int { return int(math.Round(float64(v) * scale)) }
	return backends.Rect{X: at(r.X), Y: at(r.Y), W: at(r.X+r.W) - at(r.X), H: at(r.Y+r.H) - at(r.Y)}
}
