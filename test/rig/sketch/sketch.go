package sketch

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/reprise/reprise/backends"
)

var (
	token  = regexp.MustCompile(`(\w+=)?("(?:[^"\\]|\\.)*"|\S+)`)
	states = map[string]backends.State{
		"disabled":   backends.Disabled,
		"focused":    backends.Focused,
		"multiline":  backends.Multiline,
		"secret":     backends.Secret,
		"checked":    backends.Checked,
		"selected":   backends.Selected,
		"expandable": backends.Expandable,
		"expanded":   backends.Expanded,
		"modal":      backends.Modal,
		"required":   backends.Required,
		"offscreen":  backends.Offscreen,
		"hidden":     backends.Hidden,
	}
	windowKinds = map[backends.Role]backends.WindowKind{
		backends.RoleWindow: backends.MainWindow,
		backends.RoleDialog: backends.DialogWindow,
		backends.RoleMenu:   backends.PopupWindow,
	}
)

const lineHeight, width = 40, 600

// Snapshot reads an outline. Each unindented line is a window, the last on top. An element's handle
// comes from its ref=, or else from its position. It panics on a malformed line.
func Snapshot(outline string) *backends.Snapshot {
	s := &backends.Snapshot{}
	var open []int // the current element at each depth
	for y, line := range strings.Split(strings.Trim(strings.ReplaceAll(outline, "\t", ""), "\n"), "\n") {
		text := strings.TrimLeft(line, " ")
		open = open[:(len(line)-len(text))/2]
		parts := strings.Split(text, "|")
		n := element(parts[0], backends.Rect{Y: y * lineHeight, W: width, H: lineHeight - 10})
		n.Parent = -1
		if len(open) > 0 {
			n.Parent = open[len(open)-1]
		} else {
			s.Windows = append(s.Windows, backends.Window{
				ID:    backends.WindowID(len(s.Windows) + 1),
				Kind:  windowKinds[n.Role],
				Title: n.Name,
				Ours:  true,
			})
		}
		if n.Role == backends.RoleRow {
			n.Index += len(rowsOf(s, n.Parent))
			s.Nodes[n.Parent].Rows = max(s.Nodes[n.Parent].Rows, n.Index+1)
		}
		open = append(open, add(s, n))
		for i, cell := range parts[1:] {
			role := backends.RoleHeader
			if n.Role == backends.RoleRow {
				role = backends.RoleCell
			}
			add(s, backends.Node{
				Parent: open[len(open)-1],
				Role:   role,
				Name:   strings.TrimSpace(cell),
				Index:  i,
				Bounds: backends.Rect{X: 150 * i, Y: n.Bounds.Y, W: 150, H: n.Bounds.H},
			})
		}
	}
	return s
}

func rowsOf(s *backends.Snapshot, table int) (rows []int) {
	for c := range s.Children(table) {
		if s.Nodes[c].Role == backends.RoleRow {
			rows = append(rows, c)
		}
	}
	return rows
}

// add appends an element, and grows those around it to hold it.
func add(s *backends.Snapshot, n backends.Node) int {
	i := len(s.Nodes)
	w := &s.Windows[len(s.Windows)-1]
	n.Window = w.ID
	if n.Ref == "" {
		n.Ref = backends.Ref(fmt.Sprint(n.Role, i))
	}
	s.Nodes = append(s.Nodes, n)
	w.Bounds = w.Bounds.Union(n.Bounds)
	for p := range s.Ancestors(i) {
		s.Nodes[p].Bounds = s.Nodes[p].Bounds.Union(n.Bounds)
	}
	return i
}

func element(text string, place backends.Rect) backends.Node {
	tokens := token.FindAllStringSubmatch(text, -1)
	n := backends.Node{Role: backends.Role(tokens[0][0]), Bounds: place}
	if n.Role == backends.RoleTextbox {
		n.State = backends.Editable
	}
	texts := map[string]*string{
		"":       &n.Name,
		"label=": &n.Label,
		"id=":    &n.ID,
		"value=": &n.Value,
		"ref=":   (*string)(&n.Ref),
	}
	for _, t := range tokens[1:] {
		var err error
		switch key, value := t[1], t[2]; {
		case value[0] == '"':
			*texts[key], err = strconv.Unquote(value)
		case key == "at=":
			_, err = fmt.Sscanf(value, "%d,%d,%d,%d", &n.Bounds.X, &n.Bounds.Y, &n.Bounds.W, &n.Bounds.H)
		case key == "index=":
			n.Index, err = strconv.Atoi(value)
		case key == "rows=":
			n.Rows, err = strconv.Atoi(value)
		case states[value] != 0:
			n.State |= states[value]
		default:
			err = fmt.Errorf("unknown word %q", t[0])
		}
		if err != nil {
			panic(fmt.Sprintf("%q: %v", text, err))
		}
	}
	return n
}
