package browser

import (
	"context"
	"slices"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/domsnapshot"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/backends/browser/internal/devtools"
	"github.com/reprise/reprise/backends/internal/outline"
)

// walk is one reading of a tab's frames.
type walk struct {
	*reading
	ctx     context.Context
	backend *Backend
	layouts map[*session]map[cdp.FrameID]*layout
	bars    []backends.Rect
	// escaped holds what floats outside the scrolling container that it belongs to.
	escaped []*outline.Item
	// lastText is the last text before the current element.
	lastText backends.Rect
	err      error
}

// within is what an element's ancestors mean for it.
type within struct {
	clip   backends.Rect
	pinned bool
}

func (b *Backend) readTree(ctx context.Context, r *reading) error {
	r.frames = map[cdp.FrameID]*frame{}
	r.elements = map[backends.Ref]element{}
	r.tables = map[backends.Ref][]*outline.Item{}
	w := &walk{reading: r, ctx: ctx, backend: b, layouts: map[*session]map[cdp.FrameID]*layout{}}
	main := r.probes[r.tab.root]
	viewport := backends.Rect{W: main.Width, H: main.Height}
	f, top, err := w.open(r.tab.session, r.tab.root, backends.Point{})
	if err != nil {
		return err
	}
	w.bars = f.bars(viewport)
	root := &outline.Item{
		Node: backends.Node{
			Ref:    f.ref(top.Node),
			Window: r.tab.window,
			Role:   backends.RoleWindow,
			Name:   top.Name.String(),
			Bounds: viewport,
		},
	}
	root.Children = append(w.children(f, top, within{clip: viewport}), w.escaped...)
	r.elements[root.Ref] = element{f, top.Node}
	r.Windows = []backends.Window{
		{ID: root.Window, Kind: backends.MainWindow, Title: root.Name, App: "browser", Bounds: viewport, Ours: true},
	}
	outline.Fill(&r.Snapshot, []*outline.Item{root})
	return w.err
}

// open fetches a frame's accessibility tree and layout.
func (w *walk) open(s *session, id cdp.FrameID, origin backends.Point) (*frame, *axNode, error) {
	w.backend.mu.Lock()
	f := &frame{
		id:        id,
		session:   s,
		document:  s.document,
		origin:    origin,
		ax:        map[string]*axNode{},
		inner:     map[cdp.BackendNodeID]*frame{},
		standsFor: map[cdp.BackendNodeID]backends.Ref{},
	}
	w.backend.mu.Unlock()
	var boxes devtools.Pending[domsnapshot.CaptureSnapshotResult]
	if w.layouts[s] == nil {
		boxes = devtools.Start(
			s.Session,
			domsnapshot.CaptureSnapshot,
			domsnapshot.CaptureSnapshotParams{ComputedStyles: styles},
		)
	}
	var whole devtools.Pending[axTree]
	long := w.probes[id].Rows >= longTable
	if !long {
		whole = f.askTree(0)
	}
	if w.layouts[s] == nil {
		snapshot, err := boxes.Wait(w.ctx)
		if err != nil {
			return nil, nil, err
		}
		w.layouts[s] = layoutsOf(snapshot, w.probes[w.tab.root].Scale)
	}
	f.layout = w.layouts[s][id]
	if f.layout == nil || w.probes[id].Loading {
		return nil, nil, errLoading
	}
	w.frames[id] = f
	if long {
		root, err := f.fetchLong(w.ctx, w.probes[id].Height)
		return f, root, err
	}
	root, err := f.take(w.ctx, whole)
	return f, root, err
}

func (w *walk) children(f *frame, parent *axNode, in within) []*outline.Item {
	var items []*outline.Item
	for _, id := range parent.Children {
		if ax := f.ax[id]; ax != nil && w.err == nil {
			delete(f.ax, id) // The tree can list a node twice.
			items = append(items, w.items(f, ax, in)...)
		}
	}
	return items
}

// items gives a node's item, or its children's where it means nothing itself.
func (w *walk) items(f *frame, ax *axNode, in within) []*outline.Item {
	name := ax.Role.String()
	role, known := roles[name]
	around := in.clip
	in.pinned = in.pinned || f.pinned(ax.Node)
	if f.style(ax.Node, stylePosition) == "fixed" || name == "MenuListPopup" {
		in.clip = backends.Rect{W: w.probes[w.tab.root].Width, H: w.probes[w.tab.root].Height}
		in.pinned = true
	}
	inner := in
	switch {
	case known && role == "":
		return nil
	case (!known || ax.Ignored) && f.scrolls(ax.Node), name == "Iframe" || name == "IframePresentational":
		role = backends.RoleScroll
	case ax.Ignored || ax.Node == 0 || name == "rowgroup":
		return w.children(f, ax, in)
	case !known:
		role = backends.RoleGroup
	}
	it := &outline.Item{Node: f.describe(ax, role)}
	if name == "MenuListPopup" {
		it.Bounds = w.contentBox(f, ax.Node, true)
	}
	scrolls := role == backends.RoleScroll || f.scrolls(ax.Node) || name == "MenuListPopup"
	if scrolls {
		inner.clip = in.clip.Intersect(it.Bounds)
	}
	switch {
	case f.tag(ax.Node) == "IFRAME" || f.tag(ax.Node) == "FRAME":
		it.Children = w.iframe(f, ax.Node, inner)
	case role != backends.RoleTextbox && (role != backends.RoleCombobox || it.Is(backends.Expanded) && !it.Is(backends.Editable)):
		it.Children = w.children(f, ax, inner)
	}
	if !w.shape(f, ax, it, inner.clip) {
		return nil
	}
	if scrolls && it.Role != backends.RoleScroll && it.Role != backends.RoleTable && len(it.Children) > 0 {
		it.Children = []*outline.Item{
			{
				Node:     backends.Node{Ref: it.Ref + "/scroll", Role: backends.RoleScroll, Bounds: it.Bounds},
				Children: it.Children,
			},
		}
	}
	w.elements[it.Ref] = element{f, ax.Node}
	if shown := it.Bounds.Intersect(in.clip); shown != it.Bounds.Intersect(around) {
		w.escaped = append(w.escaped, it)
		return nil
	} else if !in.pinned && !shown.Empty() && len(it.Children) == 0 && w.underBar(shown) {
		it.State |= backends.Offscreen
	}
	return []*outline.Item{it}
}

func (w *walk) underBar(r backends.Rect) bool {
	return slices.ContainsFunc(w.bars, func(bar backends.Rect) bool { return bar.Contains(r.Center()) })
}
