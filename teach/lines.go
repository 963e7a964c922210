package teach

import (
	"slices"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/replay/target"
)

// newLine describes a cell of the line that was just added to a grid, and returns nil for any other
// element. Such a line is no record to be found by its values: it has none yet.
func (c *compiler) newLine(d *draft) *bundles.Target {
	if c.node(d).Role != backends.RoleCell || d.Kind == bundles.Press || d.Kind == bundles.Scroll {
		return nil
	}
	screen := c.screen(d)
	table := screen.Enclosing(d.Node, backends.RoleTable)
	if table < 0 || !c.startedBlank(screen.Nodes[table].Ref, d) {
		return nil
	}
	grid, err := target.Describe(screen, table, c.known(nil))
	if err != nil {
		return nil
	}
	values := c.known(nil).Values.At(screen.Nodes[table].Rows, nil)
	for _, selected := range []bool{true, false} {
		t := &bundles.Target{
			Role: backends.RoleCell, Column: screen.Header(table, c.node(d).Index),
			Within: &bundles.Target{Role: backends.RoleRow, Selected: selected, Within: grid, PerItem: true},
		}
		if slices.Equal(target.Matches(screen, t, values), []int{d.Node}) {
			return t
		}
	}
	return nil
}

// startedBlank reports whether the first row that a list ever showed was alone and mostly blank, and
// was not the answer to a search.
func (c *compiler) startedBlank(table backends.Ref, until *draft) bool {
	var typed []string
	for _, d := range c.drafts[:slices.Index(c.drafts, until)+1] {
		screen := c.screen(d)
		if i := screen.Find(table); i >= 0 && screen.Nodes[i].Rows > 0 {
			cells, blank := 0, 0
			for _, n := range screen.Nodes[i:screen.End(i)] {
				if n.Role != backends.RoleCell {
					continue
				}
				if slices.ContainsFunc(typed, func(text string) bool { return target.Mention(n.Name, text) >= 0 }) {
					return false
				}
				cells++
				if n.Name == "" {
					blank++
				}
			}
			return screen.Nodes[i].Rows == 1 && 2*blank > cells
		}
		if d.Text != "" {
			typed = append(typed, d.Text)
		}
	}
	return false
}

// leavesCell reports whether a key follows typing into a new line. It ends the cell's editor, which a click elsewhere may cancel.
func (c *compiler) leavesCell(key *draft) bool {
	i := slices.Index(c.drafts, key)
	return i > 0 && c.drafts[i-1].fills() && c.newLine(c.drafts[i-1]) != nil
}

// strayLine reports whether a draft fills a grid's second or later line outside any loop, where nothing says which line it is.
func (c *compiler) strayLine(d *draft) bool {
	screen := c.screen(d)
	return d.step.Each == "" && c.newLine(d) != nil &&
		screen.Nodes[screen.Enclosing(d.Node, backends.RoleTable)].Rows > 1
}
