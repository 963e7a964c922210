package outline_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/backends/internal/outline"
)

func item(role backends.Role, name string, children ...*outline.Item) *outline.Item {
	return &outline.Item{Node: backends.Node{Ref: backends.Ref(name), Role: role, Name: name}, Children: children}
}

// placed is an item that fills a strip of a window.
func placed(role backends.Role, name string, y, height int, children ...*outline.Item) *outline.Item {
	it := item(role, name, children...)
	it.Bounds = backends.Rect{Y: y, W: 100, H: height}
	return it
}

func sketch(it *outline.Item) string {
	text := strings.TrimSpace(string(it.Role) + " " + it.Name)
	if len(it.Children) == 0 {
		return text
	}
	var children []string
	for _, child := range it.Children {
		children = append(children, sketch(child))
	}
	return text + " [" + strings.Join(children, ", ") + "]"
}

func TestFillMarksWhatIsOutOfView(t *testing.T) {
	popup := placed(backends.RoleMenu, "popup", 200, 50, placed(backends.RoleOption, "in the popup", 200, 10))
	popup.Window = 2
	closed := placed(backends.RoleGroup, "closed", 60, 10, placed(backends.RoleButton, "in the closed", 500, 10))
	closed.State = backends.Hidden
	scroll := placed(backends.RoleScroll, "scroll", 0, 50,
		placed(backends.RoleButton, "partly in view", 45, 10),
		placed(backends.RoleButton, "scrolled away", 50, 10),
		popup)
	root := placed(backends.RoleWindow, "root", 0, 100, scroll, closed, placed(backends.RoleButton, "below", 100, 10))
	root.Window = 1
	s := &backends.Snapshot{Windows: []backends.Window{{ID: 1, Bounds: root.Bounds}, {ID: 2, Bounds: popup.Bounds}}}
	outline.Fill(s, []*outline.Item{root})

	want := map[string]backends.State{
		"scrolled away": backends.Offscreen,
		"below":         backends.Offscreen,
		"closed":        backends.Hidden,
		"in the closed": backends.Hidden,
	}
	for i, n := range s.Nodes {
		if n.State != want[n.Name] || s.Visible(i).Empty() != (n.State != 0) {
			t.Errorf("%q has the states %b and shows %v", n.Name, n.State, s.Visible(i))
		}
	}
	if n := s.Nodes[s.Find("in the popup")]; n.Window != 2 {
		t.Errorf("an option is in window %d, and not in its menu's", n.Window)
	}
}

func TestAPlacerLeavesOutWholeBranches(t *testing.T) {
	unwanted := item(backends.RoleGroup, "unwanted", item(backends.RoleButton, "inside"))
	root := item(backends.RoleWindow, "root", unwanted, item(backends.RoleButton, "kept"))
	var s backends.Snapshot
	outline.Append(&s, root, func(n *backends.Node, _ *outline.View) bool { return n.Name != "unwanted" })
	if len(s.Nodes) != 2 || s.Nodes[1].Name != "kept" || s.Nodes[1].Parent != 0 {
		t.Errorf("got %+v", s.Nodes)
	}
}

func TestShapes(t *testing.T) {
	label := func(text string) *outline.Item { return item(backends.RoleLabel, text) }
	table := func() *outline.Item {
		row := item(backends.RoleRow, "", item(backends.RoleCell, "Ann"), item(backends.RoleCell, "Lee"))
		return item(backends.RoleTable, "", item(backends.RoleHeader, "Name"), row)
	}
	wrapped := item(backends.RoleCell, "", item(backends.RoleGroup, "", label("a"), label("b")))
	for name, c := range map[string]struct {
		it    *outline.Item
		shape func(*outline.Item)
		want  string
	}{
		"a list": {
			item(backends.RoleTable, "", wrapped, item(backends.RoleCell, "c")),
			func(it *outline.Item) { it.List(func(row backends.Ref) backends.Ref { return row + "/cell" }) },
			"table [row [cell a, cell b], row [cell c]]",
		},
		"a submenu": {
			item(backends.RoleMenu, "File", item(backends.RoleMenuItem, "Open")),
			func(it *outline.Item) { it.Submenu("entries") },
			"menuitem File [menu [menuitem Open]]",
		},
		"a combobox": {
			item(backends.RoleCombobox, "", table()),
			(*outline.Item).Combobox,
			"combobox [menu [option Ann Lee]]",
		},
		"a popup of completions": {
			item(backends.RoleWindow, "", item(backends.RoleScroll, "", item(backends.RoleSlider, ""), table())),
			(*outline.Item).Completions,
			"window [scroll [slider, menu [option Ann Lee]]]",
		},
		"a popup with a heading": {
			item(backends.RoleWindow, "", label("Choose"), table()),
			(*outline.Item).Completions,
			fmt.Sprintf("window [label Choose, %s]", sketch(table())),
		},
	} {
		c.shape(c.it)
		if got := sketch(c.it); got != c.want {
			t.Errorf("%s becomes %s, want %s", name, got, c.want)
		}
	}
}

func TestATableThatOnlyLaysOutAFormIsNoList(t *testing.T) {
	line := func(text string) *outline.Item {
		return item(backends.RoleRow, "",
			item(backends.RoleCell, text, item(backends.RoleLabel, "Memo")),
			item(backends.RoleCell, "", item(backends.RoleTextbox, "")))
	}
	for want, parts := range map[string][]*outline.Item{
		"scroll label textbox":                           {line("")},
		"table row cell label cell textbox":              {line("Twine")},
		"table columnheader row cell label cell textbox": {item(backends.RoleHeader, "Item"), line("")},
		"table row cell":                                 {item(backends.RoleRow, "", item(backends.RoleCell, ""))},
	} {
		var s backends.Snapshot
		outline.Fill(&s, []*outline.Item{item(backends.RoleTable, "", parts...)})
		var roles []string
		for _, n := range s.Nodes {
			roles = append(roles, string(n.Role))
		}
		if got := strings.Join(roles, " "); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
