package browser

import (
	"context"
	"maps"
	"slices"
	"strconv"

	"github.com/chromedp/cdproto/accessibility"
	"github.com/chromedp/cdproto/cdp"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/backends/browser/internal/devtools"
)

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
	singly = 5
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
	if distant, covered := f.distantRows(height); singly*(len(f.nodes)-covered) < len(f.nodes) {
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
				children := slices.DeleteFunc(
					slices.Clone(n.Children),
					func(id string) bool { return holders[n.ID] && distant[id] != nil },
				)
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
		switch node, _ := strconv.ParseInt(id, 10, 64); { // An element that the document lacks has none above zero.
		case f.ax[id] != nil:
		case ofTable && node > 0:
			answers = append(
				answers,
				devtools.Start(
					f.session.Session,
					oneNode,
					accessibility.GetPartialAXTreeParams{
						BackendNodeID:  cdp.BackendNodeID(node),
						FetchRelatives: new(false),
					},
				),
			)
		default:
			return append(
				answers,
				devtools.Start(
					f.session.Session,
					childNodes,
					accessibility.GetChildAXNodesParams{ID: accessibility.NodeID(n.ID), FrameID: f.id},
				),
			)
		}
	}
	return answers
}
