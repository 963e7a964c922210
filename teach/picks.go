package teach

import (
	"errors"
	"fmt"
	"slices"

	"github.com/reprise/reprise/backends"
	"github.com/reprise/reprise/bundles"
	"github.com/reprise/reprise/replay/target"
)

// pick makes sure that a row of records can be found again by a parameter. When the person named none
// that singles it out, its first telling cell becomes one.
func (c *compiler) pick(d *draft, named []string) error {
	screen := c.screen(d)
	row := d.Node
	if d.Node >= 0 && c.node(d).Role != backends.RoleRow {
		row = screen.Enclosing(d.Node, backends.RoleRow)
	}
	if row < 0 || d.Kind == bundles.Press || d.Kind == bundles.Scroll || c.newLine(d) != nil {
		return nil
	}
	t, err := target.Describe(screen, row, c.known(d.selectors))
	if errors.Is(err, target.ErrNoSelector) {
		if t, err = target.Describe(screen, row, c.known(named)); err == nil {
			d.selectors = named
		}
	}
	d.picks = err != nil || len(t.Params()) > 0
	if err == nil {
		return nil
	}
	table := screen.Nodes[row].Parent
	if earlier := c.lastPick(d, screen.Nodes[table].Ref); earlier != nil {
		if t, err := target.Describe(screen, row, c.known(earlier.selectors)); err == nil && t.Showing != nil {
			d.selectors = append(t.Params(), d.selectors...)
			return nil
		}
	}
	for cell := range screen.Children(row) {
		n := &screen.Nodes[cell]
		twins := slices.IndexFunc(screen.Nodes[table:screen.End(table)], func(o backends.Node) bool {
			return o.Role == backends.RoleCell && o.Index == n.Index && o.Name == n.Name && o.Ref != n.Ref
		})
		if n.Name != "" && twins < 0 && (cell != d.Node || !d.fills()) {
			label := screen.Header(table, n.Index)
			if !bundles.ValidName(slug(label)) &&
				screen.End(row) == row+2 { // A list of one column goes by the text above it.
				label = c.public(d, screen.Label(table))
			}
			name := c.freeName(label, "record")
			d.selectors = append(
				[]string{c.declare(name, bundles.Param{Type: bundles.Text}, n.Name).Param},
				d.selectors...)
			return nil
		}
	}
	return fmt.Errorf("a row was picked that nothing tells from its neighbours: %w", err)
}

// lastPick is the draft that last picked a row of a list, or nil. Working on that row again needs no further parameter.
func (c *compiler) lastPick(d *draft, table backends.Ref) *draft {
	for _, earlier := range slices.Backward(c.drafts[:slices.Index(c.drafts, d)]) {
		if screen := c.screen(earlier); earlier.picks {
			if i := screen.Enclosing(earlier.Node, backends.RoleTable); i >= 0 && screen.Nodes[i].Ref == table {
				return earlier
			}
		}
	}
	return nil
}
