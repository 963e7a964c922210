package browser

import (
	"encoding/json"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/domsnapshot"

	"github.com/reprise/reprise/backends"
)

// styles are the computed styles that a layout holds, in the order of their constants.
var styles = []string{
	"position", "overflow-y", "overflow-x", "pointer-events", "visibility", "text-transform",
	"cursor", "border-bottom-width", "box-shadow",
}

const (
	stylePosition = iota
	styleOverflowY
	styleOverflowX
	stylePointerEvents
	styleVisibility
	styleTextTransform
	styleCursor
	styleBorder
	styleShadow
)

// layout is one document's elements and boxes, which the accessibility tree lacks.
type layout struct {
	*domsnapshot.DocumentSnapshot
	strings []string
	// scale is how many of the browser's units make a CSS pixel.
	scale float64
	// nodes gives a node's position in Nodes, and boxes a position's in Layout.
	nodes  map[cdp.BackendNodeID]int
	boxes  map[int]int
	values map[int]domsnapshot.StringIndex
}

func layoutsOf(snapshot domsnapshot.CaptureSnapshotResult, scale float64) map[cdp.FrameID]*layout {
	all := map[cdp.FrameID]*layout{}
	for _, d := range snapshot.Documents {
		l := &layout{
			DocumentSnapshot: d,
			strings:          snapshot.Strings,
			scale:            scale,
			nodes:            make(map[cdp.BackendNodeID]int, len(d.Nodes.BackendNodeID)),
			boxes:            map[int]int{},
			values:           map[int]domsnapshot.StringIndex{},
		}
		for i, id := range d.Nodes.BackendNodeID {
			l.nodes[id] = i
		}
		for box, node := range d.Layout.NodeIndex {
			if _, ok := l.boxes[int(node)]; !ok {
				l.boxes[int(node)] = box
			}
		}
		for _, values := range []*domsnapshot.RareStringData{d.Nodes.InputValue, d.Nodes.TextValue} {
			for i := 0; values != nil && i < len(values.Index); i++ {
				l.values[int(values.Index[i])] = values.Value[i]
			}
		}
		all[cdp.FrameID(l.text(int64(d.FrameID)))] = l
	}
	return all
}

func (l *layout) text(index int64) string {
	if index < 0 {
		return ""
	}
	return l.strings[index]
}

func (l *layout) box(id cdp.BackendNodeID) (int, bool) {
	node, known := l.nodes[id]
	box, drawn := l.boxes[node]
	return box, known && drawn
}

// bounds gives a node's box in its frame's viewport. One that is not drawn has none.
func (l *layout) bounds(id cdp.BackendNodeID) backends.Rect {
	box, ok := l.box(id)
	if !ok {
		return backends.Rect{}
	}
	r := l.Layout.Bounds[box]
	return rectOf((r[0]-l.ScrollOffsetX)/l.scale, (r[1]-l.ScrollOffsetY)/l.scale, r[2]/l.scale, r[3]/l.scale)
}

func rectOf(x, y, w, h float64) backends.Rect {
	round := func(v float64) int { return int(math.Round(v)) }
	return backends.Rect{X: round(x), Y: round(y), W: round(x+w) - round(x), H: round(y+h) - round(y)}
}

// style gives an element's computed style. Text has its parent's, which says nothing about the text.
func (l *layout) style(id cdp.BackendNodeID, which int) string {
	box, ok := l.box(id)
	if !ok || !l.isElement(id) || which >= len(l.Layout.Styles[box]) {
		return ""
	}
	return l.text(l.Layout.Styles[box][which])
}

func (l *layout) isElement(id cdp.BackendNodeID) bool {
	const elementNode = 1
	node, ok := l.nodes[id]
	return ok && l.Nodes.NodeType[node] == elementNode
}

// clickable reports whether the pointer turns into a hand over an element, and not over the one around it. A
// label's clicks are its field's.
func (l *layout) clickable(id cdp.BackendNodeID) bool {
	hand := func(id cdp.BackendNodeID) bool { return l.style(id, styleCursor) == "pointer" }
	return hand(id) && !hand(l.parent(id)) && l.tag(id) != "LABEL"
}

// textAt gives an element's own text at a point of its frame, or else the element.
func (l *layout) textAt(id cdp.BackendNodeID, at backends.Point) cdp.BackendNodeID {
	node, ok := l.nodes[id]
	for i := node + 1; ok && i < len(l.Nodes.ParentIndex) && int(l.Nodes.ParentIndex[i]) >= node; i++ {
		child := l.Nodes.BackendNodeID[i]
		if int(l.Nodes.ParentIndex[i]) == node && l.tag(child) == "#text" && l.bounds(child).Contains(at) {
			return child
		}
	}
	return id
}

func (l *layout) scrolls(id cdp.BackendNodeID) bool {
	scrolling := func(overflow string) bool { return overflow == "auto" || overflow == "scroll" }
	overflows := scrolling(l.style(id, styleOverflowY)) || scrolling(l.style(id, styleOverflowX))
	// The overflow of these two is the viewport's.
	return overflows && l.tag(id) != "HTML" && l.tag(id) != "BODY"
}

// floats reports whether an element is out of the page's flow, and so may lie over others.
func (l *layout) floats(id cdp.BackendNodeID) bool {
	position := l.style(id, stylePosition)
	return position == "fixed" || position == "absolute" || position == "sticky"
}

func (l *layout) tag(id cdp.BackendNodeID) string {
	if node, ok := l.nodes[id]; ok {
		return l.text(int64(l.Nodes.NodeName[node]))
	}
	return ""
}

func (l *layout) attribute(id cdp.BackendNodeID, name string) string {
	value, _ := l.lookUp(id, name)
	return value
}

func (l *layout) lookUp(id cdp.BackendNodeID, name string) (value string, has bool) {
	node, ok := l.nodes[id]
	for i := 0; ok && i+1 < len(l.Nodes.Attributes[node]); i += 2 {
		if pairs := l.Nodes.Attributes[node]; l.text(pairs[i]) == name {
			return l.text(pairs[i+1]), true
		}
	}
	return "", false
}

// value gives what an input or a textarea holds.
func (l *layout) value(id cdp.BackendNodeID) (string, bool) {
	node, known := l.nodes[id]
	index, ok := l.values[node]
	if !known || !ok {
		return "", false
	}
	return l.text(int64(index)), true
}

// parent gives the node around another, or 0.
func (l *layout) parent(id cdp.BackendNodeID) cdp.BackendNodeID {
	if node, ok := l.nodes[id]; ok && l.Nodes.ParentIndex[node] >= 0 {
		return l.Nodes.BackendNodeID[l.Nodes.ParentIndex[node]]
	}
	return 0
}

// holds reports whether a node is another, or lies around it.
func (l *layout) holds(outer, inner cdp.BackendNodeID) bool {
	for inner != 0 && inner != outer {
		inner = l.parent(inner)
	}
	return inner != 0
}

func (l *layout) isTable(id cdp.BackendNodeID) bool {
	return l.tag(id) == "TABLE" || slices.Contains([]string{"table", "grid", "treegrid"}, l.attribute(id, "role"))
}

// isOnlyChild reports whether nothing else is drawn directly in the node around another.
func (l *layout) isOnlyChild(id cdp.BackendNodeID) bool {
	node := l.nodes[id]
	for i, parent := range l.Nodes.ParentIndex {
		if parent == l.Nodes.ParentIndex[node] && i != node && !l.bounds(l.Nodes.BackendNodeID[i]).Empty() {
			return false
		}
	}
	return true
}

// bars lists the strips that stay at the top or bottom of a viewport while the page scrolls beneath them.
func (l *layout) bars(viewport backends.Rect) []backends.Rect {
	var bars []backends.Rect
	for _, node := range l.Layout.NodeIndex {
		id := l.Nodes.BackendNodeID[node]
		if !l.pinned(id) || l.style(id, stylePointerEvents) == "none" {
			continue
		}
		if r := l.bounds(id); r.H < viewport.H/3 && r.W > viewport.W/2 && (r.Y <= 0 || r.Y+r.H >= viewport.H) {
			bars = append(bars, r)
		}
	}
	return bars
}

func (l *layout) pinned(id cdp.BackendNodeID) bool {
	position := l.style(id, stylePosition)
	return position == "fixed" || position == "sticky"
}

// plainRoles gives the role of each element that a distant row may hold.
var plainRoles = map[string]string{
	"TR":     "row",
	"TD":     "cell",
	"#text":  "StaticText",
	"A":      "link",
	"BUTTON": "button",
	"SPAN":   "generic",
	"DIV":    "generic",
	"B":      "generic",
	"I":      "generic",
	"STRONG": "generic",
	"EM":     "generic",
	"SMALL":  "generic",
	"TIME":   "generic",
}

// distantRows makes the nodes of a document's distant rows, by their ids. It counts the document's
// nodes that they stand for.
func (l *layout) distantRows(height int) (made map[string]*axNode, covered int) {
	made = map[string]*axNode{}
	for i := 0; i < len(l.Nodes.BackendNodeID); i++ {
		if l.text(int64(l.Nodes.NodeName[i])) != "TR" {
			continue
		}
		if r := l.bounds(l.Nodes.BackendNodeID[i]); r.Empty() || r.Y < height && r.Y+r.H > 0 {
			continue
		}
		var nodes []*axNode
		if end, _, ok := l.derive(i, &nodes); ok {
			for _, n := range nodes {
				made[n.ID] = n
			}
			covered += end - i
			i = end - 1
		}
	}
	return made, covered
}

// derive adds the node at a position and all that it holds, which ends before end. It gives their
// texts, and reports false unless all are plain.
func (l *layout) derive(i int, nodes *[]*axNode) (end int, texts []string, ok bool) {
	id := l.Nodes.BackendNodeID[i]
	tag := l.text(int64(l.Nodes.NodeName[i]))
	if tag == "#text" {
		texts = []string{strings.TrimSpace(l.text(int64(l.Nodes.NodeValue[i])))}
	}
	if tag == "#comment" || tag == "#text" && texts[0] == "" {
		return i + 1, nil, true
	}
	role := plainRoles[tag]
	if role == "" || !l.plain(i) || tag == "#text" && texts[0] != strings.Join(strings.Fields(texts[0]), " ") {
		return 0, nil, false
	}
	n := &axNode{ID: strconv.FormatInt(int64(id), 10), Node: id}
	*nodes = append(*nodes, n)
	for end = i + 1; end < len(l.Nodes.ParentIndex) && int(l.Nodes.ParentIndex[end]) == i; {
		child := len(*nodes)
		var inner []string
		if end, inner, ok = l.derive(end, nodes); !ok {
			return 0, nil, false
		}
		texts = append(texts, inner...)
		if len(*nodes) > child {
			n.Children = append(n.Children, (*nodes)[child].ID)
		}
	}
	n.Role.Value = []byte(`"` + role + `"`)
	if role != "generic" && role != "row" {
		n.Name.Value, _ = json.Marshal(strings.Join(texts, " ")) // A string always can be.
	}
	// Whether the pieces of a control's name are joined by spaces depends on their styles.
	return end, texts, len(texts) <= 1 || role != "link" && role != "button"
}

// plainAttributes are the attributes of accessibility that a distant row may have.
var plainAttributes = []string{"aria-selected", "aria-rowindex", "aria-colindex"}

// plain reports whether a node is drawn in its place, with nothing that alters its role or its text.
func (l *layout) plain(i int) bool {
	id := l.Nodes.BackendNodeID[i]
	if _, drawn := l.boxes[i]; !drawn || l.floats(id) {
		return false
	}
	transform := l.style(id, styleTextTransform)
	if transform != "" && (transform != "none" || l.style(id, styleVisibility) != "visible") {
		return false
	}
	for pair := range slices.Chunk(l.Nodes.Attributes[i], 2) {
		name := l.text(pair[0])
		if name == "role" || name == "title" || name == "inert" || name == "contenteditable" ||
			strings.HasPrefix(name, "aria-") && !slices.Contains(plainAttributes, name) {
			return false
		}
	}
	return l.text(int64(l.Nodes.NodeName[i])) != "A" || l.attribute(id, "href") != ""
}
