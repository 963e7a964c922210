package browser

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"
)

// A distant row is one that is out of view and so plain that the document alone says what the
// accessibility tree would. The tree costs five times as much, and a long table is mostly such rows.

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
			covered, i = covered+end-i, end-1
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

// harmless are the attributes of accessibility that a distant row may have.
var harmless = []string{"aria-selected", "aria-rowindex", "aria-colindex"}

// plain reports whether a node is drawn in its place, with nothing that alters its role or its text.
func (l *layout) plain(i int) bool {
	id := l.Nodes.BackendNodeID[i]
	if _, drawn := l.boxes[i]; !drawn || l.floats(id) {
		return false
	}
	if transform := l.style(
		id,
		styleTextTransform,
	); transform != "" &&
		(transform != "none" || l.style(id, styleVisibility) != "visible") {
		return false
	}
	for pair := range slices.Chunk(l.Nodes.Attributes[i], 2) {
		name := l.text(pair[0])
		if name == "role" || name == "title" || name == "inert" || name == "contenteditable" ||
			strings.HasPrefix(name, "aria-") && !slices.Contains(harmless, name) {
			return false
		}
	}
	return l.text(int64(l.Nodes.NodeName[i])) != "A" || l.attribute(id, "href") != ""
}
