package browser

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/dom"
	"github.com/chromedp/cdproto/domsnapshot"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/backends/browser/internal/devtools"
	"github.com/reprise/reprise/backends/internal/outline"
)

// walk is one reading of a tab's frames.
type walk struct {
	*reading
	ctx     context.Context
	tabs    *tabSet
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

// open fetches a frame's accessibility tree and layout.
func (w *walk) open(s *session, id cdp.FrameID, origin backends.Point) (*frame, *axNode, error) {
	f := &frame{
		id:        id,
		session:   s,
		document:  w.tabs.documentOf(s),
		origin:    origin,
		ax:        map[string]*axNode{},
		inner:     map[cdp.BackendNodeID]*frame{},
		standsFor: map[cdp.BackendNodeID]backends.Ref{},
	}
	var boxes devtools.Pending[domsnapshot.CaptureSnapshotResult]
	if w.layouts[s] == nil {
		params := domsnapshot.CaptureSnapshotParams{ComputedStyles: styles}
		boxes = devtools.Start(s.Session, domsnapshot.CaptureSnapshot, params)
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
	case editsText(f, ax):
		role = backends.RoleTextbox
	case (!known || ax.Ignored) && f.scrolls(ax.Node), name == "Iframe" || name == "IframePresentational":
		role = backends.RoleScroll
	case (!known || ax.Ignored) && f.clickable(ax.Node):
		role = backends.RoleGroup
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
	case showsChildren(role, it.Node):
		it.Children = w.children(f, ax, inner)
	}
	if !shapeChoices(f, ax.Node, it) || !w.shape(f, ax, it, inner.clip) {
		return nil
	}
	w.interpret(f, ax, it)
	if scrolls && it.Role != backends.RoleScroll && it.Role != backends.RoleTable && len(it.Children) > 0 {
		area := backends.Node{Ref: it.Ref + "/scroll", Role: backends.RoleScroll, Bounds: it.Bounds}
		it.Children = []*outline.Item{{Node: area, Children: it.Children}}
	}
	w.elements[it.Ref] = element{f, ax.Node}
	shown := it.Bounds.Intersect(in.clip)
	if shown != it.Bounds.Intersect(around) {
		w.escaped = append(w.escaped, it)
		return nil
	}
	if !in.pinned && !shown.Empty() && len(it.Children) == 0 && w.underBar(shown) {
		it.State |= backends.Offscreen
	}
	return []*outline.Item{it}
}

// interpret adds to an item what a person sees in it and the accessibility tree does not say.
func (w *walk) interpret(f *frame, ax *axNode, it *outline.Item) {
	switch {
	case it.Role == backends.RoleGroup && f.clickable(ax.Node):
		asButton(f, ax.Node, it)
	case it.Role == backends.RoleLabel && showsError(f, ax.Node):
		it.State |= backends.Invalid
	case editsText(f, ax):
		text, err := callOn[string](w.ctx, element{f, ax.Node}, richText)
		w.err = cmp.Or(w.err, err)
		it.Value = text
		it.State |= backends.Editable | backends.Multiline
		it.Name = cmp.Or(it.Name, f.attribute(ax.Node, "data-placeholder"))
	}
}

func (w *walk) underBar(r backends.Rect) bool {
	return slices.ContainsFunc(w.bars, func(bar backends.Rect) bool { return bar.Contains(r.Center()) })
}

// showsChildren is false for a field, whose children are only its text, but for an open list of choices.
func showsChildren(role backends.Role, n backends.Node) bool {
	if role == backends.RoleCombobox {
		return n.Is(backends.Expanded) && !n.Is(backends.Editable)
	}
	return role != backends.RoleTextbox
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
	s := cmp.Or(w.tabs.sessionOf(owner.Node.FrameID), f.session)
	inner, top, err := w.open(s, owner.Node.FrameID, backends.Point{X: box.X, Y: box.Y})
	w.err = err
	if err != nil {
		return nil
	}
	f.inner[id] = inner
	return w.children(inner, top, in)
}

func anyControl(*outline.Item) bool { return true }

// shape gives an item the form that its role has on every platform, and reports whether to keep it.
func (w *walk) shape(f *frame, ax *axNode, it *outline.Item, clip backends.Rect) bool {
	if it.Bounds.Empty() {
		for _, child := range it.Children {
			it.Bounds = it.Bounds.Union(child.Bounds)
		}
	}
	switch it.Role {
	case backends.RoleLabel:
		if it.Name != "" {
			w.lastText = it.Bounds
		}
		return it.Name != ""
	case backends.RoleTextbox:
		// A placeholder is a hint at the format when there is text before the field, and else its only label.
		if it.Name == f.attribute(ax.Node, "placeholder") && introduces(w.lastText, it.Bounds) {
			it.Name = ""
		}
	case backends.RoleCombobox:
		it.Children = outline.Controls(it.Children, anyControl)
		if it.Is(backends.Editable) {
			field := &outline.Item{Node: it.Node}
			field.Ref = it.Ref + textPart
			field.Role = backends.RoleTextbox
			field.State = it.State &^ (backends.Expandable | backends.Expanded)
			it.Children = []*outline.Item{field}
			w.elements[field.Ref] = element{f, ax.Node}
		}
	case backends.RoleButton,
		backends.RoleExpander,
		backends.RoleLink,
		backends.RoleHeading,
		backends.RoleCheckbox,
		backends.RoleRadio,
		backends.RoleOption,
		backends.RoleMenuItem,
		backends.RoleTab,
		backends.RoleImage,
		backends.RoleSlider,
		backends.RoleProgress:
		it.Children = outline.Controls(it.Children, anyControl)
	case backends.RoleDialog:
		it.Untitled()
	case backends.RoleHeader:
		dropTooltips(w.reading, it)
	case backends.RoleRow:
		it.Name = ""
		it.Index, _ = strconv.Atoi(f.attribute(ax.Node, "aria-rowindex")) // Most rows have none.
	case backends.RoleTable:
		total, _ := strconv.Atoi(f.attribute(ax.Node, "aria-rowcount")) // Most tables have none.
		w.table(it, total, clip)
	}
	return true
}

// introduces reports whether a text stands just before a field, or just above it.
func introduces(text, field backends.Rect) bool {
	middle := text.Center().Y
	gap := field.Y - text.Y - text.H
	before := middle >= field.Y && middle < field.Y+field.H && text.X < field.X
	above := gap >= 0 && gap < text.H && text.X < field.X+field.W
	return !text.Empty() && (before || above)
}

// collect finds the nearest descendants that have one of some roles.
func collect(items []*outline.Item, roles ...backends.Role) []*outline.Item {
	var found []*outline.Item
	for _, it := range items {
		if slices.Contains(roles, it.Role) {
			found = append(found, it)
		} else {
			found = append(found, collect(it.Children, roles...)...)
		}
	}
	return found
}

// table keeps a table's headers and the rows in view. Total counts its rows, header rows too, where the
// page holds only some of them.
func (w *walk) table(it *outline.Item, total int, clip backends.Rect) {
	var headers, headerLines, rows []*outline.Item
	lines := collect(it.Children, backends.RoleRow)
	if len(collect(lines, backends.RoleHeader)) == 0 &&
		len(collect(lines, backends.RoleTextbox, backends.RoleCombobox)) > 0 {
		asForm(it)
		return
	}
	for _, row := range lines {
		row.Children = collect(row.Children, backends.RoleHeader, backends.RoleCell)
		isHeader := len(rows) == 0 && len(collect(row.Children, backends.RoleHeader)) > 0
		for column, cell := range row.Children {
			objections := errorsBesideFields(cell)
			cell.Cell(column, anyControl)
			cell.Children = append(cell.Children, objections...)
		}
		switch {
		case isHeader:
			headers = row.Children
			headerLines = append(headerLines, row)
			continue
		case total > len(lines) && row.Index > len(headerLines):
			row.Index -= len(headerLines) + 1
		default:
			row.Index = len(rows)
		}
		rows = append(rows, row)
	}
	it.Rows = max(total-len(headerLines), len(rows))
	if total <= 0 {
		if held, measured := measureRows(w.reading, it, headerLines, rows, clip); measured > 0 {
			rows = held
			it.Rows = measured
		}
	}
	w.tables[it.Ref] = rows
	clip = clip.Intersect(it.Bounds)
	outOfView := func(row *outline.Item) bool { return row.Bounds.Intersect(clip).Empty() }
	it.Table(headers, slices.DeleteFunc(slices.Clone(rows), outOfView))
}

// asForm turns a table that only lays out fields into plain groups.
func asForm(it *outline.Item) {
	it.Role = backends.RoleGroup
	it.Name = ""
	it.Index = 0
	for _, part := range collect(it.Children, backends.RoleRow, backends.RoleCell) {
		asForm(part)
	}
}
