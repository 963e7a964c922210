//go:build linux

package linux

import (
	"fmt"
	"math"
	"slices"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/backends/internal/outline"
)

// lastSeen is an element as the last snapshot had it, with what Read needs of its surroundings.
type lastSeen struct {
	backends.Node
	view   outline.View
	table  *element       // of a row or cell that the toolkit makes on demand
	at     place          // of one of LibreOffice's own widgets
	origin backends.Point // of its places, from its window's corner, under GTK 4
}

// placer puts AT-SPI's elements on the screen. The toolkits give places in their own units, and do not
// say which window an element is drawn in.
type placer struct {
	r        *reader
	snapshot *backends.Snapshot
	pairing  pairing
	seen     map[backends.Ref]lastSeen
	// origins are where the places in each of GTK 4's windows count from.
	origins map[backends.WindowID]backends.Point
}

// assemble gives a snapshot of windows its nodes, and keeps what Read needs of each.
func assemble(r *reader, snapshot *backends.Snapshot, paired pairing) {
	p := placer{
		r:        r,
		snapshot: snapshot,
		pairing:  paired,
		seen:     map[backends.Ref]lastSeen{},
		origins:  map[backends.WindowID]backends.Point{},
	}
	for i, w := range snapshot.Windows {
		root := paired.owners[i]
		if root == nil && w.Kind != backends.PopupWindow {
			outline.Append(snapshot, blankWindow(w), nil)
		}
		if root == nil || p.placed(&root.Item) {
			continue
		}
		if r.toolkit == gtk4 {
			p.centre(root.Bounds, w.ID, paired.areas[i])
		}
		shapeRoot(&root.Item, w)
		root.Window = w.ID
		outline.Append(snapshot, &root.Item, p.place)
	}
	p.finish()
	r.mu.Lock()
	defer r.mu.Unlock()
	r.scale = paired.scale
	r.seen = p.seen
	if !r.hidden {
		r.last = &backends.Snapshot{
			Serial:  snapshot.Serial,
			Windows: snapshot.Windows,
			Nodes:   slices.Clone(snapshot.Nodes),
		}
	}
}

// blankWindow stands for a window that the application does not describe: all that is known of it is its picture.
func blankWindow(w backends.Window) *outline.Item {
	part := func(role backends.Role) *outline.Item {
		ref := backends.Ref(fmt.Sprintf("%s.%d", role, w.ID))
		return &outline.Item{Node: backends.Node{Ref: ref, Role: role, Window: w.ID, Bounds: w.Bounds}}
	}
	root := part(backends.RoleWindow)
	root.Name = w.Title
	root.Children = []*outline.Item{part(backends.RoleCanvas)}
	shapeRoot(root, w)
	return root
}

// centre has a window's places count from where they put an element in the middle of an area.
func (p *placer) centre(element backends.Rect, w backends.WindowID, area backends.Rect) {
	from := scaled(element, p.pairing.scale).Center()
	p.origins[w] = backends.Point{X: area.Center().X - from.X, Y: area.Center().Y - from.Y}
}

// enterPopover gives a popover of GTK 4's the popup that is nearest to it in size. The place that it claims is wrong.
func (p *placer) enterPopover(n *backends.Node, view *outline.View) {
	size := scaled(n.Bounds, p.pairing.scale)
	var popup backends.Window
	best := 0.0
	for _, w := range p.snapshot.Windows {
		_, taken := p.origins[w.ID]
		if alike := sizeOf(w.Bounds).Overlap(sizeOf(size)); w.Kind == backends.PopupWindow && !taken && alike > best {
			popup = w
			best = alike
		}
	}
	if popup.ID == 0 {
		n.State |= backends.Hidden
		return
	}
	*view = outline.ViewOf(popup)
	p.centre(n.Bounds, popup.ID, popup.Bounds)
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
	if _, ok := p.r.popovers.Load(n.Ref); ok {
		p.enterPopover(n, view)
	}
	n.Bounds = moved(scaled(n.Bounds, p.pairing.scale), p.origins[view.Window.ID])
	if n.Parent < 0 {
		n.Bounds = view.Window.Bounds
	}
	if !p.moveToPopup(n, view) && p.putAway(n, *view) {
		n.State |= backends.Hidden
	}
	if _, twice := p.seen[n.Ref]; twice || n.Is(backends.Hidden) && !p.r.hidden {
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
		if at, ok := p.r.places.Load(n.Ref); ok {
			seen.at = at.(place)
		}
		if origin, ok := p.origins[n.Window]; ok {
			corner := seen.view.Window.Bounds
			seen.origin = backends.Point{X: origin.X - corner.X, Y: origin.Y - corner.Y}
		}
		p.seen[n.Ref] = seen
		tables[i] = seen.table
		if t, ok := p.r.tables.Load(n.Ref); ok {
			tables[i] = t.(*element)
		}
	}
}

// putAway recognises a menu that has no popup, where a toolkit draws each in one, and a dock that Qt has hidden.
func (p *placer) putAway(n *backends.Node, view outline.View) bool {
	w := view.Window
	drawsInWindow := p.r.toolkit == swing || p.r.toolkit == chromium
	closedMenu := n.Role == backends.RoleMenu && w.Kind != backends.PopupWindow && !drawsInWindow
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
