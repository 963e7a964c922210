package browser

import (
	"context"
	"fmt"
	"slices"
	"strconv"

	"github.com/chromedp/cdproto/accessibility"
	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/dom"
	"github.com/chromedp/cdproto/domsnapshot"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/backends/browser/internal/devtools"
	"github.com/reprise/reprise/backends/internal/outline"
)

// frame is one document of a reading.
type frame struct {
	*layout
	id       cdp.FrameID
	session  *session
	document int
	// origin is the top left corner of its viewport, in the tab's.
	origin backends.Point
	ax     map[string]*axNode
	// inner gives the frame in each iframe element, and standsFor the control behind each label element.
	inner     map[cdp.BackendNodeID]*frame
	standsFor map[cdp.BackendNodeID]backends.Ref
}

func (f *frame) ref(id cdp.BackendNodeID) backends.Ref {
	return backends.Ref(strconv.Itoa(f.document) + "." + strconv.FormatInt(int64(id), 10))
}

// textPart ends the handle of an editable combobox's field, which is the same element.
const textPart = "/text"

func (f *frame) place(id cdp.BackendNodeID) backends.Rect {
	r := f.bounds(id)
	if !r.Empty() {
		r.X, r.Y = r.X+f.origin.X, r.Y+f.origin.Y
	}
	return r
}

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
	r.frames, r.elements, r.tables = map[cdp.FrameID]*frame{}, map[backends.Ref]element{}, map[backends.Ref][]*outline.Item{}
	w := &walk{reading: r, ctx: ctx, backend: b, layouts: map[*session]map[cdp.FrameID]*layout{}}
	main := r.probes[r.tab.root]
	viewport := backends.Rect{W: main.Width, H: main.Height}
	f, top, err := w.open(r.tab.session, r.tab.root, backends.Point{})
	if err != nil {
		return err
	}
	w.bars = f.bars(viewport)
	root := &outline.Item{Node: backends.Node{Ref: f.ref(top.Node), Window: r.tab.window, Role: backends.RoleWindow, Name: top.Name.String(), Bounds: viewport}}
	root.Children = append(w.children(f, top, within{clip: viewport}), w.escaped...)
	r.elements[root.Ref] = element{f, top.Node}
	r.Windows = []backends.Window{{ID: root.Window, Kind: backends.MainWindow, Title: root.Name, App: "browser", Bounds: viewport, Ours: true}}
	outline.Fill(&r.Snapshot, []*outline.Item{root})
	return w.err
}

// open fetches a frame's accessibility tree and layout.
func (w *walk) open(s *session, id cdp.FrameID, origin backends.Point) (*frame, *axNode, error) {
	w.backend.mu.Lock()
	f := &frame{id: id, session: s, document: s.document, origin: origin, inner: map[cdp.BackendNodeID]*frame{}, standsFor: map[cdp.BackendNodeID]backends.Ref{}}
	w.backend.mu.Unlock()
	var boxes devtools.Pending[domsnapshot.CaptureSnapshotResult]
	if w.layouts[s] == nil {
		boxes = devtools.Start(s.Session, domsnapshot.CaptureSnapshot, domsnapshot.CaptureSnapshotParams{ComputedStyles: styles})
	}
	nodes := devtools.Start(s.Session, fullTree, accessibility.GetFullAXTreeParams{FrameID: id})
	if w.layouts[s] == nil {
		snapshot, err := boxes.Wait(w.ctx)
		if err != nil {
			return nil, nil, err
		}
		w.layouts[s] = layoutsOf(snapshot, w.probes[w.tab.root].Scale)
	}
	tree, err := nodes.Wait(w.ctx)
	if err != nil {
		return nil, nil, err
	}
	if f.layout = w.layouts[s][id]; f.layout == nil || len(tree.Nodes) == 0 || w.probes[id].Loading {
		return nil, nil, errLoading
	}
	f.ax = make(map[string]*axNode, len(tree.Nodes))
	for i := range tree.Nodes {
		f.ax[tree.Nodes[i].ID] = &tree.Nodes[i]
	}
	w.frames[id] = f
	return f, &tree.Nodes[0], nil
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
	if in.pinned = in.pinned || f.pinned(ax.Node); f.style(ax.Node, stylePosition) == "fixed" || name == "MenuListPopup" {
		in.clip, in.pinned = backends.Rect{W: w.probes[w.tab.root].Width, H: w.probes[w.tab.root].Height}, true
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
		it.Children = []*outline.Item{{Node: backends.Node{Ref: it.Ref + "/scroll", Role: backends.RoleScroll, Bounds: it.Bounds}, Children: it.Children}}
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

// contentBox asks for a box that the layout lacks. Where it may be missing, that is no fault.
func (w *walk) contentBox(f *frame, id cdp.BackendNodeID, optional bool) backends.Rect {
	box, err := devtools.Call(w.ctx, f.session.Session, dom.GetBoxModel, dom.GetBoxModelParams{BackendNodeID: id})
	if err != nil {
		if !optional {
			w.err = err
		}
		return backends.Rect{}
	}
	// It is relative to the outermost frame of its process.
	q, origin := box.Model.Content, w.frames[f.session.root].origin
	return rectOf(q[0]+float64(origin.X), q[1]+float64(origin.Y), q[4]-q[0], q[5]-q[1])
}

// iframe reads the document in a frame element, which may be in another process.
func (w *walk) iframe(f *frame, id cdp.BackendNodeID, in within) []*outline.Item {
	const tracker = 4 // Pages load frames of a pixel or two that nobody is meant to see.
	if size := f.bounds(id); size.W < tracker || size.H < tracker {
		return nil
	}
	described := devtools.Start(f.session.Session, dom.DescribeNode, dom.DescribeNodeParams{BackendNodeID: id})
	box := w.contentBox(f, id, false)
	owner, err := described.Wait(w.ctx)
	if err != nil || w.err != nil {
		w.err = fmt.Errorf("a frame cannot be read: %w", errLoading)
		return nil
	}
	s := f.session
	w.backend.mu.Lock()
	for _, other := range w.backend.sessions {
		if other.root == owner.Node.FrameID {
			s = other
		}
	}
	w.backend.mu.Unlock()
	inner, top, err := w.open(s, owner.Node.FrameID, backends.Point{X: box.X, Y: box.Y})
	if w.err = err; err != nil {
		return nil
	}
	f.inner[id] = inner
	return w.children(inner, top, in)
}
