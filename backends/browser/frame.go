package browser

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/chromedp/cdproto/accessibility"
	"github.com/chromedp/cdproto/cdp"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/backends/browser/internal/devtools"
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
		r.X += f.origin.X
		r.Y += f.origin.Y
	}
	return r
}

type axTree struct {
	Nodes []axNode `json:"nodes"`
}

var (
	fullTree   = cdp.Command[accessibility.GetFullAXTreeParams, axTree]{Method: accessibility.GetFullAXTree.Method}
	childNodes = cdp.Command[accessibility.GetChildAXNodesParams, axTree]{Method: accessibility.GetChildAXNodes.Method}
	oneNode    = cdp.Command[accessibility.GetPartialAXTreeParams, axTree]{
		Method: accessibility.GetPartialAXTree.Method,
	}
)

const (
	// longTable is the number of rows from which a frame's layout is looked at before its tree is asked for.
	longTable = 150
	// singly is about how many nodes of a whole tree cost as much as one that is asked for by itself.
	singleNodeCost = 5
)

// askTree asks for a frame's accessibility tree, to a depth unless that is zero.
func (f *frame) askTree(depth int64) devtools.Pending[axTree] {
	params := accessibility.GetFullAXTreeParams{FrameID: f.id}
	if depth > 0 {
		params.Depth = &depth
	}
	return devtools.Start(f.session.Session, fullTree, params)
}

// take adds the nodes of an answer to the frame's, and gives the first.
func (f *frame) take(ctx context.Context, answer devtools.Pending[axTree]) (*axNode, error) {
	tree, err := answer.Wait(ctx)
	if err == nil && len(tree.Nodes) == 0 {
		err = errLoading
	}
	if err != nil {
		return nil, err
	}
	for i := range tree.Nodes {
		f.ax[tree.Nodes[i].ID] = &tree.Nodes[i]
	}
	return &tree.Nodes[0], nil
}

// fetchLong fetches the tree of a frame that has a long table: around its distant rows where they are
// most of it, and else whole. That is also the way when the page changes between two answers.
func (f *frame) fetchLong(ctx context.Context, height int) (*axNode, error) {
	if distant, covered := f.distantRows(height); singleNodeCost*(len(f.nodes)-covered) < len(f.nodes) {
		if root, err := f.fetchAround(ctx, distant); !changedUnder(err) {
			return root, err
		}
		clear(f.ax)
	}
	return f.take(ctx, f.askTree(0))
}

// fetchAround fetches a tree a level at a time, and takes its distant rows as they are given.
func (f *frame) fetchAround(ctx context.Context, distant map[string]*axNode) (*axNode, error) {
	root, err := f.take(ctx, f.askTree(1))
	if err != nil {
		return nil, err
	}
	// holders are the tables and their groups of rows.
	holders := map[string]bool{}
	for level := []*axNode{root}; len(level) > 0; {
		var answers []devtools.Pending[axTree]
		var next []string
		for _, n := range level {
			if role := n.Role.String(); role != "StaticText" { // Its children are only its lines.
				holders[n.ID] = holders[n.ID] && f.tag(n.Node) == "TBODY" || roles[role] == backends.RoleTable
				spared := func(id string) bool { return holders[n.ID] && distant[id] != nil }
				children := slices.DeleteFunc(slices.Clone(n.Children), spared)
				answers = append(answers, f.askChildren(n, children, holders[n.ID])...)
				next = append(next, children...)
				for _, id := range children {
					holders[id] = holders[n.ID]
				}
			}
		}
		if len(f.ax)+len(next) > len(f.nodes)/2 { // The rows are no table's, and none is spared.
			return f.take(ctx, f.askTree(0))
		}
		for _, answer := range answers {
			if _, err := f.take(ctx, answer); err != nil {
				return nil, err
			}
		}
		level = nil
		for _, id := range next {
			level = append(level, f.ax[id])
			if f.ax[id] == nil {
				return nil, errLoading
			}
		}
	}
	maps.Copy(distant, f.ax)
	f.ax = distant
	return root, nil
}

// askChildren asks for those of a node's children that are missing. A table's are asked for one by
// one, by the document's number for them, since they would otherwise come with all the other rows.
func (f *frame) askChildren(n *axNode, children []string, ofTable bool) (answers []devtools.Pending[axTree]) {
	for _, id := range children {
		if f.ax[id] != nil {
			continue
		}
		node, _ := strconv.ParseInt(id, 10, 64) // An element that the document lacks has none above zero.
		if !ofTable || node <= 0 {
			all := accessibility.GetChildAXNodesParams{ID: accessibility.NodeID(n.ID), FrameID: f.id}
			return append(answers, devtools.Start(f.session.Session, childNodes, all))
		}
		one := accessibility.GetPartialAXTreeParams{BackendNodeID: cdp.BackendNodeID(node), FetchRelatives: new(false)}
		answers = append(answers, devtools.Start(f.session.Session, oneNode, one))
	}
	return answers
}

// describe turns one accessibility node into ours.
func (f *frame) describe(ax *axNode, role backends.Role) backends.Node {
	n := backends.Node{
		Ref:    f.ref(ax.Node),
		Role:   role,
		Name:   strings.TrimSpace(ax.Name.String()),
		ID:     f.attribute(ax.Node, "id"),
		Bounds: f.place(ax.Node),
	}
	for _, p := range ax.Properties {
		if state, ok := states[p.Name]; ok && p.Value.String() == "true" {
			n.State |= state
		}
	}
	popup := ax.property("hasPopup").Value != nil
	if popup || ax.property("expanded").Value != nil {
		n.State |= backends.Expandable
		if role == backends.RoleButton && !popup {
			n.Role = backends.RoleExpander
		}
	}
	labels := ax.property("labelledby").Related
	switch role {
	case backends.RoleTextbox, backends.RoleCombobox:
		if len(labels) > 0 {
			n.Label = n.Name
			n.Name = ""
		}
		if role == backends.RoleTextbox && f.holdsFocus(ax) { // A date field's focus is on its day or month.
			n.State |= backends.Focused
		}
		if f.attribute(ax.Node, "aria-invalid") == "true" {
			n.State |= backends.Invalid
		}
		value, native := f.value(ax.Node)
		n.Value = value
		if !native {
			n.Value = ax.Value.String()
		}
		if strings.EqualFold(f.attribute(ax.Node, "type"), "password") {
			n.Value = ""
			n.State = n.State | backends.Secret
		}
		if (native || ax.property("editable").Value != nil) && ax.property("readonly").String() != "true" {
			n.State |= backends.Editable
		}
	case backends.RoleCheckbox, backends.RoleRadio:
		// A click on its label works it too, and many pages hide the box itself under a drawn one.
		for _, label := range labels {
			if f.tag(label.Node) == "LABEL" {
				f.standsFor[label.Node] = n.Ref
				n.Bounds = near(n.Bounds, f.place(label.Node))
			}
		}
	case backends.RoleButton, backends.RoleLink, backends.RoleImage:
		n.Name = cmp.Or(n.Name, ax.Description.String())
	}
	return n
}

// labelledBox gives the checkbox or radio button whose label holds a node, if there is one.
func (f *frame) labelledBox(id cdp.BackendNodeID) backends.Ref {
	for ; id != 0; id = f.parent(id) {
		if f.tag(id) == "LABEL" {
			return f.standsFor[id]
		}
	}
	return ""
}

func (f *frame) holdsFocus(ax *axNode) bool {
	if ax == nil {
		return false
	}
	inChild := func(id string) bool { return f.holdsFocus(f.ax[id]) }
	return ax.property("focused").String() == "true" || slices.ContainsFunc(ax.Children, inChild)
}

// near joins a box and its label where the middle of the two lies on one of them, and else prefers the box.
func near(box, label backends.Rect) backends.Rect {
	const tiny = 4
	both := box.Union(label)
	switch {
	case box.W < tiny || box.X < 0:
		return label
	case box.Contains(both.Center()), label.Contains(both.Center()):
		return both
	}
	return box
}
