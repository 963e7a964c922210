package tui

import (
	"cmp"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/repair"
	"github.com/reprise/reprise/replay/target"
)

// outline draws the text around a view's element in a border, row by row as the screen has it. A dialog
// is drawn whole; of anything else, only the rows nearest the element that fit the height.
func outline(v repair.View, width, height int) []string {
	s := v.Screen
	root := v.Screen.Root(v.Node)
	const borderWidth, borderHeight = 4, 2
	inner := max(width-borderWidth, 1)
	var body []string
	own := 0
	for _, row := range rowsOf(s, root, v.Node) {
		var pieces []string
		for _, i := range row {
			text := clean(asText(s, i))
			if i == v.Node {
				text = cmp.Or(text, string(s.Nodes[i].Role))
				pieces = append(pieces, marked.Render("▶"+text+"◀"))
				own = len(body)
			} else {
				pieces = append(pieces, text)
			}
		}
		body = append(body, pack(pieces, "  ", inner)...)
	}
	rows := max(height-borderHeight, 1)
	if s.Nodes[root].Role != backends.RoleDialog && len(body) > rows {
		first := clamp(own-rows/2, len(body)-rows)
		body = body[first : first+rows]
	}
	title := ansi.Truncate(" "+clean(s.Nodes[root].Name)+" ", inner, "… ")
	dashes := strings.Repeat("─", max(inner+1-ansi.StringWidth(title), 0))
	lines := []string{faint.Render("╭─") + strong.Render(title) + faint.Render(dashes+"╮")}
	for _, line := range body {
		lines = append(lines, faint.Render("│ ")+fit(line, inner)+faint.Render(" │"))
	}
	return append(lines, faint.Render("╰"+strings.Repeat("─", inner+2)+"╯"))
}

// rowsOf groups what can be read in a window by its height on the screen. An open menu stands for the
// window that it covers.
func rowsOf(s *target.Screen, root, own int) [][]int {
	var readable []int
	for i, end := root+1, s.End(root); i < end; i++ {
		n := &s.Nodes[i]
		if n.Role == backends.RoleTable && s.Nodes[root].Role != backends.RoleDialog && !s.Inside(own, i) {
			i = s.End(i) - 1 // A list of records beside the element only gets in the way.
			continue
		}
		caption := n.Role == backends.RoleLabel && target.IsControl(s.Nodes[n.Parent].Role) &&
			s.Nodes[n.Parent].Name == n.Name
		showing := n.Window == s.Nodes[own].Window && !n.Is(backends.Hidden)
		if i == own || showing && !caption && asText(s, i) != "" {
			readable = append(readable, i)
		}
	}
	slices.SortStableFunc(readable, func(a, b int) int {
		return s.Nodes[a].Bounds.Center().Y - s.Nodes[b].Bounds.Center().Y
	})
	var rows [][]int
	var first backends.Rect
	for _, i := range readable {
		r := s.Nodes[i].Bounds
		halfLine := max(min(r.H, first.H)/2, 1)
		if rows == nil || r.Center().Y-first.Center().Y >= halfLine {
			rows = append(rows, nil)
			first = r
		}
		rows[len(rows)-1] = append(rows[len(rows)-1], i)
	}
	for _, row := range rows {
		slices.SortStableFunc(row, func(a, b int) int { return s.Nodes[a].Bounds.X - s.Nodes[b].Bounds.X })
	}
	return rows
}

// asText is empty for an element that has nothing to read.
func asText(s *target.Screen, i int) string {
	n := &s.Nodes[i]
	text := s.Text(i)
	label := ""
	// A recorded screen keeps its fields' labels, and not the elements that showed them.
	showsLabel := func(o backends.Node) bool { return o.Role == backends.RoleLabel && o.Name == n.Label }
	if n.Label != "" && !slices.ContainsFunc(s.Nodes, showsLabel) {
		label = n.Label + " "
	}
	switch {
	case n.Role == backends.RoleTextbox:
		return label + cmp.Or(text, "________")
	case n.Role == backends.RoleCombobox:
		return label + "[" + text + " ▾]"
	case text == "" || n.Role == backends.RoleImage:
		return ""
	case n.Role == backends.RoleButton:
		return "[ " + text + " ]"
	case (n.Role == backends.RoleCheckbox || n.Role == backends.RoleRadio) && n.Is(backends.Checked):
		return "[x] " + text
	case n.Role == backends.RoleCheckbox || n.Role == backends.RoleRadio:
		return "[ ] " + text
	case n.Role == backends.RoleLabel || n.Role == backends.RoleHeading || target.IsControl(n.Role):
		return text
	}
	return ""
}
